#pragma once

#include "watch/guard/page_guard.hpp"

#include <csignal>

/// Lets an instruction that has faulted on a closed page run by itself with that page open, under the trap flag.
namespace clarify::watch::guard {

/// The handler of all our signals.
void onSignal(int signal, siginfo_t* information, void* context);

void setListener(Listener listener);

} // namespace clarify::watch::guard
