#pragma once

#include "capture/records.hpp"

#include <set>

/// Reads a unit's preprocessing directives without a compiler. It follows both branches of every condition, so it may
/// find more than the vendor's compiler used.
namespace clarify::record {

/// Adds the files on disk that the unit includes, up to 4,096 files and 64 MiB.
void addIncludedHeaders(capture::Unit& unit);

/// The names in the conditions of the unit and its headers that neither they nor the options define.
std::set<std::string> testedMacros(const capture::Unit& unit);

} // namespace clarify::record
