// The steps from a kernel's bitcode to its machine code, in order.
#include "compiler/pipeline.hpp"

#include "compiler/analysis/flow_graph.hpp"
#include "compiler/barriers/build_entry.hpp"
#include "compiler/checks/access_modes.hpp"
#include "compiler/checks/alignment.hpp"
#include "compiler/checks/arithmetic.hpp"
#include "compiler/checks/barrier_iterations.hpp"
#include "compiler/checks/bounds.hpp"
#include "compiler/checks/concurrency/concurrency.hpp"
#include "compiler/checks/concurrency/touch.hpp"
#include "compiler/checks/finiteness.hpp"
#include "compiler/checks/fold_tests.hpp"
#include "compiler/checks/images.hpp"
#include "compiler/checks/inner_bounds.hpp"
#include "compiler/checks/pointer_arrays.hpp"
#include "compiler/checks/printf_formats.hpp"
#include "compiler/checks/restrict.hpp"
#include "compiler/checks/source_notes.hpp"
#include "compiler/checks/sub_group_divergence.hpp"
#include "compiler/checks/uninitialized/uninitialized.hpp"
#include "compiler/inspect/inspection.hpp"
#include "compiler/jit/legalize_masks.hpp"
#include "compiler/jit/run_passes.hpp"
#include "compiler/jit/target.hpp"
#include "compiler/library/flush_denormals.hpp"
#include "compiler/library/library.hpp"
#include "compiler/prepare/bind_launch.hpp"
#include "compiler/prepare/define_values.hpp"
#include "compiler/prepare/expand_copies.hpp"
#include "compiler/prepare/guard_division.hpp"
#include "compiler/prepare/inline_calls.hpp"
#include "compiler/prepare/offer_tallies.hpp"
#include "compiler/prepare/place_variables.hpp"
#include "compiler/prepare/root_addresses.hpp"
#include "compiler/prepare/sink_loads.hpp"
#include "compiler/primitives.hpp"
#include "compiler/trace.hpp"
#include "compiler/vectorize/gang_choice.hpp"
#include "compiler/vectorize/obstacles.hpp"
#include "compiler/vectorize/own_loops.hpp"
#include "compiler/vectorize/row_walks.hpp"
#include "compiler/vectorize/steer_unrolling.hpp"
#include "compiler/vectorize/vectorize.hpp"

#include <fmt/core.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/Module.h>

using namespace llvm;

namespace clarify::compiler {
namespace {

// Loops are kept as the source has them, here and in every pass below, so that work-items meet at a loop's barrier in
// the same iteration.
constexpr const char* simplify = "instcombine<no-verify-fixpoint>,simplifycfg";
constexpr const char* analysableForm = "lower-switch,loop-simplify,lcssa";

/// Deeper nests of pointers in structs, or of loops over private arrays, are left to the general mechanisms.
constexpr unsigned mostRounds = 3;

/// Beyond this, a gang's private memory would not stay in any cache.
constexpr std::uint64_t mostVectorizedPrivateBytes = 64 << 10;

constexpr std::size_t mostUndraftedBranches = 900;
/// For the build log, the gang of a larger kernel is chosen without optimising it first.
constexpr unsigned mostPlannedInstructions = 5000;

Expected<std::unique_ptr<llvm::Module>> extractInlined(const Module& executable, const KernelInfo& kernel,
                                                       const Target& target, LLVMContext& context, bool wrapSigned,
                                                       CheckSet checks = {}, const Inspection& inspection = {}) {
  auto module = extractKernel(executable, kernel.name, target.machine(), context,
                              [&](llvm::Module& source) { Inspector::beforeBuiltIns(source, inspection); });
  if (module && !checks.empty())
    noteSource(**module, checks);
  if (module && !inlineCalls(*(*module)->getFunction(kernel.name), wrapSigned))
    return createStringError(fmt::format("kernel `{}` has more than {} instructions once its calls are inlined",
                                         kernel.name, maxInlinedInstructions));
  return module;
}

SourcePlace startOf(const Function& function) {
  const DISubprogram* source = function.getSubprogram();
  return source ? SourcePlace{source->getFilename().str(), source->getLine()} : SourcePlace{};
}

/// Each of these becomes a branch or two, and the back end's time grows with the square of their number.
std::size_t branchCount(Function& function) {
  return function.size() + findAccesses(function).size() / 2 + findCalls(function, Primitive::Test).size();
}

std::optional<Obstacle> findObstacle(const KernelInfo& kernel, Function& function) {
  if (kernel.privateBytes > mostVectorizedPrivateBytes) {
    return Obstacle{startOf(function), fmt::format("each work-item has {} bytes of private memory, more than {}",
                                                   kernel.privateBytes, mostVectorizedPrivateBytes)};
  }
  return compiler::findObstacle(function);
}

class Pipeline {
public:
  explicit Pipeline(Kernel& kernel)
      : kernel_(kernel), passes_(kernel.target), inspector_(kernel), plain_(kernel.launch.plain) {}

  /// Goes only as far as choosing the gang. Gives the reason if that is a single work-item.
  std::optional<Obstacle> plan() {
    instrument();
    const std::optional<Obstacle> obstacle = findObstacle(kernel_.info, function());
    if (function().getInstructionCount() <= mostPlannedInstructions)
      optimizeWorkItem();
    const Instruction* costliest = chooseGang(!obstacle).costliest;
    if (kernel_.code.tiling.gang.lanes > 1)
      return std::nullopt;
    if (obstacle || !costliest)
      return obstacle.value_or(Obstacle{startOf(function()), "a work-group has one work-item"});
    return Obstacle{placeOf(costliest->getDebugLoc()),
                    "the work-items would take turns here, which costs more than vectors save"};
  }

  Error run(bool mayDraft, function_ref<bool(const KernelCode&)> isOfUse) {
    instrument();
    if (!isOfUse(kernel_.code))
      return Error::success();
    const bool inLockStep = !findObstacle(kernel_.info, function()) && !isFullOfTouches(function());
    if (!inspector_.keepsDebugInformation())
      StripDebugInfo(*function().getParent());
    trace_.step("instrumented", function());

    if (plain_)
      expandCopies(function());
    else
      optimizeWorkItem();
    lowerTouches(kernel_);
    inspector_.beforeGangs();
    trace_.step("optimized", function());

    if (const auto walks = chooseGang(inLockStep).rowWalks; !walks.empty())
      unrollRowWalks(walks, passes_);
    kernel_.code.isDraft =
        mayDraft && !plain_ && branchCount(function()) * kernel_.code.tiling.gang.rows > mostUndraftedBranches;
    formGangs();
    trace_.step("vectorized", function());

    cutAtBarriers();
    inspector_.afterCut();
    trace_.step("cut", function());

    if (kernel_.code.isDraft)
      apply("adce,early-cse,simplifycfg");
    else if (!plain_)
      optimizeEntry();
    legalizeMasks(function(), kernel_.target);
    lowerVectorMath(*function().getParent(), kernel_.target.machine());
    flushDenormals(function());
    trace_.step("final", function());
    Error error = kernel_.target.emit(function(), !plain_ && !kernel_.code.isDraft).moveInto(kernel_.code.object);
    trace_.finish(kernel_);
    return error;
  }

private:
  Function& function() const { return *kernel_.function; }
  void apply(const Twine& passes) { passes_.run(function(), passes.str()); }

  /// Checks go in first, so that they see the source's accesses and not the optimiser's.
  void instrument() {
    const bool bounds = kernel_.checks(Check::OutOfBounds);
    prepareConcurrencyChecks(kernel_);
    bindLaunch(kernel_, [&](CallInst& barrier) {
      if (kernel_.checks(Check::BarrierDivergence))
        requireWholeSubGroup(kernel_, barrier);
    });
    expandVariableCopies(function());
    guardDivision(function());
    if (bounds) {
      guardAccesses(kernel_);
      if (kernel_.checks(Check::Uninitialized))
        markUnsetVariables(function());
      defineValues(function());
    }
    apply("mem2reg");
    bindImageFormats(kernel_);
    inspector_.afterPromotion();
    if (bounds) {
      narrowBounds(kernel_);
      // A pointer that is kept in a struct can be followed once the struct's own accesses are proved, and it is split.
      for (unsigned round = 0; resolveBoundsTests(kernel_) && round < mostRounds; ++round) {
        foldConstantTests(function());
        spreadPointerArrays(function());
        apply("sroa");
      }
      resolveWildPointers(kernel_);
      foldConstantTests(function());
    }
    if (kernel_.checks(Check::MisalignedAccess))
      checkAlignment(kernel_);
    if (kernel_.checks(Check::BarrierDivergence))
      countBarrierIterations(function());
    if (!plain_ || checksConcurrency(kernel_))
      apply("sroa");
    if (checksConcurrency(kernel_)) {
      insertConcurrencyChecks(kernel_);
      apply("mem2reg");
    }
    if (!kernel_.launch.checks.empty())
      checkValues();
  }

  /// Initialisation comes last, to keep the other tests quiet about values that are not.
  void checkValues() {
    checkArithmetic(kernel_);
    checkFiniteness(kernel_);
    checkImages(kernel_);
    checkPrintfFormats(kernel_);
    checkAccessModes(kernel_);
    checkRestrict(kernel_);
    if (kernel_.checks(Check::Uninitialized))
      checkInitialization(kernel_);
  }

  void optimizeWorkItem() {
    apply(Twine("early-cse,simplifycfg,") + simplify + ",loop-mssa(loop-rotate,licm<allowspeculation>)");
    for (unsigned round = 0; round < mostRounds; ++round) {
      const bool promotesArrays = steerUnrolling(passes_.analyze(function()));
      apply(Twine("loop(indvars-keep-width,loop-deletion,loop-unroll-full),") + simplify);
      foldConstantTests(function());
      apply("sroa");
      if (!promotesArrays)
        break;
    }
    expandCopies(function());
    tagAliasClasses(kernel_);
    apply("gvn<no-pre;no-load-pre>,sccp,correlated-propagation");
    proveTests(function(), passes_.analyze(function()));
    apply(Twine("sroa,dse,loop-mssa(licm<allowspeculation>),adce,") + simplify);
  }

  GangChoice chooseGang(bool inLockStep) {
    const bool isSubGroup = kernel_.code.tiling.kind == Tiling::Kind::SubGroups;
    if (!isSubGroup && (!inLockStep || plain_))
      return {};
    apply("lower-switch");
    if (!isReducible(function()))
      apply("fix-irreducible");
    apply(analysableForm);
    GangChoice choice = isSubGroup ? GangChoice{subGroupGang(kernel_)} : compiler::chooseGang(kernel_);
    kernel_.code.tiling.gang = choice.shape;
    kernel_.code.rivalGang = choice.rival;
    return choice;
  }

  void formGangs() {
    const GangShape gang = kernel_.code.tiling.gang;
    if (gang.lanes > 1)
      apply("expand-reductions,scalarizer<variable-insert-extract>,instsimplify,early-cse");

    rootAddresses(kernel_);
    apply(plain_ ? "adce" : "instsimplify,dce");
    placeSharedVariables(kernel_);
    if (!plain_ && !kernel_.launch.inspection.debugs())
      offerTallies(kernel_);
    placePrivateVariables(kernel_);

    if (gang.lanes > 1) {
      apply(Twine("early-cse,dce,") + analysableForm);
      sinkLoads(function());
      trace_.step("prepared", function());
      vectorize(kernel_);
    } else {
      lowerForOneLane(kernel_);
      if (!plain_ && !kernel_.code.isDraft)
        vectorizeOwnLoops(function(), passes_);
    }
    lowerSingleThreadedAtomics(function());
  }

  void cutAtBarriers() {
    apply(plain_ ? "mem2reg" : "mem2reg,instsimplify,adce,simplifycfg");
    const bool prove = !plain_ && isReducible(function());
    if (prove)
      apply(analysableForm);
    buildEntry(kernel_, findRegions(kernel_, prove));
    apply("mem2reg");
  }

  void optimizeEntry() {
    apply(Twine("adce,early-cse<memssa>,") + simplify + ",jump-threading,simplifycfg," +
          "loop-mssa(licm<allowspeculation>),loop(indvars),early-cse<memssa>," + simplify);
  }

  Kernel& kernel_;
  PassRunner passes_;
  Inspector inspector_;
  Trace trace_;
  bool plain_;
};

/// What the build log speaks of: a large range, in the groups that the kernel requires or else in groups of 64 x 4.
Specialization typicalLaunch(const KernelInfo& kernel, unsigned kernelIndex) {
  const Size3 local = kernel.requiredLocalSize[0] ? kernel.requiredLocalSize : Size3{64, 4, 1};
  Specialization launch{.kernelIndex = kernelIndex,
                        .dimensions = local[2] > 1 ? 3U : 2U,
                        .localSize = local,
                        .enqueuedLocalSize = local,
                        .coarseGlobalSize = {GangShape::maxWidth, 1, 1}};
  for (std::uint32_t index = 0; index < kernel.parameters.size(); ++index)
    launch.parameters.push_back({.aliasClass = index});
  return launch;
}

} // namespace

KernelCode generateKernel(const Module& executable, const Specialization& launch, bool mayDraft,
                          function_ref<bool(const KernelCode&)> isOfUse) {
  const auto start = std::chrono::steady_clock::now();
  static const KernelInfo initializer{.name = initializerKernelName};
  const KernelInfo& info =
      launch.kernelIndex < executable.kernels.size() ? executable.kernels[launch.kernelIndex] : initializer;
  const Target target;
  LLVMContext context;
  auto module = extractInlined(executable, info, target, context, launch.plain || !launch.checks.empty(), launch.checks,
                               launch.inspection);
  if (!module)
    return {.error = toString(module.takeError())};

  Kernel kernel{info, launch, target, (*module)->getFunction(info.name)};
  if (std::string error = toString(Pipeline(kernel).run(mayDraft, isOfUse)); !error.empty())
    return kernel.code.isDraft ? generateKernel(executable, launch, false, isOfUse)
                               : KernelCode{.error = std::move(error)};
  kernel.code.compileSeconds = std::chrono::duration<float>(std::chrono::steady_clock::now() - start).count();
  return std::move(kernel.code);
}

std::string describeVectorization(const Module& executable, unsigned kernelIndex) {
  const KernelInfo& info = executable.kernels[kernelIndex];
  const Target target;
  LLVMContext context;
  auto module = extractInlined(executable, info, target, context, false);
  if (!module)
    return toString(module.takeError()) + "\n";

  const Specialization launch = typicalLaunch(info, kernelIndex);
  Kernel kernel{info, launch, target, (*module)->getFunction(info.name)};
  if (const std::optional<Obstacle> obstacle = Pipeline(kernel).plan())
    return fmt::format("kernel `{}` is not vectorised: {}:{}: {}\n", info.name, obstacle->place.file,
                       obstacle->place.line, obstacle->reason);
  const GangShape gang = kernel.code.tiling.gang;
  return fmt::format("kernel `{}` is vectorised: {} work-items at a time ({} x {} lanes)\n", info.name, gang.width(),
                     gang.rows, gang.lanes);
}

} // namespace clarify::compiler
