#pragma once

#include "diagnose/reduce/evidence.hpp"

/// What child processes hand back. Both ends are the same program, so this is no stored format.
namespace clarify::reduce {

/// What our device alone makes of a command.
struct Screening {
  std::optional<std::string> objection; ///< Why it must not go to a driver.
  std::set<Remark> remarks;
  capture::End expected;
};

/// What a driver makes of a command.
struct Outputs {
  std::uint32_t subGroupSize = 0;
  std::vector<std::pair<capture::End, std::set<unsigned>>> distinct; ///< Each with the runs that gave it.
};

/// A capture's first accusation.
struct Accused {
  capture::Id command = 0;
  Evidence evidence;
};

/// For the types above, `capture::Device`, `std::optional<Evidence>` and `std::optional<Accused>`.
template <typename Message> std::string pack(const Message& message);
template <typename Message> Message unpack(const std::string& bytes);

} // namespace clarify::reduce
