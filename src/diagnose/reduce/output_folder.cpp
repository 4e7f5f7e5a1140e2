#include "diagnose/reduce/output_folder.hpp"

#include <fmt/core.h>

#include <unistd.h>

#include <cstdio>

namespace clarify::reduce {
namespace {

namespace fs = std::filesystem;

void writeNewFile(const fs::path& path, const std::string& text) {
  std::FILE* file = std::fopen(path.c_str(), "wxe");
  bool written = file != nullptr && std::fwrite(text.data(), 1, text.size(), file) == text.size();
  if (file != nullptr && std::fclose(file) == 0 && written)
    return;
  int error = errno;
  if (file != nullptr)
    unlink(path.c_str());
  throw std::system_error(error, std::generic_category(), fmt::format("cannot write {}", path.string()));
}

} // namespace

OutputFolder::OutputFolder(fs::path path) : path_(std::move(path)) {
  if (fs::exists(fs::symlink_status(path_)) && !fs::is_directory(path_))
    throw std::runtime_error(fmt::format("{} is not a folder", path_.string()));
  for (const char* name : {reproducerName, reportName})
    if (fs::exists(fs::symlink_status(path_ / name)))
      throw std::runtime_error(
          fmt::format("{} exists and will not be replaced; name another folder with -o", (path_ / name).string()));
}

void OutputFolder::write(const char* name, const std::string& text) {
  if (std::error_code error; !fs::create_directories(path_, error) && error)
    throw std::system_error(error, fmt::format("cannot make the folder {}", path_.string()));
  if (own_.insert(name).second) {
    writeNewFile(path_ / name, text);
    return;
  }
  fs::path draft = path_ / fmt::format(".{}.{}", name, getpid());
  writeNewFile(draft, text);
  fs::rename(draft, path_ / name);
}

} // namespace clarify::reduce
