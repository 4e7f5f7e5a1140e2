#pragma once

namespace clarify::watch::guard {

enum class Attendance {
  Complete,
  NotNow, ///< A thread is in a system call that must not be interrupted.
  Never,  ///< A thread did not answer.
};

/// Begins the interception, and has every thread of the process enrol. Unless they all do, it is ended again.
Attendance takeRollCall();

} // namespace clarify::watch::guard
