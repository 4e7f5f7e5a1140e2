// Reads a description from a driver.
#include "compiler/language_support.hpp"
#include "devices/description.hpp"
#include "devices/macros.hpp"
#include "devices/queries.hpp"

#include <CL/cl_icd.h>
#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <memory>
#include <optional>
#include <set>
#include <sstream>

namespace clarify::devices {
namespace {

constexpr std::size_t probeItems = 64;
constexpr std::size_t mostMacroBytes = 1 << 16;

const cl_icd_dispatch& driverOf(cl_device_id device) { return **reinterpret_cast<const cl_icd_dispatch**>(device); }

template <class T> std::vector<T> elementsOf(const std::string& bytes) {
  std::vector<T> elements(bytes.size() / sizeof(T));
  std::copy_n(bytes.data(), elements.size() * sizeof(T), reinterpret_cast<char*>(elements.data()));
  return elements;
}

template <class T> std::vector<std::uint64_t> numbersOf(const std::string& bytes) {
  const std::vector<T> numbers = elementsOf<T>(bytes);
  return {numbers.begin(), numbers.end()};
}

Answer decode(Query::Type type, const std::string& bytes) {
  switch (type) {
  case Query::Type::Uint: return numbersOf<cl_uint>(bytes + std::string(sizeof(cl_uint), '\0')).front();
  case Query::Type::Ulong: return numbersOf<cl_ulong>(bytes + std::string(sizeof(cl_ulong), '\0')).front();
  case Query::Type::Text: return bytes.substr(0, bytes.find('\0'));
  case Query::Type::Uints: return numbersOf<cl_uint>(bytes);
  case Query::Type::Ulongs: return numbersOf<cl_ulong>(bytes);
  case Query::Type::NamesWithVersions: break;
  }
  std::vector<std::string> names;
  for (const cl_name_version& entry : elementsOf<cl_name_version>(bytes))
    names.emplace_back(entry.name, strnlen(entry.name, sizeof entry.name));
  return names;
}

void askAll(Description& description, Query::Subject subject, auto getInfo, auto... handles) {
  for (const Query& query : queries()) {
    std::size_t size = 0;
    if (query.subject() != subject || getInfo(handles..., query.code, 0, nullptr, &size) != CL_SUCCESS)
      continue;
    if (std::string bytes(size, '\0'); getInfo(handles..., query.code, size, bytes.data(), nullptr) == CL_SUCCESS)
      description.answers.emplace(query.name, decode(query.type, bytes));
  }
}

/// A kernel that writes a line "name value" for each of the macros that is defined.
std::string probeSource(const Description& description, const std::vector<std::string>& moreMacros) {
  std::set<std::string> names(tellingMacros().begin(), tellingMacros().end());
  std::ranges::copy_if(moreMacros, std::inserter(names, names.end()), isIdentifier);
  for (const language::NamedVersion& extension : language::extensions)
    names.emplace(extension.name);
  for (const std::string& name : description.capabilities())
    if (isIdentifier(name) && name.starts_with("cl_"))
      names.insert(name);

  std::string source = "#define QUOTE(x) #x\n#define VALUE(x) QUOTE(x)\n__constant char text[] = \"\"\n";
  for (const std::string& name : names)
    source += fmt::format("#ifdef {0}\n\"{0} \" VALUE({0}) \"\\n\"\n#endif\n", name);
  return source + fmt::format(";\n__kernel void probe(__global char* out) {{\n"
                              "  for (size_t i = get_global_id(0); i < sizeof(text) && i < {}; i += {})\n"
                              "    out[i] = text[i];\n"
                              "}}\n",
                              mostMacroBytes, probeItems);
}

/// What only a context can tell.
class Probe {
public:
  Probe(cl_device_id device, Description& description)
      : cl_(driverOf(device)), device_(device), description_(description),
        context_(cl_.clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr), cl_.clReleaseContext) {}

  void run(const std::string& options, const std::vector<std::string>& moreMacros) {
    if (!context_)
      return;
    if (description_.number("CL_DEVICE_IMAGE_SUPPORT"))
      listImageFormats();
    const std::string source = probeSource(description_, moreMacros);
    const char* text = source.c_str();
    const Owned<cl_program> program(cl_.clCreateProgramWithSource(context_.get(), 1, &text, nullptr, nullptr),
                                    cl_.clReleaseProgram);
    if (!program || cl_.clBuildProgram(program.get(), 1, &device_, options.c_str(), nullptr, nullptr) != CL_SUCCESS)
      return;
    const Owned<cl_kernel> kernel(cl_.clCreateKernel(program.get(), "probe", nullptr), cl_.clReleaseKernel);
    if (!kernel)
      return;
    askAll(description_, Query::Subject::Kernel, cl_.clGetKernelWorkGroupInfo, kernel.get(), device_);
    findSubGroupSize(kernel.get());
    readMacros(kernel.get());
  }

private:
  template <class Handle> using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, cl_int(CL_API_CALL*)(Handle)>;

  void listImageFormats() {
    std::set<std::pair<cl_channel_order, cl_channel_type>> all;
    for (const cl_mem_flags flags : {CL_MEM_READ_ONLY, CL_MEM_WRITE_ONLY})
      for (const cl_mem_object_type type : {CL_MEM_OBJECT_IMAGE2D, CL_MEM_OBJECT_IMAGE3D}) {
        cl_uint count = 0;
        cl_.clGetSupportedImageFormats(context_.get(), flags, type, 0, nullptr, &count);
        std::vector<cl_image_format> formats(count);
        if (count && cl_.clGetSupportedImageFormats(context_.get(), flags, type, count, formats.data(), nullptr) == 0)
          for (const auto& [order, channelType] : formats)
            all.emplace(order, channelType);
      }
    for (const auto& [order, type] : all)
      description_.imageFormats.push_back({order, type});
  }

  void findSubGroupSize(cl_kernel kernel) {
    // The table of a driver without sub-groups may end before that entry.
    if (std::size_t size = 0;
        description_.number("CL_DEVICE_MAX_NUM_SUB_GROUPS") && cl_.clGetKernelSubGroupInfo &&
        cl_.clGetKernelSubGroupInfo(kernel, device_, CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE, sizeof probeItems,
                                    &probeItems, sizeof size, &size, nullptr) == CL_SUCCESS)
      description_.subGroupSize = size;
  }

  void readMacros(cl_kernel kernel) {
    const Owned<cl_command_queue> queue(cl_.clCreateCommandQueue(context_.get(), device_, 0, nullptr),
                                        cl_.clReleaseCommandQueue);
    std::string text(mostMacroBytes, '\0');
    const Owned<cl_mem> buffer(
        cl_.clCreateBuffer(context_.get(), CL_MEM_COPY_HOST_PTR, text.size(), text.data(), nullptr),
        cl_.clReleaseMemObject);
    cl_mem argument = buffer.get();
    if (!queue || !buffer || cl_.clSetKernelArg(kernel, 0, sizeof(cl_mem), static_cast<void*>(&argument)) ||
        cl_.clEnqueueNDRangeKernel(queue.get(), kernel, 1, nullptr, &probeItems, nullptr, 0, nullptr, nullptr) ||
        cl_.clEnqueueReadBuffer(queue.get(), argument, CL_TRUE, 0, text.size(), text.data(), 0, nullptr, nullptr))
      return;
    std::istringstream lines(text.substr(0, text.find('\0')));
    for (std::string name, value; std::getline(lines, name, ' ') && std::getline(lines, value);)
      if (isIdentifier(name))
        description_.macros.emplace(name, isPlainValue(value) && value != name ? value : unknownValue);
  }

  const cl_icd_dispatch& cl_;
  cl_device_id device_;
  Description& description_;
  Owned<cl_context> context_;
};

} // namespace

Description describeQueries(cl_device_id device) {
  const cl_icd_dispatch& cl = driverOf(device);
  Description description;
  cl_platform_id platform = nullptr;
  if (cl.clGetDeviceInfo(device, CL_DEVICE_PLATFORM, sizeof(cl_platform_id), static_cast<void*>(&platform), nullptr) ==
      CL_SUCCESS)
    askAll(description, Query::Subject::Platform, cl.clGetPlatformInfo, platform);
  askAll(description, Query::Subject::Device, cl.clGetDeviceInfo, device);
  description.subGroupSize =
      std::max(description.number("CL_DEVICE_WARP_SIZE_NV"), description.number("CL_DEVICE_WAVEFRONT_WIDTH_AMD"));
  return description;
}

Description describe(cl_device_id device, const std::string& options, const std::vector<std::string>& moreMacros) {
  Description description = describeQueries(device);
  Probe(device, description).run(options, moreMacros);
  return description;
}

} // namespace clarify::devices
