#include "compiler/frontend/source_text.hpp"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/ConvertUTF.h>

namespace clarify::compiler {

std::string normalizeSource(std::string_view text) {
  const llvm::ArrayRef<char> bytes(text.data(), text.size());
  std::string utf8;
  if (!llvm::hasUTF16ByteOrderMark(bytes) || !llvm::convertUTF16ToUTF8String(bytes, utf8))
    utf8 = text;

  std::string result;
  for (llvm::StringRef part : llvm::split(utf8, "\xEF\xBB\xBF"))
    result += part;
  std::erase(result, '\0');
  if (result.ends_with('\x1A'))
    result.pop_back();
  return result;
}

} // namespace clarify::compiler
