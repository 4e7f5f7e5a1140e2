#include "diagnose/reduce/recorded_failure.hpp"

#include "diagnose/reduce/child.hpp"
#include "diagnose/reduce/command_steps.hpp"
#include "diagnose/reduce/directives.hpp"
#include "diagnose/reduce/messages.hpp"
#include "diagnose/stream.hpp"

namespace clarify::reduce {
namespace {

/// Enough to show that the same inputs give other results.
constexpr unsigned runsOfUnstable = 4;

std::optional<Accused> firstAccused(const std::filesystem::path& capture) {
  capture::Reader reader(capture);
  std::optional<diagnose::Accusation> accusation = diagnose::findAccusation(reader);
  if (!accusation)
    return std::nullopt;
  Accused accused = {accusation->command.begin.id,
                     evidenceOf(accusation->command, accusation->actual, accusation->judgement)};
  if (accusation->judgement.findings.back().check == Check::UnstableResult)
    accused.evidence.runs = runsOfUnstable;
  return accused;
}

/// With no id, the first that has no end.
std::optional<diagnose::Command> readCommand(const std::filesystem::path& capture, std::optional<capture::Id> id) {
  capture::Reader reader(capture);
  diagnose::CommandMaker maker(reader);
  std::map<capture::Id, diagnose::Command> unfinished;
  while (std::optional<capture::Record> record = reader.next()) {
    if (auto* begin = std::get_if<capture::Begin>(&*record); begin != nullptr && begin->id == id)
      return maker.complete(*begin);
    else if (begin != nullptr && !id)
      unfinished.emplace(begin->id, maker.complete(*begin));
    else if (auto* end = std::get_if<capture::End>(&*record))
      unfinished.erase(end->id);
    else if (auto* release = std::get_if<capture::Release>(&*record))
      maker.release(release->id);
  }
  return unfinished.empty() ? std::nullopt : std::optional(unfinished.begin()->second);
}

} // namespace

std::optional<Failure> recordedFailure(const std::filesystem::path& capture, const std::function<void()>& meanwhile) {
  // In a child, since the judge starts threads.
  auto accused = unpack<std::optional<Accused>>(
      Child::run([&] { return pack(firstAccused(capture)); }, {}, meanwhile).value("the replay"));
  std::optional<diagnose::Command> command =
      readCommand(capture, accused ? std::optional(accused->command) : std::nullopt);
  if (!command)
    return std::nullopt;
  for (std::size_t index = 0; command->program && index < command->program->units.size(); index++) {
    capture::Unit& unit = editUnit(*command, index);
    unit = withHeadersInlined(unit);
  }
  return Failure{*command, accused ? accused->evidence : Evidence{.symptom = Symptom::Crash}};
}

} // namespace clarify::reduce
