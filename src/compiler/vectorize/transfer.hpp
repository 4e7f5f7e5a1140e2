#pragma once

#include "compiler/vectorize/gang_builder.hpp"
#include "compiler/vectorize/linear_address.hpp"

namespace clarify::compiler {

/// A load or store of a record of `count` elements for each active work-item, at addresses that differ between lanes.
struct Transfer {
  llvm::Value* address = nullptr; ///< In the work-item function. Used only if there is no `linear`.
  std::optional<LinearAddress> linear;
  llvm::Type* element = nullptr;
  unsigned count = 1;
  bool stores = false;
  bool prefetches = false;
  llvm::MDNode* aliasTag = nullptr;
  Mask mask;     ///< A row for each row that is transferred.
  Values stored; ///< By row, then by element.
};

/// Whether records of this many bytes and elements, this far apart, are moved as whole vectors rather than one by one.
bool movesAsBlock(const Target& target, std::int64_t strideBytes, unsigned elementBytes, unsigned count);

/// The values that decide whether a likely stride holds. None if the transfer would gain nothing from that.
Values uncertainParts(GangBuilder& gang, const Transfer& transfer);
/// Whether it holds throughout `mask`. True if there are no uncertain parts.
llvm::Value* isAsLikely(GangBuilder& gang, Transfer transfer, const Mask& mask);

/// Gives the vectors of a load, by row and then by element. Lanes outside the mask touch no memory and get zero.
Values buildTransfer(GangBuilder& gang, const Transfer& transfer);

} // namespace clarify::compiler
