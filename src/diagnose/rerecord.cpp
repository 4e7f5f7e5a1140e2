#include "diagnose/rerecord.hpp"

#include "capture/writer.hpp"
#include "diagnose/accusation.hpp"
#include "report/error_name.hpp"
#include "report/reporter.hpp"

#include <fmt/core.h>

#include <unistd.h>

#include <utility>

namespace clarify::diagnose {
namespace {

class Rerecording {
public:
  Rerecording(capture::Reader& reader, Vendor& vendor, Shard shard, std::uint64_t repeats, int socket)
      : vendor_(vendor), selection_(true, shard), repeats_(repeats), socket_(socket), maker_(reader),
        writer_(capture::descriptorSink(socket), capture::Writer::Form::Live) {}

  void take(const capture::Device& recorded) {
    if (!device_)
      device_ = vendor_.describe();
    device_->id = recorded.id;
    writer_.write(*device_);
  }

  /// What the first compiler made of a macro says nothing of this one.
  void take(capture::Program program) {
    for (capture::Unit& unit : program.units)
      unit.macros.clear();
    writer_.write(program);
  }

  void take(const capture::Release& released) {
    vendor_.release(released.id);
    maker_.release(released.id);
    writer_.write(released);
  }

  void take(capture::Begin begin) {
    const capture::Id id = begin.id;
    open_[id] = maker_.complete(std::move(begin));
  }

  /// A command that the first driver refused was the program's mistake.
  void take(const capture::End& end) {
    Command command = std::move(open_.extract(end.id).mapped());
    if (end.status == 0)
      run(std::move(command));
  }

  void take(capture::Summary summary) {
    finish();
    summary.signal = 0;
    summary.stalledSeconds = 0;
    writer_.write(summary);
  }

  void take(const auto& record) { writer_.write(record); }

  void finish() {
    for (auto& [id, command] : std::exchange(open_, {}))
      run(std::move(command));
    writer_.flush();
  }

private:
  void run(Command command) {
    if (!selection_.selects(command) || (command.program && !command.program->opaque.empty())) {
      capture::Skipped skipped;
      for (const capture::Snapshot& before : command.begin.before)
        skipped.memory.push_back(before.memory);
      return writer_.write(skipped);
    }
    auto* launch = std::get_if<capture::Launch>(&command.begin.work);
    if (launch)
      launch->subGroupSize = vendor_.subGroupSize(command);
    command.begin.awaitsAnswer = launch != nullptr;
    for (std::uint64_t repeat = 0; repeat < repeats_; ++repeat) {
      writer_.write(command.begin);
      writer_.flush();
      capture::Answer answer = capture::Answer::Proceed;
      if (launch && read(socket_, &answer, sizeof answer) != sizeof answer)
        throw std::runtime_error("the replay has ended");
      const capture::End end = answer == capture::Answer::Proceed
                                   ? vendor_.run(command)
                                   : capture::End{.id = command.begin.id, .withheld = true};
      writer_.write(end);
      if (end.status != 0)
        report::submitNotChecked(
            fmt::format("{}: the driver refused it with {}", subjectOf(command), report::errorName(end.status)));
      if (end.status != 0 || end.withheld)
        break;
    }
  }

  Vendor& vendor_;
  Selection selection_;
  std::uint64_t repeats_;
  int socket_;
  CommandMaker maker_;
  capture::Writer writer_;
  std::optional<capture::Device> device_;
  std::map<capture::Id, Command> open_;
};

} // namespace

void rerecord(capture::Reader& reader, Vendor& vendor, Shard shard, std::uint64_t repeats, int socket) {
  Rerecording rerecording(reader, vendor, shard, repeats, socket);
  while (std::optional<capture::Record> record = reader.next())
    std::visit([&](auto& each) { rerecording.take(std::move(each)); }, *record);
  rerecording.finish();
}

} // namespace clarify::diagnose
