#pragma once

#include <CL/cl.h>

#include <string>

namespace clarify::report {

/// "CL_INVALID_VALUE", or "error -1234" for a code that the core specification does not define.
std::string errorName(cl_int code);

} // namespace clarify::report
