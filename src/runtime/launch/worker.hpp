#pragma once

#include "runtime/launch/dispatch.hpp"

namespace clarify::runtime {

/// One thread's share of a dispatch: its local and private memory, and the calls that generated code makes.
class Worker : compiler::WorkerFrame {
public:
  /// This thread's worker, which is valid until the thread's next call. Throws std::bad_alloc.
  static Worker& prepare(const Dispatch& dispatch, std::span<const std::byte> frame, std::uint64_t localBytes);

  void run(std::uint64_t firstTile, std::uint64_t endTile);
  void flushOutput();

  using WorkerFrame::concurrency;

  bool sawFaults() const;
  void handOver(Faults& faults) const;

private:
  class Memory;

  Worker();
  bool compareGangs(std::span<const compiler::GangState> gangs, std::uint64_t tile);
  void recordDivergence(std::span<const compiler::GangState> gangs, std::uint64_t tile);
  bool findObject(std::uint64_t address, std::uint64_t sizeBytes) const;

  const Dispatch* dispatch_ = nullptr;
  std::span<const std::byte> frame_;
  std::uint64_t gangCount_ = 0;
  /// By site, twice: the second half takes the failures that follow a divergent barrier, which are not reported.
  std::vector<std::uint64_t> counts_;
  std::vector<compiler::FailureRecord> records_;
  std::map<std::uint32_t, DivergentBarrier> barriers_;
  std::string output_;
};

} // namespace clarify::runtime
