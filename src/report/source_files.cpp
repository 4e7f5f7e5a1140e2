#include "report/source_files.hpp"

#include <fstream>

namespace clarify::report {

namespace fs = std::filesystem;

std::optional<std::string> readSourceFile(const fs::path& path) {
  constexpr std::uintmax_t mostBytes = 16 << 20;
  constexpr std::string_view byteOrderMark = "\xEF\xBB\xBF";
  std::error_code error;
  std::uintmax_t sizeBytes = fs::file_size(path, error);
  if (error || sizeBytes > mostBytes)
    return std::nullopt;
  std::string text(sizeBytes, '\0');
  if (!std::ifstream(path, std::ios::binary).read(text.data(), std::ssize(text)))
    return std::nullopt;
  return text.starts_with(byteOrderMark) ? text.substr(byteOrderMark.size()) : text;
}

fs::path projectRoot(const fs::path& folder) {
  std::error_code ignored;
  for (fs::path above = folder; above.has_relative_path(); above = above.parent_path())
    if (fs::exists(above / ".git", ignored))
      return above;
  return folder;
}

} // namespace clarify::report
