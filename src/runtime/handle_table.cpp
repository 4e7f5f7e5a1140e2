#include "runtime/handle_table.hpp"

#include "runtime/adaptive_mutex.hpp"

#include <vector>

namespace clarify::runtime {

struct HandleSlot {
  const void* dispatchTable = nullptr;
  Object* object = nullptr;
  HandleSlot* nextRetired = nullptr;
  std::atomic<std::uint32_t> applicationReferences = 0;
  std::uint32_t generation = 0; ///< How many objects have had this slot.
  ObjectKind kind = ObjectKind::Context;
};

namespace {

constexpr std::size_t firstChunkSlots = 512;
constexpr std::size_t retiredSlotsKept = 16384;

class Slots {
public:
  AdaptiveMutex mutex;

  HandleSlot& take() {
    if (retiredCount_ > retiredSlotsKept) {
      --retiredCount_;
      return *std::exchange(oldestRetired_, oldestRetired_->nextRetired);
    }
    if (chunks_.empty() || usedInLastChunk_ == chunks_.back().size()) {
      chunks_.emplace_back(firstChunkSlots << chunks_.size());
      usedInLastChunk_ = 0;
    }
    return chunks_.back()[usedInLastChunk_++];
  }

  void retire(HandleSlot& slot) {
    slot.object = nullptr;
    (retiredCount_++ == 0 ? oldestRetired_ : newestRetired_->nextRetired) = &slot;
    newestRetired_ = &slot;
  }

  const HandleSlot* at(const void* address) const {
    for (const std::vector<HandleSlot>& chunk : chunks_) {
      std::uintptr_t offset = reinterpret_cast<std::uintptr_t>(address) - reinterpret_cast<std::uintptr_t>(&chunk[0]);
      if (offset < chunk.size() * sizeof(HandleSlot) && offset % sizeof(HandleSlot) == 0)
        return &chunk[offset / sizeof(HandleSlot)];
    }
    return nullptr;
  }

private:
  std::vector<std::vector<HandleSlot>> chunks_;
  std::size_t usedInLastChunk_ = 0;
  HandleSlot* oldestRetired_ = nullptr;
  HandleSlot* newestRetired_ = nullptr;
  std::size_t retiredCount_ = 0;
};

constinit Slots slots;

[[gnu::constructor]] void holdSlotsAcrossFork() {
  auto unlock = [] { slots.mutex.unlock(); };
  pthread_atfork([] { slots.mutex.lock(); }, unlock, unlock);
}

} // namespace

Object::~Object() {
  if (!slot_)
    return;
  std::lock_guard lock(slots.mutex);
  slots.retire(*slot_);
}

HandleSlot* HandleTable::publish(Object& object, const void* dispatchTable) {
  std::lock_guard lock(slots.mutex);
  HandleSlot& slot = slots.take();
  slot.dispatchTable = dispatchTable;
  slot.object = &object;
  slot.applicationReferences.store(1, std::memory_order_relaxed);
  slot.kind = object.kind();
  ++slot.generation;
  object.retain();
  return object.slot_ = &slot;
}

Ref<Object> HandleTable::retainUnlessDying(Object* object) {
  if (!object)
    return {};
  for (std::uint32_t count = object->references_.load(std::memory_order_relaxed); count != 0;)
    if (object->references_.compare_exchange_weak(count, count + 1, std::memory_order_relaxed))
      return Ref<Object>::adopt(object);
  return {};
}

HandleTable::Entry HandleTable::find(const void* address) {
  std::lock_guard lock(slots.mutex);
  const HandleSlot* slot = slots.at(address);
  if (!slot || slot->generation == 0)
    return {};
  return {slot->kind, retainUnlessDying(slot->object)};
}

WeakRef HandleTable::weaken(const Object& object) { return {object.slot_, object.slot_->generation}; }

Ref<Object> HandleTable::strengthen(WeakRef weak) {
  std::lock_guard lock(slots.mutex);
  return retainUnlessDying(weak.slot->generation == weak.generation ? weak.slot->object : nullptr);
}

void HandleTable::retainForApplication(Object& object) {
  object.retain();
  ++object.slot_->applicationReferences;
}

bool HandleTable::releaseForApplication(Object& object) {
  std::atomic<std::uint32_t>& references = object.slot_->applicationReferences;
  for (std::uint32_t count = references; count != 0;) {
    if (references.compare_exchange_weak(count, count - 1)) {
      object.release();
      return true;
    }
  }
  return false;
}

std::uint32_t HandleTable::applicationReferences(const Object& object) { return object.slot_->applicationReferences; }

} // namespace clarify::runtime
