#include "runtime/handle_table.hpp"

#include "runtime/adaptive_mutex.hpp"
#include "support/handle_pool.hpp"

#include <mutex>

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

constinit AdaptiveMutex mutex;
constinit HandlePool<HandleSlot> slots;

[[gnu::constructor]] void holdSlotsAcrossFork() {
  auto unlock = [] { mutex.unlock(); };
  pthread_atfork([] { mutex.lock(); }, unlock, unlock);
}

} // namespace

Object::~Object() {
  if (!slot_)
    return;
  std::lock_guard lock(mutex);
  slot_->object = nullptr;
  slots.retire(*slot_);
}

HandleSlot* HandleTable::publish(Object& object, const void* dispatchTable) {
  std::lock_guard lock(mutex);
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
  std::lock_guard lock(mutex);
  const HandleSlot* slot = slots.find(address);
  if (!slot)
    return {};
  return {slot->kind, retainUnlessDying(slot->object)};
}

WeakRef HandleTable::weaken(const Object& object) { return {object.slot_, object.slot_->generation}; }

Ref<Object> HandleTable::strengthen(WeakRef weak) {
  std::lock_guard lock(mutex);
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
