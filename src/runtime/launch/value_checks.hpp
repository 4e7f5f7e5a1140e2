#pragma once

#include "compiler/kernel_code.hpp"
#include "runtime/launch/launch.hpp"

#include <cstdlib>

namespace clarify::runtime {

class Shadow;
struct KernelVariant;

/// What the checks of access modes, `restrict` and initialisation need of one launch.
class ValueChecks {
public:
  ValueChecks(const Launch& launch, const compiler::KernelInfo* kernel) : launch_(launch), kernel_(kernel) {}

  /// Adds the facts that those checks specialise on. Throws std::bad_alloc.
  void prepare(compiler::Specialization& facts);
  /// Gets the buffers' shadows ready. A new buffer whose stores all leave race records counts as written for now, so
  /// that it does not pay for two shadows. Throws std::bad_alloc.
  void openShadows(const KernelVariant& variant, bool isOnlyPart);
  /// Afterwards, gives such buffers the gaps that the records show. Throws std::bad_alloc.
  void markUnreached(Shadow& races);
  /// When the launch is over.
  void shrinkShadows();
  /// Of a buffer argument.
  void fillSlot(std::size_t argument, compiler::PointerSlot& slot) const;

  /// The checks that have reported an error in this launch so far.
  CheckSet found;
  /// Where its races may have lost or misordered stores.
  compiler::MemorySet racedMemories = 0;

private:
  struct Free {
    void operator()(void* block) const { std::free(block); }
  };

  /// A whole, large buffer that this launch is the first to write.
  struct NewOutput {
    BufferShadow* shadow;
    std::optional<std::uint32_t> records; ///< See findRecordedStores.
    std::uint64_t version = 0;            ///< The shadow's, as the kernel starts.
  };

  bool isNewOutput(std::size_t argument) const;
  std::optional<std::uint32_t> findRecordedStores(std::size_t argument, const KernelVariant& variant) const;
  void prepareShadow(std::size_t argument, compiler::ParameterFacts& facts) const;
  void prepareMarks(std::uint32_t aliasClass, compiler::Specialization& facts);

  const Launch& launch_;
  const compiler::KernelInfo* kernel_; ///< Null for the program's initialiser.
  std::vector<NewOutput> newOutputs_;
  std::vector<std::unique_ptr<void, Free>> markBlocks_;
  std::vector<std::byte*> marks_; ///< By argument, or empty.
};

/// Whether the code that was compiled on the strength of `program` may run the launch.
bool isWithinRanges(const Launch& launch, const compiler::RangeProgram& program);

} // namespace clarify::runtime
