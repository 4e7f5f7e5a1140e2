#pragma once

#include "capture/writer.hpp"
#include "report/symbolizer.hpp"

#include <filesystem>
#include <mutex>

namespace clarify::cli {

/// Merges the streams of a program's processes into one capture. The file takes its name when it has its first record,
/// so a program that does not start leaves an earlier capture alone, and a run that is killed leaves what it had.
class CaptureFile {
public:
  /// Throws if the file cannot be made, or would replace one that is no capture.
  explicit CaptureFile(const std::filesystem::path& path);
  ~CaptureFile();

  /// Reads a stream to its end. Thread-safe.
  void append(int socket, const std::shared_ptr<capture::ChunkPool>& pool);
  /// Says on stderr what went wrong, if anything did, and then returns false.
  bool close(const capture::Summary& summary);

private:
  void copyStream(int socket, const std::shared_ptr<capture::ChunkPool>& pool);
  void write(capture::Record record);

  std::filesystem::path path_;
  std::string draftPath_; ///< Empty once the file has its name.
  int descriptor_ = -1;
  std::mutex mutex_;
  std::optional<capture::Writer> writer_;
  report::Symbolizer symbolizer_;
  std::string failure_;
};

} // namespace clarify::cli
