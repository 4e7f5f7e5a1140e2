#pragma once

#include <filesystem>
#include <set>
#include <string>

namespace clarify::reduce {

/// The folder that `-o` names. It only ever replaces files that this object made, and each is always whole.
class OutputFolder {
public:
  static constexpr const char* reproducerName = "repro.c";
  static constexpr const char* reportName = "report.md";

  /// Makes nothing yet. Throws std::runtime_error if one of the names is taken.
  explicit OutputFolder(std::filesystem::path path);

  void write(const char* name, const std::string& text);
  const std::filesystem::path& path() const { return path_; }

private:
  std::filesystem::path path_;
  std::set<std::string> own_;
};

} // namespace clarify::reduce
