#pragma once

#include <stdexcept>
#include <string>

namespace clarify::capture {

/// The input is no capture, is damaged, is past a limit, or needs a later release. `what()` is a sentence for the user.
struct FormatError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// `fault` completes "the capture is damaged: ...".
inline void requireIntact(bool holds, const char* fault) {
  if (!holds)
    throw FormatError(std::string("the capture is damaged: ") + fault);
}

} // namespace clarify::capture
