#pragma once

#include <functional>
#include <mutex>
#include <vector>

namespace clarify::runtime {

/// Calls the application's functions as its owner is destroyed, the last one added first.
class DestructorCallbacks {
public:
  ~DestructorCallbacks() {
    for (; !callbacks_.empty(); callbacks_.pop_back())
      callbacks_.back()();
  }

  void add(std::function<void()> callback) {
    std::lock_guard lock(mutex_);
    callbacks_.push_back(std::move(callback));
  }

private:
  std::mutex mutex_;
  std::vector<std::function<void()>> callbacks_;
};

} // namespace clarify::runtime
