#pragma once

#include "compiler/module.hpp"
#include "record/memory.hpp"

#include <map>

namespace clarify::record {

/// The outcome of one build, which may also be an object or a library.
class Executable {
public:
  explicit Executable(capture::Program origin) : origin_(std::move(origin)) {}

  /// Without ids and macros.
  const capture::Program& origin() const { return origin_; }
  /// If not empty, why its launches cannot be judged.
  const std::string& obstacle(cl_device_id device) { return on(device).program.opaque; }
  /// Writes its record for the device, if that has not been done.
  capture::Id announce(cl_device_id device);
  /// Null unless our own compiler is installed and can build it.
  const compiler::KernelInfo* kernelInfo(cl_device_id device, const std::string& name);
  bool mayUseSubGroups();

private:
  struct OnDevice {
    capture::Program program; ///< With the device's macros.
    Announcement announcement;
  };

  OnDevice& on(cl_device_id device);

  capture::Program origin_;
  std::map<cl_device_id, OnDevice> devices_;
  std::optional<std::vector<compiler::KernelInfo>> kernels_;
  std::optional<bool> mayUseSubGroups_;
};

struct Program {
  std::optional<capture::Unit> unit; ///< If it was made from source; without options.
  /// By device, where null stands for all the others.
  std::map<cl_device_id, std::shared_ptr<Executable>> executables;

  /// Never null: one that we know nothing of is opaque.
  std::shared_ptr<Executable> executableFor(cl_device_id device) const;
};

using Programs = Registry<cl_program, Program, &Table::clRetainProgram, &Table::clReleaseProgram>;

} // namespace clarify::record
