#pragma once

#include "runtime/handle_table.hpp"
#include "runtime/program.hpp"

namespace clarify::runtime {

struct SvmPointer {
  const void* address = nullptr;
};

/// What the application has set an argument to. The specification forbids keeping a memory object alive by it.
using Binding = std::variant<std::monostate, Argument, WeakRef, SvmPointer>;

/// A launch with everything that it needs to outlive the application's references.
struct BoundLaunch {
  std::shared_ptr<Executable> executable;
  Launch launch;
  std::vector<Ref<Object>> memory;
  std::vector<std::shared_ptr<SvmBlock>> svm;

  void operator()() const { executable->run(launch); }
};

struct UnusableArgument {
  enum class Reason : std::uint8_t { NeverSet, Released, Freed };

  std::size_t index;
  Reason reason;
};

class Kernel final : public ContextObject {
public:
  /// `build` is the program's, and has an executable.
  Kernel(Program& program, std::shared_ptr<const Build> build, unsigned index);
  ~Kernel() override { program_->detachKernel(); }

  Program& program() const { return *program_; }
  const compiler::Module& module() const { return *build_->module; }
  std::shared_ptr<const compiler::Module> sharedModule() const { return build_->module; }
  const compiler::KernelInfo& info() const { return module().kernels[index_]; }
  Ref<Kernel> clone() const;

  void bind(std::size_t index, Binding binding);
  void setIndirectPointers(std::vector<const void*> pointers);
  unsigned subGroupSize() const { return subGroupSize_; }
  void setSubGroupSize(unsigned size) { subGroupSize_ = size; }
  /// Of its variables and the arguments set so far.
  std::uint64_t localBytes() const;

  /// A launch with the present arguments, and no range yet. Throws UnusableArgument.
  BoundLaunch bindLaunch() const;

private:
  Argument resolve(std::size_t index, BoundLaunch& bound) const;

  Ref<Program> program_;
  std::shared_ptr<const Build> build_;
  unsigned index_;
  std::atomic<unsigned> subGroupSize_;
  /// Setting arguments from two threads is the application's fault, but must not corrupt us.
  mutable std::mutex mutex_;
  std::vector<Binding> bindings_;
  std::vector<const void*> indirectPointers_;
};

} // namespace clarify::runtime
