#pragma once

#include "diagnose/command.hpp"
#include "diagnose/judgement.hpp"

namespace clarify::diagnose {

/// Replays commands on Clarify's device with every kernel check, and holds a vendor's outputs against the result.
/// It submits and prints nothing, and does not use the ICD loader.
///
/// From one command to the next it keeps, by their ids, the programs that it has built, which bytes are initialised,
/// and which objects a fault has tainted. To judge a command alone, use a new judge.
class Judge {
public:
  /// Whether the bytes of an object count as initialised when a command first names it.
  enum class NewObjects : std::uint8_t { Initialized, AsCreated };

  explicit Judge(NewObjects newObjects = NewObjects::Initialized);
  ~Judge();

  /// Runs for as long as the kernel does. The kind is `Agrees`, `ProgramFault` or `NotChecked`.
  const Judgement& replay(Command command);
  /// What the last replay gave, unless it was `NotChecked`. A `Map` is given with tight pitches.
  capture::End expected() const;
  /// Whether it left bytes of its objects uninitialised. They are not compared.
  bool leavesGaps() const;

  /// Completes the judgement of the last replay. `actual` has the status 0.
  Judgement compare(const capture::End& actual);

  /// Work that is not replayed may have changed the root.
  void skip(capture::Id root);
  void release(capture::Id id);

private:
  struct State;
  std::unique_ptr<State> state_;
};

} // namespace clarify::diagnose
