#include "compiler/rename_sources.hpp"

#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/Module.h>

using namespace llvm;

namespace clarify::compiler {

void renameSources(llvm::Module& module, const std::map<std::string, std::string>& newNames) {
  DebugInfoFinder found;
  found.processModule(module);
  SmallPtrSet<DIFile*, 8> files;
  for (const DICompileUnit* unit : found.compile_units())
    files.insert(unit->getFile());
  for (const DISubprogram* function : found.subprograms())
    files.insert(function->getFile());
  for (const DIScope* scope : found.scopes())
    files.insert(scope->getFile());
  for (const DIGlobalVariableExpression* variable : found.global_variables())
    files.insert(variable->getVariable()->getFile());
  files.erase(nullptr);
  for (DIFile* file : files)
    if (const auto name = newNames.find(file->getFilename().str()); name != newNames.end())
      file->replaceOperandWith(0, MDString::get(module.getContext(), name->second));
}

} // namespace clarify::compiler
