#include "runtime/concurrency/repeats.hpp"

#include "runtime/digest.hpp"
#include "runtime/launch/specialize.hpp"

#include <algorithm>

namespace clarify::runtime {
namespace {

constexpr std::size_t mostEntries = 1 << 13;
/// Of the time that the code took to compile. What has been repeated so far tends to be repeated much more.
constexpr float repeatedShare = 0.25F;
/// A launch that is short for the size of its steering buffers would lose more by hashing them than it could gain.
constexpr float mostBytesPerSecond = 3e9F;

template <class... Values> void append(std::string& key, const Values&... values) {
  static_assert((std::has_unique_object_representations_v<Values> && ...));
  (key.append(reinterpret_cast<const char*>(&values), sizeof values), ...);
}

} // namespace

CleanLaunches::Candidate::Candidate(CleanLaunches& earlier, const Launch& launch, const compiler::KernelCode& code,
                                    const compiler::Specialization& facts)
    : earlier_(earlier) {
  const NdRange& range = launch.range;
  append(key_, range.offset, range.global, range.local);
  for (std::uint32_t index = 0; index < launch.arguments.size(); ++index) {
    const Argument& argument = launch.arguments[index];
    const bool steers = std::ranges::binary_search(*code.concurrency.steering, index);
    // Programs make new buffers for each step, so only where an object lies among those that it overlaps may count.
    const std::uint64_t place =
        memoryOf(argument).begin - memoryOf(launch.arguments[facts.parameters[index].aliasClass]).begin;
    if (const auto* memory = std::get_if<MemoryArgument>(&argument)) {
      append(key_, place, memory->sizeBytes, memory->offsetBytes);
      if (steers)
        buffers_.emplace_back(reinterpret_cast<const char*>(memory->base), memory->sizeBytes);
    } else if (const auto* local = std::get_if<LocalArgument>(&argument)) {
      append(key_, local->sizeBytes);
    } else if (const auto* image = std::get_if<ImageView>(&argument)) {
      ImageView view = *image;
      view.address = place;
      append(key_, view);
    } else if (const auto* value = std::get_if<ValueArgument>(&argument); value && steers) {
      key_ += value->bytes;
    }
  }

  const std::scoped_lock lock(earlier.mutex_);
  if (const auto entry = earlier.entries_.find(key_); entry != earlier.entries_.end()) {
    contents_ = digestContents();
    if (contents_ == entry->second.contents) {
      earlier.repeatedSeconds_ += entry->second.seconds;
      needsNoShadow_ = earlier.repeatedSeconds_ > repeatedShare * code.compileSeconds;
    }
  }
}

void CleanLaunches::Candidate::noteClean(float seconds) {
  float bytes = 0;
  for (const std::string_view buffer : buffers_)
    bytes += static_cast<float>(buffer.size());
  if (contents_.empty() && bytes > mostBytesPerSecond * seconds)
    return;
  Entry entry{contents_.empty() ? digestContents() : std::move(contents_), seconds};

  const std::scoped_lock lock(earlier_.mutex_);
  if (earlier_.entries_.size() == mostEntries)
    earlier_.entries_.clear();
  earlier_.entries_.insert_or_assign(std::move(key_), std::move(entry));
}

std::string CleanLaunches::Candidate::digestContents() const {
  std::string digests;
  for (const std::string_view buffer : buffers_)
    digests += digest(buffer);
  return digests;
}

} // namespace clarify::runtime
