#pragma once

#include "diagnose/reduce/evidence.hpp"

#include <filesystem>
#include <functional>

namespace clarify::reduce {

/// The first command of a capture that is blamed on the driver; or else one that never ended, as a `Crash` or a `Hang`
/// that only a run on the driver can confirm. Its headers are inlined. Throws what the reader throws.
std::optional<Failure> recordedFailure(const std::filesystem::path& capture, const std::function<void()>& meanwhile);

} // namespace clarify::reduce
