#pragma once

#include "report/journal.hpp"
#include "report/settings.hpp"

namespace clarify::cli {

/// The path of a file in lib/clarify. Throws std::runtime_error if it is missing.
std::filesystem::path installedLibrary(const char* name);

inline constexpr const char* icdFileName = "clarify.icd";

/// Makes `folder` if need be, and in it the file that names a platform to the ICD loader. Throws std::system_error.
void writeIcdFile(const std::filesystem::path& folder, const std::filesystem::path& platform);

/// The private temporary folder of one run. It shows the ICD loader our platform, and receives the journals.
class RunFolder {
public:
  RunFolder();
  ~RunFolder();
  RunFolder(const RunFolder&) = delete;
  RunFolder& operator=(const RunFolder&) = delete;

  const std::filesystem::path& path() const { return path_; }

  // These set variables, and so act on every process that is started from now on.

  /// Passes the settings on, and has findings reported here.
  void collectFindings(const report::Settings& settings) const;
  /// Makes this ICD the only one, with what its host checks need.
  void showPlatform(const std::filesystem::path& platform, const report::Settings& settings) const;
  /// Makes Clarify's device the only one, whichever type is asked for.
  void showOwnDevice(const report::Settings& settings) const;

  std::vector<report::Journal> readJournals() const;
  /// False once a process has failed to write its journal.
  bool hasAllFindings() const;

private:
  std::filesystem::path path_;
};

} // namespace clarify::cli
