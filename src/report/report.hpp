#pragma once

#include "report/journal.hpp"
#include "report/symbolizer.hpp"

#include <span>
#include <string_view>

namespace clarify::report {

enum class Verdict : std::uint8_t { Host, Kernel, Driver, Clean, Inconclusive, Unchecked };

/// The role of a location that is a calling frame of the one before it.
inline constexpr std::string_view callerRole = "called from";
/// The role of the host line that launched a kernel.
inline constexpr std::string_view launchRole = "launched";

struct Suppressed {
  Finding finding;
  std::string by; ///< The name of the rule or the comment.
};

/// The outcome of a run, over all its processes.
struct Report {
  std::vector<Finding> findings; ///< Merged and symbolised, earliest first.
  std::vector<std::string> notChecked;
  std::uint64_t launches = 0;
  std::uint64_t skippedLaunches = 0;
  bool reached = false; ///< Some process made a context.
  bool halted = false;  ///< `--halt-on-error` ended a process.
  std::vector<Suppressed> suppressed;
  std::vector<std::string> unusedSuppressions;

  std::size_t count(Severity severity) const;
  Verdict verdict() const;
};

enum class Progress : std::uint8_t { Running, Succeeded, Failed };

/// `program` stands in for the exit of those processes that did not record their own.
Report gather(std::span<const Journal> journals, Progress program, Symbolizer& symbolizer);

/// The outcome of several runs together. Their findings count as happening in this order.
Report combine(std::vector<Report> parts);

/// The first line of the message.
std::string_view headlineOf(const Finding& finding);

/// Adds the first few `frames` of a host call, which take on its role and its label.
void appendFrames(const Location& call, std::span<const Location> frames, std::vector<Location>& locations);

/// Equal for findings that have one cause.
std::string causeOf(const Finding& finding);

std::string_view nameOf(Severity severity);
std::string_view nameOf(Blame blame);
std::string_view nameOf(Verdict verdict);

} // namespace clarify::report
