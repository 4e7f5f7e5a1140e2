#include "capture/input.hpp"

#include "capture/format_error.hpp"

#include <zstd.h>

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <system_error>

namespace clarify::capture {
namespace {

/// Well below a chunk, most of which is then read straight to its place.
constexpr std::size_t bufferBytes = 16 << 10;

} // namespace

Input::Input(int descriptor) : descriptor_(descriptor), buffer_(bufferBytes) {}

Input::~Input() {
  ZSTD_freeDCtx(decompressor_);
  close(descriptor_);
}

void Input::startDecompressing() {
  decompressor_ = ZSTD_createDCtx();
  if (decompressor_ == nullptr)
    throw std::bad_alloc();
}

std::size_t Input::readSome(std::span<std::byte> out) const {
  ssize_t count = TEMP_FAILURE_RETRY(::read(descriptor_, out.data(), out.size()));
  // A socket is reset when its other end dies without having read an answer.
  if (count < 0 && errno != ECONNRESET)
    throw std::system_error(errno, std::generic_category(), "cannot read the capture");
  return std::max<ssize_t>(count, 0);
}

bool Input::refill() {
  unread_ = std::span(buffer_).first(readSome(buffer_));
  return !unread_.empty();
}

bool Input::read(std::span<std::byte> out) {
  while (!out.empty()) {
    std::size_t count = 0;
    if (decompressor_ != nullptr) {
      ZSTD_inBuffer from{unread_.data(), unread_.size(), 0};
      ZSTD_outBuffer to{out.data(), out.size(), 0};
      requireIntact(ZSTD_isError(ZSTD_decompressStream(decompressor_, &to, &from)) == 0, "it cannot be decompressed");
      unread_ = unread_.subspan(from.pos);
      count = to.pos;
    } else if (unread_.empty() && out.size() >= bufferBytes) {
      count = readSome(out);
    } else {
      count = std::min(out.size(), unread_.size());
      std::ranges::copy(unread_.first(count), out.begin());
      unread_ = unread_.subspan(count);
    }
    out = out.subspan(count);
    if (count == 0 && unread_.empty() && !refill())
      return false;
  }
  return true;
}

double Input::progress() const {
  struct stat status{};
  off_t position = lseek(descriptor_, 0, SEEK_CUR);
  bool isSized = position >= 0 && fstat(descriptor_, &status) == 0 && status.st_size != 0;
  return isSized ? static_cast<double>(position - std::ssize(unread_)) / static_cast<double>(status.st_size) : 0;
}

} // namespace clarify::capture
