#pragma once

#include "watch/command.hpp"

/// An argument of the right size whose bits make no sense for the parameter's type, but do for another.
/// Not seen: a wrong value that is plausible for the declared type.
namespace clarify::watch::argument_mismatch {

/// The host gives `storage` the contents of `host`, from its start.
void onUpload(Storage& storage, const Region& host, report::CallSite site);

void vet(Command& command);
void record(const Command& command);

} // namespace clarify::watch::argument_mismatch
