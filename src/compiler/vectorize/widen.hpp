#pragma once

#include "compiler/vectorize/access_groups.hpp"
#include "compiler/vectorize/gang_builder.hpp"
#include "compiler/vectorize/transfer.hpp"

/// Each of these builds the gang's counterpart of one instruction for the work-items of `mask`, which is never empty.
namespace clarify::compiler {

/// Anything without an effect. False if it has no vector form.
bool widenComputation(GangBuilder& gang, llvm::Instruction& instruction, const Mask& mask);

void widenPrimitive(GangBuilder& gang, llvm::CallInst& call, const Mask& mask);

/// Gives a cheap sign that the Test passes throughout `mask`, for GangBuilder::surelyHolds.
llvm::Value* predictTest(GangBuilder& gang, llvm::CallInst& test, const Mask& mask);

/// Describes the addresses of an access, or of its group if it has one.
Transfer transferOf(const GangBuilder& gang, const Access& access, const AccessGroup* group);
void widenAccess(GangBuilder& gang, const Access& access, const Mask& mask);
void widenAccessGroup(GangBuilder& gang, const AccessGroup& group, const Mask& mask);

void widenAtomic(GangBuilder& gang, llvm::Instruction& instruction, const Mask& mask);

/// Runs any instruction for one work-item after another. Those whose access is refused get zero.
void repeatPerLane(GangBuilder& gang, llvm::Instruction& instruction, const Mask& mask);

/// The Primitive::Item of the first lane of a row.
llvm::Value* firstItem(GangBuilder& gang, unsigned dimension, unsigned row);

} // namespace clarify::compiler
