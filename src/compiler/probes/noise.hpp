#pragma once

#include "compiler/probe.hpp"

#include <llvm/IR/IRBuilder.h>

namespace clarify::compiler {

/// Builds the errors of one run of a probe, for scalars and vectors of any floating-point type.
///
/// An error is a hash of the value, of its place in the code and of the run's seed. So it needs no state, and a value
/// that is the same throughout a group stays so, as the condition around a barrier must.
class Noise : public llvm::IRBuilder<> {
public:
  /// Reads the Disturbance that the kernel's last parameter points to.
  explicit Noise(llvm::Function& kernel);

  llvm::Value* seed() const { return seed_; }
  llvm::Value* isOn(Disturbance::Mode mode);

  /// Integers of 32 bits, as many as `value` has components. Each call is another place in the code.
  llvm::Value* hash(llvm::Value* value);
  /// Between -1 and 1, in the type of `value`.
  llvm::Value* random(llvm::Value* value);
  /// Between minus and plus the amplitude.
  llvm::Value* error(llvm::Value* value) { return CreateFMul(random(value), spread(amplitude, value)); }
  /// The same for every value, and so computed only once; it is one of a few.
  llvm::Value* cheapError(llvm::Value* like);

  /// `value`, moved by an error of up to the amplitude times `bound`.
  llvm::Value* move(llvm::Value* value, llvm::Value* bound);
  llvm::Value* shake(llvm::Value* value, float ulps, float absolute = 0);

  /// That many units in the last place of `value`, or of the greatest finite one.
  llvm::Value* ulpsOf(llvm::Value* value, float ulps);
  llvm::Value* magnitude(llvm::Value* value) { return CreateUnaryIntrinsic(llvm::Intrinsic::fabs, value); }
  /// A scalar float, or an integer, in each component of a value like `like`.
  llvm::Value* spread(llvm::Value* scalar, llvm::Value* like);

  llvm::Value* amplitude; ///< At the insertion point.

private:
  llvm::Value* seed_;
  llvm::Value* modes_;
  llvm::Value* valueMask_;
  std::array<llvm::Value*, 4> cheapRandoms_{};
  std::uint32_t places_ = 0;
};

} // namespace clarify::compiler
