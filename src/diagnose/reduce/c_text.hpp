#pragma once

#include "diagnose/reduce/elements.hpp"

/// Values as C source. Whatever bytes go in, only printable ASCII comes out, and none of it is code.
namespace clarify::reduce {

std::string cString(std::string_view text);
/// Adjacent literals, one indented line for each line of the text.
std::string cLines(std::string_view text);

/// "cl_uint"
std::string cType(compiler::ScalarType type);
std::string cNumber(diagnose::Scalar scalar);

/// An array's definition, and the statement that must run before it is used, if it needs one.
struct CArray {
  std::string definition;
  std::string filling;
};

/// The array has `leadingZeros` more elements at its start.
CArray cArray(std::string_view name, Elements elements, std::size_t leadingZeros = 0);

/// The names of `<CL/cl.h>`, or else the number.
std::string cMemoryFlags(std::uint64_t flags);
std::string cEnumerator(std::uint32_t value);

} // namespace clarify::reduce
