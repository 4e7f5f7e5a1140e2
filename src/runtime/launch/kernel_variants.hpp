#pragma once

#include "compiler/kernel_code.hpp"
#include "runtime/concurrency/repeats.hpp"
#include "runtime/launch/gang_contest.hpp"
#include "runtime/launch/launch.hpp"

#include <atomic>
#include <list>
#include <memory>
#include <mutex>

namespace clarify::runtime {

/// A kernel's code for one kind of launch.
struct KernelVariant {
  compiler::Specialization facts;
  compiler::KernelCode code;
  /// Null while no launch has met what the code assumes, which is then all that is known of it.
  std::unique_ptr<compiler::LoadedKernel> loaded;
  std::vector<std::uint64_t> argumentOffsets;
  /// What a tile took in the last launch. Negative before the first.
  mutable std::atomic<float> nanosecondsPerTile = -1;
  /// In all launches so far, if the code is a draft.
  mutable std::atomic<float> runSeconds = 0;
  mutable CleanLaunches cleanLaunches;
  mutable GangContest contest;
  mutable std::shared_ptr<const KernelVariant> rival; ///< Under the lock of the KernelVariants.
};

/// The variants of a program's kernels: from memory, else from the cache on disk, else from the compiler.
class KernelVariants {
public:
  explicit KernelVariants(const compiler::Module& module) : module_(module), byKernel_(module.kernels.size() + 1) {}

  /// Throws std::runtime_error if the kernel cannot be compiled. Changes `facts`.
  std::shared_ptr<const KernelVariant> find(const Launch& launch, compiler::Specialization& facts);

  /// The code with KernelCode::rivalGang for a variant that `find` has given for `launch` and `facts`. Null if it
  /// cannot be compiled.
  std::shared_ptr<const KernelVariant> findRival(const Launch& launch, const KernelVariant& variant,
                                                 const compiler::Specialization& facts);

  /// The lines for the build log.
  std::string describe();

private:
  enum class Source : std::uint8_t { CacheOrDraft, Draft, Optimized };

  /// Moves the variant for `facts` to the front of its list.
  const KernelVariant& lookUp(const Launch& launch, compiler::Specialization& facts);
  std::shared_ptr<const KernelVariant> create(const Launch& launch, const compiler::Specialization& facts,
                                              Source source);
  const std::string& moduleDigest();

  const compiler::Module& module_;
  std::mutex mutex_;
  std::vector<std::list<std::shared_ptr<const KernelVariant>>> byKernel_; ///< The last used first.
  std::string digest_;
  std::string description_;
};

} // namespace clarify::runtime
