#include "watch/checks/host_pointer.hpp"

#include "watch/budget.hpp"
#include "watch/checks/mapping.hpp"
#include "watch/complaint.hpp"
#include "watch/host/address_space.hpp"
#include "watch/host/fingerprint.hpp"
#include "watch/host/tripwire.hpp"

#include <fmt/core.h>

#include <list>
#include <map>
#include <utility>

namespace clarify::watch {

struct Loan {
  Loan(const Storage& storage, const Region& host);
  ~Loan();

  Region host;
  CallSite created;
  std::string name;
  std::multimap<std::uint64_t, Loan*>::iterator listed;
  std::weak_ptr<Storage> storage;
  HomeFrame home;
  bool judged = true; ///< False once it has been reported, or is over.

  Clock users;
  Clock writers; ///< Those that may change the host's bytes.
  CallSite lastUse = CallSite::Unknown;
  bool isBusy = false;
  bool wasWritten = false;
  bool wasUploaded = false; ///< By a write from the lent pointer.
  bool heldBack = false;
  /// The command whose results the host has not fetched, if there is one.
  std::optional<CallSite> unfetched;
  Region unfetchedBytes;       ///< In the host's memory.
  bool isAllUnfetched = false; ///< Rather than some of them.

  std::optional<Fingerprint> contents; ///< As the device last knew them.
  CallSite changedAt = CallSite::Unknown;
  bool surelyChanged = false;
  Tripwire wire;

  std::optional<CallSite> freedAt;
  std::shared_ptr<void> keptBlock;
};

namespace {

[[clang::no_destroy]] std::multimap<std::uint64_t, Loan*> loans;
/// Those with unfinished commands, which they outlive even if their object has been released.
[[clang::no_destroy]] std::vector<std::shared_ptr<Loan>> busyLoans;
[[clang::no_destroy]] Budget fingerprints;
[[clang::no_destroy]] Budget comparisons;

constexpr const char* fetchAdvice = "read it between clEnqueueMapBuffer and clEnqueueUnmapMemObject, or after a read "
                                    "to the same pointer: a device with "
                                    "memory of its own copies results back only then";

/// Results that were never fetched from an object that is gone. A release does not copy them back.
struct LostResult {
  Region bytes;
  Tripwire wire;
};
[[clang::no_destroy]] std::list<LostResult> lostResults;
constexpr std::size_t maxLostResults = 4;

void watchLostResult(const Loan& loan) {
  if (lostResults.size() == maxLostResults)
    lostResults.pop_front();
  LostResult& lost = lostResults.emplace_back(loan.unfetchedBytes);
  lost.wire.armForUse(
      lost.bytes, loan.created, [name = loan.name, lent = loan.created, written = *loan.unfetched](CallSite read) {
        complain(
            {.check = Check::HostPointer,
             .message = fmt::format("the memory lent to {} is read, but the object was released without a map", name),
             .advice = fetchAdvice,
             .locations = {at("lent", lent), at("read", read), at("written", written, "this writes the object")}});
      });
}

void forgetLostResults(const Region& bytes) {
  lostResults.remove_if([&](const LostResult& lost) { return lost.bytes.overlaps(bytes); });
}

} // namespace

Loan::Loan(const Storage& storage, const Region& host)
    : host(host), created(storage.created), name(storage.name()), listed(loans.emplace(host.start(), this)) {}

Loan::~Loan() {
  loans.erase(listed);
  bool isUntouched = changedAt == CallSite::Unknown && !freedAt && contents && !contents->hasChangedAtAGlance();
  if (judged && unfetched && isAllUnfetched && isUntouched && !home.hasLost(host.start()))
    watchLostResult(*this);
}

namespace host_pointer {
namespace {

constexpr std::uint64_t loansPerCall = 4;

constexpr const char* copyAdvice = "keep the memory until the object is released and its commands have finished, or "
                                   "create the object with CL_MEM_COPY_HOST_PTR instead";
constexpr const char* changeAdvice =
    "change it only between clEnqueueMapBuffer and clEnqueueUnmapMemObject, or follow the change with a write from the "
    "same pointer; or create the object with CL_MEM_COPY_HOST_PTR if it is meant to keep the old values";

void forEachLoanIn(const Region& bytes, auto&& visit) {
  // Loans that overlap are rare, so only the nearest few that start below are looked at.
  constexpr int nearest = 4;
  auto loan = loans.lower_bound(bytes.start());
  for (int tried = 0; tried < nearest && loan != loans.begin(); ++tried)
    --loan;
  for (; loan != loans.end() && loan->first < bytes.end(); ++loan)
    if (loan->second->host.overlaps(bytes))
      visit(*loan->second);
}

/// `deed` completes "the memory lent to the buffer ...".
void reportFault(Loan& loan, const std::string& deed, const char* advice, std::vector<report::Location> places) {
  if (!std::exchange(loan.judged, false))
    return;
  loan.wire.disarm();
  places.insert(places.begin(), at("lent", loan.created, "CL_MEM_USE_HOST_PTR lends the memory; it does not copy it"));
  complain({.check = Check::HostPointer,
            .message = fmt::format("the memory lent to {} {}", loan.name, deed),
            .advice = advice,
            .locations = std::move(places)});
}

void onTouch(Loan& loan, const Tripwire::Touch& touch) {
  if (loan.storage.expired() && loan.users.finished())
    return;
  // The host may be reading values of its own, if it has stored them unheard.
  if (!touch.wrote && (loan.storage.expired() || !loan.unfetched || (loan.contents && loan.contents->hasChanged())))
    return;
  if (!touch.wrote)
    reportFault(loan, "is read without a map", fetchAdvice,
                {at("read", touch.site), at("written", *loan.unfetched, "this writes the object")});
  else if (!loan.users.finished() && (touch.changed || loan.unfetched))
    reportFault(loan, "is changed while a command may still be using it", changeAdvice,
                {at("changed", touch.site), at("enqueued", loan.lastUse, "nothing has waited for this")});
  loan.changedAt = touch.site;
  loan.surelyChanged = touch.changed;
}

/// Starts watching whatever the loan's state allows, and stops the rest.
void watchLoan(Loan& loan, CallSite site) {
  std::shared_ptr<Storage> storage = loan.storage.lock();
  bool isMapped = storage && mapping::isMapped(*storage);
  if (isMapped || loan.heldBack)
    loan.contents.reset();
  if (!loan.judged || !storage || loan.heldBack || (isMapped && !loan.unfetched))
    return loan.wire.disarm();
  if (!loan.contents && !isMapped && loan.writers.finished())
    loan.contents.emplace(loan.host, fingerprints.take(site, loansPerCall));
  if (loan.changedAt != CallSite::Unknown)
    return loan.wire.disarm();
  auto listener = [&loan](const Tripwire::Touch& touch) { onTouch(loan, touch); };
  if (loan.unfetched)
    loan.wire.arm(loan.unfetchedBytes, Tripwire::Trigger::ReadOrWrite, Tripwire::Importance::Lingering, site, listener);
  else
    loan.wire.arm(loan.host, Tripwire::Trigger::Write, Tripwire::Importance::Locating, site, listener);
}

bool hasChanged(const Loan& loan, CallSite site) {
  if (!loan.contents || loan.surelyChanged)
    return loan.contents.has_value();
  bool isThorough = loan.changedAt != CallSite::Unknown || comparisons.spend(site);
  return isThorough ? loan.contents->hasChanged() : loan.contents->hasChangedAtAGlance();
}

/// Whether the command is a read to, or a write from, the very bytes that are lent.
bool isOwnTransfer(const Command& command, const Access& access, const Loan& loan) {
  const Region& host = access.writes ? command.hostSource : command.hostTarget;
  return !host.empty() && host.start() == loan.host.start() + access.region.start();
}

/// Only what follows the fetched part goes on being watched, as when its size was given in elements.
void markFetched(Loan& loan, const Region& fetched) {
  Region before = loan.unfetchedBytes;
  if (loan.isAllUnfetched && fetched.end() < before.end() && fetched.rowCount() == 1) {
    std::uint64_t start = std::max(before.start(), fetched.end());
    loan.unfetchedBytes = {start, before.end() - start};
  } else {
    loan.unfetched.reset();
  }
}

void vetMemory(const Command& command, Loan& loan) {
  report::Location use = at("used", command.call.site(), "the object is still used here");
  if (loan.freedAt)
    return reportFault(loan, "has been freed", copyAdvice, {at("freed", *loan.freedAt), use});
  bool hasReturned = loan.home.hasLost(loan.host.start());
  if (hasReturned || (!isStatic(loan.host.start()) && !exists(loan.host))) {
    loan.judged = true;
    reportFault(loan, hasReturned ? "belonged to a function that has returned" : "no longer exists", copyAdvice, {use});
    throw Refusal{CL_INVALID_MEM_OBJECT};
  }
}

void recordSharing(const Command& command, const Access& access, Loan& loan) {
  forEachLoanIn(loan.host, [&](Loan& other) {
    bool otherIsUsed =
        &other != &loan && other.judged && !other.storage.expired() && other.lastUse != CallSite::Unknown;
    if (!otherIsUsed || !(access.writes || other.wasWritten))
      return;
    reportFault(loan, "is lent to another object too, and one of them is written",
                "lend it once, and use sub-buffers for its parts or pass the one buffer twice",
                {at("also lent", other.created), at("used", command.call.site())});
    other.judged = false;
    other.wire.disarm();
  });
}

} // namespace

void onLent(Storage& storage, const Region& host) {
  storage.loan = std::make_shared<Loan>(storage, host);
  storage.loan->judged = isOn(Check::HostPointer);
  storage.loan->storage = storage.weak_from_this();
  storage.loan->home = HomeFrame(host.start());
  forgetLostResults(host);
  heap::watchBlock(host.start());
  watchLoan(*storage.loan, storage.created);
}

void onDestroyed(Loan& loan) {
  if (!loan.storage.expired())
    return;
  loan.judged = false;
  loan.wire.disarm();
  loan.users = {};
}

void forgetAll() {
  for (auto& [start, loan] : loans) {
    loan->judged = false;
    loan->users = {};
  }
}

bool isLent(const Region& host) {
  bool found = false;
  forEachLoanIn(host, [&](Loan&) { found = true; });
  return found;
}

void vet(Command& command) {
  forgetLostResults(command.hostTarget);
  for (const Access& access : command.accesses) {
    Loan* loan = access.storage->loan.get();
    if (loan == nullptr || command.type == Command::Type::Unmap || !isOn(Check::HostPointer))
      continue;
    loan->name = access.storage->name();
    vetMemory(command, *loan);
    // The host may be going to upload the part that it has changed.
    bool mayBeElsewhere = loan->wasUploaded && access.region.sizeBytes() < loan->host.sizeBytes();
    if (access.reads && !mayBeElsewhere && !command.isHeldBack() && loan->judged &&
        hasChanged(*loan, command.call.site()))
      reportFault(*loan, "is changed without a map", changeAdvice,
                  {at("changed", loan->changedAt),
                   at("used", command.call.site(), "a device may see the old values here, or the new")});
  }
}

void record(const Command& command) {
  for (const Access& access : command.accesses) {
    const std::shared_ptr<Loan>& loan = access.storage->loan;
    if (!loan)
      continue;
    bool isMapOrUnmap = command.type == Command::Type::Map || command.type == Command::Type::Unmap;
    bool isOwn = isOwnTransfer(command, access, *loan);
    bool fetches = command.type == Command::Type::Map || (isOwn && access.reads);
    bool deviceWrites = access.writes && !isOwn && !isMapOrUnmap;
    if (!isMapOrUnmap)
      recordSharing(command, access, *loan);

    loan->lastUse = command.call.site();
    // Programs commonly unmap, release and free without waiting, and lose nothing by it.
    if (command.type != Command::Type::Unmap)
      loan->users.add(command.stamp);
    loan->heldBack |= command.isHeldBack();
    loan->wasWritten |= deviceWrites;
    loan->wasUploaded |= isOwn && access.writes;
    if (fetches || deviceWrites)
      loan->writers.add(command.stamp);
    if (fetches || access.writes) {
      loan->contents.reset();
      loan->changedAt = CallSite::Unknown;
      loan->surelyChanged = false;
    }
    if (deviceWrites && access.extent != Access::Extent::Unknown && !mapping::isMapped(*access.storage)) {
      loan->unfetched = command.call.site();
      // The driver may lay out the rows of an image otherwise than the host has.
      bool isPart = loan->host.rowCount() == 1 && access.storage->sizeBytes == loan->host.span();
      loan->unfetchedBytes = isPart ? access.region.movedBy(loan->host.start()) : loan->host;
      loan->isAllUnfetched = isPart && access.extent >= Access::Extent::Presumed;
    } else if (fetches || isOwn) {
      markFetched(*loan, access.region.movedBy(loan->host.start()));
    }
    if (!std::exchange(loan->isBusy, true))
      busyLoans.push_back(loan);
    watchLoan(*loan, command.call.site());
  }
}

void onFinished() {
  std::erase_if(busyLoans, [](const std::shared_ptr<Loan>& loan) {
    loan->isBusy = !loan->users.finished();
    loan->heldBack &= loan->isBusy;
    if (CallSite wait = report::knownCallSite(); !loan->isBusy || (!loan->contents && loan->writers.finished()))
      watchLoan(*loan, wait != CallSite::Unknown ? wait : loan->lastUse);
    return !loan->isBusy;
  });
}

bool onFree(const heap::FreedMemory& freed, bool keptForEver) {
  bool keep = false;
  std::shared_ptr<void> keeper;
  forEachLoanIn(freed.bytes, [&](Loan& loan) {
    if (freed.byClarify || loan.freedAt || (loan.storage.expired() && loan.users.finished()))
      return;
    if (!std::exchange(keep, true) && !keptForEver)
      keeper = {nullptr, [start = freed.bytes.start()](void*) { heap::freeKeptBlock(start); }};
    loan.keptBlock = keeper;
    loan.freedAt = freed.site();
    if (!loan.users.finished() && !keptForEver)
      reportFault(loan, "is freed while a command may still be using it", copyAdvice,
                  {at("freed", *loan.freedAt), at("enqueued", loan.lastUse, "nothing has waited for this")});
  });
  return keep;
}

} // namespace host_pointer
} // namespace clarify::watch
