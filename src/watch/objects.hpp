#pragma once

#include "watch/handle.hpp"
#include "watch/host/variables.hpp"
#include "watch/order.hpp"
#include "watch/storage.hpp"

#include <array>
#include <chrono>
#include <thread>

namespace clarify::watch {

struct Queue : Object {
  bool inOrder = true;
  QueueOrder order;
  // See idleness.hpp.
  std::uint64_t commands = 0;
  std::uint64_t commandsDone = 0;
  bool isListedAsBusy = false;
};

struct Memory : Object {
  std::shared_ptr<Storage> storage;
  Region bytes; ///< In `storage`.
  cl_mem_flags flags = 0;
  cl_mem_object_type type = CL_MEM_OBJECT_BUFFER;
  // Of an image. The layers of a 1D array count as rows.
  std::array<std::size_t, 3> extent{};
  std::size_t elementBytes = 1;
  std::size_t rowPitch = 0;
  std::size_t slicePitch = 0;

  /// The pixels of a transfer, as bytes of the image.
  Region pixels(const std::size_t* origin, const std::size_t* extent) const;
  /// The same pixels as they lie at a host pointer or in a buffer, from offset 0.
  Region pixelsElsewhere(const std::size_t* extent, std::size_t otherRowPitch, std::size_t otherSlicePitch) const;
};

struct Program : Object {
  std::shared_ptr<FailedCall> failedBuild;
};

struct KernelArgument {
  enum class Kind : std::uint8_t { Unset, Value, Object, Svm };

  Kind kind = Kind::Unset;
  std::uint64_t bits = 0;       ///< The handle, the pointer, or the first bytes of the value.
  std::uint32_t generation = 0; ///< Of the handle. A kernel does not keep its arguments alive.
  std::weak_ptr<Storage> svmBlock;
  ScalarVariable variable;
  report::CallSite site = report::CallSite::Unknown;
  std::shared_ptr<FailedCall> failure; ///< Of the last attempt to set it.

  std::thread::id thread;
  bool launched = false;
  bool judged = false; ///< Against the parameter's type.
  /// The thread whose own value this one replaced before that was launched.
  std::thread::id overtaken;
  report::CallSite overtakenSite = report::CallSite::Unknown;
};

struct Kernel : Object {
  std::string name;
  std::optional<compiler::KernelInfo> info;
  std::shared_ptr<const Driver::FootprintFinder> footprintFinder; ///< Null if the driver has none.
  std::vector<KernelArgument> arguments;
  std::uint64_t lastLaunch = 0; ///< A digest of its global size and arguments.

  /// Null if the driver does not tell.
  const compiler::Parameter* parameter(std::size_t index) const;
  /// "argument 1 (`step`)"
  std::string argumentName(std::size_t index) const;
};

struct Event : Object {
  Clock clock;                      ///< Its command, or itself if it is a user event.
  std::shared_ptr<Chain> userEvent; ///< Null for the event of a command.

  struct Polling {
    std::uint64_t commandNumber = 0;
    std::uint64_t polls = 0;
    std::uint64_t enqueuedAtFirstPoll = 0;
    std::chrono::steady_clock::time_point firstPoll;
  } polling;
};

/// The kind and the object behind each type of handle.
template <class ApiHandle> struct HandleTraits;
template <Kind Which, class T> struct TraitsOf {
  static constexpr Kind kind = Which;
  using Type = T;
};
template <> struct HandleTraits<cl_platform_id> : TraitsOf<Kind::Platform, Object> {};
template <> struct HandleTraits<cl_device_id> : TraitsOf<Kind::Device, Object> {};
template <> struct HandleTraits<cl_context> : TraitsOf<Kind::Context, Object> {};
template <> struct HandleTraits<cl_command_queue> : TraitsOf<Kind::Queue, Queue> {};
template <> struct HandleTraits<cl_mem> : TraitsOf<Kind::Memory, Memory> {};
template <> struct HandleTraits<cl_sampler> : TraitsOf<Kind::Sampler, Object> {};
template <> struct HandleTraits<cl_program> : TraitsOf<Kind::Program, Program> {};
template <> struct HandleTraits<cl_kernel> : TraitsOf<Kind::Kernel, Kernel> {};
template <> struct HandleTraits<cl_event> : TraitsOf<Kind::Event, Event> {};

template <class T>
concept ApiHandle = requires { HandleTraits<T>::kind; };
template <ApiHandle H> using ObjectOf = typename HandleTraits<H>::Type;

template <ApiHandle H> H handleOf(const std::shared_ptr<ObjectOf<H>>& object) {
  return object ? reinterpret_cast<H>(object->handle) : nullptr;
}

} // namespace clarify::watch
