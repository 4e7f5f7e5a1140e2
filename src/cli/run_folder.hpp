#pragma once

#include "report/journal.hpp"
#include "report/settings.hpp"

namespace clarify::cli {

/// The private temporary folder of one run. It shows the ICD loader our platform, and receives the journals.
class RunFolder {
public:
  RunFolder();
  ~RunFolder();
  RunFolder(const RunFolder&) = delete;
  RunFolder& operator=(const RunFolder&) = delete;

  /// Sets the variables through which every process started from now on runs on Clarify and reports here.
  void enter(const report::Settings& settings) const;

  std::vector<report::Journal> readJournals() const;

private:
  std::filesystem::path path_;
};

} // namespace clarify::cli
