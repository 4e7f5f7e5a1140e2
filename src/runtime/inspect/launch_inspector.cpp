#include "runtime/inspect/launch_inspector.hpp"

#include "report/reporter.hpp"
#include "report/text_format.hpp"
#include "runtime/inspect/debugger.hpp"
#include "runtime/inspect/profile_table.hpp"
#include "runtime/inspect/trace_log.hpp"

#include <fmt/format.h>

#include <set>
#include <utility>

namespace clarify::runtime {
namespace {

using compiler::Inspection;

constexpr unsigned mostTraces = 8;
/// Keeps two workers' tallies out of one cache line.
constexpr std::size_t spareTallies = 16;

std::atomic<bool> launchedAny = false;
std::atomic<unsigned> tracesAsked = 0;

std::optional<Size3> idIn(const std::optional<report::TracedItem>& item, const Launch& launch,
                          const std::string& kernel) {
  if (!item || item->kernel != kernel)
    return std::nullopt;
  for (unsigned d = 0; d < 3; ++d)
    if (item->globalId[d] - launch.range.offset[d] >= launch.range.global[d])
      return std::nullopt;
  return item->globalId;
}

[[gnu::destructor(report::closingPriority + 1)]] void explainTraces() {
  if (!launchedAny)
    return;
  const std::optional<report::TracedItem>& item = report::processSettings().trace;
  if (item && tracesAsked == 0)
    report::say(fmt::format("nothing was traced: no launch of a kernel `{}` had the work-item ({}).", item->kernel,
                            fmt::join(item->globalId, ",")));
  else if (tracesAsked > mostTraces)
    report::say(fmt::format("only {} of {} launches were traced. Choose others with --kernel and --launches.",
                            mostTraces, tracesAsked.load()));
}

} // namespace

/// What one worker's code reaches.
class LaunchInspector::Frame : public compiler::InspectionFrame {
public:
  explicit Frame(const FaultContext& context)
      : InspectionFrame{}, log(*context.dispatch.variant.code.inspection), context_(context),
        counts_(context.dispatch.variant.code.inspection->tallies.size() + spareTallies) {
    tallies = counts_.data();
    note = [](InspectionFrame* frame, std::uint32_t event, std::uint64_t word) noexcept {
      static_cast<Frame*>(frame)->log.note(event, word);
    };
    testFails = [](InspectionFrame* frame, std::uint32_t site, std::uint64_t tile, std::uint64_t gang,
                   std::uint64_t value, std::uint64_t detail) noexcept {
      auto* self = static_cast<Frame*>(frame);
      // They count for nothing here, since the launch's own report counts them all.
      return self->stopsAt(site, {0, self->context_.dispatch.workItem(tile, gang, 0), value, detail});
    };
  }

  TraceLog log;

private:
  /// Only the first error is reported early: whether a later one merely follows from it shows when the launch is over.
  bool stopsAt(std::uint32_t site, const SiteFailures& failure) {
    if (report::hasErrors() || !seen_.insert(site).second)
      return false;
    pending_.tests[site] = failure;
    const std::vector<compiler::Site>& sites = context_.dispatch.variant.code.sites;
    if (site + 1 < sites.size() && sites[site + 1].kind == compiler::Site::Kind::MoreOperands)
      return false;
    return reportAtOnce(context_, std::exchange(pending_, {}));
  }

  FaultContext context_;
  std::vector<std::uint64_t> counts_;
  std::set<std::uint32_t> seen_;
  Faults pending_;
};

std::unique_ptr<LaunchInspector> LaunchInspector::of(const Launch& launch, const compiler::Module& module,
                                                     unsigned programNumber) {
  const report::Settings& settings = report::processSettings();
  const bool debugs = isDebugged();
  if (!settings.trace && !settings.profile && !debugs)
    return nullptr;
  launchedAny = true;
  const std::string& kernel = module.kernels[launch.kernelIndex].name;
  Inspection asked{.profiles = settings.profile, .traced = idIn(settings.trace, launch, kernel)};
  if (asked.traced && ++tracesAsked > mostTraces)
    asked.traced.reset();
  if (debugs) {
    asked.stopped = idIn(settings.stopItem, launch, kernel);
    asked.sourcePaths = exposeSources(module, programNumber);
  }
  return asked == Inspection{} ? nullptr : std::make_unique<LaunchInspector>(std::move(asked), module, programNumber);
}

LaunchInspector::LaunchInspector(Inspection asked, const compiler::Module& module, unsigned programNumber)
    : asked_(std::move(asked)), module_(module), programNumber_(programNumber) {}

LaunchInspector::~LaunchInspector() = default;

void LaunchInspector::prepare(compiler::Specialization& facts) const {
  facts.inspection = asked_;
  facts.plain |= asked_.debugs();
  if (asked_.traced)
    facts.forcedGang = {};
}

compiler::InspectionFrame* LaunchInspector::addWorker(const Dispatch& dispatch) {
  const std::scoped_lock lock(mutex_);
  if (std::exchange(dispatch.variant.code.inspection->isHiddenFromDebugger, false))
    report::say(
        fmt::format("kernel `{}` uses sub-groups, so gdb cannot show it. Add --sub-group-size 1 to change that.",
                    module_.kernels[dispatch.launch.kernelIndex].name));
  return &frames_.emplace_back(FaultContext{dispatch, module_, programNumber_});
}

void LaunchInspector::finish(const Dispatch& dispatch) {
  const FaultContext context{dispatch, module_, programNumber_};
  const std::vector<compiler::LineCosts>& tallies = dispatch.variant.code.inspection->tallies;
  compiler::LineCosts costs;
  for (Frame& frame : frames_) {
    for (std::size_t i = 0; i < tallies.size(); ++i)
      if (frame.tallies[i] != 0)
        compiler::addCosts(costs, tallies[i], frame.tallies[i]);
    if (asked_.traced && !frame.log.empty())
      report::printToStderr(fmt::format("trace: kernel `{}`, work-item ({})\n{}\n",
                                        report::printable(context.kernel().name), fmt::join(*asked_.traced, ","),
                                        frame.log.format(context)));
  }
  if (asked_.profiles)
    addToProfile(context, costs, std::exchange(isFirstDispatch_, false));
  frames_.clear();
}

} // namespace clarify::runtime
