#pragma once

#include "diagnose/reduce/trial.hpp"

namespace clarify::reduce {

/// Hears how a search goes.
class Observer {
public:
  /// Called at least once a second.
  virtual void working(std::string_view activity, unsigned trials) = 0;
  virtual void improved(const Failure& best) = 0;

protected:
  ~Observer() = default;
};

/// Shrinks a failure until no pass can. Up to `jobs` trials run at once; the outcome is that of one at a time.
void shrink(Failure failure, Trial& trial, unsigned jobs, Observer& observer);

} // namespace clarify::reduce
