#pragma once

#include <string>

namespace clarify::runtime {

/// Appends one printf call's output to `out`, and gives the call's result. `arguments` holds the values after the
/// format, as the compiler's description `layout` says. A format that does not match them never reads past them:
/// the conversion is printed as it was written, and the result is -1.
///
/// The values are packed without padding. For each, `layout` has a kind, the bytes of an element, "x", the number of
/// elements and a space, so that "f4x3 i4x1 " is a `float3` and an `int`. The kinds are `i`nteger, `f`loating,
/// `s`tring (a pointer to constant memory), any other `p`ointer, and `?` for a struct, which has no bytes.
///
/// `mismatch`, if given and empty, gets a sentence on the first conversion that does not match its argument. That
/// includes one of the wrong size, such as `%d` for a `long`, which is printed all the same.
int formatPrintf(std::string& out, const char* format, const void* arguments, const char* layout,
                 std::string* mismatch = nullptr);

} // namespace clarify::runtime
