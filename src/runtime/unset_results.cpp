#include "runtime/unset_results.hpp"

#include <algorithm>
#include <list>
#include <mutex>

namespace clarify::runtime {
namespace {

constexpr std::size_t mostResults = 8;

[[clang::no_destroy]] std::mutex mutex;
[[clang::no_destroy]] std::list<report::UnsetResult> results;

} // namespace

void keepUnsetResult(report::UnsetResult result) {
  const std::scoped_lock lock(mutex);
  results.push_front(std::move(result));
  if (results.size() > mostResults)
    results.pop_back();
}

std::optional<report::UnsetResult> takeUnsetResult(std::uint64_t address, std::uint64_t sizeBytes) {
  const std::scoped_lock lock(mutex);
  const auto found = std::ranges::find_if(results, [&](const report::UnsetResult& result) {
    return result.address >= address && result.address + result.sizeBytes <= address + sizeBytes;
  });
  if (found == results.end())
    return std::nullopt;
  report::UnsetResult result = std::move(*found);
  results.erase(found);
  return result;
}

} // namespace clarify::runtime
