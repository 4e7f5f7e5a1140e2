#pragma once

#include "compiler/kernel_code.hpp"
#include "compiler/scalar_type.hpp"

#include <bitset>

/// What a comparison asks the compiler about a kernel whose outputs differ between two devices.
namespace clarify::compiler {

/// `count` scalars in a row.
struct Field {
  std::string name; ///< ".position.x"; empty for an element that is a scalar.
  std::uint64_t offsetBytes = 0;
  ScalarType type;
  std::uint64_t count = 1;
};

/// What a buffer is an array of. Bytes outside the fields are padding.
struct ElementType {
  std::string name = "byte";
  std::uint64_t sizeBytes = 1;
  std::vector<Field> fields{Field{}}; ///< In ascending order.
  bool hidesFloats = false;           ///< Its integers may be the parts of floats, as in a union.
  bool hidesPadding = false;          ///< A struct or a vector of 3 may be stored over several of them.
};

/// Something that the implementation chooses.
enum class Choice : std::uint8_t {
  AtomicOrder,
  LocalSize,
  SubGroups,
  Addresses,
  Fences, ///< Whether a barrier also orders the memory that its flags leave out.
};
inline constexpr unsigned choiceCount = 5;

struct Output {
  ElementType element;
  std::vector<SourcePlace> stores;  ///< That may write it.
  std::bitset<choiceCount> choices; ///< That may decide what is written to it, or where.

  bool dependsOn(Choice choice) const { return choices[static_cast<unsigned>(choice)]; }
};

struct KernelAnalysis {
  SourcePlace start;
  std::vector<Output> outputs; ///< For each parameter, and last for what is reached through pointers in memory.
  bool computesFloats = false;
  bool usesSubGroups = false;
};

/// What a program's build options permit.
struct MathPermissions {
  bool unsafe = false; ///< Any reassociation, and coarser built-ins.
  bool finiteOnly = false;
  bool noSignedZeros = false;
};

enum class ProbeKind : std::uint8_t {
  /// Disturbs each result that has latitude. It takes a `Disturbance`.
  Noise,
  /// The same, slower and complete: only this one obeys `Disturbance::modes`, and only this one can show that a value
  /// is out of reach.
  FullNoise,
  /// Takes what has overflowed to have the other sign. It takes a `std::uint32_t` with a bit for each group of uses.
  Overflow,
  /// Finds the last store to one address. It takes a `global StoreTrace*`.
  Trace,
};

inline constexpr unsigned overflowUseGroups = 8;

struct ProbeRequest {
  unsigned kernelIndex = 0;
  ProbeKind kind = ProbeKind::Noise;
  MathPermissions math;
};

struct Disturbance {
  enum Mode : std::uint32_t {
    Biased = 1, ///< Each operation errs the same way every time, whatever its operands.
    Flush = 2,  ///< Denormal operands count as zero.
    Snap = 4,   ///< Values within a rounding error of each other are equal.
    Wild = 8,   ///< What has no error bound at all gives anything.
  };

  std::uint32_t seed = 0;
  std::uint32_t modes = 0;
  float amplitude = 0; ///< The greatest error, as a multiple of the operation's bound.
};

struct StoreTrace {
  std::uint64_t address = 0;
  std::uint64_t store = 0; ///< Set to one more than an index of `Probe::stores`.
  Size3 globalId{};
};

/// An executable whose only kernel is a copy of another, with one more parameter at the end.
struct Probe {
  Module module;
  std::vector<SourcePlace> stores;
};

} // namespace clarify::compiler
