#pragma once

#include <map>
#include <string>

namespace llvm {
class Module;
}

namespace clarify::compiler {

/// Changes the names of source files in the module's debug information. Those that `newNames` lacks stay as they are.
void renameSources(llvm::Module& module, const std::map<std::string, std::string>& newNames);

} // namespace clarify::compiler
