#pragma once

#include "runtime/destructor_callbacks.hpp"
#include "runtime/object.hpp"
#include "runtime/svm_space.hpp"

namespace clarify::runtime {

class Context final : public Object {
public:
  using ErrorHandler = std::function<void(const char* message)>;

  Context(std::vector<cl_context_properties> properties, ErrorHandler onError)
      : Object(ObjectKind::Context), properties_(std::move(properties)), onError_(std::move(onError)) {}

  const std::vector<cl_context_properties>& properties() const { return properties_; }
  SvmSpace& svm() { return svm_; }
  DestructorCallbacks& destructorCallbacks() { return destructorCallbacks_; }

  /// Tells why a command failed after the call that enqueued it had returned.
  void notifyError(const char* message) const { onError_(message); }

private:
  DestructorCallbacks destructorCallbacks_;
  std::vector<cl_context_properties> properties_;
  ErrorHandler onError_;
  SvmSpace svm_;
};

/// An object that belongs to a context, and keeps it alive.
class ContextObject : public Object {
public:
  Context& context() const { return *context_; }

protected:
  ContextObject(ObjectKind kind, Context& context) : Object(kind), context_(context) {}

private:
  Ref<Context> context_;
};

} // namespace clarify::runtime
