#include "cli/capture_file.hpp"

#include "capture/reader.hpp"
#include "report/text_format.hpp"

#include <fmt/core.h>

#include <fcntl.h>
#include <unistd.h>

#include <set>
#include <utility>

namespace clarify::cli {
namespace {

namespace fs = std::filesystem;

bool isCapture(const fs::path& path) {
  try {
    capture::Reader reader(path);
    return true;
  } catch (const capture::FormatError&) {
    return false;
  }
}

/// What a process has not released, children first. The capture's reader would keep it through all later processes.
class Leftovers {
public:
  void follow(const capture::Record& record) {
    if (const auto* memory = std::get_if<capture::Memory>(&record))
      ids.insert(memory->id);
    if (const auto* program = std::get_if<capture::Program>(&record))
      ids.insert(program->id);
    if (const auto* release = std::get_if<capture::Release>(&record))
      ids.erase(release->id);
    areInUse =
        std::holds_alternative<capture::Begin>(record) || (areInUse && !std::holds_alternative<capture::End>(record));
  }

  std::set<capture::Id, std::greater<>> ids;
  bool areInUse = false;
};

} // namespace

CaptureFile::CaptureFile(const fs::path& path) : path_(path) {
  if (fs::exists(path) && !fs::is_regular_file(path)) {
    descriptor_ = open(path.c_str(), O_WRONLY | O_CLOEXEC);
  } else {
    if (fs::exists(path) && !fs::is_empty(path) && !isCapture(path))
      throw std::invalid_argument(
          fmt::format("{} exists and is not a capture; give --output another name", path.string()));
    path_ = fs::weakly_canonical(fs::absolute(path));
    draftPath_ = path_.parent_path() / ".clarify-XXXXXX";
    descriptor_ = mkostemp(draftPath_.data(), O_CLOEXEC);
  }
  if (descriptor_ < 0)
    throw std::system_error(errno, std::generic_category(), "cannot write " + path.string());
}

CaptureFile::~CaptureFile() {
  if (!draftPath_.empty())
    unlink(draftPath_.c_str());
  ::close(descriptor_);
}

void CaptureFile::write(capture::Record record) {
  std::scoped_lock lock(mutex_);
  if (!failure_.empty())
    throw std::runtime_error(failure_);
  if (!writer_)
    writer_.emplace(capture::descriptorSink(descriptor_), capture::Writer::Form::File);
  if (!draftPath_.empty())
    fs::rename(draftPath_, path_);
  draftPath_.clear();
  if (auto* site = std::get_if<capture::Site>(&record))
    site->places = symbolizer_.resolve(std::exchange(site->stack, {}));
  writer_->write(record);
  // Only whole blocks of zstd's can be read, so a cut anywhere then loses no earlier command.
  if (std::holds_alternative<capture::Begin>(record) || std::holds_alternative<capture::End>(record))
    writer_->flush();
}

void CaptureFile::copyStream(int socket, const std::shared_ptr<capture::ChunkPool>& pool) {
  capture::Reader reader(fcntl(socket, F_DUPFD_CLOEXEC, 0), {}, pool);
  Leftovers leftovers;
  while (std::optional<capture::Record> record = reader.next()) {
    leftovers.follow(*record);
    write(std::move(*record));
  }
  if (!leftovers.areInUse)
    for (capture::Id id : leftovers.ids)
      write(capture::Release{id});
}

void CaptureFile::append(int socket, const std::shared_ptr<capture::ChunkPool>& pool) {
  try {
    copyStream(socket, pool);
  } catch (const std::exception& error) {
    std::scoped_lock lock(mutex_);
    failure_ = error.what();
  }
}

bool CaptureFile::close(const capture::Summary& summary) {
  try {
    write(summary);
    writer_->close();
    return true;
  } catch (const std::exception& error) {
    report::say(fmt::format("{} is cut short: {}", path_.string(), error.what()));
    return false;
  }
}

} // namespace clarify::cli
