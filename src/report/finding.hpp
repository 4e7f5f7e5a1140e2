#pragma once

#include "report/check.hpp"

#include <algorithm>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

namespace clarify::report {

enum class Severity : std::uint8_t { Note, Warning, Error };
enum class Blame : std::uint8_t { Nobody, Host, Kernel, Driver };

/// A host call stack, interned and not yet symbolised.
enum class CallSite : std::uint32_t { Unknown = 0 };

struct Source;

/// A place in kernel source, or a host call stack that the reporter turns into places.
struct Location {
  std::string role; ///< "access", "launched", "created", ...
  std::string file; ///< "<program 1>", or a path
  unsigned line = 0;
  unsigned column = 0; ///< In bytes, from 1: the token that the compiler attributes the operation to.
  std::string text;    ///< The whole source line.
  std::string label;   ///< Printed after the caret: "element 8, but `index` has 8".
  CallSite callSite = CallSite::Unknown;
  std::string function;                 ///< Of a host frame; the reporter fills it in.
  std::shared_ptr<const Source> source; ///< The text around a place in kernel source; the reporter fills it in.
};

/// One element on which a driver and our device disagree, spelt in the element's own type.
struct WrongElement {
  std::string position; ///< "[17]", "(3, 5)", "[2].y"
  std::string expected;
  std::string actual;
};

/// A small picture of where an object's wrong elements lie.
struct DifferenceMap {
  unsigned columns = 0; ///< At most 64, so that a row fits on a terminal's line.
  unsigned rows = 0;
  /// Row by row, the share of each cell's elements that are wrong: 0 only for none, 255 only for all.
  std::vector<std::uint8_t> cells;
  std::string caption; ///< "each cell is 4 x 4 pixels"
};

/// How one output of a compared command differs from what our device gives.
struct Difference {
  std::string object;      ///< "argument 2 `out`", "the host array"
  std::string elementType; ///< "float", "byte"
  std::uint64_t elements = 0;
  std::uint64_t wrongElements = 0;
  std::string pattern;               ///< "the first 4 elements"; may be empty
  std::vector<WrongElement> samples; ///< The first few.
  DifferenceMap map;
};

/// One cause. Findings of the same check and kernel whose first locations agree are merged, adding up `count`.
struct Finding {
  Check check = Check::ApiError;
  Severity severity = Severity::Error;
  Blame blame = Blame::Host;
  std::string kernel;
  std::uint64_t count = 1;
  std::string message;
  std::string detail; ///< "first in work-item (4,0,0) of group (0,0,0)"
  std::string advice;
  std::vector<Location> locations;
  std::string driver; ///< The device and its driver's version, for a finding of a comparison.
  std::vector<Difference> differences;
};

inline bool quotesLineOf(const Finding& finding, const Location& place) {
  return std::ranges::any_of(finding.locations, [&](const Location& quoted) {
    return quoted.line == place.line && quoted.file == place.file;
  });
}

} // namespace clarify::report
