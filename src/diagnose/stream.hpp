#pragma once

#include "diagnose/command.hpp"
#include "diagnose/judgement.hpp"

namespace clarify::diagnose {

/// Judges the commands that `--kernel` and `--launches` select, answers those that await it, and submits to this
/// process's report. Throws what the reader throws, once all that came before is submitted.
void judgeStream(capture::Reader& reader);

struct Accusation {
  Command command;
  capture::End actual;
  Judgement judgement; ///< Its last finding is `wrong-result`, `wrong-transfer` or `unstable-result`.
};

/// The first command that judgeStream would blame on the driver. Submits nothing.
std::optional<Accusation> findAccusation(capture::Reader& reader);

} // namespace clarify::diagnose
