#include "api/call.hpp"

#include "api/platform.hpp"
#include "runtime/allocation.hpp"
#include "runtime/per_thread.hpp"
#include "runtime/program.hpp"

namespace clarify::api {
namespace {

ApiError explainException() {
  try {
    throw;
  } catch (const ApiError& error) {
    return error;
  } catch (const runtime::Program::Busy& error) {
    return {CL_INVALID_OPERATION, error.what()};
  } catch (const runtime::OutOfDeviceMemory& error) {
    return {CL_MEM_OBJECT_ALLOCATION_FAILURE,
            fmt::format("there is no room for {} more bytes: {} are in use, and the device has at most {}",
                        error.wantedBytes, error.inUseBytes, runtime::deviceMemoryBytes()),
            "release the memory objects that are no longer needed"};
  } catch (const std::bad_alloc&) {
    return {CL_OUT_OF_HOST_MEMORY, "out of memory"};
  } catch (const std::length_error&) {
    return {CL_OUT_OF_HOST_MEMORY, "out of memory"};
  } catch (const std::exception& error) {
    return {CL_OUT_OF_RESOURCES, fmt::format("Clarify itself failed: {}", error.what())};
  }
}

} // namespace

void throwApiError(cl_int code, fmt::string_view sentence, fmt::format_args values) {
  throw ApiError{code, fmt::vformat(sentence, values)};
}

cl_int recordFailure(const char* function) noexcept {
  try {
    ApiError error = explainException();
    runtime::perThread<Failure>() = {error.code, function, std::move(error.sentence), std::move(error.advice)};
    return error.code;
  } catch (const std::bad_alloc&) {
    return CL_OUT_OF_HOST_MEMORY;
  }
}

const Failure& lastFailure() { return runtime::perThread<Failure>(); }

} // namespace clarify::api
