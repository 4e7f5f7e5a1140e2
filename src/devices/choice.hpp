#pragma once

#include "devices/description.hpp"
#include "report/settings.hpp"

namespace clarify::devices {

/// The device that `--like`, `--vendor`, `--platforms` and `--sub-group-size` ask for together; the later ones overrule
/// the file. Empty without any. Throws std::invalid_argument with a sentence for the user.
Description chosenBy(const report::Settings& settings);

} // namespace clarify::devices
