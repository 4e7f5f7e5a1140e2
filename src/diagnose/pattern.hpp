#pragma once

#include "report/finding.hpp"

#include <array>

/// Where the wrong ones lie among the elements of a box, which are counted along its rows.
namespace clarify::diagnose {

/// "the first 4 elements", "the last row of each slice". `noun` is what an element is called. At least one is wrong.
std::string describePattern(const std::vector<bool>& wrong, const std::array<std::uint64_t, 3>& extent,
                            const std::string& noun);

report::DifferenceMap drawPattern(const std::vector<bool>& wrong, const std::array<std::uint64_t, 3>& extent,
                                  const std::string& noun);

} // namespace clarify::diagnose
