#pragma once

namespace clarify::runtime {

/// Starts a detached thread with a large stack, which takes none of the application's asynchronous signals.
bool startThread(const char* name, void (*body)());

/// Whether enough of this thread's stack is left to compile and run a kernel.
bool hasStackForKernels();

} // namespace clarify::runtime
