#include "watch/handle.hpp"

#include "support/handle_pool.hpp"

#include <array>
#include <unordered_map>
#include <utility>

namespace clarify::watch {
namespace {

[[clang::no_destroy]] HandlePool<Handle> pool;
[[clang::no_destroy]] std::unordered_map<const void*, Object*> byInner;

} // namespace

const char* nounFor(Kind kind) {
  return std::array{"platform", "device", "context", "queue", "memory object", "sampler", "program", "kernel", "event"}
      .at(static_cast<std::size_t>(kind));
}

cl_int invalidCodeFor(Kind kind) {
  return std::array{CL_INVALID_PLATFORM,      CL_INVALID_DEVICE,     CL_INVALID_CONTEXT,
                    CL_INVALID_COMMAND_QUEUE, CL_INVALID_MEM_OBJECT, CL_INVALID_SAMPLER,
                    CL_INVALID_PROGRAM,       CL_INVALID_KERNEL,     CL_INVALID_EVENT}
      .at(static_cast<std::size_t>(kind));
}

Object::~Object() {
  if (handle == nullptr)
    return;
  // The driver may already have given this address to another object.
  if (handle->kind != Kind::Event && findByInner(inner) == this)
    byInner.erase(inner);
  handle->object = nullptr;
  pool.retire(*handle);
}

void publish(Kind kind, std::shared_ptr<Object> object, report::CallSite created) {
  Handle& handle = pool.take();
  object->handle = &handle;
  handle = {.dispatch = &dispatchTable(),
            .object = object.get(),
            .owner = std::move(object),
            .references = 1,
            .generation = handle.generation + 1,
            .created = created,
            .kind = kind};
}

Handle* findHandle(const void* address) { return pool.find(address); }

void setInner(Object& object, void* inner) {
  object.inner = inner;
  if (object.handle->kind != Kind::Event)
    byInner[inner] = &object;
}

Object* findByInner(const void* inner) {
  auto found = byInner.find(inner);
  return found != byInner.end() ? found->second : nullptr;
}

} // namespace clarify::watch
