#pragma once

#include "capture/chunk_pool.hpp"
#include "cli/run.hpp"
#include "record/meeting.hpp"
#include "report/status_line.hpp"

#include <list>
#include <mutex>
#include <thread>

namespace clarify::cli {

/// Runs a program on the drivers that it would see anyway, with the recorder in front of them.
class VendorRun {
public:
  /// Reads one process's stream to its end, on a thread of its own. The socket stays the caller's.
  using Serve = std::function<void(int socket, const std::shared_ptr<capture::ChunkPool>& pool)>;

  /// Sets the variables for the program.
  VendorRun(Run& run, const report::Settings& settings, bool isJudged, Serve serve);
  ~VendorRun();

  /// Returns the program's wait status, once every stream has been served. If the user will not wait for that,
  /// `abandon` is called, perhaps more than once, and must make `serve` return.
  int runProgram(const std::vector<std::string>& arguments, const std::function<void()>& abandon = [] {});

  const record::Board& board() const { return *board_; }

private:
  struct Connection {
    int socket; ///< -1 once it has been served.
    std::jthread thread;
  };

  void accept();
  void endStreams();
  bool isServing();
  /// The process that has been waiting longest, or null.
  const record::Activity* longestWait() const;
  void showProgress();

  Run& run_;
  Serve serve_;
  std::shared_ptr<record::Board> board_;
  std::shared_ptr<capture::ChunkPool> pool_;
  int listener_;
  std::mutex mutex_;
  std::list<Connection> connections_;
  std::jthread acceptor_;
  report::StatusLine status_;
  std::uint64_t commandsShown_ = 0;
};

} // namespace clarify::cli
