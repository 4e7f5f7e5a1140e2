#pragma once

#include <CL/cl_icd.h>

#include <string>

/// What a layer in front of Clarify's platform sees of it.
///
/// Every entry of the table is set, also those of features that the device lacks, except Direct3D's, which have no type
/// on Linux. An entry point looks each handle up before it touches it, so junk, released and wrongly typed handles are
/// safe to pass. No entry point dispatches through a handle, and the only extension functions are the loader's.
namespace clarify::api {

const cl_icd_dispatch& dispatchTable();
cl_platform_id platformId();

/// Why a call failed.
struct Failure {
  cl_int code = CL_SUCCESS;
  std::string function; ///< "clEnqueueReadBuffer"
  std::string
      sentence;       ///< The rule and the values: "64 bytes at offset 8 do not fit in the buffer, which has 64 bytes"
  std::string advice; ///< Often empty.
};

/// This thread's last failed call. A call that succeeds leaves it as it was.
const Failure& lastFailure();

} // namespace clarify::api

namespace clarify::watch {

/// The platform that `clIcdGetPlatformIDsKHR` gives the loader: with any check on, one whose objects wrap those of
/// `inner`; with none, `inner` itself. Called once.
cl_platform_id wrapPlatform(cl_platform_id inner, const cl_icd_dispatch& innerTable);

} // namespace clarify::watch
