#pragma once

#include "record/memory.hpp"
#include "record/program.hpp"

namespace clarify::record {

/// The two records of one command, from its enqueuing until it has run.
class Recording {
public:
  struct Use {
    std::shared_ptr<Memory> memory;
    Extent extent;
    bool isWritten = true;
  };

  /// `function` must outlive it.
  Recording(const char* function, cl_command_queue queue);

  /// "kernel `scale`", or the function's name.
  std::string name() const;

  /// Lets the command run unrecorded. `reason` is listed as not checked, unless it is empty.
  void leaveOut(std::string reason);
  bool isLeftOut() const { return isLeftOut_; }
  cl_device_id device() const { return device_; }
  void use(Use use);

  // `queue` is for snapshots, and has nothing to wait for.

  /// Just before the driver may start it.
  capture::Answer begin(cl_command_queue queue);
  /// `status` is that of the enqueue or of the event.
  void end(cl_command_queue queue, cl_int status);

  std::variant<capture::Launch, capture::Transfer> work;
  std::shared_ptr<Executable> executable; ///< Of a launch.
  bool reachesAnywhere = false;           ///< It may write objects that it does not name.

  /// The pointer that the host's end of a transfer counts from. A map sets it, and its pitches, as it is enqueued.
  const void* hostPointer = nullptr;
  std::size_t mappedRowPitch = 0;
  std::size_t mappedSlicePitch = 0;
  /// The ends of a transfer; null for the host.
  std::shared_ptr<Memory> source;
  std::shared_ptr<Memory> destination;

private:
  bool takeSnapshots(cl_command_queue queue, bool isAfter, std::vector<capture::Snapshot>& snapshots);
  capture::Contents storeHostBytes(const capture::Transfer& transfer) const;
  void endLeftOut(cl_int status);

  const char* function_;
  cl_device_id device_;
  report::CallSite site_;
  std::vector<Use> uses_;
  bool isLeftOut_ = false;
  std::string reason_;
  capture::Id id_ = 0; ///< Once it has begun.
  bool isWithheld_ = false;
};

} // namespace clarify::record
