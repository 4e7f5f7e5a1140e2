#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

#include <cstdint>

namespace llvm {
class Instruction;
class Value;
} // namespace llvm

namespace clarify::compiler {

/// How a value differs between the work-items of a gang. It speaks of those that are active and hold no poison.
struct Shape {
  /// Within a row, from most known to least.
  enum class Kind : std::uint8_t {
    Unknown, ///< Not analysed yet.
    Strided, ///< Lane i holds base + i * stride. With stride 0 the value is the same in all lanes.
    Low32,   ///< So it is for the low 32 bits: the value was widened, and a lane may have wrapped around before that.
    Likely,  ///< So it is for most gangs, as after a clamp or a remainder. Only a hint for a test at run time.
    Varying,
  };

  Kind kind = Kind::Unknown;
  bool perRow = false;        ///< Rows differ.
  std::uint8_t alignment = 0; ///< The number of low bits of the base that are zero.
  std::int64_t stride = 0;

  static Shape uniform(unsigned alignment = 0) { return strided(0, alignment); }
  static Shape strided(std::int64_t stride, unsigned alignment) {
    return {Kind::Strided, false, static_cast<std::uint8_t>(alignment < 64 ? alignment : 64), stride};
  }
  static Shape likely(std::int64_t stride) { return {Kind::Likely, false, 0, stride}; }
  static Shape varying() { return {Kind::Varying}; }

  bool isRowUniform() const { return kind == Kind::Strided && stride == 0; } ///< The same in all lanes of a row.
  bool isUniform() const { return isRowUniform() && !perRow; }
  bool hasBase() const { return kind == Kind::Strided || kind == Kind::Low32; }
  bool operator==(const Shape&) const = default;
};

/// The shape of a value that is one or the other, for all lanes of a row alike.
Shape meet(const Shape& a, const Shape& b);
/// The same, where each lane chooses for itself.
Shape blend(const Shape& a, const Shape& b);

/// The shape of any instruction but a phi, from those of its operands.
Shape inferShape(const llvm::Instruction& instruction, unsigned lanes,
                 llvm::function_ref<Shape(const llvm::Value*)> shapeOf);

} // namespace clarify::compiler
