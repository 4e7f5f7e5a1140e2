#pragma once

#include "diagnose/reduce/evidence.hpp"

namespace clarify::reduce {

/// Markdown for a vendor's tracker. It has no path, host source or name of the user's, other than what the kernel's
/// source holds. `isConfirmed` says that the command has failed alone, and not only in the recorded program.
std::string trackerReportOf(const Failure& failure, const std::string& reproducer, bool isConfirmed);

} // namespace clarify::reduce
