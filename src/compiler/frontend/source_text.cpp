#include "compiler/frontend/source_text.hpp"

#include <llvm/ADT/StringExtras.h>

namespace clarify::compiler {

std::string normalizeSource(std::string_view text) {
  std::string result;
  for (llvm::StringRef part : llvm::split(text, "\xEF\xBB\xBF"))
    result += part;
  if (result.ends_with('\x1A'))
    result.pop_back();
  return result;
}

} // namespace clarify::compiler
