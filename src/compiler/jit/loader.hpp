#pragma once

#include "compiler/kernel_code.hpp"

#include <memory>

namespace clarify::compiler {

/// Links an object file into executable memory. Null, with the reason in `error`, if that fails.
std::unique_ptr<LoadedKernel> loadObject(const std::string& object, std::string& error);

} // namespace clarify::compiler
