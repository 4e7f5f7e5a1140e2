#pragma once

#include <cstddef>
#include <string_view>

namespace clarify::report {

struct Span {
  std::size_t begin = 0;
  std::size_t end = 0;
};

/// The expression to underline when a compiler attributes an operation to the token at `offset` of a line of C.
///
///   x = index[id + step];     out[i] += 1;     q = a[i] / n;     p->next.value     *(p + 1)
///       ^~~~~~~~~~~~~~~~      ~~~~~~ ^             ~~~~~^~~      ~~~~~~~~^~~~~     ^~~~~~~~
///
/// The result is never empty, and lies within the line, provided that `offset` does.
Span expressionAround(std::string_view line, std::size_t offset);

} // namespace clarify::report
