#include "diagnose/pattern.hpp"

#include "support/rounding.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <optional>

namespace clarify::diagnose {
namespace {

using Marks = std::vector<bool>;
using Size3 = std::array<std::uint64_t, 3>;

constexpr std::uint64_t mostColumns = 64;
constexpr std::uint64_t mostRows = 16;

std::uint64_t next(const Marks& marks, std::uint64_t from, bool value) {
  while (from < marks.size() && marks[from] != value)
    ++from;
  return from;
}

std::string describeRun(std::uint64_t begin, std::uint64_t end, std::uint64_t size, const std::string& noun) {
  const char* edge = begin == 0 ? "first" : end == size ? "last" : nullptr;
  if (end - begin == 1)
    return edge ? fmt::format("the {} {}", edge, noun) : fmt::format("{} {}", noun, begin);
  return edge ? fmt::format("the {} {} {}s", edge, end - begin, noun)
              : fmt::format("{}s {} to {}", noun, begin, end - 1);
}

/// Nothing unless they are one run, or a run that repeats to the end.
std::optional<std::string> describeLine(const Marks& marks, const std::string& noun) {
  const std::uint64_t begin = next(marks, 0, true);
  const std::uint64_t end = next(marks, begin, false);
  const std::uint64_t period = next(marks, end, true) - begin;
  if (end - begin == marks.size())
    return "each " + noun;
  if (begin + period == marks.size())
    return describeRun(begin, end, marks.size(), noun);
  for (std::uint64_t index = 0; index < marks.size(); ++index)
    if (marks[index] != (index % period >= begin && index % period < end))
      return std::nullopt;
  return fmt::format("{} of every {}", describeRun(begin, end, period, noun), period);
}

/// Nothing unless the same columns are wrong in the same rows of the same slices.
std::optional<std::string> describeBox(const Marks& wrong, const Size3& extent, const std::string& noun) {
  std::array axes{Marks(extent[0]), Marks(extent[1]), Marks(extent[2])};
  for (std::uint64_t index = next(wrong, 0, true); index < wrong.size(); index = next(wrong, index + 1, true))
    axes[0][index % extent[0]] = axes[1][index / extent[0] % extent[1]] = axes[2][index / extent[0] / extent[1]] = true;
  const auto countOf = [](const Marks& marks) { return std::count(marks.begin(), marks.end(), true); };
  if (countOf(axes[0]) * countOf(axes[1]) * countOf(axes[2]) != countOf(wrong))
    return std::nullopt;

  std::string words;
  for (unsigned d = 0; d < 3; ++d) {
    const bool isWhole = next(axes[d], 0, false) == extent[d];
    if (isWhole && (words.empty() || extent[d] == 1))
      continue;
    const std::optional<std::string> part = describeLine(axes[d], std::array<std::string, 3>{noun, "row", "slice"}[d]);
    if (!part)
      return std::nullopt;
    words += (words.empty() ? "" : " of ") + *part;
  }
  return words.empty() ? "every " + noun : words;
}

} // namespace

std::string describePattern(const Marks& wrong, const Size3& extent, const std::string& noun) {
  if (std::optional<std::string> words = describeBox(wrong, extent, noun))
    return *words;
  if (std::optional<std::string> words = describeLine(wrong, noun))
    return *words;
  const auto last = wrong.rend() - std::find(wrong.rbegin(), wrong.rend(), true) - 1;
  return fmt::format("scattered from {} {} to {}", noun, next(wrong, 0, true), last);
}

report::DifferenceMap drawPattern(const Marks& wrong, const Size3& extent, const std::string& noun) {
  // A long line is folded, and slices lie one under another.
  const bool isLine = extent[1] * extent[2] == 1;
  const std::uint64_t cellWidth =
      isLine ? std::bit_ceil(ceilDivide(extent[0], mostColumns * mostRows / 4)) : ceilDivide(extent[0], mostColumns);
  const std::uint64_t width = isLine ? std::min(extent[0], cellWidth * mostColumns) : extent[0];
  const std::uint64_t height = ceilDivide(wrong.size(), width);
  const std::uint64_t cellHeight = ceilDivide(height, mostRows);
  report::DifferenceMap map{static_cast<unsigned>(ceilDivide(width, cellWidth)),
                            static_cast<unsigned>(ceilDivide(height, cellHeight))};

  std::vector<std::array<std::uint64_t, 2>> counts(std::size_t{map.columns} * map.rows);
  for (std::uint64_t index = 0; index < wrong.size(); ++index)
    ++counts[index / width / cellHeight * map.columns + index % width / cellWidth][wrong[index] ? 1 : 0];
  for (const auto& [good, bad] : counts)
    map.cells.push_back(bad == 0 ? 0 : good == 0 ? 255 : 1 + 253 * bad / (good + bad));

  map.caption = cellWidth * cellHeight == 1 ? "each cell is one " + noun
                : isLine                    ? fmt::format("each cell is {} {}s", cellWidth, noun)
                                            : fmt::format("each cell is {} x {} {}s", cellWidth, cellHeight, noun);
  if (extent[2] > 1)
    map.caption += fmt::format("; {} slices of {} rows, one under another", extent[2], extent[1]);
  return map;
}

} // namespace clarify::diagnose
