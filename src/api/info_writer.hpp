#pragma once

#include "api/call.hpp"

#include <cstring>
#include <ranges>
#include <string_view>

namespace clarify::api {

/// The answer to a `clGet*Info` query.
class InfoWriter {
public:
  InfoWriter(std::size_t capacityBytes, void* out, std::size_t* sizeOut)
      : capacityBytes_(capacityBytes), out_(out), sizeOut_(sizeOut) {}

  template <class T> void value(std::type_identity_t<T> answer) { array<T>(std::ranges::single_view(answer)); }

  template <class T, class Range> void array(const Range& answer) {
    static_assert(std::is_same_v<T, std::ranges::range_value_t<Range>>);
    bytes(std::ranges::data(answer), std::ranges::size(answer) * sizeof(T)); // NOLINT(bugprone-sizeof-expression)
  }

  void text(const std::string& answer) { bytes(answer.c_str(), answer.size() + 1); }
  void nothing() { bytes(nullptr, 0); }

  /// Where an answer of this size goes, or null if only its size is wanted.
  void* reserve(std::size_t sizeBytes) {
    require(!out_ || capacityBytes_ >= sizeBytes, CL_INVALID_VALUE,
            "param_value_size is {}, but the answer has {} bytes", capacityBytes_, sizeBytes);
    if (sizeOut_)
      *sizeOut_ = sizeBytes;
    return out_;
  }

  std::size_t capacityBytes() const { return capacityBytes_; }

private:
  void bytes(const void* answer, std::size_t sizeBytes) {
    if (reserve(sizeBytes) && sizeBytes != 0)
      std::memcpy(out_, answer, sizeBytes);
  }

  std::size_t capacityBytes_;
  void* out_;
  std::size_t* sizeOut_;
};

[[noreturn]] inline void failUnknownQuery(cl_uint name, const char* subject) {
  fail(CL_INVALID_VALUE, "param_name {:#x} is not a query of {}", name, subject);
}

} // namespace clarify::api
