#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <vector>

struct ZSTD_DCtx_s;

namespace clarify::capture {

/// Buffered reading from a file or a socket, which it owns.
class Input {
public:
  explicit Input(int descriptor);
  ~Input();
  Input(const Input&) = delete;
  Input& operator=(const Input&) = delete;

  /// What follows is in zstd's format.
  void startDecompressing();
  /// False if the input ends first. Throws FormatError or std::system_error.
  bool read(std::span<std::byte> out);

  int descriptor() const { return descriptor_; }
  double progress() const;

private:
  std::size_t readSome(std::span<std::byte> out) const;
  bool refill();

  int descriptor_;
  std::vector<std::byte> buffer_;
  std::span<std::byte> unread_;
  ZSTD_DCtx_s* decompressor_ = nullptr;
};

} // namespace clarify::capture
