#pragma once

#include "capture/records.hpp"
#include "runtime/allocation.hpp"
#include "runtime/buffer_shadow.hpp"

#include <map>

namespace clarify::diagnose {

/// Our device's copy of a root. It remembers which chunks it holds, so that only changed ones are copied or compared.
class Replica {
public:
  /// Throws std::bad_alloc.
  Replica(std::uint64_t sizeBytes, bool isInitialized);

  std::byte* data() const { return memory_.data(); }
  std::span<std::byte> bytes() const { return {memory_.data(), memory_.size()}; }
  runtime::BufferShadow& shadow() { return shadow_; }
  /// Not zero for each byte that is not initialised. Null if there is none.
  const std::byte* gaps();

  void load(const capture::Contents& contents);
  /// These bytes have been changed in place.
  void touch(std::uint64_t begin = 0, std::uint64_t end = UINT64_MAX);
  bool equals(const capture::Contents& contents);

private:
  runtime::Allocation memory_;
  runtime::BufferShadow shadow_;
  std::vector<std::optional<capture::Hash>> held_;
};

/// Of a command's roots, by their ids.
using Replicas = std::map<capture::Id, std::shared_ptr<Replica>>;

} // namespace clarify::diagnose
