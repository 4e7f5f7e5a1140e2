#pragma once

#include "compiler/vectorize/gang_builder.hpp"
#include "compiler/vectorize/linear_address.hpp"

/// A load from a small table, such as an S-box or a tile of local memory, need not gather: it can load the whole table
/// as vectors and permute them.
namespace clarify::compiler {

/// Gives each lane the 32-bit element of `vectors`, laid end to end, that its index names.
llvm::Value* permuteLanes(GangBuilder& gang, llvm::ArrayRef<llvm::Value*> vectors, llvm::Value* indices);

/// How many vectors hold all that the lanes of a row can load from `address`, counted from where the terms that they
/// share point. 0 if that is not known, or too many.
unsigned countTableVectors(const Kernel& kernel, const LaneShapes& shapes, unsigned lanes, const LinearAddress& address,
                           unsigned elementBytes);

/// Whether that many vectors lie inside the object, `startBytes` from its root.
llvm::Value* holdsTable(GangBuilder& gang, llvm::Value* root, llvm::Value* startBytes, unsigned vectors);

/// The elements of type `element` at these offsets into the table.
llvm::Value* lookUp(GangBuilder& gang, llvm::ArrayRef<llvm::Value*> table, llvm::Value* offsetsBytes,
                    llvm::Type* element);

} // namespace clarify::compiler
