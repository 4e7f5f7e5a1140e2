#pragma once

#include "capture/contents.hpp"
#include "report/call_stack.hpp"
#include "report/finding.hpp"

#include <array>
#include <optional>
#include <string>
#include <variant>

/// What a capture says, record by record. docs/capture-format.md has the rules, and capture.fbs the stored form.
namespace clarify::capture {

/// Names a device, site, program, memory object or command; unique over all the processes of a capture. 0 is none.
/// A record comes before any that names it.
using Id = std::uint64_t;
using Size3 = std::array<std::uint64_t, 3>;

/// The vendor's device.
struct Device {
  Id id = 0;
  std::string platformName;
  std::string platformVersion;
  std::string name;
  std::string driverVersion;
  std::string description; ///< As `devices::toJson` gives it.
};

/// A host call stack. The recorder gives only `stack`, and a file has only `places`.
struct Site {
  Id id = 0;
  report::CallStack stack;
  std::vector<report::Location> places; ///< Innermost first, as `report::Symbolizer` gives them.
};

struct Header {
  std::string name; ///< As the `#include` spells it. Two headers in different folders can have one name.
  std::string path; ///< Where it was found, absolute; empty if it was given to `clCompileProgram`.
  std::string text;
};

/// What the vendor's compiler makes of a name that the source tests but does not define.
struct Macro {
  std::string name;
  std::optional<std::string> value; ///< Nothing if it is not defined.
};

struct Unit {
  std::uint32_t number = 0; ///< Reports call it "<program N>".
  std::string source;
  std::string options; ///< As the program gave them: not to be trusted.
  std::vector<Header> headers;
  std::vector<Macro> macros;
};

/// An executable, as built for one device. Building again makes another.
struct Program {
  Id id = 0;
  Id device = 0;
  std::vector<Unit> units;
  std::optional<std::string> linkOptions; ///< Set if it came from `clLinkProgram`; otherwise it has one unit.
  std::string opaque;                     ///< If not empty, why it has no source: "it was loaded from a binary".
};

struct Image {
  std::uint32_t type = 0; ///< `cl_mem_object_type`
  std::uint32_t channelOrder = 0;
  std::uint32_t channelType = 0;
  std::uint32_t pixelBytes = 0;
  Size3 extent{};             ///< The `region` of the whole image: an array's layers follow its last dimension.
  std::uint64_t rowPitch = 0; ///< Only of a 2D image made from a buffer.
};

/// A buffer, an image or an SVM allocation. One without a `parent` owns its bytes, and is called a root.
struct Memory {
  Id id = 0;
  Id site = 0;
  std::uint64_t flags = 0;       ///< `cl_mem_flags` or `cl_svm_mem_flags`.
  std::uint64_t sizeBytes = 0;   ///< An image's pixels are counted, and snapshot, without padding.
  Id parent = 0;                 ///< The root that it is a sub-buffer of, or an image made from.
  std::uint64_t offsetBytes = 0; ///< In the parent.
  std::optional<Image> image;
  std::uint64_t svmAddress = 0; ///< Where the program had it; 0 unless it is SVM.
};

/// The program or memory object will not be named again.
struct Release {
  Id id = 0;
};

struct Argument {
  enum class Kind : std::uint8_t { Value, Memory, Local, Sampler };

  Kind kind = Kind::Value;
  std::string value;             ///< Of a `Value`. Eight zero bytes may also be a null `cl_mem`.
  Id memory = 0;                 ///< Of a `Memory`; 0 for a null pointer.
  std::uint64_t offsetBytes = 0; ///< Of an SVM pointer in its allocation.
  std::uint64_t sizeBytes = 0;   ///< Of a `Local`. As `Local` with the size of a pointer, it may be a null `cl_mem`.
  bool normalizedCoordinates = false; ///< This and the next two are of a `Sampler`.
  std::uint32_t addressingMode = 0;
  std::uint32_t filterMode = 0;
};

struct Launch {
  Id program = 0;
  std::string kernel;
  std::vector<Argument> arguments;
  std::uint32_t dimensions = 1;
  Size3 offset{};
  Size3 global{1, 1, 1};
  std::optional<Size3> local;     ///< Nothing if the driver chose it.
  std::uint32_t subGroupSize = 0; ///< The vendor's for this launch; 0 if it does not say.
  std::vector<Id> indirect;       ///< SVM allocations that it may reach through pointers in memory.
};

/// One end of a transfer, as the API's arguments give it. `origin` counts pixels in an image and otherwise bytes, rows
/// and slices; an offset in a buffer or SVM is `origin[0]`. A pitch may be 0, as in the API.
struct Place {
  Id memory = 0; ///< 0 for the host's memory.
  Size3 origin{};
  std::uint64_t rowPitch = 0;
  std::uint64_t slicePitch = 0;
};

struct Transfer {
  /// A `Map` is a read into the mapped memory. An `Unmap` is a write from it, and is recorded only after a map for
  /// writing. Whether the objects are buffers, images or SVM says which of the API's functions it was.
  enum class Kind : std::uint8_t { Read, Write, Copy, Fill, Map, Unmap };

  Kind kind = Kind::Read;
  bool rectangular = false; ///< One of the `...Rect` functions.
  Place source;             ///< Not of a `Fill`.
  Place destination;
  Size3 region{0, 1, 1}; ///< In pixels if either end is an image.
  std::string pattern;   ///< Of a `Fill`: the pattern, or the colour.
};

/// All the bytes of a root, as the vendor had them.
struct Snapshot {
  Id memory = 0;
  Contents contents;
};

/// A command that the vendor is about to run. The commands of one process never overlap.
struct Begin {
  Id id = 0;
  Id device = 0;
  Id site = 0;
  std::string function; ///< "clEnqueueReadBufferRect"
  std::variant<Launch, Transfer> work;
  std::vector<Snapshot> before; ///< One for each root that it names.
  /// The host's end of a transfer, from the first byte that it should touch to the last (`hostRowsOf` in layout.hpp).
  /// Empty before a `Map`. Other threads are free to change the gaps between rows.
  Contents host;
  bool afterHostError = false; ///< The host checks have found an error in its process, up to and with this command.
  bool awaitsAnswer = false;   ///< Only in a live stream: the program stands still until `Reader::answer`.
};

/// The end of a command. A `Begin` that has none is the command that the process died or hung in.
struct End {
  Id id = 0;
  std::int32_t status = 0;     ///< The error of the enqueue or of its event. Unless it is 0, nothing else is filled in.
  bool withheld = false;       ///< The judge kept it from the vendor, and nothing else is filled in.
  std::vector<Snapshot> after; ///< Of the same roots, in the same order.
  Contents host;               ///< After a `Read` or a `Map`.
  /// The pitches that a `Map` of an image returned, which `host` has.
  std::uint64_t rowPitch = 0;
  std::uint64_t slicePitch = 0;
};

/// Work that was not recorded may have changed these roots. Whatever they hold next counts as initialised.
struct Skipped {
  std::vector<Id> memory;
};

/// Ends a file: what the host checks found, and how the program ended. A file without one was cut short.
struct Summary {
  std::vector<report::Finding> findings; ///< Merged and symbolised.
  std::vector<std::string> notChecked;
  bool reached = false;              ///< The program made a context.
  std::int32_t signal = 0;           ///< That ended the program, if one did.
  std::uint32_t stalledSeconds = 0;  ///< How long the driver had then been in one command.
  std::uint64_t skippedLaunches = 0; ///< By `--kernel` and `--launches`.
};

using Record = std::variant<Device, Site, Program, Memory, Release, Begin, End, Skipped, Summary>;

/// What the judge says to a `Begin` that awaits it.
enum class Answer : std::uint8_t {
  Proceed,
  Withhold, ///< It would hang or corrupt memory: the program goes on as if it had run.
};

} // namespace clarify::capture
