#pragma once

#include "capture/format_error.hpp"
#include "capture/records.hpp"

#include <filesystem>
#include <functional>

namespace clarify::capture {

class ChunkPool;

/// Reads records in order, keeping only the objects and bytes that later ones may name.
///
/// What it returns is consistent: each id names a live record of the right kind, a child lies inside its root, each
/// root of a command has a snapshot of the right size, both ends of a transfer lie inside their bytes, and an `End`
/// matches its `Begin`. Source text, options, names, flags and ranges are the stranger's.
class Reader {
public:
  /// Throws FormatError or std::system_error.
  explicit Reader(const std::filesystem::path& file);
  /// A live stream from one process. Takes over the socket. If the stream ends inside a command, `summarize` gives the
  /// last record.
  explicit Reader(int socket, std::function<Summary()> summarize = {}, std::shared_ptr<ChunkPool> pool = {});
  ~Reader();

  /// Nothing at the end, which may be in the middle of a record. Throws FormatError or std::system_error.
  std::optional<Record> next();

  /// Once for each `Begin` that awaits it.
  void answer(Answer answer);

  /// Records that have been read and not released. A command's objects are not released before its `End`.
  const Device& device(Id id) const;
  const Program& program(Id id) const;
  const Memory& memory(Id id) const;
  /// An empty site for 0.
  const Site& site(Id id) const;

  /// How much of a file has been read, from 0 to 1.
  double progress() const;

private:
  struct State;
  std::unique_ptr<State> state_;
};

} // namespace clarify::capture
