#pragma once

namespace llvm {
class Function;
class Loop;
class PHINode;
} // namespace llvm

/// Barrier divergence: all work-items of a group must stop at the same barrier, reached through the same calls, in the
/// same iteration of every loop around it, and with the same arguments. Inlining gives each call its own barrier, and
/// the group's scheduler compares where its gangs stopped. After a finding the group runs on, as it would on a GPU,
/// and nothing more is reported of it.
namespace clarify::compiler {

/// Mixes the iteration counts of the loops around each Barrier into its agreement. Runs before loops are transformed.
void countBarrierIterations(llvm::Function& function);

/// Gives the loop an i64 that counts its iterations from 0.
llvm::PHINode* countIterations(const llvm::Loop& loop);

} // namespace clarify::compiler
