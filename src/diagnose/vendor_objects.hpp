#pragma once

#include "diagnose/command.hpp"
#include "diagnose/svm_pointers.hpp"

#include <CL/cl_icd.h>

#include <functional>

namespace clarify::diagnose {

/// A call of a vendor's driver failed.
struct VendorError {
  cl_int code;
};

inline void check(cl_int code) {
  if (code != CL_SUCCESS)
    throw VendorError{code};
}

/// Calls a function whose last parameter takes an error code. Throws VendorError.
template <class Function, class... Arguments> auto create(Function function, Arguments... arguments) {
  cl_int code = CL_SUCCESS;
  const auto result = function(arguments..., &code);
  check(code);
  return result;
}

struct VendorQueue {
  const cl_icd_dispatch& api;
  cl_context context;
  cl_command_queue queue;
};

/// The memory objects of one command on a vendor's device, holding its inputs. Everything throws VendorError.
class VendorObjects {
public:
  VendorObjects(const VendorQueue& on, const Command& command) : on_(on), command_(command) {}
  ~VendorObjects();
  VendorObjects(const VendorObjects&) = delete;

  void make();
  cl_mem handle(capture::Id id) const { return handles_.at(id); }
  /// Null unless it is SVM.
  std::byte* svm(capture::Id id) const { return svm_.contains(id) ? svm_.at(id) : nullptr; }
  const SvmPointers& pointers() const { return pointers_; }
  void atEnd(std::function<void()> cleanUp) { cleanUps_.push_back(std::move(cleanUp)); }

  std::vector<capture::Snapshot> snapshots() const;

private:
  cl_mem makeObject(const capture::Memory& memory, std::byte* contents);

  const VendorQueue& on_;
  const Command& command_;
  std::map<capture::Id, cl_mem> handles_;
  std::map<capture::Id, std::byte*> svm_;
  SvmPointers pointers_;
  std::vector<std::function<void()>> cleanUps_;
};

/// Waits for it, and fills in what `end` says of the host.
void runTransfer(const VendorQueue& on, const Command& command, const VendorObjects& objects, capture::End& end);

} // namespace clarify::diagnose
