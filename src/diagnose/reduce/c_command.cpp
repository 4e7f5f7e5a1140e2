#include "diagnose/reduce/c_command.hpp"

#include "diagnose/reduce/c_text.hpp"
#include "diagnose/reduce/object_names.hpp"

#include <CL/cl.h>
#include <fmt/format.h>

#include <algorithm>

namespace clarify::reduce {
namespace {

using capture::Argument;
using capture::Id;
using capture::Memory;
using capture::Place;
using capture::Transfer;
using compiler::ScalarType;

constexpr std::size_t mostChecks = 16;
constexpr std::size_t lineWidth = 100;
constexpr cl_mem_flags accessFlags = CL_MEM_READ_WRITE | CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY;
constexpr const char* noEvents = "0, NULL, NULL";

class CommandWriter {
public:
  explicit CommandWriter(const diagnose::Command& command) : command_(command), names_(command) {}

  CCommand text;

  void makeObjects() {
    for (const capture::Snapshot& snapshot : command_.begin.before)
      define("data_" + names_.of(snapshot.memory), {snapshot.contents.bytes(), typeOf(snapshot.memory)});
    for (bool roots : {true, false})
      for (const auto& [id, memory] : command_.memory)
        if ((memory.parent == 0) == roots)
          make(memory);
    for (const capture::Snapshot& snapshot : command_.begin.before)
      if (isSvm(snapshot.memory))
        fillSvm(snapshot);
    if (command_.transfer() != nullptr)
      if (std::optional<capture::Rows> rows = capture::hostRowsOf(*command_.transfer(), command_.ends()))
        defineHost(*rows);
    if (const capture::Launch* launch = command_.launch())
      setArguments(*launch);
    text.body += '\n';
  }

  void enqueue() {
    if (const capture::Launch* launch = command_.launch())
      enqueue(*launch);
    else
      enqueue(*command_.transfer());
  }

  void check(std::span<const diagnose::WrongValue> values) {
    call("clFinish(queue)");
    text.body += '\n';
    std::set<Id> read;
    for (const diagnose::WrongValue& value : values.first(std::min(values.size(), mostChecks))) {
      if (read.insert(value.root).second)
        readBack(value.root);
      line("EXPECT({}, {}, {:.3g});", elementAt(value), cNumber({value.type, value.expected}), value.tolerance * 1.005);
    }
  }

  void release() {
    text.body += '\n';
    for (const auto& [id, memory] : command_.memory)
      line(isSvm(id) ? "clSVMFree(context, {});" : "clReleaseMemObject({});", handle(id));
  }

private:
  template <typename... Values> void line(std::string_view format, const Values&... values) {
    std::string code = "  " + fmt::format(fmt::runtime(format), values...);
    for (std::size_t start = 0; code.size() - start > lineWidth;) {
      std::size_t comma = code.rfind(", ", start + lineWidth - 1);
      if (comma == std::string::npos || comma < start)
        break;
      code.replace(comma + 1, 1, "\n      ");
      start = comma + 2;
    }
    text.body += code + '\n';
  }

  template <typename... Values> void call(std::string_view format, const Values&... values) {
    line("CHECK({});", fmt::format(fmt::runtime(format), values...));
  }

  /// Of a function whose last parameter takes the status.
  template <typename... Values> void create(std::string_view format, const Values&... values) {
    line("{}, &status);", fmt::format(fmt::runtime(format), values...));
    call("status");
  }

  ScalarType typeOf(Id root) const { return elementTypeOf(command_, names_.parameters(), root); }
  bool isSvm(Id id) const { return id != 0 && command_.memory.at(id).svmAddress != 0; }
  bool isImage(Id id) const { return id != 0 && command_.memory.at(id).image; }
  std::string handle(Id id) const { return (isSvm(id) ? "svm_" : "mem_") + names_.of(id); }
  std::string address(const Place& place) const {
    return place.memory != 0 ? fmt::format("{} + {}", handle(place.memory), place.origin[0]) : "host";
  }

  void define(std::string_view name, Elements elements, std::size_t leadingZeros = 0) {
    CArray array = cArray(name, std::move(elements), leadingZeros);
    text.definitions += array.definition + '\n';
    if (!array.filling.empty())
      line("{}", array.filling);
  }

  void defineHost(const capture::Rows& rows) {
    hostType_ = rows.start % typeOf(0).sizeBytes == 0 ? typeOf(0) : ScalarType();
    hostStartBytes_ = rows.start;
    std::vector<std::byte> bytes = command_.begin.host.bytes();
    bytes.resize(rows.span());
    define("data_host", {std::move(bytes), hostType_}, rows.start / hostType_.sizeBytes);
    text.definitions += fmt::format("static {} host[{}];\n", cType(hostType_), rows.end() / hostType_.sizeBytes);
    line("memcpy(host, data_host, sizeof host);");
  }

  void make(const Memory& memory) {
    const std::string& name = names_.of(memory.id);
    cl_mem_flags access = memory.flags & accessFlags;
    std::string flags = cMemoryFlags(memory.parent != 0 ? access : access | CL_MEM_COPY_HOST_PTR);
    if (memory.svmAddress != 0) {
      line("char *svm_{} = clSVMAlloc(context, {}, {}, 0);", name, cMemoryFlags(memory.flags), memory.sizeBytes);
      call("svm_{} ? CL_SUCCESS : CL_OUT_OF_RESOURCES", name);
    } else if (memory.image) {
      describeImage(name, memory);
      create("cl_mem mem_{0} = clCreateImage(context, {1}, &format_{0}, &shape_{0}, {2}", name, flags,
             memory.parent != 0 ? "NULL" : "data_" + name);
    } else if (memory.parent != 0) {
      makePart("mem_" + name, memory, memory.sizeBytes);
    } else {
      create("cl_mem mem_{0} = clCreateBuffer(context, {1}, sizeof data_{0}, data_{0}", name, flags);
    }
  }

  /// A buffer for the bytes of its parent that an object has.
  void makePart(const std::string& variable, const Memory& memory, std::uint64_t sizeBytes) {
    std::string flags = cMemoryFlags(memory.flags & accessFlags);
    if (isSvm(memory.parent))
      create("cl_mem {} = clCreateBuffer(context, {} | CL_MEM_USE_HOST_PTR, {}, {} + {}", variable, flags, sizeBytes,
             handle(memory.parent), memory.offsetBytes);
    else
      create("cl_mem {} = clCreateSubBuffer({}, {}, CL_BUFFER_CREATE_TYPE_REGION, &(cl_buffer_region){{{}, {}}}",
             variable, handle(memory.parent), flags, memory.offsetBytes, sizeBytes);
  }

  void describeImage(const std::string& name, const Memory& memory) {
    const capture::Image& image = *memory.image;
    std::string fields = fmt::format(".image_type = {}, .image_width = {}", cEnumerator(image.type), image.extent[0]);
    auto add = [&](const char* field, const auto& value) { fields += fmt::format(", .{} = {}", field, value); };
    if (image.type == CL_MEM_OBJECT_IMAGE1D_ARRAY)
      add("image_array_size", image.extent[1]);
    else if (image.type != CL_MEM_OBJECT_IMAGE1D && image.type != CL_MEM_OBJECT_IMAGE1D_BUFFER)
      add("image_height", image.extent[1]);
    if (image.type == CL_MEM_OBJECT_IMAGE3D || image.type == CL_MEM_OBJECT_IMAGE2D_ARRAY)
      add(image.type == CL_MEM_OBJECT_IMAGE3D ? "image_depth" : "image_array_size", image.extent[2]);
    if (memory.parent != 0) {
      add("image_row_pitch", image.rowPitch);
      bool needsPart = memory.offsetBytes != 0 || isSvm(memory.parent);
      if (needsPart)
        makePart("part_" + name, memory, *capture::spanOf(image));
      add("buffer", needsPart ? "part_" + name : handle(memory.parent));
    }
    line("cl_image_format format_{} = {{{}, {}}};", name, cEnumerator(image.channelOrder),
         cEnumerator(image.channelType));
    line("cl_image_desc shape_{} = {{{}}};", name, fields);
  }

  /// Words that point into the recorded allocations must point into the new ones.
  void fillSvm(const capture::Snapshot& snapshot) {
    std::string data = "data_" + names_.of(snapshot.memory);
    Elements words(snapshot.contents.bytes(), {ScalarType::Kind::Unsigned, sizeof(void*)});
    for (std::size_t index = 0; index < words.size(); index++)
      for (const auto& [id, target] : command_.memory)
        if (std::uint64_t offset = words[index].bits - target.svmAddress; isSvm(id) && offset <= target.sizeBytes)
          line("((char **){})[{}] = {} + {};", data, index, handle(id), offset);
    call("clEnqueueSVMMemcpy(queue, CL_TRUE, {0}, {1}, sizeof {1}, {2})", handle(snapshot.memory), data, noEvents);
  }

  void setArguments(const capture::Launch& launch) {
    for (std::size_t index = 0; index < launch.arguments.size(); index++)
      setArgument(index, launch.arguments[index], names_.parameters()[index]);
    if (launch.indirect.empty())
      return;
    std::vector<std::string> pointers;
    std::ranges::transform(launch.indirect, std::back_inserter(pointers), [&](Id id) { return handle(id); });
    line("void *reachable[] = {{{}}};", fmt::to_string(fmt::join(pointers, ", ")));
    call("clSetKernelExecInfo(kernel, CL_KERNEL_EXEC_INFO_SVM_PTRS, sizeof reachable, reachable)");
  }

  void setArgument(std::size_t index, const Argument& argument, const Parameter& parameter) {
    std::string variable = "arg_" + parameter.name;
    if (argument.kind == Argument::Kind::Local)
      return call("clSetKernelArg(kernel, {}, {}, NULL)", index, argument.sizeBytes);
    if (argument.kind == Argument::Kind::Memory && argument.memory == 0)
      return call("clSetKernelArg(kernel, {}, sizeof(cl_mem), NULL)", index);
    if (isSvm(argument.memory))
      return call("clSetKernelArgSVMPointer(kernel, {}, {} + {})", index, handle(argument.memory),
                  argument.offsetBytes);
    if (argument.kind == Argument::Kind::Memory)
      variable = handle(argument.memory);
    else if (argument.kind == Argument::Kind::Sampler)
      create("cl_sampler {} = clCreateSampler(context, {}, {}, {}", variable,
             argument.normalizedCoordinates ? "CL_TRUE" : "CL_FALSE", cEnumerator(argument.addressingMode),
             cEnumerator(argument.filterMode));
    else
      defineValue(variable, argument.value, parameter.type);
    call("clSetKernelArg(kernel, {0}, sizeof {1}, &{1})", index, variable);
  }

  void defineValue(std::string_view name, std::string_view bytes, std::optional<ScalarType> declared) {
    ScalarType type = storedAs(declared.value_or(ScalarType{ScalarType::Kind::Unsigned, 4}), bytes.size());
    Elements elements(bytes, type);
    if (elements.size() == 1)
      line("{} {} = {};", cType(type), name, cNumber(elements[0]));
    else
      define(name, elements);
  }

  void enqueue(const capture::Launch& launch) {
    bool hasOffset = launch.offset != capture::Size3{};
    auto declare = [&](const char* name, const capture::Size3& sizes) {
      line("size_t {}[] = {};", name, spellSizes(sizes, launch.dimensions));
    };
    if (hasOffset)
      declare("offset", launch.offset);
    declare("global", launch.global);
    if (launch.local)
      declare("local", *launch.local);
    call("clEnqueueNDRangeKernel(queue, kernel, {}, {}, global, {}, {})", launch.dimensions,
         hasOffset ? "offset" : "NULL", launch.local ? "local" : "NULL", noEvents);
  }

  void enqueue(const Transfer& transfer) {
    const Place& from = transfer.source;
    const Place& to = transfer.destination;
    if (transfer.rectangular || isImage(from.memory) || isImage(to.memory)) {
      if (transfer.rectangular || isImage(from.memory))
        line("size_t from[] = {};", spellSizes(from.origin));
      if (transfer.rectangular || isImage(to.memory))
        line("size_t to[] = {};", spellSizes(to.origin));
      line("size_t region[] = {};", spellSizes(transfer.region));
    }
    switch (transfer.kind) {
    case Transfer::Kind::Fill: return fill(transfer);
    case Transfer::Kind::Map: return map(transfer, from, "from");
    case Transfer::Kind::Unmap: return map(transfer, to, "to");
    case Transfer::Kind::Read: return moveWithHost(transfer, "Read", from, "from", to, "to");
    case Transfer::Kind::Write: return moveWithHost(transfer, "Write", to, "to", from, "from");
    case Transfer::Kind::Copy: return copy(transfer);
    }
  }

  void moveWithHost(const Transfer& transfer, const char* verb, const Place& device, const char* deviceOrigin,
                    const Place& host, const char* hostOrigin) {
    std::string object = handle(device.memory);
    if (isSvm(device.memory))
      copy(transfer);
    else if (isImage(device.memory))
      call("clEnqueue{}Image(queue, {}, CL_TRUE, {}, region, {}, {}, host, {})", verb, object, deviceOrigin,
           host.rowPitch, host.slicePitch, noEvents);
    else if (transfer.rectangular)
      call("clEnqueue{}BufferRect(queue, {}, CL_TRUE, {}, {}, region, {}, {}, {}, {}, host, {})", verb, object,
           deviceOrigin, hostOrigin, device.rowPitch, device.slicePitch, host.rowPitch, host.slicePitch, noEvents);
    else
      call("clEnqueue{}Buffer(queue, {}, CL_TRUE, {}, {}, host, {})", verb, object, device.origin[0],
           transfer.region[0], noEvents);
  }

  void copy(const Transfer& transfer) {
    const Place& from = transfer.source;
    const Place& to = transfer.destination;
    if (isSvm(from.memory) || isSvm(to.memory))
      return call("clEnqueueSVMMemcpy(queue, CL_TRUE, {}, {}, {}, {})", address(to), address(from), transfer.region[0],
                  noEvents);
    auto emit = [&](const char* function, const std::string& arguments) {
      call("clEnqueueCopy{}(queue, {}, {}, {}, {})", function, handle(from.memory), handle(to.memory), arguments,
           noEvents);
    };
    if (isImage(from.memory) && isImage(to.memory))
      emit("Image", "from, to, region");
    else if (isImage(from.memory))
      emit("ImageToBuffer", fmt::format("from, region, {}", to.origin[0]));
    else if (isImage(to.memory))
      emit("BufferToImage", fmt::format("{}, to, region", from.origin[0]));
    else if (transfer.rectangular)
      emit("BufferRect",
           fmt::format("from, to, region, {}, {}, {}, {}", from.rowPitch, from.slicePitch, to.rowPitch, to.slicePitch));
    else
      emit("Buffer", fmt::format("{}, {}, {}", from.origin[0], to.origin[0], transfer.region[0]));
  }

  void fill(const Transfer& transfer) {
    const Place& to = transfer.destination;
    const std::optional<capture::Image>& image = command_.memory.at(to.memory).image;
    bool isColor = image && (image->channelType < CL_SIGNED_INT8 || image->channelType > CL_UNSIGNED_INT32);
    defineValue("pattern", transfer.pattern,
                ScalarType{isColor ? ScalarType::Kind::Float : ScalarType::Kind::Unsigned, 4});
    if (image)
      call("clEnqueueFillImage(queue, {}, pattern, to, region, {})", handle(to.memory), noEvents);
    else if (isSvm(to.memory))
      call("clEnqueueSVMMemFill(queue, {}, &pattern, sizeof pattern, {}, {})", address(to), transfer.region[0],
           noEvents);
    else
      call("clEnqueueFillBuffer(queue, {}, &pattern, sizeof pattern, {}, {}, {})", handle(to.memory), to.origin[0],
           transfer.region[0], noEvents);
  }

  /// Copies between `host` and the mapped memory.
  void map(const Transfer& transfer, const Place& device, const char* origin) {
    bool reads = transfer.kind == Transfer::Kind::Map;
    const char* flags = reads ? "CL_MAP_READ" : "CL_MAP_WRITE";
    std::string object = handle(device.memory);
    capture::Rows rows = *capture::hostRowsOf(transfer, command_.ends());
    std::string mapped = "mapped";
    std::string host = "host";
    if (isSvm(device.memory)) {
      line("char *mapped = {};", address(device));
      call("clEnqueueSVMMap(queue, CL_TRUE, {}, mapped, {}, {})", flags, rows.rowBytes, noEvents);
    } else if (isImage(device.memory)) {
      bool rowsAreLayers = command_.memory.at(device.memory).image->type == CL_MEM_OBJECT_IMAGE1D_ARRAY;
      line("size_t row_pitch = 0, slice_pitch = 0;");
      create("char *mapped = clEnqueueMapImage(queue, {}, CL_TRUE, {}, {}, region, &row_pitch, &slice_pitch, {}",
             object, flags, origin, noEvents);
      line("for (size_t z = 0; z < region[2]; z++) for (size_t y = 0; y < region[1]; y++)");
      mapped += rowsAreLayers ? " + y * slice_pitch" : " + z * slice_pitch + y * row_pitch";
      host = fmt::format("(char *)host + z * {} + y * {}", rows.slicePitch, rows.rowPitch);
    } else {
      create("char *mapped = clEnqueueMapBuffer(queue, {}, CL_TRUE, {}, {}, {}, {}", object, flags, device.origin[0],
             rows.rowBytes, noEvents);
    }
    line("{}memcpy({}, {}, {});", isImage(device.memory) ? "  " : "", reads ? host : mapped, reads ? mapped : host,
         rows.rowBytes);
    if (isSvm(device.memory))
      call("clEnqueueSVMUnmap(queue, mapped, {})", noEvents);
    else
      call("clEnqueueUnmapMemObject(queue, {}, mapped, {})", object, noEvents);
  }

  void readBack(Id root) {
    if (root == 0)
      return;
    const Memory& memory = command_.memory.at(root);
    std::string result = "result_" + names_.of(root);
    ScalarType type = typeOf(root);
    text.definitions += fmt::format("static {} {}[{}];\n", cType(type), result, memory.sizeBytes / type.sizeBytes);
    if (isSvm(root))
      call("clEnqueueSVMMemcpy(queue, CL_TRUE, {0}, {1}, sizeof {0}, {2})", result, handle(root), noEvents);
    else if (memory.image)
      call("clEnqueueReadImage(queue, {}, CL_TRUE, (size_t[]){{0, 0, 0}}, (size_t[]){}, 0, 0, {}, {})", handle(root),
           spellSizes(memory.image->extent), result, noEvents);
    else
      call("clEnqueueReadBuffer(queue, {0}, CL_TRUE, 0, sizeof {1}, {1}, {2})", handle(root), result, noEvents);
  }

  std::string elementAt(const diagnose::WrongValue& value) const {
    std::string array = value.root != 0 ? "result_" + names_.of(value.root) : "host";
    ScalarType type = value.root != 0 ? typeOf(value.root) : hostType_;
    std::uint64_t offset = value.offsetBytes + (value.root != 0 ? 0 : hostStartBytes_);
    bool isHalf = value.type == ScalarType{ScalarType::Kind::Float, 2};
    std::string element = type == storedAs(value.type, value.type.sizeBytes) && offset % type.sizeBytes == 0
                              ? fmt::format("{}[{}]", array, offset / type.sizeBytes)
                              : fmt::format("*({} *)((char *){} + {})", cType(value.type), array, offset);
    return isHalf ? fmt::format("cl_half_to_float({})", element) : element;
  }

  const diagnose::Command& command_;
  ObjectNames names_;
  ScalarType hostType_;
  std::uint64_t hostStartBytes_ = 0;
};

} // namespace

CCommand cCommand(const Failure& failure) {
  CommandWriter writer(failure.command);
  writer.makeObjects();
  writer.enqueue();
  writer.check(failure.evidence.wrong);
  writer.release();
  return std::move(writer.text);
}

std::string cCall(const diagnose::Command& command) {
  CommandWriter writer(command);
  writer.enqueue();
  return std::move(writer.text.body);
}

} // namespace clarify::reduce
