#pragma once

#include "report/check.hpp"

#include <cstdint>
#include <string>
#include <vector>

namespace clarify::report {

enum class Severity : std::uint8_t { Note, Warning, Error };
enum class Blame : std::uint8_t { Nobody, Host, Kernel, Driver };

/// A host call stack, interned and not yet symbolised.
enum class CallSite : std::uint32_t { Unknown = 0 };

/// A place in kernel source, or a host call stack that the reporter turns into places.
struct Location {
  std::string role; ///< "access", "launched", "created", ...
  std::string file; ///< "<program 1>", or a path
  unsigned line = 0;
  unsigned column = 0; ///< In bytes, from 1: the token that the compiler attributes the operation to.
  std::string text;    ///< The whole source line.
  std::string label;   ///< Printed after the caret: "element 8, but `index` has 8".
  CallSite callSite = CallSite::Unknown;
  std::string function; ///< Of a host frame; the reporter fills it in.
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
};

} // namespace clarify::report
