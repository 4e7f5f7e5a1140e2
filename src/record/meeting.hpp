#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <filesystem>
#include <memory>

/// Where the command and the recorders in the program's processes meet: a socket, over which each process sends its
/// records, a small shared file, and a `capture::ChunkPool`. All lie in the command's private folder.
namespace clarify::record {

inline constexpr const char* folderVariable = "CLARIFY_CAPTURE";
/// These keep what the loader's own variables said before the command pointed them at the recorder.
inline constexpr const char* vendorsVariable = "CLARIFY_ICD_VENDORS";
inline constexpr const char* filenamesVariable = "CLARIFY_ICD_FILENAMES";

inline std::filesystem::path poolIn(const std::filesystem::path& folder) { return folder / "chunks"; }

/// What one process is waiting for. Read without a lock, so `what` may be torn for a moment.
struct Activity {
  enum class Phase : std::uint32_t {
    Program,
    Judge,
    Driver,
    Unrecorded, ///< The driver too, in something that has no record to tell of it.
  };

  std::atomic<Phase> phase;
  std::atomic<std::int64_t> sinceNanoseconds; ///< On the steady clock.
  std::array<char, 112> what;                 ///< "kernel `scale`"
};

struct Board {
  bool isJudged = false; ///< Launches wait for a judge's answer.
  std::atomic<std::uint32_t> processes;
  std::atomic<std::uint64_t> commands;
  std::array<Activity, 64> activities; ///< By process number, wrapping around.
  /// A process that has crashed, and not in the command that it waited for. 0 again once another process goes on.
  std::atomic<std::int32_t> crashedElsewhere;

  /// For the judges: the next two are set, since the program has ended.
  std::atomic<bool> hasEnded;
  std::int32_t signal = 0;
  std::uint32_t stalledSeconds = 0;
};

// All of these throw std::system_error.

std::shared_ptr<Board> createBoard(const std::filesystem::path& folder);
std::shared_ptr<Board> openBoard(const std::filesystem::path& folder);

/// Each returns a socket.
int listenIn(const std::filesystem::path& folder);
int connectIn(const std::filesystem::path& folder);

} // namespace clarify::record
