#include "report/launch_filter.hpp"

#include "report/option_values.hpp"

#include <fmt/core.h>

#include <fnmatch.h>

#include <algorithm>
#include <stdexcept>

namespace clarify::report {

void LaunchFilter::addKernels(const std::string& list) {
  for (const std::string& pattern : splitAt(',', list)) {
    if (pattern.empty() || pattern == "-")
      throw std::invalid_argument(fmt::format("`{}` lacks the name of a kernel", list));
    pattern.starts_with('-') ? excluded_.push_back(pattern.substr(1)) : included_.push_back(pattern);
  }
}

void LaunchFilter::addLaunches(const std::string& list) {
  for (const std::string& range : splitAt(',', list)) {
    std::vector<std::string> ends = splitAt('-', range);
    if (ends.size() > 2 || ends.front().empty())
      throw std::invalid_argument(fmt::format("`{}` is not like 3, 5-8 or 100-", range));
    std::uint64_t first = parseNumber(ends.front(), 1);
    ranges_.emplace_back(first, ends.back().empty() ? UINT64_MAX : parseNumber(ends.back(), first));
  }
}

bool LaunchFilter::selectsKernel(const std::string& name) const {
  auto matches = [&](const std::string& pattern) { return fnmatch(pattern.c_str(), name.c_str(), 0) == 0; };
  return (included_.empty() || std::ranges::any_of(included_, matches)) && std::ranges::none_of(excluded_, matches);
}

bool LaunchFilter::selectsLaunch(std::uint64_t number) const {
  return ranges_.empty() ||
         std::ranges::any_of(ranges_, [&](auto range) { return range.first <= number && number <= range.second; });
}

} // namespace clarify::report
