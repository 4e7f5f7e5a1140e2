#pragma once

#include "diagnose/command.hpp"
#include "diagnose/judgement.hpp"
#include "diagnose/mismatch.hpp"

/// The findings of a comparison.
namespace clarify::diagnose {

/// Blames the driver for what is left of `mismatches`.
/// `finding` has its check, its message and the locations in kernel source.
void accuse(const Command& command, std::span<const Mismatch> mismatches, report::Finding finding,
            Judgement& judgement);

/// For a command without a fault, which the driver did not finish.
report::Finding describeCrash(const Command& command, int signal);
report::Finding describeHang(const Command& command, double seconds);

/// `reason` says how the results differ: "they differ by rounding".
void noteLatitude(const Command& command, const std::string& reason, Judgement& judgement);

/// "kernel `blur`", "clEnqueueCopyBuffer"
std::string subjectOf(const Command& command);

} // namespace clarify::diagnose
