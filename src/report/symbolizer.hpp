#pragma once

#include "report/binary.hpp"
#include "report/call_stack.hpp"

#include <map>

namespace clarify::report {

/// Turns host call stacks into source lines, from the files on disk. It never looks at the process.
class Symbolizer {
public:
  /// The program's own frames, innermost first: those of system headers and installed libraries are left out, unless
  /// there are no others. A frame without debug information has the file of its binary, a function and no line.
  const std::vector<Location>& resolve(const CallStack& stack);

private:
  std::vector<Location> placesOf(const Frame& frame);

  std::map<std::string, Binary> binaries_;
  std::map<CallStack, std::vector<Location>> resolved_;
};

} // namespace clarify::report
