#pragma once

namespace clarify::watch {

/// The one lock over all that the watch knows. It is never held across a call to the driver or to the program, nor
/// while waiting for an interpreter's lock. Objects are destroyed under it.
class Lock {
public:
  Lock() { acquire(); }
  ~Lock() { release(); }
  Lock(const Lock&) = delete;
  Lock& operator=(const Lock&) = delete;

  static bool heldByThisThread();

private:
  friend class Unlock;
  static void acquire();
  static void release();
};

/// Gives the lock up for as long as it lives.
class Unlock {
public:
  Unlock() { Lock::release(); }
  ~Unlock() { Lock::acquire(); }
  Unlock(const Unlock&) = delete;
  Unlock& operator=(const Unlock&) = delete;
};

} // namespace clarify::watch
