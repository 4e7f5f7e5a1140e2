#pragma once

#include "diagnose/command.hpp"
#include "diagnose/judgement.hpp"

#include <chrono>
#include <set>

namespace clarify::reduce {

enum class Symptom : std::uint8_t { WrongValues, Crash, Hang };

/// A driver that takes this long over what our device does at once is taken to hang.
inline constexpr std::chrono::seconds hangLimit{60};

/// Something short of an error that the checks say of the kernel itself.
struct Remark {
  Check check = Check::ApiError;
  report::Severity severity = report::Severity::Note;
  std::string message;

  /// By kind alone.
  bool operator<(const Remark& other) const {
    return std::pair(check, severity) < std::pair(other.check, other.severity);
  }
};

/// How a driver fails on a command.
struct Evidence {
  Symptom symptom = Symptom::WrongValues;
  int signal = 0; ///< Of a crash.
  std::string message;
  /// Of the first run that went wrong. The host's end of a `Map` counts as having tight pitches.
  std::vector<diagnose::WrongValue> wrong;
  unsigned runs = 1;            ///< With one kernel object, from the same inputs.
  std::set<unsigned> wrongRuns; ///< From 1.
  std::set<Remark> remarks;
  std::uint32_t subGroupSize = 0;
  capture::Hash outputs; ///< Of both sides.
};

struct Failure {
  diagnose::Command command;
  Evidence evidence;
};

/// `judgement` is of the kind `Wrong`, and is about `actual`.
Evidence evidenceOf(const diagnose::Command& command, const capture::End& actual, const diagnose::Judgement& judgement);

std::set<Remark> remarksOf(const diagnose::Judgement& judgement);

} // namespace clarify::reduce
