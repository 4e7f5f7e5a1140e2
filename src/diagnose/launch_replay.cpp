#include "diagnose/launch_replay.hpp"

#include "compiler/device_limits.hpp"
#include "devices/queries.hpp"
#include "diagnose/accusation.hpp"
#include "diagnose/latitude.hpp"
#include "runtime/pixel_format.hpp"
#include "support/volume.hpp"

#include <fmt/core.h>

#include <cmath>
#include <list>
#include <set>

namespace clarify::diagnose {
namespace {

using compiler::Choice;
using Encoding = runtime::Channels::Encoding;

constexpr std::size_t mostLocalSizes = 48;

/// Once experiments have explained an output's differences, later launches of at least so many work-items are spared
/// them for differences that are just as small: up to `familiarUlps`, or for values that have cancelled, up to
/// `familiarCancellation` ulps of the output's typical value and no more than 4 times what was seen.
constexpr std::uint64_t leastFamiliarItems = 4096;
constexpr double familiarUlps = 256;
constexpr double familiarCancellation = 128;

/// An epsilon of the mean magnitude of some of the view's floats; 0 unless it is only floats.
double typicalUlp(const View& view, const std::byte* bytes) {
  constexpr std::uint64_t samples = 1021;
  const ScalarType type = view.element.fields.front().type;
  const std::uint64_t elements = view.rows.rowBytes / view.element.sizeBytes;
  if (elements == 0 || !std::ranges::all_of(view.element.fields,
                                            [&](const auto& field) { return field.type == type && type.isFloat(); }))
    return 0;
  double sum = 0;
  for (std::uint64_t sample = 0; sample < samples; ++sample) {
    const std::uint64_t at = view.rows.start + sample * elements / samples * view.element.sizeBytes;
    if (const double value = Scalar::at(bytes + at, type).value(); std::isfinite(value))
      sum += std::abs(value) / samples;
  }
  return sum * epsilonOf(type);
}

bool warnsOf(const Judgement& judgement, Check check) {
  return std::ranges::any_of(judgement.findings, [&](const report::Finding& finding) {
    return finding.check == check && finding.severity == report::Severity::Warning;
  });
}

class LaunchReplay final : public Replay {
public:
  LaunchReplay(const Command& command, const Replicas& replicas, BuiltProgram& program)
      : Replay(command, replicas), program_(program), kernel_(program.kernel(recorded_.kernel)),
        launch_(bindLaunch(command, kernel_, replicas)) {}

  void run() override {
    for (const capture::Id root : outputs())
      replicas_.at(root)->touch();
    // The host writes SVM unseen, and which pixels a kernel writes is not followed.
    for (const auto& [id, memory] : command_.memory)
      if (Replica& replica = *replicas_.at(rootOf(memory)); memory.image || memory.svmAddress != 0)
        replica.shadow().markWritten(replica.data(), replica.bytes().size());
    execute(program_.executable(), launch_, command_, replicas_);
  }

  std::vector<capture::Id> outputs() const override { return outputsOf(command_, kernel_.info()); }

  std::optional<capture::Hash> inputs() const override {
    std::string key = recorded_.kernel;
    const auto add = [&](const auto&... values) {
      (key.append(reinterpret_cast<const char*>(&values), sizeof values), ...);
    };
    add(recorded_.program, recorded_.offset, recorded_.global, recorded_.local.value_or(Size3{}));
    for (std::size_t index = 0; index < parameterCount(); ++index) {
      const capture::Argument& argument = recorded_.arguments[index];
      key += argument.value;
      add(argument.offsetBytes, argument.sizeBytes, argument.normalizedCoordinates, argument.addressingMode,
          argument.filterMode);
      const capture::Memory* memory = memoryOf(index);
      if (!memory || kernel_.info().parameters[index].access == compiler::ImageAccess::WriteOnly)
        continue;
      add(memory->offsetBytes);
      for (const auto& chunk :
           std::ranges::find(command_.begin.before, rootOf(*memory), &capture::Snapshot::memory)->contents.chunks)
        add(chunk->hash);
    }
    return recorded_.indirect.empty() ? std::optional(capture::hashOf(std::as_bytes(std::span(key)))) : std::nullopt;
  }

  void examine(const capture::End& actual, Judgement& judgement) override {
    if (kernel_.isAccused)
      throw Unjudgeable("");
    for (const capture::Snapshot& after : actual.after)
      if (!replicas_.at(after.memory)->equals(after.contents))
        compareRoot(after);
    if (std::ranges::any_of(mismatches_, &Mismatch::usedAllowance))
      reason_ = "they differ by rounding";
    if (excuseChoice(Choice::AtomicOrder) != 0)
      reason_ = "they depend on the order of atomic operations, and were not compared further";
    if (!areExcused(mismatches_))
      experiment(judgement);
    if (areExcused(mismatches_) && !reason_.empty())
      noteLatitude(command_, reason_, judgement);
  }

private:
  /// What is known of the view that a mismatch has.
  struct Target {
    std::size_t parameter; ///< Past the last, for bytes that no argument points to.
    std::bitset<compiler::choiceCount> choices;
    double typicalUlp = 0;
    bool isImage = false;
    bool isPacked = false;
    bool hidesPadding = false;
  };

  std::size_t parameterCount() const { return recorded_.arguments.size(); }

  const capture::Memory* memoryOf(std::size_t parameter) const {
    const capture::Argument& argument = recorded_.arguments[parameter];
    return argument.kind == capture::Argument::Kind::Memory && argument.memory != 0
               ? &command_.memory.at(argument.memory)
               : nullptr;
  }

  View viewOf(std::size_t parameter) {
    const capture::Memory& memory = *memoryOf(parameter);
    std::string name = fmt::format("argument {} `{}`", parameter, kernel_.info().parameters[parameter].name);
    if (memory.image)
      return View::ofPixels(std::move(name), rootOf(memory), rowsOf(memory), *memory.image);
    const compiler::ElementType& element = kernel_.analysis().outputs[parameter].element;
    const std::uint64_t skipped = recorded_.arguments[parameter].offsetBytes;
    View view = View::ofBytes(std::move(name), rootOf(memory), memory.offsetBytes + skipped, memory.sizeBytes - skipped,
                              element);
    if (view.extent[0] == volume(launch_.range.global))
      view.extent = launch_.range.global;
    return view;
  }

  /// Each byte belongs to the first argument that covers it, and those that may be written come first.
  void compareRoot(const capture::Snapshot& after) {
    std::vector<std::size_t> parameters;
    std::bitset<compiler::choiceCount> choices = kernel_.analysis().outputs.back().choices;
    for (std::size_t parameter = 0; parameter < parameterCount(); ++parameter)
      if (const capture::Memory* memory = memoryOf(parameter); memory && rootOf(*memory) == after.memory) {
        parameters.push_back(parameter);
        choices |= kernel_.analysis().outputs[parameter].choices;
      }
    std::ranges::sort(parameters, {},
                      [&](std::size_t index) { return std::pair(!mayWrite(kernel_.info().parameters[index]), index); });

    const std::uint64_t sizeBytes = after.contents.sizeBytes();
    std::byte* actual = actual_.emplace_back(sizeBytes).data();
    after.contents.copyTo(actual);
    const std::size_t first = mismatches_.size();
    const auto add = [&](View view, std::size_t parameter) {
      const bool isWhole = view.rows.rowBytes * view.rows.rows * view.rows.slices == sizeBytes;
      if (view.rows.rowBytes != 0)
        addMismatch(std::move(view), {parameter, choices}, actual);
      for (std::size_t earlier = first; earlier + 1 < mismatches_.size(); ++earlier)
        mismatches_.back().excuseWithin(mismatches_[earlier].view().rows);
      return isWhole;
    };
    if (std::ranges::none_of(parameters, [&](std::size_t parameter) { return add(viewOf(parameter), parameter); }))
      add(View::ofBytes(parameters.empty() ? "shared virtual memory" : "memory beside the arguments", after.memory, 0,
                        sizeBytes),
          parameterCount());
  }

  void addMismatch(View view, Target target, const std::byte* actual) {
    Replica& replica = *replicas_.at(view.root);
    const capture::Memory* memory = target.parameter < parameterCount() ? memoryOf(target.parameter) : nullptr;
    const Encoding encoding =
        memory && memory->image ? runtime::channelsOf(formatOf(*memory->image)).encoding : Encoding::Unsigned;
    Allowance allowance{kernel_.analysis().computesFloats, program_.math().finiteOnly, encoding == Encoding::Snorm};
    target.isImage = memory && memory->image;
    target.hidesPadding = view.element.hidesPadding;
    target.isPacked = encoding == Encoding::Packed;
    target.typicalUlp = typicalUlp(view, replica.data());
    const BuiltProgram::Experience& experience = kernel_.experience[target.parameter];
    if (experience.hadLatitude && volume(launch_.range.global) >= leastFamiliarItems) {
      allowance.ulps = familiarUlps;
      allowance.absolute = std::min(4 * experience.cancellation, familiarCancellation) * target.typicalUlp;
    }
    mismatches_.emplace_back(std::move(view), replica.data(), actual, replica.gaps(), allowance);
    targets_.push_back(target);
  }

  template <class Test> std::uint64_t excuseWhere(Test test) {
    std::uint64_t excused = 0;
    for (std::size_t index = 0; index < mismatches_.size(); ++index)
      excused += test(targets_[index]) ? mismatches_[index].excuseAll() : 0;
    return excused;
  }

  static auto dependsOn(Choice choice) {
    return [=](const Target& target) { return target.choices[static_cast<unsigned>(choice)]; };
  }
  std::uint64_t excuseChoice(Choice choice) { return excuseWhere(dependsOn(choice)); }

  /// A barrier without the right fence, a broken `restrict`, or a pixel that is not initialised. The analysis takes
  /// each parameter for an object of its own, and does not follow images.
  bool isReachedByWarning(const Target& target, const Judgement& judgement) const {
    const bool isUnfenced = dependsOn(Choice::Fences)(target) || sharesRootsOrWritesImages();
    return (isUnfenced && warnsOf(judgement, Check::DataRace)) || warnsOf(judgement, Check::Aliasing) ||
           (target.isImage && warnsOf(judgement, Check::Uninitialized));
  }

  bool sharesRootsOrWritesImages() const {
    std::set<capture::Id> roots;
    for (std::size_t parameter = 0; parameter < parameterCount(); ++parameter)
      if (const capture::Memory* memory = memoryOf(parameter))
        if (!roots.insert(rootOf(*memory)).second || (memory->image && mayWrite(kernel_.info().parameters[parameter])))
          return true;
    return false;
  }

  /// What is excused from here on was not shown to be allowed. It is only not shown to be wrong.
  void doubt(std::uint64_t excused, const char* why) {
    if (excused != 0 && areExcused(mismatches_))
      throw Unjudgeable(fmt::format("its results differ from Clarify's, but {}", why));
  }

  /// The experience that the mismatches would be, if experiments explained them.
  std::map<std::size_t, BuiltProgram::Experience> lessons() {
    std::map<std::size_t, BuiltProgram::Experience> lessons = kernel_.experience;
    for (std::size_t index = 0; index < mismatches_.size(); ++index) {
      const double ulp = targets_[index].typicalUlp;
      BuiltProgram::Experience& lesson = lessons[targets_[index].parameter];
      mismatches_[index].forEach([&](const Mismatch::Pair& pair) {
        lesson.hadLatitude |= pair.expected.type.sizeBytes >= sizeof(float);
        const double distance = std::abs(pair.actual.value() - pair.expected.value());
        if (ulp > 0 && distance > std::abs(pair.expected.value()) * epsilonOf(pair.expected.type) * familiarUlps)
          lesson.cancellation = std::max(lesson.cancellation, distance / ulp);
        return ulp > 0;
      });
    }
    return lessons;
  }

  /// Whether every size that the driver could have chosen was tried.
  bool tryLocalSizes(Reruns& reruns) {
    const std::uint64_t most = program_.device().number("CL_DEVICE_MAX_WORK_GROUP_SIZE");
    std::vector<Size3> sizes = runtime::uniformLocalSizes(
        launch_.range.global, std::min<std::uint64_t>(most ? most : limits::maxWorkGroupSize, 1 << 16));
    const std::size_t possible = sizes.size();
    std::erase_if(sizes, [](const Size3& size) { return volume(size) > devices::mostWorkItems; });
    const std::size_t tried = std::min(sizes.size(), mostLocalSizes);
    for (std::size_t index = 0; index < tried && !areExcused(mismatches_); ++index) {
      reruns.inGroupsOf(sizes[index * sizes.size() / tried]);
      if (excuseByRerun(mismatches_, reruns) != 0)
        reason_ = "they depend on the local size, which the driver chose";
    }
    return tried == possible;
  }

  void experiment(Judgement& judgement) {
    if (program_.hasVariables())
      doubt(excuseWhere([](const Target&) { return true; }),
            "may depend on what earlier launches left in its program's variables");
    Reruns reruns(command_, program_, kernel_, replicas_);
    const bool choseLocalSize = !recorded_.local && kernel_.info().requiredLocalSize[0] == 0 &&
                                std::ranges::any_of(targets_, dependsOn(Choice::LocalSize));
    const bool computesFloats = kernel_.analysis().computesFloats;
    auto learnt = lessons();
    const bool triedAllSizes = !choseLocalSize || tryLocalSizes(reruns);
    if (computesFloats && excuseByRounding(mismatches_, reruns) != 0 && reason_.find("depend") == std::string::npos)
      reason_ = "they differ by no more than the errors of its floating-point operations explain";
    if (areExcused(mismatches_)) {
      kernel_.experience = std::move(learnt);
      return;
    }

    const runtime::NdRange& range = launch_.range;
    if (!triedAllSizes)
      doubt(excuseChoice(Choice::LocalSize), "may depend on the local size, which the driver chose");
    if (choseLocalSize || (range.local[0] % range.subGroupSize != 0 && range.local[0] != volume(range.local)))
      doubt(excuseChoice(Choice::SubGroups), "may depend on how the driver forms sub-groups");
    doubt(excuseWhere([&](const Target& target) { return isReachedByWarning(target, judgement); }),
          "the kernel has a warning that may explain that");
    doubt(excuseWhere([&](const Target&) { return program_.usesCompilersValues(); }),
          "may depend on a macro whose value each compiler chooses");
    doubt(excuseWhere([](const Target& target) { return target.hidesPadding; }),
          "may do so in the padding of what it stores through a cast pointer");
    doubt(excuseChoice(Choice::Addresses), "may depend on where its buffers lie");
    doubt(excuseWhere([&](const Target& target) {
            return target.isPacked || program_.device().number("CL_DEVICE_ADDRESS_BITS") == 32;
          }),
          "may depend on packed pixels or on the size of the device's pointers");
    doubt(excuseByOpenBounds(mismatches_, reruns), "depend on operations whose results the specification leaves open");
    if (warnsOf(judgement, Check::UndefinedArithmetic))
      doubt(excuseByOverflow(mismatches_, reruns), "depend on the sign of an integer that overflows");
    reruns.plain();
    doubt(excuseByRerun(mismatches_, reruns), "so do those of Clarify's own plain path");
    kernel_.isAccused = true;
    accuse(command_, mismatches_, describeFault(reruns), judgement);
  }

  report::Finding describeFault(Reruns& reruns) {
    const auto wrong = std::ranges::find_if(mismatches_, &Mismatch::count);
    const View& view = wrong->view();
    std::uint64_t offsetBytes = 0;
    wrong->forEach([&](const Mismatch::Pair& pair) {
      offsetBytes = pair.offsetBytes;
      return false;
    });
    const std::string element = view.spell(view.locate(offsetBytes));
    report::Finding finding{.check = Check::WrongResult,
                            .message = fmt::format("the driver computes wrong values in {}", view.name)};

    const compiler::StoreTrace trace = reruns.trace(view.root, offsetBytes);
    const std::vector<compiler::SourcePlace>& traced = kernel_.probe(compiler::ProbeKind::Trace).stores;
    const std::vector<compiler::SourcePlace>& stores =
        kernel_.analysis().outputs[targets_[wrong - mismatches_.begin()].parameter].stores;
    if (trace.store - 1 < traced.size()) {
      finding.locations.push_back(program_.locate(traced[trace.store - 1], "store", "this writes " + element));
      finding.detail = fmt::format("the first wrong value is written by the work-item with global id ({},{},{})",
                                   trace.globalId[0], trace.globalId[1], trace.globalId[2]);
    } else if (!stores.empty()) {
      finding.locations.push_back(program_.locate(stores.front(), "store", "the kernel writes the argument here"));
    } else {
      finding.locations.push_back(program_.locate(kernel_.analysis().start, "kernel", ""));
      finding.detail = "the kernel does not write there at all";
    }
    return finding;
  }

  const capture::Launch& recorded_ = *command_.launch();
  BuiltProgram& program_;
  BuiltProgram::Kernel& kernel_;
  runtime::Launch launch_;
  std::list<runtime::Allocation> actual_;
  std::vector<Mismatch> mismatches_;
  std::vector<Target> targets_; ///< One for each mismatch.
  std::string reason_;
};

} // namespace

std::unique_ptr<Replay> replayLaunch(const Command& command, const Replicas& replicas, BuiltProgram& program) {
  return std::make_unique<LaunchReplay>(command, replicas, program);
}

} // namespace clarify::diagnose
