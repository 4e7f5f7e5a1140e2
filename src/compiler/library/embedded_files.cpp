#include "compiler/library/embedded_files.hpp"

// Not #embed: a compiler cache would not notice that the file had changed.
#define EMBED(function, path)                                                                                          \
  asm(".pushsection .rodata\n.balign 16\n" #function "Begin:\n.incbin \"" path "\"\n" #function                        \
      "End:\n.byte 0\n.popsection");                                                                                   \
  extern "C" [[gnu::visibility("hidden")]] const char function##Begin[], function##End[];                              \
  llvm::StringRef function() { return {function##Begin, static_cast<size_t>(function##End - function##Begin)}; }

namespace clarify::compiler {

EMBED(embeddedBaseHeader, CLARIFY_CLANG_HEADERS "/opencl-c-base.h")
EMBED(embeddedFullHeader, CLARIFY_CLANG_HEADERS "/opencl-c.h")
EMBED(embeddedBuiltIns, CLARIFY_BUILT_INS)

} // namespace clarify::compiler
