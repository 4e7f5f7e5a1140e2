#pragma once

namespace clarify::report {

/// Set by `clarify debug`, to a folder for the kernels' sources.
inline constexpr const char* debugVariable = "CLARIFY_DEBUG_FOLDER";

/// Called when this process has printed an error or a warning. Set, if at all, as the library is loaded.
inline void (*afterFaultPrinted)() = nullptr;

} // namespace clarify::report
