#include "runtime/inspect/trace_log.hpp"

#include "report/text_format.hpp"
#include "runtime/inspect/value_text.hpp"

#include <fmt/format.h>

#include <utility>

namespace clarify::runtime {
namespace {

using compiler::TraceEvent;

constexpr std::size_t firstRows = 400;
constexpr std::size_t lastRows = 100;
constexpr std::size_t mostEventsInRow = 32;
constexpr std::size_t textColumns = 56;
constexpr std::size_t mostTextBytes = 160;

} // namespace

/// An event that comes again shows the next round of a loop that is all on one line.
bool TraceLog::startsRow(std::uint32_t event) const {
  if (current_.events.empty())
    return false;
  const compiler::SourcePlace& place = plan_.events[event].place;
  const compiler::SourcePlace& before = plan_.events[current_.events.back()].place;
  return place.line != before.line || place.file != before.file || current_.events.size() == mostEventsInRow ||
         std::ranges::count(current_.events, event) != 0;
}

void TraceLog::note(std::uint32_t event, std::uint64_t word) {
  if (awaitedWords_ == 0) {
    if (startsRow(event))
      endRow();
    current_.events.push_back(event);
    awaitedWords_ = plan_.events[event].words;
  }
  current_.words.push_back(word);
  --awaitedWords_;
}

void TraceLog::endRow() {
  if (first_.size() < firstRows) {
    first_.push_back(std::exchange(current_, {}));
    return;
  }
  last_.push_back(std::exchange(current_, {}));
  if (last_.size() > lastRows) {
    last_.pop_front();
    ++omitted_;
  }
}

std::string TraceLog::formatRow(const FaultContext& context, const Row& row, std::string& file) const {
  std::vector<std::string> values;
  std::span words(row.words);
  for (const std::uint32_t index : row.events) {
    const TraceEvent& event = plan_.events[index];
    if (event.kind != TraceEvent::Kind::Line)
      values.push_back(describeEvent(plan_, context.dispatch.launch, event, words.first(event.words)));
    words = words.subspan(event.words);
  }
  std::erase(values, "");

  const report::Location line = context.locate(plan_.events[row.events.front()].place, "");
  const std::string heading =
      std::exchange(file, line.file) != line.file ? fmt::format("  --> {}\n", report::printable(line.file)) : "";
  const std::string text =
      report::printable(line.text.substr(0, mostTextBytes)) + (line.text.size() > mostTextBytes ? "..." : "");
  if (values.empty())
    return fmt::format("{}{:>5} | {}\n", heading, line.line, text);
  return fmt::format("{}{:>5} | {:<{}}  // {}\n", heading, line.line, text, textColumns,
                     report::printable(fmt::to_string(fmt::join(values, ", "))));
}

std::string TraceLog::format(const FaultContext& context) {
  endRow();
  std::string text;
  std::string file;
  for (const Row& row : first_)
    text += formatRow(context, row, file);
  if (omitted_ != 0)
    text += fmt::format("  ... {} more lines\n", omitted_);
  for (const Row& row : last_)
    text += formatRow(context, row, file);
  return text;
}

} // namespace clarify::runtime
