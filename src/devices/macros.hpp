#pragma once

#include <span>
#include <string_view>

namespace clarify::devices {

/// The macros by which kernels tell one compiler or device from another. No API lists a compiler's macros, so a
/// description knows only of these and of the extensions' own.
std::span<const std::string_view> tellingMacros();

/// Stands for a value that is not plain, or that of a macro with parameters. Any use of it fails to compile.
inline constexpr const char* unknownValue = "...";

/// These two keep what a description says from being anything but a macro when it is written into source.
bool isIdentifier(std::string_view text);
bool isPlainValue(std::string_view text);

} // namespace clarify::devices
