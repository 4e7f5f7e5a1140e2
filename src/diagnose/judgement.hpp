#pragma once

#include "capture/records.hpp"
#include "compiler/scalar_type.hpp"

namespace clarify::diagnose {

/// A scalar that no correct device could have given.
struct WrongValue {
  capture::Id root = 0;          ///< 0 for the host's end of a transfer.
  std::uint64_t offsetBytes = 0; ///< In the root, or in `End::host`.
  compiler::ScalarType type;
  std::uint64_t expected = 0; ///< Its bits.
  std::uint64_t actual = 0;
  /// A correct device gives a value this close to `expected`. If that is a NaN, any NaN will do.
  double tolerance = 0;
};

/// What a command's replay says, alone or beside a vendor's outputs.
struct Judgement {
  enum class Kind : std::uint8_t {
    Agrees,       ///< Before the comparison: nothing stands against one.
    Latitude,     ///< The outputs differ as the specification allows.
    ProgramFault, ///< The command has an error, or its inputs come from one.
    NotChecked,
    Wrong,
  };

  static constexpr std::size_t mostWrongValues = 4096;

  Kind kind = Kind::Agrees;
  /// Those of the kernel checks, then the note on latitude or the accusation.
  std::vector<report::Finding> findings;
  bool isDangerous = false; ///< It would hang the vendor's driver, or let it corrupt the program's memory.
  /// Why it was not judged. Empty for a `NotChecked` kernel that has already been found wrong, and differs again.
  std::string reason;
  /// Of a launch that was replayed: the same for two that run one kernel on the same values.
  std::optional<capture::Hash> inputs;
  std::vector<WrongValue> wrong; ///< Of `Wrong`: the first ones, in ascending order within each object.
};

} // namespace clarify::diagnose
