#pragma once

#include <functional>

namespace clarify::runtime {

/// How many threads can run at once, by the process's CPU affinity and its cgroup's quota.
unsigned workerCount();

/// Calls `job` on this thread and on as many idle workers as join in before that call returns, then waits for them.
/// The job shares out its own work, and must not throw.
void runOnWorkers(const std::function<void()>& job);

} // namespace clarify::runtime
