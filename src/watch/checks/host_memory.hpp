#pragma once

#include "watch/command.hpp"

/// The host's end of a transfer must lie within one live array. A call that would write outside it is refused.
/// Not seen: the ends of arrays that come from an allocator other than the C library's, or from within a struct.
namespace clarify::watch::host_memory {

/// Reports what is wrong with `bytes`. False if the driver would crash on them, or damage other memory.
bool isSafeToUse(Call& call, const Region& bytes, bool willBeWritten);

/// Refuses the call if the value of a kernel's argument cannot be read. False if it was not this call's turn.
bool vetAddress(Call& call, const void* value, std::size_t sizeBytes);
/// Likewise, and looks at the variable that holds it.
ScalarVariable vetValue(Call& call, const void* value, std::size_t sizeBytes, std::size_t declaredBytes);
void vet(Command& command);

} // namespace clarify::watch::host_memory
