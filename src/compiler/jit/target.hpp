#pragma once

#include <llvm/Support/Error.h>

#include <memory>
#include <string>

namespace llvm {
class Function;
class TargetMachine;
} // namespace llvm

namespace clarify::compiler {

/// The CPU that code is made for: the host's, or the one that `CLARIFY_CPU` names. For one thread at a time.
class Target {
public:
  Target();
  ~Target();

  llvm::TargetMachine& machine() const { return *machine_; }

  /// The 32-bit elements in its widest vector.
  unsigned lanes() const { return lanes_; }
  unsigned vectorRegisters() const { return vectorRegisters_; }
  /// Whether masks have registers of their own and cost nothing, rather than being vectors of integers.
  bool hasMaskRegisters() const { return maskRegisters_; }
  bool hasMaskedAccess(unsigned elementBytes) const { return elementBytes >= smallestMaskedBytes_; }
  bool hasGather(unsigned elementBytes) const { return gather_ && elementBytes >= 4; }
  /// Whether an instruction moves 32-bit elements across a whole vector, by indices in another.
  bool permutesLanes() const;

  /// Lets `function` use the widest vectors.
  static void configure(llvm::Function& function);

  /// An object file, or why there is none: the function may need more than limits::stackBytes.
  llvm::Expected<std::string> emit(llvm::Function& function, bool optimize) const;

private:
  std::unique_ptr<llvm::TargetMachine> machine_;
  unsigned lanes_ = 4;
  unsigned vectorRegisters_ = 16;
  unsigned smallestMaskedBytes_ = 16;
  bool maskRegisters_ = false;
  bool gather_ = false;
};

} // namespace clarify::compiler
