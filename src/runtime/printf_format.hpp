#pragma once

#include <string>

namespace clarify::runtime {

/// Appends one printf call's output to `out`, and gives the call's result. `arguments` holds the values after the
/// format, as the compiler's description `layout` says. A format that does not match them never reads past them.
int formatPrintf(std::string& out, const char* format, const void* arguments, const char* layout);

} // namespace clarify::runtime
