// Kernels, their arguments and their launches.

#include "record/entries.hpp"
#include "record/sequence.hpp"
#include "report/reporter.hpp"

#include <algorithm>
#include <cstring>

namespace clarify::record {
namespace {

using Kind = capture::Argument::Kind;

/// An argument that our compiler says is only read is read back all the same up to this size, where that is cheap.
constexpr std::uint64_t mostRereadBytes = capture::chunkBytes;

struct Argument {
  capture::Argument shape; ///< Without the id of its object.
  std::weak_ptr<Memory> memory;
  const char* obstacle = "an argument was not set through the core API";
};

struct Kernel {
  std::shared_ptr<Program> program;
  std::string name;
  std::vector<Argument> arguments;
  std::vector<const void*> indirect;
  bool usesSystemSvm = false;

  std::shared_ptr<Executable> executableFor(cl_device_id device) const {
    return (program ? *program : Program()).executableFor(device);
  }
};

using Kernels = Registry<cl_kernel, Kernel, &Table::clRetainKernel, &Table::clReleaseKernel>;
using Samplers = Registry<cl_sampler, capture::Argument, &Table::clRetainSampler, &Table::clReleaseSampler>;

void adoptSampler(cl_sampler handle) {
  auto property = [&](cl_sampler_info name) { return ask<cl_uint, &Table::clGetSamplerInfo>(handle, name); };
  Samplers::add(handle, {.kind = Kind::Sampler,
                         .normalizedCoordinates = property(CL_SAMPLER_NORMALIZED_COORDS) != 0,
                         .addressingMode = property(CL_SAMPLER_ADDRESSING_MODE),
                         .filterMode = property(CL_SAMPLER_FILTER_MODE)});
}

void adoptKernel(cl_kernel handle) {
  Kernels::add(handle, {Programs::find(ask<cl_program, &Table::clGetKernelInfo>(handle, CL_KERNEL_PROGRAM)),
                        askText<&Table::clGetKernelInfo>(handle, CL_KERNEL_FUNCTION_NAME),
                        std::vector<Argument>(ask<cl_uint, &Table::clGetKernelInfo>(handle, CL_KERNEL_NUM_ARGS))});
}

cl_int createKernelsInProgram(cl_program program, cl_uint capacity, cl_kernel* kernels, cl_uint* countOut) {
  cl_uint count = 0;
  cl_int status = vendorOf(program).clCreateKernelsInProgram(program, capacity, kernels, &count);
  auto lock = session::lock();
  if (status == CL_SUCCESS && kernels != nullptr)
    std::for_each_n(kernels, std::min(count, capacity), adoptKernel);
  if (status == CL_SUCCESS && countOut != nullptr)
    *countOut = count;
  return status;
}

cl_kernel cloneKernel(cl_kernel original, cl_int* status) {
  cl_kernel clone = vendorOf(original).clCloneKernel(original, status);
  auto lock = session::lock();
  if (std::shared_ptr<Kernel> kernel = Kernels::find(original); kernel && clone != nullptr)
    Kernels::add(clone, *kernel);
  return clone;
}

void keepArgument(const void* handle, cl_uint index, Argument argument) {
  if (std::shared_ptr<Kernel> kernel = Kernels::find(handle); kernel && index < kernel->arguments.size())
    kernel->arguments[index] = std::move(argument);
}

Argument argumentOf(std::size_t size, const void* value) {
  if (value == nullptr)
    return {{.kind = Kind::Local, .sizeBytes = size}, {}, nullptr};
  const void* handle = nullptr;
  if (size == sizeof handle)
    std::memcpy(static_cast<void*>(&handle), value, size);
  if (std::shared_ptr<Memory> memory = Memories::find(handle))
    return {{.kind = Kind::Memory}, memory, nullptr};
  if (std::shared_ptr<capture::Argument> sampler = Samplers::find(handle))
    return {*sampler, {}, nullptr};
  return {{.value = std::string(static_cast<const char*>(value), size)}, {}, nullptr};
}

cl_int setKernelArg(cl_kernel kernel, cl_uint index, std::size_t size, const void* value) {
  cl_int status = vendorOf(kernel).clSetKernelArg(kernel, index, size, value);
  auto lock = session::lock();
  if (status == CL_SUCCESS)
    keepArgument(kernel, index, argumentOf(size, value));
  return status;
}

cl_int setKernelArgSvmPointer(cl_kernel kernel, cl_uint index, const void* pointer) {
  cl_int status = vendorOf(kernel).clSetKernelArgSVMPointer(kernel, index, pointer);
  auto lock = session::lock();
  Argument argument{{.value = std::string(sizeof pointer, '\0')}, {}, nullptr};
  if (std::shared_ptr<Memory> memory = svmAt(pointer))
    argument = {
        {.kind = Kind::Memory, .offsetBytes = reinterpret_cast<std::uintptr_t>(pointer) - memory->shape.svmAddress},
        memory,
        nullptr};
  else if (pointer != nullptr)
    argument.obstacle = "an argument points to memory that clSVMAlloc did not give";
  if (status == CL_SUCCESS)
    keepArgument(kernel, index, std::move(argument));
  return status;
}

cl_int setKernelExecInfo(cl_kernel handle, cl_kernel_exec_info name, std::size_t size, const void* value) {
  cl_int status = vendorOf(handle).clSetKernelExecInfo(handle, name, size, value);
  auto lock = session::lock();
  std::shared_ptr<Kernel> kernel = Kernels::find(handle);
  if (status != CL_SUCCESS || !kernel || value == nullptr)
    return status;
  if (const auto* pointers = static_cast<const void* const*>(value); name == CL_KERNEL_EXEC_INFO_SVM_PTRS)
    kernel->indirect.assign(pointers, std::next(pointers, size / sizeof(void*)));
  if (name == CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM)
    kernel->usesSystemSvm = *static_cast<const cl_bool*>(value) != CL_FALSE;
  return status;
}

const compiler::KernelInfo* infoOf(const Kernel& kernel, Executable& executable, cl_device_id device) {
  const compiler::KernelInfo* info = executable.kernelInfo(device, kernel.name);
  return info != nullptr && info->parameters.size() == kernel.arguments.size() ? info : nullptr;
}

/// Gives the ids too, since a launch names objects in its arguments.
void addArguments(Command& command, capture::Launch& launch, const Kernel& kernel, const compiler::KernelInfo* info) {
  Recording& recording = *command.recording;
  auto use = [&](const std::shared_ptr<Memory>& memory, bool isOnlyRead) -> capture::Id {
    if (!memory)
      return recording.leaveOut("an argument has been released"), 0;
    // Pipes and atomics in SVM let a kernel wait for the host, or for a later kernel.
    command.isLoose |= !memory->opaque.empty();
    recording.use({memory, memory->extent(), !isOnlyRead || memory->shape.sizeBytes <= mostRereadBytes});
    return recording.isLeftOut() ? 0 : memory->announce();
  };
  for (const Argument& argument : kernel.arguments) {
    bool isOnlyRead =
        info != nullptr && info->parameters[launch.arguments.size()].access == compiler::ImageAccess::ReadOnly;
    capture::Argument& given = launch.arguments.emplace_back(argument.shape);
    if (argument.obstacle != nullptr)
      recording.leaveOut(argument.obstacle);
    if (given.kind == Kind::Memory)
      given.memory = use(argument.memory.lock(), isOnlyRead);
  }
  for (const void* pointer : kernel.indirect)
    if (std::shared_ptr<Memory> memory = svmAt(pointer))
      launch.indirect.push_back(use(memory, false));
}

std::uint32_t subGroupSizeOf(cl_kernel kernel, cl_device_id device, const capture::Launch& launch) {
  std::size_t size = 0;
  if (launch.local && ask<cl_uint, &Table::clGetDeviceInfo>(device, CL_DEVICE_MAX_NUM_SUB_GROUPS) != 0)
    vendorOf(kernel).clGetKernelSubGroupInfo(kernel, device, CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE,
                                             launch.dimensions * sizeof(std::size_t), launch.local->data(), sizeof size,
                                             &size, nullptr);
  return size;
}

/// `launch` has only its range.
Command describeLaunch(const char* function, cl_command_queue queue, cl_kernel handle, capture::Launch launch,
                       Waits waits, cl_event* event) {
  Command command{queue, waits, event};
  std::shared_ptr<Kernel> kernel = Kernels::find(handle);
  if (!kernel)
    return command;
  Recording& recording = *(command.recording = std::make_unique<Recording>(function, queue));
  launch.kernel = kernel->name;
  recording.work = launch;
  recording.executable = kernel->executableFor(recording.device());
  if (!report::selectLaunch(kernel->name))
    recording.leaveOut("");
  if (!recording.isLeftOut() && !recording.executable->obstacle(recording.device()).empty())
    recording.leaveOut(recording.executable->obstacle(recording.device()));
  if (kernel->usesSystemSvm)
    recording.leaveOut("it may reach any memory of the host");
  if (launch.dimensions < 1 || launch.dimensions > 3)
    recording.leaveOut("it has neither 1, 2 nor 3 dimensions");
  addArguments(command, launch, *kernel,
               recording.isLeftOut() ? nullptr : infoOf(*kernel, *recording.executable, recording.device()));
  if (!recording.isLeftOut() && recording.executable->mayUseSubGroups())
    launch.subGroupSize = subGroupSizeOf(handle, recording.device(), launch);
  recording.work = std::move(launch);
  return command;
}

cl_int enqueueNdRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const std::size_t* offset,
                            const std::size_t* global, const std::size_t* local, cl_uint waitCount,
                            const cl_event* waitList, cl_event* eventOut) {
  capture::Launch launch{.dimensions = dimensions};
  if (local != nullptr)
    launch.local = {1, 1, 1};
  for (cl_uint axis = 0; dimensions <= 3 && axis < dimensions; ++axis) {
    launch.offset[axis] = offset != nullptr ? offset[axis] : 0;
    launch.global[axis] = global != nullptr ? global[axis] : 0;
    if (local != nullptr)
      (*launch.local)[axis] = local[axis];
  }
  auto lock = session::lock();
  return submit(lock, describeLaunch("clEnqueueNDRangeKernel", queue, kernel, launch, {waitCount, waitList}, eventOut),
                [&](cl_bool, Waits waits, cl_event* event) {
                  return vendorOf(queue).clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, global, local,
                                                                waits.count, waits.events, event);
                });
}

cl_int enqueueTask(cl_command_queue queue, cl_kernel kernel, cl_uint waitCount, const cl_event* waitList,
                   cl_event* eventOut) {
  auto lock = session::lock();
  return submit(lock,
                describeLaunch("clEnqueueTask", queue, kernel, {.local = {{1, 1, 1}}}, {waitCount, waitList}, eventOut),
                [&](cl_bool, Waits waits, cl_event* event) {
                  return vendorOf(queue).clEnqueueTask(queue, kernel, waits.count, waits.events, event);
                });
}

} // namespace

std::optional<compiler::KernelInfo> describeKernel(cl_kernel handle) {
  auto lock = session::lock();
  std::shared_ptr<Kernel> kernel = Kernels::find(handle);
  auto* program = ask<cl_program, &Table::clGetKernelInfo>(handle, CL_KERNEL_PROGRAM);
  std::vector<cl_device_id> devices = askList<cl_device_id, &Table::clGetProgramInfo>(program, CL_PROGRAM_DEVICES);
  if (!kernel || devices.empty())
    return std::nullopt;
  std::shared_ptr<Executable> executable = kernel->executableFor(devices.front());
  const compiler::KernelInfo* info = infoOf(*kernel, *executable, devices.front());
  return info != nullptr ? std::optional(*info) : std::nullopt;
}

void noteUnseenArgument(const void* handle, cl_uint index) { keepArgument(handle, index, {}); }

void addKernelEntries(Table& table) {
  Kernels::addEntries(table);
  Samplers::addEntries(table);
  interceptCreation<adoptSampler, &Table::clCreateSampler, &Table::clCreateSamplerWithProperties>(table);
  interceptCreation<adoptKernel, &Table::clCreateKernel>(table);
  intercept(table.clCreateKernelsInProgram, createKernelsInProgram);
  intercept(table.clCloneKernel, cloneKernel);
  intercept(table.clSetKernelArg, setKernelArg);
  intercept(table.clSetKernelArgSVMPointer, setKernelArgSvmPointer);
  intercept(table.clSetKernelExecInfo, setKernelExecInfo);
  intercept(table.clEnqueueNDRangeKernel, enqueueNdRangeKernel);
  intercept(table.clEnqueueTask, enqueueTask);
}

} // namespace clarify::record
