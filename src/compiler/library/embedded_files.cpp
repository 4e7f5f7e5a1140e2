#include "compiler/library/embedded_files.hpp"

// Not #embed: a compiler cache would not notice that the file had changed.
#define EMBED(name, path)                                                                                              \
  asm(".pushsection .rodata\n.balign 16\n" #name "Begin:\n.incbin \"" path "\"\n" #name "End:\n.byte 0\n.popsection"); \
  extern "C" [[gnu::visibility("hidden")]] const char name##Begin[], name##End[];

EMBED(baseHeader, CLARIFY_BASE_HEADER)
EMBED(builtIns, CLARIFY_BUILT_INS)

namespace clarify::compiler {

llvm::StringRef embeddedBaseHeader() { return {baseHeaderBegin, static_cast<size_t>(baseHeaderEnd - baseHeaderBegin)}; }

llvm::StringRef embeddedBuiltIns() { return {builtInsBegin, static_cast<size_t>(builtInsEnd - builtInsBegin)}; }

} // namespace clarify::compiler
