#include "diagnose/reduce/evidence.hpp"

namespace clarify::reduce {
namespace {

/// Another driver may map an image with other pitches.
std::uint64_t withTightPitches(std::uint64_t offsetBytes, const capture::Rows& rows) {
  std::uint64_t inSlice = offsetBytes % rows.slicePitch;
  return (offsetBytes / rows.slicePitch * rows.rows + inSlice / rows.rowPitch) * rows.rowBytes +
         inSlice % rows.rowPitch;
}

} // namespace

std::set<Remark> remarksOf(const diagnose::Judgement& judgement) {
  std::set<Remark> remarks;
  for (const report::Finding& finding : judgement.findings)
    if (finding.blame != report::Blame::Driver && finding.check != Check::FloatLatitude)
      remarks.insert({finding.check, finding.severity, finding.message});
  return remarks;
}

Evidence evidenceOf(const diagnose::Command& command, const capture::End& actual,
                    const diagnose::Judgement& judgement) {
  Evidence evidence = {.message = judgement.findings.back().message,
                       .wrong = judgement.wrong,
                       .wrongRuns = {1},
                       .remarks = remarksOf(judgement),
                       .subGroupSize = command.launch() != nullptr ? command.launch()->subGroupSize : 0};
  if (const capture::Transfer* map = command.transfer(); map != nullptr && map->kind == capture::Transfer::Kind::Map) {
    capture::Rows rows = *capture::hostRowsOf(capture::withMappedPitches(*map, actual), command.ends());
    for (diagnose::WrongValue& value : evidence.wrong)
      if (value.root == 0)
        value.offsetBytes = withTightPitches(value.offsetBytes, rows);
  }
  return evidence;
}

} // namespace clarify::reduce
