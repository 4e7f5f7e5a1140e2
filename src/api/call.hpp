#pragma once

#include <CL/cl.h>
#include <fmt/core.h>

#include <string>

/// How an entry point fails.
namespace clarify::api {

struct ApiError {
  cl_int code;
  std::string sentence;
  std::string advice;
};

[[noreturn, gnu::cold]] void throwApiError(cl_int code, fmt::string_view sentence, fmt::format_args values);

template <class... Values>
[[noreturn]] void fail(cl_int code, fmt::format_string<Values...> sentence, Values&&... values) {
  throwApiError(code, sentence, fmt::make_format_args(values...));
}

/// The sentence is formatted only on failure, but `values` are always computed.
template <class... Values>
void require(bool rule, cl_int code, fmt::format_string<Values...> sentence, Values&&... values) {
  if (!rule) [[unlikely]]
    throwApiError(code, sentence, fmt::make_format_args(values...));
}

inline void requirePointer(const void* pointer, const char* name) {
  require(pointer != nullptr, CL_INVALID_VALUE, "{} is NULL", name);
}

/// An array with at least one element.
inline void requireList(cl_uint count, const char* countName, const void* list, const char* listName) {
  require(count != 0, CL_INVALID_VALUE, "{} is 0", countName);
  requirePointer(list, listName);
}

/// An array that may be left out, by a count of 0 and a null pointer together.
inline void requireCountMatches(cl_uint count, const char* countName, const void* list, const char* listName,
                                cl_int code = CL_INVALID_VALUE) {
  require((count == 0) == (list == nullptr), code, "{} is {}, but {} is {}", countName, count, listName,
          list ? "not NULL" : "NULL");
}

template <class Callback> void requireCallbackForUserData(Callback callback, const void* userData) {
  require(callback || !userData, CL_INVALID_VALUE, "pfn_notify is NULL, but user_data is not");
}

/// Makes the exception in flight this thread's last failure, and gives its code.
cl_int recordFailure(const char* function) noexcept;

template <class Body> cl_int apiCall(const char* function, Body body) noexcept {
  try {
    body();
    return CL_SUCCESS;
  } catch (...) {
    return recordFailure(function);
  }
}

/// For an entry point that returns a pointer, which is null on failure.
template <class Body> auto apiCreate(const char* function, cl_int* errorOut, Body body) noexcept {
  decltype(body()) result = nullptr;
  cl_int code = apiCall(function, [&] { result = body(); });
  if (errorOut)
    *errorOut = code;
  return result;
}

} // namespace clarify::api
