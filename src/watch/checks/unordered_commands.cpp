#include "watch/checks/unordered_commands.hpp"

#include "watch/budget.hpp"
#include "watch/complaint.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace clarify::watch {

/// The unfinished commands on one storage, except those that a later one stands for.
struct RecentUses {
  struct Use {
    Stamp stamp;
    Region region;
    bool writes;
    Access::Extent extent;
    CallSite site;
    const Queue* queue;    ///< Only compared.
    const Kernel* kernel;  ///< Only compared.
    std::uint64_t scalars; ///< A digest of a launch's values.
    bool isUnmap;
    std::shared_ptr<LaunchFootprint> footprint;
    std::size_t argument;

    Touching touching() const { return {region, writes, footprint.get(), argument}; }
  };
  std::vector<Use> uses;
};

namespace unordered_commands {
namespace {

using Extent = Access::Extent;
using Use = RecentUses::Use;

constexpr std::size_t maxUses = 16;

[[clang::no_destroy]] Budget footprints;

std::uint64_t digestScalars(const Command& command) {
  std::uint64_t digest = command.firstWorkItem;
  for (std::size_t index = 0; command.kernel && index < command.kernel->arguments.size(); ++index)
    if (const KernelArgument& argument = command.kernel->arguments[index]; argument.kind == KernelArgument::Kind::Value)
      digest = digest * 0x100000001B3 + argument.bits;
  return digest;
}

/// From no more than the number of work-items of a launch.
bool presumablyMeet(const Use& first, const Use& second) {
  if (first.extent == Extent::Unknown || second.extent == Extent::Unknown)
    return false;
  if (first.extent == Extent::Exact && second.extent == Extent::Exact)
    return true;
  // One kernel may well be told by a value which part is its own.
  if (first.kernel == second.kernel && first.writes && second.writes && first.scalars != second.scalars)
    return false;
  auto reaches = [](const Use& wide, const Use& other) {
    return wide.extent >= Extent::Presumed && (other.extent >= Extent::Presumed || wide.region.covers(other.region));
  };
  return reaches(first, second) || reaches(second, first);
}

/// `mayLookCloser` is asked only if there is a footprint to look at.
bool meet(const Use& first, const Use& second, auto&& mayLookCloser) {
  auto isPlaced = [](const Use& use) { return use.footprint || use.extent == Extent::Exact; };
  if (!first.region.overlaps(second.region))
    return false;
  if (!isPlaced(first) || !isPlaced(second) || (!first.footprint && !second.footprint))
    return presumablyMeet(first, second);
  return mayLookCloser() && collide(first.touching(), second.touching()).value_or(presumablyMeet(first, second));
}

void reportConflict(const Command& command, const Storage& storage, const Use& earlier, const Use& later) {
  bool oneQueue = earlier.queue == later.queue;
  complain(
      {.check = Check::UnorderedCommands,
       .kernel = command.kernel ? command.kernel->name : "",
       .message =
           fmt::format("{} {} {} while an earlier command may still be {} it", command.name(),
                       later.writes ? "writes" : "reads", storage.name(), earlier.writes ? "writing" : "reading"),
       .detail = oneQueue ? "the queue is out of order" : "they are in different queues",
       .advice = fmt::format("put the event of the earlier command in the wait list of the later, or {} between them",
                             oneQueue ? "enqueue a barrier" : "call clFinish on the earlier one's queue"),
       .locations = {at("enqueued", later.site, "this does not wait"),
                     at("conflicts with", earlier.site, earlier.writes ? "this writes it" : "this reads it"),
                     at("created", storage.created)}});
}

} // namespace

void record(const Command& command) {
  if (!isOn(Check::UnorderedCommands) && !isOn(Check::ObjectLifetime))
    return;
  bool inDoubt = command.isHeldBack();
  std::uint64_t scalars = digestScalars(command);
  std::optional<bool> hasTurn;
  auto mayLookCloser = [&] { return hasTurn ? *hasTurn : *(hasTurn = footprints.spend(command.call.site())); };
  for (const Access& access : command.accesses) {
    Storage& storage = *access.storage;
    bool isJudged = !inDoubt && !storage.fineGrained;
    Use use{command.stamp,
            access.region,
            access.writes,
            isJudged ? access.extent : Extent::Unknown,
            command.call.site(),
            command.queue.get(),
            command.kernel.get(),
            scalars,
            command.type == Command::Type::Unmap,
            isJudged && access.footprint != nullptr ? command.footprint : nullptr,
            access.argument};
    if (!storage.recentUses)
      storage.recentUses = std::make_shared<RecentUses>();
    std::vector<Use>& uses = storage.recentUses->uses;
    std::erase_if(uses, [&](const Use& earlier) {
      if (command.clock.follows(earlier.stamp))
        return earlier.stamp.finished() ||
               (use.writes >= earlier.writes && use.extent >= earlier.extent && use.region.covers(earlier.region) &&
                !command.blocking &&
                (use.extent >= Extent::Presumed || (use.kernel == earlier.kernel && use.scalars == earlier.scalars)));
      // Two threads that enqueue at the same moment are still put in order by an in-order queue.
      bool ordered = earlier.queue == use.queue && command.queue->inOrder;
      if (!ordered && (use.writes || earlier.writes) && meet(earlier, use, mayLookCloser))
        reportConflict(command, storage, earlier, use);
      return false;
    });
    if (uses.size() == maxUses)
      uses.erase(uses.begin());
    if (!command.blocking)
      uses.push_back(std::move(use));
  }
}

std::optional<CallSite> useNotFollowedBy(const Storage& storage, const Clock& clock) {
  if (storage.recentUses)
    for (const Use& use : storage.recentUses->uses)
      if (!clock.follows(use.stamp) && !use.isUnmap)
        return use.site;
  return std::nullopt;
}

} // namespace unordered_commands
} // namespace clarify::watch
