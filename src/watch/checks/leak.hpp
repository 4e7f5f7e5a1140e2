#pragma once

#include "watch/command.hpp"

/// Objects that are never released are a note at exit, and a warning if one line kept making more of them.
/// Not seen: anything in a process that does not exit.
namespace clarify::watch::leak {

void onCreated(const Handle& handle);
void onReleased(const Handle& handle);
void onSvmAllocated(const Storage& block);
void onSvmFreed(const Storage& block);
/// A launch or a read, which is what marks the steps of a long run. Uploads and waits are also part of setting up.
void onStep();

} // namespace clarify::watch::leak
