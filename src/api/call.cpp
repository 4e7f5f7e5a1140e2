#include "api/call.hpp"

#include "api/platform.hpp"
#include "runtime/allocation.hpp"
#include "runtime/program.hpp"

#include <pthread.h>

namespace clarify::api {
namespace {

/// Not a `thread_local`, which would be destroyed before the main thread's exit handlers make their last calls.
Failure* threadFailure() {
  static const pthread_key_t key = [] {
    pthread_key_t created{};
    pthread_key_create(&created, [](void* failure) { delete static_cast<Failure*>(failure); });
    return created;
  }();
  if (!pthread_getspecific(key))
    pthread_setspecific(key, new (std::nothrow) Failure);
  return static_cast<Failure*>(pthread_getspecific(key));
}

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
  Failure failure{.code = CL_OUT_OF_HOST_MEMORY};
  try {
    ApiError error = explainException();
    failure = {error.code, function, std::move(error.sentence), std::move(error.advice)};
  } catch (const std::bad_alloc&) {
    failure.sentence = "out of memory"; // Short enough to need no memory.
  }
  cl_int code = failure.code;
  if (Failure* last = threadFailure())
    *last = std::move(failure);
  return code;
}

const Failure& lastFailure() {
  static const Failure unrecorded{.code = CL_OUT_OF_HOST_MEMORY};
  const Failure* last = threadFailure();
  return last ? *last : unrecorded;
}

} // namespace clarify::api
