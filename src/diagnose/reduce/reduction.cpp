#include "diagnose/reduce/reduction.hpp"

#include "diagnose/reduce/output_folder.hpp"
#include "diagnose/reduce/recorded_failure.hpp"
#include "diagnose/reduce/reproducer.hpp"
#include "diagnose/reduce/search.hpp"
#include "diagnose/reduce/tracker_report.hpp"
#include "diagnose/vendor.hpp"
#include "report/status_line.hpp"
#include "report/text_format.hpp"
#include "support/volume.hpp"

#include <fmt/core.h>

#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <iostream>

namespace clarify::reduce {
namespace {

using report::counted;

/// With more data than this, the files are written only at the end.
constexpr std::uint64_t cheapToSaveBytes = 4 << 20;

std::uint64_t dataBytesOf(const diagnose::Command& command) {
  std::uint64_t bytes = command.begin.host.sizeBytes();
  for (const capture::Snapshot& snapshot : command.begin.before)
    bytes += snapshot.contents.sizeBytes();
  return bytes;
}

std::string sizeOf(const diagnose::Command& command) {
  std::string data = counted(dataBytesOf(command), "byte");
  const capture::Launch* launch = command.launch();
  if (launch == nullptr)
    return fmt::format("a region of {}, {}", volume(command.transfer()->region), data);
  std::size_t lines = 0;
  for (const capture::Unit& unit : command.program->units)
    lines += std::ranges::count(unit.source, '\n') + (unit.source.ends_with('\n') ? 0 : 1);
  return fmt::format("{}, {}, {}", counted(lines, "line"), counted(volume(launch->global), "work-item"), data);
}

std::string shellQuoted(std::string_view word) {
  std::string quoted = "'";
  for (char c : word)
    quoted += c == '\'' ? std::string("'\\''") : std::string(1, c);
  return quoted + '\'';
}

class Reduction : Observer {
public:
  explicit Reduction(const Request& request) : request_(request), folder_(request.folder) {}

  Outcome run() {
    Outcome outcome;
    try {
      findAndShrink();
    } catch (const Interrupted& interrupted) {
      outcome.interruptedBy = interrupted.signal;
    } catch (const NotReproduced& reason) {
      say(fmt::format("nothing to reduce: {}.", reason.what()));
      return outcome;
    }
    if (!best_)
      return outcome;
    save();
    outcome.isWritten = true;
    say(fmt::format("{}wrote {} and {}: {}.", outcome.interruptedBy != 0 ? "interrupted; " : "",
                    (folder_.path() / OutputFolder::reproducerName).string(), OutputFolder::reportName, size_));
    return outcome;
  }

private:
  void findAndShrink() {
    std::optional<Failure> recorded = recordedFailure(request_.capture, showing("looking for the failing command"));
    if (!recorded)
      throw NotReproduced("the capture has no command that is the driver's fault; `clarify replay` gives its verdict");
    diagnose::Command& command = recorded->command;
    bool isProven = recorded->evidence.symptom == Symptom::WrongValues;
    say(fmt::format("{} ({}).",
                    isProven ? recorded->evidence.message
                             : fmt::format("the program ended during {}", command.begin.function),
                    sizeOf(command)));
    if (isProven)
      keep(*recorded);

    std::optional<std::string> platform = request_.platform ? request_.platform : askToRunOn(*command.device);
    if (!platform) {
      std::string advice = fmt::format("that runs the capture's kernels natively, so if you trust it, add --on {}",
                                       shellQuoted(command.device->platformName));
      if (!isProven)
        throw NotReproduced("only a run on the driver can show that it is at fault; " + advice);
      return say(fmt::format("the command is not shrunk, since each step must be tried on the driver; {} and name "
                             "another folder.",
                             advice));
    }
    command.device = std::make_shared<capture::Device>(describe(*platform, command.device->id));
    Trial trial(*platform);
    Failure failure = {command, trial.calibrate(command, recorded->evidence, showing("running the command alone"))};
    improved(failure);
    if (failure.evidence.symptom == Symptom::Hang)
      return say("the command is not shrunk, since each step would hang the driver again.");
    shrink(failure, trial, request_.jobs, *this);
  }

  capture::Device describe(const std::string& platform, capture::Id id) {
    Child::Result result = Child::run([&] { return pack(diagnose::Vendor(platform).describe()); },
                                      {.realTime = hangLimit}, showing("opening the platform"));
    auto device = unpack<capture::Device>(result.value("opening the platform"));
    device.id = id;
    return device;
  }

  std::optional<std::string> askToRunOn(const capture::Device& device) {
    if (isatty(STDIN_FILENO) == 0 || isatty(STDERR_FILENO) == 0 || tcgetpgrp(STDIN_FILENO) != getpgrp())
      return std::nullopt;
    report::printToStderr(fmt::format("Shrinking runs the capture's kernels natively, so do it only if you trust the "
                                      "capture.\nRun them on the platform \"{}\"? [y/N] ",
                                      report::printable(device.platformName)));
    pollfd input = {.fd = STDIN_FILENO, .events = POLLIN};
    std::string answer;
    if (poll(&input, 1, -1) > 0)
      std::getline(std::cin, answer);
    throwIfInterrupted();
    return answer.starts_with('y') || answer.starts_with('Y') ? std::optional(device.platformName) : std::nullopt;
  }

  void working(std::string_view activity, unsigned trials) override {
    status_.show(fmt::format("{}; {}; {}", size_, counted(trials, "trial"), activity));
  }

  void improved(const Failure& best) override {
    keep(best);
    isConfirmed_ = true;
    if (dataBytesOf(best.command) <= cheapToSaveBytes)
      save();
  }

  void keep(const Failure& failure) {
    best_ = failure;
    size_ = sizeOf(failure.command);
  }

  void save() {
    std::string reproducer = reproducerOf(*best_);
    folder_.write(OutputFolder::reproducerName, reproducer);
    folder_.write(OutputFolder::reportName, trackerReportOf(*best_, reproducer, isConfirmed_));
  }

  std::function<void()> showing(const char* activity) {
    return [this, activity] { status_.show(activity); };
  }

  void say(std::string_view sentence) {
    status_.clear();
    report::say(sentence);
  }

  const Request& request_;
  OutputFolder folder_;
  report::StatusLine status_;
  std::optional<Failure> best_;
  std::string size_;
  bool isConfirmed_ = false;
};

} // namespace

Outcome reduceCapture(const Request& request) {
  // Thousands of candidates would push the user's own kernels out of the cache.
  setenv("CLARIFY_CACHE_DIR", "/dev/null", 1);
  catchInterruptions();
  return Reduction(request).run();
}

} // namespace clarify::reduce
