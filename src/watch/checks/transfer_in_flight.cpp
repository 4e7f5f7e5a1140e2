#include "watch/checks/transfer_in_flight.hpp"

#include "watch/budget.hpp"
#include "watch/checks/host_pointer.hpp"
#include "watch/checks/mapping.hpp"
#include "watch/complaint.hpp"
#include "watch/host/address_space.hpp"
#include "watch/host/fingerprint.hpp"
#include "watch/host/tripwire.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <list>

namespace clarify::watch::transfer_in_flight {
namespace {

constexpr std::size_t maxTransfers = 32;

struct Transfer {
  Stamp stamp;
  Region bytes;
  bool fillsHost;
  std::string_view function;
  CallSite site;
  bool judged; ///< False if only its memory is remembered.
  std::optional<Fingerprint> source;
  HomeFrame home;
  CallSite changedAt = CallSite::Unknown;
  Tripwire wire;
};

[[clang::no_destroy]] std::list<Transfer> transfers;
/// Commands that may write host memory which is not in the list. Until they finish, a change proves nothing.
[[clang::no_destroy]] Clock unlistedWriters;
[[clang::no_destroy]] Budget inspections;

/// `deed` completes "host memory is ...".
void reportFault(Transfer& transfer, const char* deed, CallSite site) {
  std::vector<report::Location> places = {at("enqueued", transfer.site, "this does not block")};
  if (site != CallSite::Unknown)
    places.push_back(at("touched", site, "nothing has waited for it yet"));
  else
    places.push_back(at("noticed", report::knownCallSite(), "it had happened by here"));
  complain(
      {.check = Check::TransferInFlight,
       .message = fmt::format("host memory is {} while a non-blocking {} may still be {} it", deed, transfer.function,
                              transfer.fillsHost ? "filling" : "reading"),
       .advice = "pass CL_TRUE to make it block, or first wait for its event or call clFinish; clFlush does not wait",
       .locations = std::move(places)});
  transfer.judged = false;
  transfer.source.reset();
  transfer.wire.disarm();
}

void compareSource(Transfer& transfer) {
  if (transfer.source && transfer.source->hasChanged())
    reportFault(transfer, "changed", transfer.changedAt);
}

/// Closing pages and opening them again takes longer than copying them.
Region partToGuard(const Region& bytes, Budget::Turn turn) {
  std::uint64_t headBytes = std::max<std::uint64_t>(1 << 20, bytes.span() / 64);
  if (turn == Budget::Turn::First || bytes.span() <= headBytes)
    return bytes;
  return {bytes.start(), std::min(headBytes, bytes.rowBytes())};
}

void watchTransfer(Transfer& transfer) {
  heap::watchBlock(transfer.bytes.start());
  transfer.home = HomeFrame(transfer.bytes.start());
  Budget::Turn turn = inspections.take(transfer.site);
  if (!transfer.fillsHost)
    transfer.source.emplace(transfer.bytes, turn);
  if (turn == Budget::Turn::Skipped)
    return;
  if (transfer.fillsHost)
    return transfer.wire.arm(partToGuard(transfer.bytes, turn), Tripwire::Trigger::Any, Tripwire::Importance::Urgent,
                             transfer.site,
                             [&transfer](const Tripwire::Touch& touch) { reportFault(transfer, "used", touch.site); });
  transfer.wire.arm(partToGuard(transfer.bytes, turn), Tripwire::Trigger::Write, Tripwire::Importance::Locating,
                    transfer.site, [&transfer](const Tripwire::Touch& touch) {
                      transfer.changedAt = touch.site;
                      // Storing the value that is already there does no harm.
                      touch.changed ? reportFault(transfer, "changed", touch.site) : compareSource(transfer);
                    });
}

void add(const Command& command, const Region& bytes, bool fillsHost) {
  if (bytes.empty())
    return;
  // Behind a user event, the host may be meant to fill the memory first. The source of a copy that the device itself
  // is going to write changes through no fault of the host's.
  bool judged = !command.isHeldBack() && (fillsHost || !isBeingWritten(bytes));
  if (transfers.size() == maxTransfers) {
    auto oldest = std::ranges::find_if(transfers, [](const Transfer& transfer) { return !transfer.wire.isArmed(); });
    oldest = oldest != transfers.end() ? oldest : transfers.begin();
    if (oldest->fillsHost)
      unlistedWriters.add(oldest->stamp);
    compareSource(*oldest);
    transfers.erase(oldest);
  }
  Transfer& transfer =
      transfers.emplace_back(command.stamp, bytes, fillsHost, command.call.function(), command.call.site(), judged);
  if (judged)
    watchTransfer(transfer);
}

} // namespace

bool isBeingWritten(const Region& bytes) {
  for (const Transfer& transfer : transfers)
    if (transfer.fillsHost && transfer.bytes.overlaps(bytes))
      return true;
  return !unlistedWriters.finished() || host_pointer::isLent(bytes) || svmBlockAt(bytes.start());
}

void vetScopes() {
  for (Transfer& transfer : transfers)
    if (transfer.judged && transfer.home.hasLost(transfer.bytes.start()))
      reportFault(transfer, "out of scope", CallSite::Unknown);
}

void onReadByCall(Call& call, const Region& bytes) {
  for (Transfer& transfer : transfers)
    if (transfer.judged && transfer.fillsHost && transfer.bytes.overlaps(bytes))
      reportFault(transfer, "used", call.site());
}

void vet(Command& command) {
  vetScopes();
  bool inDoubt = command.isHeldBack();
  for (Transfer& transfer : transfers) {
    bool overwrites = command.hostTarget.overlaps(transfer.bytes) || command.type == Command::Type::Opaque;
    if (!overwrites && !command.hostSource.overlaps(transfer.bytes))
      continue;
    compareSource(transfer);
    bool isOrdered = command.clock.follows(transfer.stamp) || inDoubt || command.type == Command::Type::Opaque;
    if (transfer.judged && !isOrdered && (overwrites || transfer.fillsHost))
      reportFault(transfer, "given to another command", command.call.site());
    if (overwrites)
      transfer.source.reset();
  }
}

void record(const Command& command) {
  if (command.blocking || !isOn(Check::TransferInFlight))
    return;
  if (command.type == Command::Type::Opaque)
    unlistedWriters.add(command.stamp);
  add(command, command.hostSource, false);
  add(command, command.hostTarget, true);
  if (command.type == Command::Type::Map && !mapping::isMappedAlready(command))
    add(command, mapping::hostBytesOf(command), true);
}

void onFinished() {
  transfers.remove_if([](Transfer& transfer) {
    if (transfer.stamp.finished())
      compareSource(transfer);
    return transfer.stamp.finished();
  });
}

bool onFree(const heap::FreedMemory& freed) {
  bool inUse = false;
  for (Transfer& transfer : transfers) {
    if (!transfer.bytes.overlaps(freed.bytes) || !transfer.judged)
      continue;
    inUse = !freed.byClarify;
    if (inUse)
      reportFault(transfer, "freed", freed.site());
    transfer.source.reset();
  }
  return inUse;
}

void forget(const Region& bytes) {
  for (Transfer& transfer : transfers) {
    if (transfer.bytes.overlaps(bytes)) {
      transfer.judged = false;
      transfer.source.reset();
      transfer.wire.disarm();
    }
  }
}

void forgetAll() { forget(Region::everything()); }

} // namespace clarify::watch::transfer_in_flight
