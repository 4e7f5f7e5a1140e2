#pragma once

#include "compiler/dialect.hpp"
#include "devices/description.hpp"

namespace clarify::runtime {

/// The device that Clarify's stands in for. With an empty description, it is itself.
struct StandIn {
  enum class Purpose : std::uint8_t {
    Run,    ///< Kernels see only the extensions that they can use.
    Replay, ///< Kernels see all of the other device's, so that they are built from the same lines or not at all.
  };

  StandIn(devices::Description other, Purpose purpose);

  /// Whether the other device is without an extension or a feature that Clarify has.
  bool lacks(std::string_view name) const;
  bool hasFormat(cl_image_format format) const;

  devices::Description description;
  compiler::Dialect dialect;
  unsigned subGroupSize;
};

/// The last one given to standInFor, or else that which the run's options ask for. It stays valid.
const StandIn& standIn();
void standInFor(StandIn other);

bool isSubGroupSize(std::uint64_t size);

} // namespace clarify::runtime
