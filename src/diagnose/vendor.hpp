#pragma once

#include "diagnose/command.hpp"

namespace clarify::diagnose {

/// Runs commands natively on an installed platform. That loads its driver, which may crash or hang: use it in a child
/// process that does not also judge.
class Vendor {
public:
  /// The first device of the platform whose name contains `platform`, whatever the case; or "N" or "N:M" by index.
  /// Throws std::invalid_argument with a sentence that lists the platforms.
  explicit Vendor(const std::string& platform);
  ~Vendor();

  capture::Device describe() const;
  /// For a launch: the sub-group size that this driver would use, or 0.
  std::uint32_t subGroupSize(const Command& command);

  /// Makes the command's objects anew and waits for it. A failed call gives its code as the status. A program and its
  /// kernel objects are kept until `release`, so only the first run is a kernel's first launch.
  capture::End run(const Command& command);
  void release(capture::Id program);

private:
  struct State;
  std::unique_ptr<State> state_;
};

} // namespace clarify::diagnose
