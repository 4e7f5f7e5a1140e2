#pragma once

#include <functional>
#include <list>

/// The application's event callbacks run in order on a thread of their own. So one that waits for a lock which the
/// application holds stops no command, and none runs inside the application's own call of `clFinish`.
namespace clarify::runtime {

struct Callback {
  int status = 0; ///< It is due once its event has reached this.
  std::function<void()> call;
};

/// Throws std::bad_alloc if the thread cannot be started.
void startCallbackThread();

/// Takes all the callbacks out of `due`.
void postCallbacks(std::list<Callback>& due) noexcept;

} // namespace clarify::runtime
