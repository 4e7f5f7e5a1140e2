#pragma once

#include <filesystem>
#include <optional>
#include <string>

namespace clarify::reduce {

struct Request {
  std::filesystem::path capture;
  std::filesystem::path folder;
  std::optional<std::string> platform; ///< Without one, no driver runs anything unless the user agrees on the terminal.
  unsigned jobs = 1;
};

struct Outcome {
  bool isWritten = false;
  int interruptedBy = 0; ///< A signal.
};

/// All of `clarify reduce`, with its messages. This process must have only one thread.
Outcome reduceCapture(const Request& request);

} // namespace clarify::reduce
