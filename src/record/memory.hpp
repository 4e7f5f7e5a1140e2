#pragma once

#include "record/registry.hpp"

#include <utility>

namespace clarify::record {

/// Bytes of a root, from `first` up to `end`.
struct Extent {
  std::uint64_t first = 0;
  std::uint64_t end = 0;
};

/// Gives the judge an id for the object when it is first named, and takes it back when the object goes.
class Announcement {
public:
  Announcement() = default;
  Announcement(Announcement&& other) noexcept : id(std::exchange(other.id, 0)) {}
  ~Announcement();

  capture::Id id = 0;
};

struct Mapping {
  void* pointer = nullptr;
  bool isWritable = false;
  capture::Transfer unmap; ///< The write that ends it.
};

/// A buffer, an image or an SVM allocation.
struct Memory {
  cl_mem handle = nullptr;        ///< Null for SVM.
  std::shared_ptr<Memory> parent; ///< What it was made from, which need not be its root.
  capture::Memory shape;          ///< Without its ids.
  report::CallSite site = report::CallSite::Unknown;
  std::string opaque; ///< If not empty, why it cannot be recorded: "a pipe".
  Announcement announcement;

  // The rest is only of a root.
  capture::Contents contents;  ///< As last seen; empty before that.
  std::uint64_t seenInEra = 0; ///< See `forgetContents`.
  bool isShared = false;       ///< The host can change it without a command.
  bool isSkipped = false;      ///< No recorded command has named it since the judge heard of unrecorded work on it.
  std::vector<Mapping> mappings;

  Memory& root() { return parent ? parent->root() : *this; }
  Extent extent() const;
  /// Writes its record, and its root's, if that has not been done.
  capture::Id announce();
};

using Memories = Registry<cl_mem, Memory, &Table::clRetainMemObject, &Table::clReleaseMemObject>;

/// Learns of an object from the driver's answers.
std::shared_ptr<Memory> adoptMemory(cl_mem handle);

/// The allocation that holds the address, or null.
std::shared_ptr<Memory> svmAt(const void* address);
void forgetSvm(const void* address);

/// Tells the judge that work which is not recorded may have written the objects.
void skip(const std::vector<std::shared_ptr<Memory>>& objects);
void skipEverything();

} // namespace clarify::record
