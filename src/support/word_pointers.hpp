#pragma once

#include <string>
#include <vector>

namespace clarify {

/// The words as `exec` takes them, with a null pointer at the end.
inline std::vector<char*> pointersTo(std::vector<std::string>& words) {
  std::vector<char*> pointers(words.size() + 1);
  for (std::size_t index = 0; index < words.size(); ++index)
    pointers[index] = words[index].data();
  return pointers;
}

} // namespace clarify
