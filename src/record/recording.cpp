#include "record/recording.hpp"

#include "capture/layout.hpp"
#include "record/snapshot.hpp"
#include "report/reporter.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace clarify::record {
namespace {

using Kind = capture::Transfer::Kind;
using Phase = Activity::Phase;

constexpr const char* unreadable = "the driver does not let its memory be read";

} // namespace

Recording::Recording(const char* function, cl_command_queue queue)
    : work(capture::Transfer()), function_(function),
      device_(ask<cl_device_id, &Table::clGetCommandQueueInfo>(queue, CL_QUEUE_DEVICE)),
      site_(report::currentCallSite()), isLeftOut_(device_ == nullptr || !session::isOpen()) {}

std::string Recording::name() const {
  const auto* launch = std::get_if<capture::Launch>(&work);
  return launch != nullptr ? fmt::format("kernel `{}`", launch->kernel) : function_;
}

void Recording::leaveOut(std::string reason) {
  if (!std::exchange(isLeftOut_, true))
    reason_ = std::move(reason);
}

void Recording::use(Use use) {
  if (!use.memory->opaque.empty())
    leaveOut("it uses " + use.memory->opaque);
  // Another thread may be writing there, which would pass for the driver's doing.
  bool isCompared = use.isWritten || std::holds_alternative<capture::Launch>(work);
  if (isCompared && std::ranges::any_of(use.memory->root().mappings, &Mapping::isWritable))
    leaveOut("a part of its memory is mapped for writing");
  uses_.push_back(std::move(use));
}

bool Recording::takeSnapshots(cl_command_queue queue, bool isAfter, std::vector<capture::Snapshot>& snapshots) {
  std::vector<Memory*> roots;
  for (const Use& use : uses_) {
    Memory& root = use.memory->root();
    if (isAfter ? use.isWritten && !readContents(queue, root, use.extent) : !updateContents(queue, root, use.extent))
      return false;
    if (std::ranges::find(roots, &root) == roots.end())
      roots.push_back(&root);
  }
  for (Memory* root : roots) {
    root->isSkipped = false;
    snapshots.push_back({root->announce(), root->contents});
  }
  return true;
}

capture::Contents Recording::storeHostBytes(const capture::Transfer& transfer) const {
  std::optional<capture::Rows> rows =
      hostRowsOf(transfer, {source ? &source->shape : nullptr, destination ? &destination->shape : nullptr});
  if (!rows)
    return {};
  return session::store({static_cast<const std::byte*>(hostPointer) + rows->start, rows->span()});
}

capture::Answer Recording::begin(cl_command_queue queue) {
  if (std::ranges::any_of(uses_, [](const Use& use) { return !use.memory->root().opaque.empty(); }))
    leaveOut("its memory was freed before it ran");
  capture::Begin begin{.site = isLeftOut_ ? 0 : session::idOf(site_), .function = function_, .work = work};
  if (!isLeftOut_ && !takeSnapshots(queue, false, begin.before))
    leaveOut(unreadable);
  if (isLeftOut_) {
    session::enter(Phase::Unrecorded, name());
    return capture::Answer::Proceed;
  }

  begin.device = session::idOf(device_);
  if (auto* launch = std::get_if<capture::Launch>(&begin.work)) {
    launch->program = executable->announce(device_);
    begin.awaitsAnswer = session::isJudged();
  } else {
    auto& transfer = std::get<capture::Transfer>(begin.work);
    transfer.source.memory = source ? source->announce() : 0;
    transfer.destination.memory = destination ? destination->announce() : 0;
    if (transfer.kind != Kind::Map)
      begin.host = storeHostBytes(transfer);
  }
  begin.id = id_ = session::newId();
  begin.afterHostError = report::hasErrors();
  bool awaitsAnswer = begin.awaitsAnswer;
  session::write(std::move(begin));
  session::flush();
  if (awaitsAnswer) {
    session::enter(Phase::Judge, name());
    isWithheld_ = session::awaitAnswer() == capture::Answer::Withhold;
  }
  session::enter(Phase::Driver, name());
  return isWithheld_ ? capture::Answer::Withhold : capture::Answer::Proceed;
}

void Recording::endLeftOut(cl_int status) {
  if (status == CL_SUCCESS && !reason_.empty() && session::isOpen())
    report::submitNotChecked(fmt::format("{}: {}", name(), reason_));
  if (std::holds_alternative<capture::Launch>(work))
    forgetContents();
  if (reachesAnywhere)
    return skipEverything();
  std::vector<std::shared_ptr<Memory>> written;
  for (const Use& use : uses_)
    if (use.isWritten)
      written.push_back(use.memory);
  skip(written);
}

void Recording::end(cl_command_queue queue, cl_int status) {
  session::enter(Phase::Program);
  if (id_ == 0)
    return endLeftOut(status);

  capture::End end{.id = id_, .status = isWithheld_ ? CL_SUCCESS : status, .withheld = isWithheld_};
  const auto* transfer = std::get_if<capture::Transfer>(&work);
  if (status == CL_SUCCESS && !isWithheld_ && !isLeftOut_) {
    if (transfer != nullptr && (transfer->kind == Kind::Read || transfer->kind == Kind::Map)) {
      end.rowPitch = mappedRowPitch;
      end.slicePitch = mappedSlicePitch;
      end.host = storeHostBytes(transfer->kind == Kind::Map ? withMappedPitches(*transfer, end) : *transfer);
      reason_ = end.host.chunks.empty() ? "the driver gave pitches that do not fit the image" : "";
    }
    if (!takeSnapshots(queue, true, end.after))
      reason_ = unreadable;
  }
  if (status == CL_SUCCESS && !isWithheld_ && !reason_.empty())
    end = {.id = id_, .status = CL_OUT_OF_RESOURCES};
  bool hasFailed = end.status != CL_SUCCESS;
  session::write(std::move(end));
  if (hasFailed)
    endLeftOut(status);
  session::flush();
  session::countCommand();
}

} // namespace clarify::record
