#pragma once

#include <sys/types.h>

#include <chrono>
#include <functional>
#include <span>
#include <string>

namespace clarify::reduce {

using Seconds = std::chrono::duration<double>;

/// Thrown where this process waits, once it has been told to stop.
struct Interrupted {
  int signal = 0;
};

/// From now on SIGINT, SIGTERM and SIGHUP give `Interrupted`.
void catchInterruptions();
void throwIfInterrupted();

/// A function that runs in a copy of this process, which must have only one thread. The copy prints nothing, leaves no
/// core file, does not hear the terminal's signals, and dies with this object or this process.
class Child {
public:
  /// Zero for none.
  struct Limits {
    Seconds processorTime{};
    Seconds realTime{};
  };

  struct Result {
    enum class Kind : std::uint8_t { Returned, Threw, Died, TimedOut };

    Kind kind = Kind::Returned;
    std::string text; ///< What it returned, or the exception's message.
    int signal = 0;   ///< That it died of, if any.
    Seconds processorTime{};
    Seconds realTime{};

    /// What it returned. Otherwise throws std::runtime_error with a sentence about `activity`.
    const std::string& value(std::string_view activity) const;
  };

  explicit Child(const std::function<std::string()>& work, Limits limits);
  ~Child();
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;

  bool hasEnded() const { return pid_ == 0; }
  const Result& result() const { return result_; }

  /// Returns after a second at most, or sooner if one of them has news.
  static void waitForAny(std::span<Child* const> children);
  /// Calls `meanwhile` now and then.
  static Result run(const std::function<std::string()>& work, Limits limits,
                    const std::function<void()>& meanwhile = {});

private:
  void readMore();
  void end();

  pid_t pid_ = 0;
  int pipe_ = -1;
  Limits limits_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  Result result_;
};

} // namespace clarify::reduce
