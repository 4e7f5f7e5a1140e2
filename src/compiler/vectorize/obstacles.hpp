#pragma once

#include "compiler/kernel_code.hpp"

#include <optional>

namespace llvm {
class Function;
} // namespace llvm

namespace clarify::compiler {

struct Obstacle {
  SourcePlace place;
  std::string reason;
};

/// What keeps a kernel's work-items from running in lock-step, if anything does. Relies on variables being SSA values.
std::optional<Obstacle> findObstacle(llvm::Function& function);

} // namespace clarify::compiler
