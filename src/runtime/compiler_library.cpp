#include "runtime/compiler_library.hpp"

#include "runtime/installation.hpp"

#include <dlfcn.h>

#include <stdexcept>

namespace clarify::runtime {
namespace {

compiler::Compiler& loadCompiler() {
  void* library = dlopen(compilerLibraryPath().c_str(), RTLD_NOW | RTLD_LOCAL);
  void* entry = library ? dlsym(library, "clarifyCompiler") : nullptr;
  if (!entry)
    throw std::runtime_error(std::string("cannot load the compiler: ") + dlerror());
  return *reinterpret_cast<decltype(&clarifyCompiler)>(entry)();
}

} // namespace

compiler::Compiler& openCompiler() {
  static compiler::Compiler& compiler = loadCompiler();
  return compiler;
}

} // namespace clarify::runtime
