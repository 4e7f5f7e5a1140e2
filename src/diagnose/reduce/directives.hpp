#pragma once

#include "capture/records.hpp"

namespace clarify::reduce {

/// The unit with the text of each header in place of its `#include`, and no options that name folders. Throws
/// std::runtime_error if that is unreasonably large.
capture::Unit withHeadersInlined(capture::Unit unit);

/// The unit with `#define` lines in place of its `-D` options.
capture::Unit withOptionsAsDirectives(capture::Unit unit);

/// A program that has the compiler say which arms of a source's `#if` groups it takes. The kernel has one `uchar*`
/// parameter, and sets the byte of each such arm.
struct ArmProbe {
  static constexpr const char* kernel = "clarify_probe";
  std::string source;
  std::size_t arms = 0;
};

ArmProbe probeArms(std::string_view source);

/// The source with no `#if` groups, but only those arms that the probe found to be taken.
std::string withOnlyTakenArms(std::string_view source, std::span<const std::byte> taken);

} // namespace clarify::reduce
