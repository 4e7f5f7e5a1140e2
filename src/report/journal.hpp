#pragma once

#include "report/call_stack.hpp"

#include <array>
#include <atomic>
#include <filesystem>
#include <memory>
#include <optional>

/// What one process has found. Under the command it is a file: the tally, mapped into memory, followed by the entries.
/// Nothing is buffered, so all of it outlives a crash or `kill -9`.
namespace clarify::report {

inline constexpr std::size_t maxEntries = 2000;

/// The first occurrence of a finding.
struct Entry {
  Finding finding;
  std::vector<CallStack> stacks; ///< One for each location; empty for a place in kernel source.
  std::int64_t timeNanoseconds = 0;
  std::string notChecked;    ///< If not empty, the entry is this text and no finding.
  std::string ignoreComment; ///< Likewise: the name of a comment that may suppress findings.

  bool isFinding() const { return notChecked.empty() && ignoreComment.empty(); }
};

struct Tally {
  enum class Exit : std::uint32_t { Unknown, Success, Failure };

  std::atomic<std::uint64_t> contexts;
  std::atomic<std::uint64_t> launches;
  std::atomic<std::uint64_t> skippedLaunches; ///< Those that the filters left out.
  std::atomic<std::uint64_t> lostFindings;    ///< Errors and warnings that there was no room for.
  std::atomic<Exit> exit;
  std::atomic<bool> halted; ///< By `--halt-on-error`.
  /// One more than the index of the entry for a failed call after which the program has done no work, or 0.
  std::atomic<std::uint32_t> lastFailure;
  std::atomic<bool> lastFailureIsVital;
  std::array<std::atomic<std::uint64_t>, maxEntries> counts;
};

struct Journal {
  std::shared_ptr<Tally> tally = std::make_shared<Tally>();
  std::vector<Entry> entries;
};

class JournalWriter {
public:
  /// Makes a new file in `folder`. Throws std::system_error.
  explicit JournalWriter(const std::filesystem::path& folder);

  const std::shared_ptr<Tally>& tally() const { return tally_; }
  /// False if the entry could not be stored.
  bool append(const Entry& entry);

private:
  std::string path_; ///< No descriptor is kept, since the program may close any.
  std::shared_ptr<Tally> tally_;
  std::uint64_t sizeBytes_ = sizeof(Tally);
};

/// Reads as far as the file is whole, so its process may still be running. Nothing if it has no tally yet.
std::optional<Journal> readJournal(const std::filesystem::path& path);

} // namespace clarify::report
