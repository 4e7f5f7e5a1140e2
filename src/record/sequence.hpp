#pragma once

#include "record/recording.hpp"

#include <functional>

/// Has the driver run one command at a time, so that each has a state before it and a state after.
///
/// A command usually runs to its end within the call that enqueues it. One that waits for a user event is enqueued
/// behind a further event of our own, its gate, and is run when nothing else holds it back. That serialising hides no
/// missing dependency: the host checks in front judge by the events and waits that the program asked for.
namespace clarify::record {

struct Waits {
  cl_uint count = 0;
  const cl_event* events = nullptr;
};

struct Command {
  enum class Order : std::uint8_t { Plain, Marker, Barrier };

  cl_command_queue queue;
  Waits waits;
  cl_event* eventOut = nullptr;
  cl_bool blocking = CL_FALSE;
  Order order = Order::Plain;
  /// It may go on until the host does something, so it is not waited for. Nothing is recorded while it runs.
  bool isLoose = false;
  std::unique_ptr<Recording> recording; ///< Null if it changes no memory.
};

/// Calls the driver. It may leave the event null, if the function has none.
using Enqueue = std::function<cl_int(cl_bool blocking, Waits waits, cl_event* event)>;

/// May give up the lock.
cl_int submit(session::Lock& lock, Command command, const Enqueue& enqueue);

/// Something that we cannot follow has been enqueued, which counts as a loose command.
void noteUnseenWork(cl_command_queue queue);

/// After a user event has been set.
void runFreedCommands();

} // namespace clarify::record
