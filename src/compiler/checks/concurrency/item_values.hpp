#pragma once

#include "compiler/kernel.hpp"
#include "support/volume.hpp"

#include <llvm/ADT/BitVector.h>

#include <unordered_map>

namespace clarify::compiler {

/// A bit for each work-item of a group.
using Items = llvm::BitVector;
/// An integer for each work-item of a group, extended with zeros.
using Numbers = std::vector<std::uint64_t>;

/// Computes the integers that follow from local ids and constants alone, for a whole work-group at once.
class ItemValues {
public:
  explicit ItemValues(const Size3& groupSize) : groupSize_(groupSize) {}

  std::size_t itemCount() const { return volume(groupSize_); }

  /// Null unless it is known for all of `items`.
  const Numbers* of(const llvm::Value* value, const Items& items);

  /// Both leave the values of the other work-items as they are. Null `numbers` are not known.
  void evaluate(const llvm::Instruction& instruction, const Items& active);
  void assign(const llvm::Value* value, const Numbers* numbers, const Items& active);

private:
  struct Entry {
    Numbers numbers;
    Items known;
  };

  bool compute(const llvm::Instruction& instruction, const Items& active);

  Size3 groupSize_;
  std::unordered_map<const llvm::Value*, Entry> values_;
  Numbers result_;
};

/// Whether ItemValues knows its result if it knows its operands.
bool isIntegerArithmetic(const llvm::Value* value);

} // namespace clarify::compiler
