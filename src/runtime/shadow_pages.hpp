#pragma once

#include <cstddef>

namespace clarify::runtime {

/// The memory of a buffer's shadow, in which a long run of one byte takes next to none.
class ShadowPages {
public:
  /// A smaller shadow is on the heap, and always takes its whole size.
  static constexpr std::size_t leastMappedBytes = 256 << 10;

  /// Gives zeros. Throws std::bad_alloc, as does the next.
  explicit ShadowPages(std::size_t sizeBytes);
  /// For a shadow that is likely to be written all over: on huge pages, or on those that an earlier one has left.
  ShadowPages(std::size_t sizeBytes, int byte);
  ShadowPages(const ShadowPages&) = delete;
  ~ShadowPages();

  std::byte* data() const { return data_; }

  void fill(std::size_t start, std::size_t end, int byte);
  /// If the shadow is large, gives back the memory of its long runs, and of a pattern that repeats, such as the padding
  /// of structs or rows. Nothing may write to it meanwhile.
  void trim();

private:
  void trimRuns();
  void foldPattern();

  std::size_t sizeBytes_;
  std::byte* data_ = nullptr;
  bool isReusable_ = false;
};

/// Rounded down to whole blocks, unless that is all.
std::size_t countLeadingZeros(const std::byte* bytes, std::size_t sizeBytes);

} // namespace clarify::runtime
