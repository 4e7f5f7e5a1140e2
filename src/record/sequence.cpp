#include "record/sequence.hpp"

#include <algorithm>
#include <list>
#include <map>
#include <set>
#include <thread>

namespace clarify::record {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;
using Order = Command::Order;

/// For work that may never end.
constexpr auto patience = 2s;

Event retain(cl_event event) {
  if (event != nullptr)
    vendorOf(event).clRetainEvent(event);
  return Event(event);
}

template <class T> T askQueue(cl_command_queue queue, cl_command_queue_info name) {
  return ask<T, &Table::clGetCommandQueueInfo>(queue, name);
}

cl_int statusOf(cl_event event) {
  return ask<cl_int, &Table::clGetEventInfo>(event, CL_EVENT_COMMAND_EXECUTION_STATUS);
}

bool hasFailed(cl_event event) { return statusOf(event) < CL_COMPLETE; }

bool endsBy(cl_event event, Clock::time_point deadline) {
  for (; statusOf(event) > CL_COMPLETE; std::this_thread::sleep_for(50us))
    if (Clock::now() > deadline)
      return false;
  return true;
}

std::span<const cl_event> eventsOf(Waits waits) { return {waits.events, waits.events != nullptr ? waits.count : 0}; }

struct Held {
  Command command;
  Queue queue;
  std::vector<cl_event> waits; ///< Which `command` points to, and then the gate.
  std::vector<Event> references;
  Event event;
};

/// The commands that are held back, as far as those after them need to know.
class Obstacles {
public:
  bool holdBack(const Command& command) const {
    auto queue = queues_.find(command.queue);
    bool followsAll = command.order != Order::Plain && command.waits.count == 0;
    if (queue != queues_.end() && (queue->second || followsAll))
      return true;
    return std::ranges::any_of(eventsOf(command.waits), [&](cl_event event) {
      return events_.contains(event) ||
             (statusOf(event) > CL_COMPLETE &&
              ask<cl_command_type, &Table::clGetEventInfo>(event, CL_EVENT_COMMAND_TYPE) == CL_COMMAND_USER);
    });
  }

  bool exist() const { return !queues_.empty(); }

  void add(const Held& work) {
    auto properties = askQueue<cl_command_queue_properties>(work.queue.get(), CL_QUEUE_PROPERTIES);
    queues_[work.queue.get()] |=
        work.command.order == Order::Barrier || (properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) == 0;
    if (work.event)
      events_.insert(work.event.get());
  }

private:
  std::map<cl_command_queue, bool> queues_; ///< Whether every later command of the queue is held back.
  std::set<cl_event> events_;
};

struct Loose {
  Event event;
  Clock::time_point deadline = Clock::now() + patience;
};

std::list<Held> held; ///< In the order of enqueuing.
Obstacles obstacles;
std::list<Loose> loose;

enum class Fate : std::uint8_t {
  Alone,
  Overtaking, ///< An earlier command is held back. A driver need not run this one first.
  Loose,
  Doomed, ///< It follows an event that failed. Some drivers then end it, some run it, and some leave it waiting.
};

Fate fateOf(const Command& command) {
  loose.remove_if([](const Loose& work) { return endsBy(work.event.get(), work.deadline); });
  Fate fate = std::ranges::any_of(eventsOf(command.waits), hasFailed) ? Fate::Doomed
              : command.isLoose || !loose.empty()                     ? Fate::Loose
                                                                      : Fate::Alone;
  if (fate != Fate::Alone && command.recording)
    command.recording->leaveOut(fate == Fate::Doomed ? "it follows an event that failed"
                                                     : "it ran beside work that could not be waited for");
  return fate == Fate::Alone && obstacles.exist() ? Fate::Overtaking : fate;
}

/// Returns the command's status, as far as it is known.
cl_int await(cl_command_queue queue, cl_event event, Fate fate, Recording* recording = nullptr) {
  if (event == nullptr)
    return CL_SUCCESS;
  vendorOf(queue).clFlush(queue);
  switch (fate) {
  case Fate::Alone: vendorOf(event).clWaitForEvents(1, &event); break;
  case Fate::Overtaking:
    if (endsBy(event, Clock::now() + patience))
      break;
    loose.emplace_back(retain(event), Clock::now());
    if (recording != nullptr)
      recording->leaveOut("it may have waited for an earlier command that a user event holds back");
    break;
  case Fate::Loose: loose.emplace_back(retain(event)); break;
  case Fate::Doomed: endsBy(event, Clock::now() + patience); break;
  }
  return std::min(statusOf(event), CL_SUCCESS);
}

/// Leaves `blocking` set if the caller has yet to wait.
cl_int runNow(Command& command, const Enqueue& enqueue, cl_event& event) {
  Fate fate = fateOf(command);
  cl_command_queue queue = command.queue;
  // PoCL's blocking reads wait for their whole queue.
  Queue side = fate == Fate::Overtaking && command.recording ? queueBeside(queue) : nullptr;
  cl_command_queue forSnapshots = side ? side.get() : queue;
  cl_bool blocking = fate == Fate::Alone || fate == Fate::Doomed ? std::exchange(command.blocking, CL_FALSE) : CL_FALSE;
  bool isWithheld = command.recording && command.recording->begin(forSnapshots) == capture::Answer::Withhold;
  cl_int status =
      isWithheld ? vendorOf(queue).clEnqueueMarkerWithWaitList(queue, command.waits.count, command.waits.events, &event)
                 : enqueue(blocking, command.waits, &event);
  cl_int outcome = status == CL_SUCCESS ? await(queue, event, fate, command.recording.get()) : status;
  if (command.recording)
    command.recording->end(forSnapshots, outcome);
  return status;
}

cl_int hold(Command& command, const Enqueue& enqueue, cl_event& event) {
  const Table& cl = vendorOf(command.queue);
  cl_int status = CL_SUCCESS;
  Event gate(cl.clCreateUserEvent(askQueue<cl_context>(command.queue, CL_QUEUE_CONTEXT), &status));
  if (!gate)
    return CL_INVALID_COMMAND_QUEUE;
  std::span<const cl_event> own = eventsOf(command.waits);
  std::vector<cl_event> waits(own.begin(), own.end());
  waits.push_back(gate.get());
  status = enqueue(CL_FALSE, {static_cast<cl_uint>(waits.size()), waits.data()}, &event);
  if (status != CL_SUCCESS)
    return status;

  cl.clRetainCommandQueue(command.queue);
  Held& work = held.emplace_back(std::move(command), Queue(), std::move(waits));
  work.queue.reset(work.command.queue);
  work.command.waits.events = own.empty() ? nullptr : work.waits.data();
  std::ranges::transform(work.waits, std::back_inserter(work.references), retain);
  work.event = retain(event);
  obstacles.add(work);
  return CL_SUCCESS;
}

void runHeld(const Held& work) {
  const Table& cl = vendorOf(work.queue.get());
  Recording* recording = work.command.recording.get();
  Fate fate = fateOf(work.command);
  // Its own queue stands still at the gate, so the snapshots need another.
  Queue side = recording == nullptr || recording->isLeftOut() ? nullptr : queueBeside(work.queue.get());
  // All that can keep an enqueued command from running is an event that fails.
  bool isWithheld = recording != nullptr && recording->begin(side.get()) == capture::Answer::Withhold;
  cl.clSetUserEventStatus(work.waits.back(), isWithheld ? CL_INVALID_OPERATION : CL_COMPLETE);
  cl_int status = await(work.queue.get(), work.event.get(), isWithheld ? Fate::Doomed : fate, recording);
  if (recording != nullptr)
    recording->end(side.get(), status);
}

} // namespace

cl_int submit(session::Lock& lock, Command command, const Enqueue& enqueue) {
  cl_event made = nullptr;
  cl_event* eventOut = command.eventOut;
  cl_bool blocking = command.blocking;
  cl_int status = CL_SUCCESS;
  if (obstacles.holdBack(command)) {
    status = hold(command, enqueue, made);
  } else {
    status = runNow(command, enqueue, made);
    blocking = command.blocking;
  }
  Event event(made);
  if (status == CL_SUCCESS && blocking != CL_FALSE) {
    lock.unlock();
    status = vendorOf(made).clWaitForEvents(1, &made);
    lock.lock();
  }
  if (eventOut != nullptr && event)
    *eventOut = event.release();
  return status;
}

// A command depends only on earlier ones, so one pass finds all that are free.
void runFreedCommands() {
  obstacles = {};
  std::list<Held> done; // Releasing their objects may call the program back.
  for (auto work = held.begin(); work != held.end();) {
    if (obstacles.holdBack(work->command)) {
      obstacles.add(*work++);
    } else {
      runHeld(*work);
      done.splice(done.end(), held, work++);
    }
  }
}

void noteUnseenWork(cl_command_queue queue) {
  cl_event marker = nullptr;
  if (vendorOf(queue).clEnqueueMarkerWithWaitList(queue, 0, nullptr, &marker) == CL_SUCCESS)
    await(queue, Event(marker).get(), Fate::Loose);
}

} // namespace clarify::record
