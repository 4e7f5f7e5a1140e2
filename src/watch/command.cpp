#include "watch/command.hpp"

#include "watch/checks/api_error.hpp"
#include "watch/checks/argument_mismatch.hpp"
#include "watch/checks/deadlock.hpp"
#include "watch/checks/host_memory.hpp"
#include "watch/checks/host_pointer.hpp"
#include "watch/checks/leak.hpp"
#include "watch/checks/mapping.hpp"
#include "watch/checks/transfer_in_flight.hpp"
#include "watch/checks/unordered_commands.hpp"
#include "watch/checks/unset_result.hpp"
#include "watch/checks/unwritten_read.hpp"
#include "watch/host/watchpoints.hpp"
#include "watch/idleness.hpp"

#include <fmt/core.h>

#include <utility>

namespace clarify::watch {
namespace {

/// What transfers have been enqueued since the last wait. A driver may leave them to the thread that waits.
std::uint64_t bytesSinceWait = 0;

} // namespace

Command::Command(Call& call, Type type, cl_command_queue queue, const EventParameters& events, cl_bool blocking)
    : call(call), type(type), blocking(blocking != CL_FALSE), queue(call.resolve(queue)), events_(events) {
  fits_ = this->queue != nullptr;
  if (fits_) {
    bool followsAll = (type == Type::Marker || type == Type::Barrier) && events.waitCount == 0;
    clock.add(followsAll ? this->queue->order.everything() : this->queue->order.barrier());
  }
  if (events.waits == nullptr)
    return;
  innerWaits_ = std::make_unique<cl_event[]>(events.waitCount);
  for (cl_uint index = 0; index < events.waitCount; ++index) {
    if (std::shared_ptr<Event> event = call.resolve(events.waits[index], CL_INVALID_EVENT_WAIT_LIST)) {
      innerWaits_[index] = static_cast<cl_event>(event->inner);
      clock.add(event->clock);
    }
  }
}

void Command::touches(const std::shared_ptr<Memory>& memory, const Region& bytes, bool reads, bool writes) {
  fits_ = fits_ && memory && !bytes.empty() && bytes.end() <= memory->bytes.span();
  if (memory)
    accesses.push_back({memory->storage, bytes.movedBy(memory->bytes.start()), reads, writes});
}

void Command::touchesHost(const Region& addresses, bool writes) {
  std::shared_ptr<Storage> block = svmBlockAt(addresses.start());
  if (block && addresses.end() - block->svmAddress <= block->sizeBytes && call.function().starts_with("clEnqueueSVM"))
    accesses.push_back({block, addresses.movedBy(-block->svmAddress), !writes, writes});
  else
    (writes ? hostTarget : hostSource) = addresses;
}

std::string Command::name() const {
  return kernel ? fmt::format("kernel `{}`", kernel->name) : std::string(call.function());
}

/// What must be judged before the command can change anything, and may refuse it.
void Command::vet() {
  api_error::vet(*this);
  if (fits_) {
    host_memory::vet(*this);
    host_pointer::vet(*this);
    argument_mismatch::vet(*this);
    transfer_in_flight::vet(*this);
    mapping::vet(*this);
    unwritten_read::vet(*this);
    unset_result::vet(*this);
    if (type == Type::Transfer && !accesses.empty())
      bytesSinceWait += accesses.front().region.sizeBytes();
  }
  if (blocking)
    wait_ = beginWait(call, clock);
}

void Command::record(cl_event inner) {
  wait_.reset();
  api_error::record(*this);
  if (!call.succeeded()) {
    // A driver may give an event for a blocking command that has failed.
    if (inner != nullptr)
      *events_.eventOut = handleOf<cl_event>(call.wrap(inner));
    return;
  }
  // A blocking call on another thread may have let later commands into the queue, so it takes no place there.
  if (!blocking) {
    stamp = queue->order.append(clock, queue->inOrder || type == Type::Barrier);
    idleness::onEnqueued(queue);
  }
  if (kernel || !hostTarget.empty() || (type == Type::Map && !accesses.empty() && !accesses.front().writes))
    leak::onStep();
  if (type == Type::Opaque)
    idleness::neverWait();
  std::shared_ptr<Event> event = call.wrap(inner);
  deadlock::onEnqueued(event.get());
  if (event) {
    event->clock = clock;
    *events_.eventOut = handleOf<cl_event>(event);
  }
  if (fits_) {
    unordered_commands::record(*this);
    mapping::record(*this);
    transfer_in_flight::record(*this);
    host_pointer::record(*this);
    unwritten_read::record(*this);
    unset_result::record(*this);
    argument_mismatch::record(*this);
  }
  if (blocking)
    observeFinished(clock);
}

std::shared_ptr<void> beginWait(Call& call, const Clock& clock) {
  transfer_in_flight::vetScopes();
  Watchpoints::beforeCopying(std::exchange(bytesSinceWait, 0));
  return deadlock::watchWait(call, clock);
}

void observeFinished(const Clock& clock) {
  clock.markFinished();
  transfer_in_flight::onFinished();
  mapping::onFinished();
  host_pointer::onFinished();
  unwritten_read::onFinished();
  unset_result::onFinished();
}

} // namespace clarify::watch
