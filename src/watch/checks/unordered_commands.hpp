#pragma once

#include "watch/command.hpp"

/// Two commands that touch the same bytes, one of them writing, need an event, a barrier, an in-order queue or a wait
/// of the host between them.
/// Not seen: where their footprints do not tell, a conflict of two launches without a work-item for each element.
namespace clarify::watch::unordered_commands {

void record(const Command& command);

/// Where a command on `storage` was enqueued that is not among `clock` and has not finished, if there is one.
/// An unmap does not count: programs commonly free after one without waiting, and lose nothing by it.
std::optional<report::CallSite> useNotFollowedBy(const Storage& storage, const Clock& clock);

} // namespace clarify::watch::unordered_commands
