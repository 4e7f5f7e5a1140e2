#pragma once

#include <CL/cl.h>

#include <string>

namespace clarify::watch {

/// "CL_INVALID_VALUE", or "error -1234" for a code that the core specification does not define.
std::string errorName(cl_int code);

} // namespace clarify::watch
