#include "watch/call.hpp"

#include "watch/checks/api_error.hpp"
#include "watch/checks/leak.hpp"
#include "watch/checks/object_lifetime.hpp"
#include "watch/guard/page_guard.hpp"
#include "watch/host/tripwire.hpp"

#include <utility>

namespace clarify::watch {
namespace {

thread_local const Call* innermost = nullptr;
const Driver* defaultDriver = nullptr;

} // namespace

Call::Call(std::string_view function, Purpose purpose)
    : outer_(std::exchange(innermost, this)), function_(function), purpose_(purpose) {
  // Taking the call site reads the stack, which may be guarded.
  if (watch::guard::mayBeUp()) {
    Lock lock;
    watch::guard::lower();
  }
  if (purpose != Purpose::Query) {
    siteForDriver_.emplace(site_.emplace(report::captureCallSite()));
    stackPointer_ = report::programStackPointer();
  }
  lock_.emplace();
  if (outer_ == nullptr)
    Tripwire::onCallFromProgram();
}

Call::~Call() {
  forgetObjects();
  failure_.reset();
  if (outer_ == nullptr)
    Tripwire::onReturnToProgram();
  lock_.reset();
  innermost = outer_;
}

void Call::forgetObjects() {
  subject_.reset();
  kernel_.reset();
}

bool Call::inProgress() { return innermost != nullptr; }

std::uint64_t Call::stackPointer() { return inProgress() ? innermost->stackPointer_ : 0; }

report::CallSite Call::site() {
  if (!site_) {
    Unlock unlock;
    site_ = report::captureCallSite();
  }
  return *site_;
}

const Driver& Call::driver() const { return driver_ != nullptr ? *driver_ : *defaultDriver; }

std::shared_ptr<Object> Call::resolve(const void* handle, Kind kind, cl_int refusal) {
  if (handle == nullptr) {
    api_error::onNullHandle(*this, kind);
    return nullptr;
  }
  Handle* known = findHandle(handle);
  if (known == nullptr || known->kind != kind || known->object == nullptr) {
    object_lifetime::onBadHandle(*this, handle, kind);
    throw Refusal{refusal != CL_SUCCESS ? refusal : invalidCodeFor(kind)};
  }
  std::shared_ptr<Object> object = known->owner ? known->owner : known->object->shared_from_this();
  if (known->references == 0)
    object_lifetime::onUseWithoutReference(*this, *known);
  if (driver_ == nullptr) {
    driver_ = object->driver;
    subject_ = object;
  }
  if (kind == Kind::Kernel && !kernel_)
    kernel_ = object;
  return object;
}

void Call::adopt(Kind kind, const std::shared_ptr<Object>& object, std::shared_ptr<Object> parent) {
  object->driver = &driver();
  if (kind != Kind::Device)
    object->parent = parent ? std::move(parent) : subject_;
  publish(kind, object, site_.value_or(report::CallSite::Unknown));
  leak::onCreated(*object->handle);
}

void Call::noteMissing(Kind kind) {
  if (failure_)
    api_error::onFailedCreation(failure_, kind);
}

void Call::conclude(cl_int status) {
  status_ = status;
  if (succeeded())
    api_error::onSuccess(*this);
  else
    failure_ = api_error::onFailure(*this);
}

void Call::refuse(cl_int code) {
  status_ = code;
  api_error::onExplainedFailure();
}

void setDefaultDriver(const Driver& driver) { defaultDriver = defaultDriver != nullptr ? defaultDriver : &driver; }

} // namespace clarify::watch
