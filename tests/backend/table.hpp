#pragma once

#include <cstddef>
#include <vector>

namespace clarify::test {

/// The values of `f` for 0 to `count` - 1.
template <class T = int> std::vector<T> table(int count, auto f) {
  std::vector<T> values(count);
  for (int i = 0; i < count; ++i)
    values[i] = static_cast<T>(f(i));
  return values;
}

inline int identity(int i) { return i; }

} // namespace clarify::test
