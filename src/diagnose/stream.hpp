#pragma once

#include "diagnose/judgement.hpp"
#include "diagnose/selection.hpp"

#include <functional>

namespace clarify::diagnose {

struct StreamOptions {
  /// Then `--kernel` and `--launches` are applied, as the writer of a live stream does itself.
  bool isFile = false;
  Shard shard;
  std::function<void(std::uint64_t commands)> progress = [](std::uint64_t) {};
};

/// Judges the commands, answers those that await it, and submits to this
/// process's report. Throws what the reader throws, once all that came before is submitted.
void judgeStream(capture::Reader& reader, const StreamOptions& options = {});

struct Accusation {
  Command command;
  capture::End actual;
  Judgement judgement; ///< Its last finding is `wrong-result`, `wrong-transfer` or `unstable-result`.
};

/// The first command that judgeStream would blame on the driver. Submits nothing.
std::optional<Accusation> findAccusation(capture::Reader& reader);

} // namespace clarify::diagnose
