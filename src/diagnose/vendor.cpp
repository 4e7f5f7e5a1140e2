#include "diagnose/vendor.hpp"

#include "devices/installed.hpp"
#include "diagnose/headers.hpp"
#include "diagnose/vendor_objects.hpp"
#include "report/error_name.hpp"

#include <fmt/core.h>

#include <cstring>
#include <fstream>

namespace clarify::diagnose {
namespace {

using capture::Argument;

devices::Installed choose(const std::string& wanted) {
  std::string known;
  for (devices::Installed& device : devices::findInstalled()) {
    const std::string name = device.description.text("CL_PLATFORM_NAME");
    const bool isNumber = wanted.find_first_not_of("0123456789:") == std::string::npos;
    // PoCL calls itself so only in its version.
    const std::string names = name + '\n' + device.description.text("CL_PLATFORM_VERSION");
    if (isNumber ? device.number == wanted || device.number == wanted + ":0"
                 : strcasestr(names.c_str(), wanted.c_str()) != nullptr)
      return std::move(device);
    known += fmt::format("{}{} {}", known.empty() ? "" : ", ", device.number, name);
  }
  throw std::invalid_argument(fmt::format("no installed platform is called `{}`; there are {}", wanted, known));
}

/// A unit's headers on disk, for the time of a build.
class HeaderFolder {
public:
  explicit HeaderFolder(const capture::Unit& unit) {
    if (unit.headers.empty())
      return;
    std::string pattern = std::filesystem::temp_directory_path() / "clarify-headers-XXXXXX";
    if (!mkdtemp(pattern.data()))
      throw VendorError{CL_OUT_OF_HOST_MEMORY};
    root_ = pattern;
    const HeaderTree tree = headersOf(unit);
    for (const auto& [name, text] : tree.files) {
      std::error_code ignored;
      std::filesystem::create_directories(std::filesystem::path(root_ + name).parent_path(), ignored);
      std::ofstream(root_ + name, std::ios::binary) << text;
    }
    for (const std::string& folder : tree.folders)
      options += fmt::format(
          fmt::runtime((root_ + folder).find(' ') == std::string::npos ? "-I {}{} " : "-I \"{}{}\" "), root_, folder);
  }
  ~HeaderFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(root_, ignored);
  }
  HeaderFolder(const HeaderFolder&) = delete;

  std::string options;

private:
  std::string root_;
};

using ProgramHandle = std::shared_ptr<_cl_program>;

struct Built {
  ProgramHandle program;
  std::map<std::string, std::shared_ptr<_cl_kernel>> kernels;
};

} // namespace

struct Vendor::State {
  explicit State(cl_device_id device) : device(device), on{**reinterpret_cast<const cl_icd_dispatch* const*>(device)} {}

  ProgramHandle build(const capture::Program& program) const;
  cl_kernel kernelOf(const Command& command);
  void setArgument(cl_kernel kernel, cl_uint index, const Argument& argument, VendorObjects& objects) const;
  void launch(const Command& command, VendorObjects& objects);

  cl_device_id device;
  VendorQueue on;
  std::map<capture::Id, Built> programs;
};

ProgramHandle Vendor::State::build(const capture::Program& program) const {
  if (!program.opaque.empty())
    throw VendorError{CL_INVALID_PROGRAM};
  std::vector<ProgramHandle> parts;
  std::vector<cl_program> inputs;
  for (const capture::Unit& unit : program.units) {
    const char* source = unit.source.c_str();
    inputs.push_back(create(on.api.clCreateProgramWithSource, on.context, 1, &source, nullptr));
    parts.emplace_back(inputs.back(), on.api.clReleaseProgram);
    const HeaderFolder headers(unit);
    const std::string options = headers.options + unit.options;
    check(program.linkOptions ? on.api.clCompileProgram(inputs.back(), 1, &device, options.c_str(), 0, nullptr, nullptr,
                                                        nullptr, nullptr)
                              : on.api.clBuildProgram(inputs.back(), 1, &device, options.c_str(), nullptr, nullptr));
  }
  if (!program.linkOptions)
    return parts.front();
  return {create(on.api.clLinkProgram, on.context, 1, &device, program.linkOptions->c_str(), inputs.size(),
                 inputs.data(), nullptr, nullptr),
          on.api.clReleaseProgram};
}

cl_kernel Vendor::State::kernelOf(const Command& command) {
  const auto [entry, isNew] = programs.try_emplace(command.program->id);
  Built& built = entry->second;
  if (isNew)
    built.program = build(*command.program);
  if (!built.program)
    throw VendorError{CL_BUILD_PROGRAM_FAILURE};
  std::shared_ptr<_cl_kernel>& kernel = built.kernels[command.launch()->kernel];
  if (!kernel)
    kernel.reset(create(on.api.clCreateKernel, built.program.get(), command.launch()->kernel.c_str()),
                 on.api.clReleaseKernel);
  return kernel.get();
}

void Vendor::State::setArgument(cl_kernel kernel, cl_uint index, const Argument& argument,
                                VendorObjects& objects) const {
  const auto set = [&](std::size_t sizeBytes, const void* value) {
    check(on.api.clSetKernelArg(kernel, index, sizeBytes, value));
  };
  if (argument.kind == Argument::Kind::Value) {
    std::string value = argument.value;
    objects.pointers().translate(std::as_writable_bytes(std::span(value)));
    set(value.size(), value.data());
  } else if (argument.kind == Argument::Kind::Local) {
    set(argument.sizeBytes, nullptr);
  } else if (argument.kind == Argument::Kind::Sampler) {
    cl_sampler sampler = create(on.api.clCreateSampler, on.context, argument.normalizedCoordinates,
                                argument.addressingMode, argument.filterMode);
    objects.atEnd([this, sampler] { on.api.clReleaseSampler(sampler); });
    set(sizeof(cl_sampler), static_cast<const void*>(&sampler));
  } else if (std::byte* block = objects.svm(argument.memory)) {
    check(on.api.clSetKernelArgSVMPointer(kernel, index, block + argument.offsetBytes));
  } else {
    cl_mem object = argument.memory != 0 ? objects.handle(argument.memory) : nullptr;
    set(sizeof(cl_mem), static_cast<const void*>(&object));
  }
}

void Vendor::State::launch(const Command& command, VendorObjects& objects) {
  const capture::Launch& recorded = *command.launch();
  cl_kernel kernel = kernelOf(command);
  for (cl_uint index = 0; index < recorded.arguments.size(); ++index)
    setArgument(kernel, index, recorded.arguments[index], objects);
  std::vector<void*> indirect;
  indirect.reserve(recorded.indirect.size());
  for (const capture::Id id : recorded.indirect)
    indirect.push_back(objects.svm(id));
  if (!indirect.empty())
    check(on.api.clSetKernelExecInfo(kernel, CL_KERNEL_EXEC_INFO_SVM_PTRS, indirect.size() * sizeof(void*),
                                     static_cast<const void*>(indirect.data())));
  const bool hasOffset = recorded.offset != capture::Size3{};
  check(on.api.clEnqueueNDRangeKernel(on.queue, kernel, recorded.dimensions,
                                      hasOffset ? recorded.offset.data() : nullptr, recorded.global.data(),
                                      recorded.local ? recorded.local->data() : nullptr, 0, nullptr, nullptr));
  check(on.api.clFinish(on.queue));
}

Vendor::Vendor(const std::string& platform) : state_(std::make_unique<State>(choose(platform).handle)) {
  VendorQueue& on = state_->on;
  try {
    on.context = create(on.api.clCreateContext, nullptr, 1, &state_->device, nullptr, nullptr);
    on.queue = create(on.api.clCreateCommandQueue, on.context, state_->device, 0);
  } catch (const VendorError& error) {
    throw std::runtime_error(fmt::format("the platform `{}` cannot make a context and a queue: {}", platform,
                                         report::errorName(error.code)));
  }
}

Vendor::~Vendor() {
  state_->programs.clear();
  state_->on.api.clReleaseCommandQueue(state_->on.queue);
  state_->on.api.clReleaseContext(state_->on.context);
}

capture::Device Vendor::describe() const {
  const devices::Description device = devices::describe(state_->device);
  return {0,
          device.text("CL_PLATFORM_NAME"),
          device.text("CL_PLATFORM_VERSION"),
          device.text("CL_DEVICE_NAME"),
          device.text("CL_DRIVER_VERSION"),
          devices::toJson(device)};
}

std::uint32_t Vendor::subGroupSize(const Command& command) {
  const capture::Launch& launch = *command.launch();
  const auto mentions = [](const capture::Unit& unit) {
    return unit.source.find("sub_group") != std::string::npos || !unit.headers.empty();
  };
  std::size_t size = 0;
  try {
    if (launch.local && state_->on.api.clGetKernelSubGroupInfo && std::ranges::any_of(command.program->units, mentions))
      check(state_->on.api.clGetKernelSubGroupInfo(
          state_->kernelOf(command), state_->device, CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE,
          std::min(launch.dimensions, 3U) * sizeof size, launch.local->data(), sizeof size, &size, nullptr));
  } catch (const VendorError&) {
    return 0;
  }
  return size;
}

capture::End Vendor::run(const Command& command) {
  capture::End end{.id = command.begin.id};
  try {
    VendorObjects objects(state_->on, command);
    objects.make();
    if (command.launch())
      state_->launch(command, objects);
    else
      runTransfer(state_->on, command, objects, end);
    end.after = objects.snapshots();
  } catch (const VendorError& error) {
    return {.id = end.id, .status = error.code};
  }
  return end;
}

void Vendor::release(capture::Id program) { state_->programs.erase(program); }

} // namespace clarify::diagnose
