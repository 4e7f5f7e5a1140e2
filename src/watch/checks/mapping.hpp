#pragma once

#include "watch/command.hpp"

/// While memory is mapped it is the host's, for what the flags allow; at other times it is the device's.
/// Not seen: the host's touching what lies before a mapping, or any ended mapping of an object but the last.
namespace clarify::watch::mapping {

bool reads(cl_map_flags flags);
bool writes(cl_map_flags flags);

/// Gives an unmap the access of the mapping that it ends.
void describeUnmap(Command& command, const std::shared_ptr<Storage>& storage, void* pointer);
/// Where the host sees what a map command has mapped.
Region hostBytesOf(const Command& map);

bool isMapped(const Storage& storage);
/// Whether a map that has been recorded shares bytes with an earlier one.
bool isMappedAlready(const Command& map);
/// Whether a host address lies in a current mapping.
bool holds(std::uint64_t address);
/// Whether it lies in the driver's memory of a live object that has been mapped. Slow.
bool hasHeld(std::uint64_t address);
/// The mapping around it with those that adjoin it, if its end is the end of what the host may use.
std::optional<Variable> bufferMappingAt(std::uint64_t address, report::CallSite& mapped);

void onSvmAllocated(Storage& block);
void vet(Command& command);
void record(const Command& command);
void onFinished();

} // namespace clarify::watch::mapping
