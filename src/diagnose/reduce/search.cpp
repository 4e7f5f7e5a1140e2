#include "diagnose/reduce/search.hpp"

#include "diagnose/reduce/command_steps.hpp"
#include "diagnose/reduce/directives.hpp"
#include "diagnose/reduce/source_passes.hpp"

#include <CL/cl.h>

#include <algorithm>
#include <deque>
#include <variant>

namespace clarify::reduce {
namespace {

using diagnose::Command;

/// How many of a pass's changes its first candidate makes.
enum class Opening : std::uint8_t { One, Half, All };

struct SourcePass {
  Changes (*list)(const Subject&);
  Opening opening;
};

struct Pass {
  const char* activity;
  std::variant<Steps (*)(const Command&), SourcePass> work;
};

constexpr Pass unusedVariables = {"deleting unused variables", SourcePass{deleteUnusedVariables, Opening::All}};

/// Those that remove the most for each trial, and make later trials quicker.
constexpr std::array coarsePasses = {
    Pass{"deleting unused definitions", SourcePass{deleteUnreachable, Opening::All}},
    Pass{"shrinking the range", shrinkRange},
    Pass{"deleting statements", SourcePass{deleteStatements, Opening::One}},
    unusedVariables,
    Pass{"deleting unused parameters", SourcePass{deleteUnusedParameters, Opening::All}},
    Pass{"shrinking objects", shrinkObjects},
};

constexpr std::array finePasses = {
    Pass{"simplifying expressions", SourcePass{deleteIdentities, Opening::All}},
    Pass{"deleting attributes", SourcePass{deleteHints, Opening::All}},
    Pass{"deleting variables", SourcePass{deleteUsesOfVariable, Opening::One}},
    Pass{"unwrapping branches and loops", SourcePass{keepFirstArm, Opening::Half}},
    Pass{"deleting `else`", SourcePass{deleteElse, Opening::One}},
    Pass{"unwrapping `else`", SourcePass{keepElse, Opening::One}},
    Pass{"expanding macros", SourcePass{inlineMacros, Opening::All}},
    Pass{"inlining functions", SourcePass{inlineFunctions, Opening::One}},
    Pass{"deleting braces", SourcePass{deleteBraces, Opening::All}},
    Pass{"deleting operands", SourcePass{keepFirstOperand, Opening::One}},
    Pass{"deleting operands", SourcePass{keepLastOperand, Opening::One}},
    Pass{"replacing expressions", SourcePass{makeConstant, Opening::One}},
    Pass{"inlining variables", SourcePass{inlineVariables, Opening::Half}},
    unusedVariables,
    Pass{"shortening tables", SourcePass{shortenInitializers, Opening::One}},
    Pass{"shrinking arguments", shrinkIntegers},
    Pass{"dropping build options", dropBuildOptions},
    Pass{"simplifying data", simplifyContents},
};

/// Some of a pass's changes, counted from the last.
struct Window {
  std::size_t skipped = 0;
  std::size_t size = 1;
};

/// What to try for as long as nothing works: ever fewer changes, and then each of the rest alone.
std::vector<Window> windowsFrom(Window window, std::size_t count) {
  std::vector<Window> windows;
  while (window.skipped < count) {
    window.size = std::min(window.size, count - window.skipped);
    windows.push_back(window);
    window = window.size > 1 ? Window{window.skipped, window.size / 2} : Window{window.skipped + 1, 1};
  }
  return windows;
}

Command withChanges(Command command, std::size_t unit, const Syntax& syntax, std::span<const Change> changes) {
  std::vector<Edit> edits;
  auto& arguments = std::get<capture::Launch>(command.begin.work).arguments;
  for (auto change = changes.rbegin(); change != changes.rend(); ++change) {
    edits.insert(edits.end(), change->edits.begin(), change->edits.end());
    if (change->droppedArgument && *change->droppedArgument < arguments.size())
      arguments.erase(arguments.begin() + *change->droppedArgument);
  }
  editUnit(command, unit).source = syntax.edited(std::move(edits));
  return command;
}

/// Saves the trials that would go into a function whose last call has just been deleted.
Command withoutUnreachable(const Command& command, std::size_t unit, const Subject& former) {
  Syntax syntax(command.program->units[unit].source);
  return withChanges(command, unit, syntax, deleteUnreachable({syntax, former.kernel, former.otherUnits}));
}

/// Stands for a candidate: equal ones give the same trial.
capture::Hash fingerprintOf(const Command& command) {
  std::string text;
  for (std::size_t unit = 0; command.program && unit < command.program->units.size(); unit++)
    text += command.program->units[unit].source;
  return capture::hashOf(std::as_bytes(std::span(text)));
}

class Search {
public:
  Search(Failure failure, Trial& trial, unsigned jobs, Observer& observer)
      : best_(std::move(failure)), trial_(trial), jobs_(jobs), observer_(observer) {}

  void run() {
    for (std::size_t unit = 0; unit < unitCount(); unit++)
      if (preprocess(unit))
        editableUnits_.push_back(unit);
    do {
      while (runEach(coarsePasses)) {
      }
    } while (runEach(finePasses));
  }

private:
  using Candidates = std::function<std::optional<Command>(std::size_t)>;

  struct Running {
    std::size_t index;
    Command candidate;
    std::unique_ptr<Child> child;

    std::optional<Evidence> evidence() const {
      bool returned = child->hasEnded() && child->result().kind == Child::Result::Kind::Returned;
      return returned ? unpack<std::optional<Evidence>>(child->result().text) : std::nullopt;
    }
  };

  std::size_t unitCount() const { return best_.command.program ? best_.command.program->units.size() : 0; }

  /// False if the bug goes with the comments and the layout, so that no pass can work on this unit.
  bool preprocess(std::size_t unit) {
    activity_ = "resolving #if";
    auto adopt = [&](capture::Unit replacement) {
      Command candidate = best_.command;
      editUnit(candidate, unit) = std::move(replacement);
      return adoptFirst(1, [&](std::size_t) { return candidate; }).has_value();
    };
    capture::Unit original = best_.command.program->units[unit];
    capture::Unit plain = original;
    plain.source = layOut(tokenize(plain.source));
    if (!adopt(withOptionsAsDirectives(original)) && !adopt(plain))
      return false;
    if (std::optional<capture::Unit> resolved = withoutConditionals(best_.command.program->units[unit]))
      adopt(*resolved);
    return true;
  }

  std::optional<capture::Unit> withoutConditionals(capture::Unit unit) const {
    ArmProbe probe = probeArms(unit.source);
    if (probe.arms == 0)
      return std::nullopt;
    constexpr capture::Id buffer = 1;
    capture::Program program = {.id = best_.command.program->id, .units = {unit}};
    program.units[0].source = probe.source;
    Command command = {.device = best_.command.device, .program = std::make_shared<capture::Program>(program)};
    command.memory[buffer] = {.id = buffer, .flags = CL_MEM_READ_WRITE, .sizeBytes = probe.arms};
    command.begin.before = {{buffer, capture::Contents::of(std::vector<std::byte>(probe.arms))}};
    command.begin.work = capture::Launch{.program = program.id,
                                         .kernel = ArmProbe::kernel,
                                         .arguments = {{.kind = capture::Argument::Kind::Memory, .memory = buffer}}};
    Screening screening = trial_.screen(command);
    if (screening.objection)
      return std::nullopt;
    unit.source = withOnlyTakenArms(unit.source, screening.expected.after[0].contents.bytes());
    return unit;
  }

  bool runEach(std::span<const Pass> passes) {
    unsigned before = improvements_;
    for (const Pass& pass : passes) {
      // Nothing has changed since it last ran to its end.
      if (auto [last, isNew] = lastRuns_.try_emplace(&pass, improvements_); !isNew && last->second == improvements_)
        continue;
      lastRuns_[&pass] = improvements_;
      activity_ = pass.activity;
      trial_.becomeStrictIfClean(best_.command);
      if (const auto* sourcePass = std::get_if<SourcePass>(&pass.work))
        for (std::size_t unit : editableUnits_)
          runPass(*sourcePass, unit);
      else
        runPass(std::get<0>(pass.work));
    }
    return improvements_ != before;
  }

  void runPass(Steps (*list)(const Command&)) {
    for (std::size_t skipped = 0;;) {
      Steps steps = list(best_.command);
      std::optional<std::size_t> found =
          adoptFirst(steps.size() - std::min(skipped, steps.size()), [&](std::size_t index) {
            Command candidate = best_.command;
            steps[skipped + index](candidate);
            return candidate;
          });
      if (!found)
        return;
      skipped += *found;
    }
  }

  /// The window doubles after each success, so a run of `n` changes that all work takes about `2 log n` trials.
  void runPass(const SourcePass& pass, std::size_t unit) {
    for (std::optional<Window> next;;) {
      const std::vector<capture::Unit>& units = best_.command.program->units;
      Syntax syntax(units[unit].source);
      Subject subject = {syntax, best_.command.launch()->kernel};
      for (std::size_t other = 0; other < units.size(); other++)
        if (other != unit)
          std::ranges::move(tokenize(units[other].source), std::back_inserter(subject.otherUnits));
      Changes changes = pass.list(subject);
      bool needsNoUnreachable = deleteUnreachable(subject).empty();
      std::size_t opening = pass.opening == Opening::One ? 1 : changes.size() / (pass.opening == Opening::Half ? 2 : 1);
      std::vector<Window> windows =
          windowsFrom(next.value_or(Window{0, std::max<std::size_t>(opening, 1)}), changes.size());
      std::optional<std::size_t> found = adoptFirst(windows.size(), [&](std::size_t index) -> std::optional<Command> {
        auto [skipped, size] = windows[index];
        Command candidate =
            withChanges(best_.command, unit, syntax, std::span(changes).last(skipped + size).first(size));
        if (needsNoUnreachable)
          candidate = withoutUnreachable(candidate, unit, subject);
        return triedSources_.insert(fingerprintOf(candidate)).second ? std::optional(candidate) : std::nullopt;
      });
      if (!found)
        return;
      next = {windows[*found].skipped, windows[*found].size * 2};
    }
  }

  /// Makes the first candidate that still fails the best, and returns its index.
  std::optional<std::size_t> adoptFirst(std::size_t count, const Candidates& candidates) {
    std::deque<Running> started;
    for (std::size_t next = 0; next < count || !started.empty();) {
      std::vector<Child*> busy;
      for (Running& running : started)
        if (!running.child->hasEnded())
          busy.push_back(running.child.get());
      bool hasFallback =
          std::ranges::any_of(started, [](const Running& running) { return running.evidence().has_value(); });
      if (!started.empty() && started.front().child->hasEnded()) {
        trials_++;
        if (std::optional<Evidence> evidence = started.front().evidence()) {
          adopt(std::move(started.front().candidate), std::move(*evidence));
          return started.front().index;
        }
        started.pop_front();
      } else if (next < count && busy.size() < jobs_ && !hasFallback) {
        if (std::optional<Command> candidate = candidates(next); candidate && settle(*candidate))
          started.push_back({next, *candidate, start(*candidate)});
        next++;
      } else {
        Child::waitForAny(busy);
      }
      observer_.working(activity_, trials_);
    }
    return std::nullopt;
  }

  std::unique_ptr<Child> start(const Command& candidate) {
    return std::make_unique<Child>([&] { return pack(trial_.run(candidate, best_.evidence)); }, Child::Limits());
  }

  void adopt(Command command, Evidence evidence) {
    if (auto* launch = std::get_if<capture::Launch>(&command.begin.work))
      launch->subGroupSize = evidence.subGroupSize;
    best_ = {std::move(command), std::move(evidence)};
    improvements_++;
    triedSources_ = {fingerprintOf(best_.command)};
    observer_.improved(best_);
  }

  Failure best_;
  Trial& trial_;
  unsigned jobs_;
  Observer& observer_;
  std::vector<std::size_t> editableUnits_;
  std::set<capture::Hash> triedSources_; ///< Since the last improvement.
  std::map<const Pass*, unsigned> lastRuns_;
  const char* activity_ = "";
  unsigned trials_ = 0;
  unsigned improvements_ = 0;
};

} // namespace

void shrink(Failure failure, Trial& trial, unsigned jobs, Observer& observer) {
  Search(std::move(failure), trial, jobs, observer).run();
}

} // namespace clarify::reduce
