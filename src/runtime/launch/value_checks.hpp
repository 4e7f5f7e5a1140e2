#pragma once

#include "compiler/kernel_code.hpp"
#include "runtime/launch/launch.hpp"

#include <cstdlib>

namespace clarify::runtime {

/// What the checks of access modes, `restrict` and initialisation need of one launch.
class ValueChecks {
public:
  ValueChecks(const Launch& launch, const compiler::KernelInfo* kernel) : launch_(launch), kernel_(kernel) {}

  /// Adds the facts that those checks specialise on, and gets the shadows ready. Throws std::bad_alloc.
  void prepare(compiler::Specialization& facts);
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

  void prepareShadow(std::size_t argument, compiler::ParameterFacts& facts) const;
  void prepareMarks(std::uint32_t aliasClass, compiler::Specialization& facts);

  const Launch& launch_;
  const compiler::KernelInfo* kernel_; ///< Null for the program's initialiser.
  std::vector<std::unique_ptr<void, Free>> markBlocks_;
  std::vector<std::byte*> marks_; ///< By argument, or empty.
};

/// Whether the code that was compiled on the strength of `program` may run the launch.
bool isWithinRanges(const Launch& launch, const compiler::RangeProgram& program);

} // namespace clarify::runtime
