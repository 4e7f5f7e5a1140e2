#pragma once

#include <csignal>
#include <functional>
#include <string>
#include <system_error>
#include <vector>

namespace clarify::cli {

/// The program was not found, or could not be executed.
struct StartError : std::system_error {
  using std::system_error::system_error;
};

/// Holds back the signals that would end the command, so that they can go to the program and the report be written.
class HeldSignals {
public:
  HeldSignals();

  const sigset_t& held() const { return held_; }
  /// Gives this process the signal state that the command started with.
  void restore() const;

private:
  sigset_t held_{};
  sigset_t formerMask_{};
  sighandler_t formerChildHandler_;
};

/// Runs the program to its end with this process's environment and files, and returns its wait status.
/// Calls `meanwhile` every second, or more rarely if that would take more than a small share of the time.
int runProgram(std::vector<std::string> arguments, const HeldSignals& signals, const std::function<void()>& meanwhile);

/// Ends this process by the signal that ended the program, which is how a shell learns of a Ctrl-C.
[[noreturn]] void dieBySignal(int signal);

} // namespace clarify::cli
