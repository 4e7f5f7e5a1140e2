#pragma once

#include "diagnose/reduce/evidence.hpp"

namespace clarify::reduce {

/// The C statements that make a command's objects, run it, check the values that were wrong, and release the objects.
/// They use `context`, `queue`, `kernel`, `status`, `CHECK` and `EXPECT` of the reproducer's frame.
struct CCommand {
  std::string definitions; ///< At file scope.
  std::string body;
};

CCommand cCommand(const Failure& failure);

/// The lines with the API's call for the command, as in the body.
std::string cCall(const diagnose::Command& command);

} // namespace clarify::reduce
