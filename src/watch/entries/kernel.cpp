// Making kernels, setting their arguments and launching them.

#include "watch/checks/api_error.hpp"
#include "watch/checks/host_memory.hpp"
#include "watch/checks/object_lifetime.hpp"
#include "watch/checks/transfer_in_flight.hpp"
#include "watch/command.hpp"
#include "watch/entries/entries.hpp"

#include <algorithm>
#include <cstring>

namespace clarify::watch {
namespace {

using compiler::ParameterKind;

void describe(Kernel& kernel) {
  const Table& table = kernel.driver->table();
  kernel.arguments.resize(ask<cl_uint>(table.clGetKernelInfo, kernel, CL_KERNEL_NUM_ARGS));
  Unlock unlock;
  kernel.info = kernel.driver->describe(static_cast<cl_kernel>(kernel.inner));
  if (Driver::FootprintFinder finder = kernel.driver->footprintFinderOf(static_cast<cl_kernel>(kernel.inner)))
    kernel.footprintFinder = std::make_shared<Driver::FootprintFinder>(std::move(finder));
  std::array<char, 1024> name{};
  table.clGetKernelInfo(static_cast<cl_kernel>(kernel.inner), CL_KERNEL_FUNCTION_NAME, name.size() - 1, name.data(),
                        nullptr);
  kernel.name = name.data();
}

cl_kernel createKernel(cl_program handle, const char* name, cl_int* status) {
  return enter<&Table::clCreateKernel>(Purpose::Work, status, [&](auto& call) {
    api_error::onKernelWanted(call, call.resolve(handle).get());
    std::shared_ptr<Kernel> kernel = call.wrap(call.forward(handle, name));
    if (kernel)
      describe(*kernel);
    return handleOf<cl_kernel>(kernel);
  });
}

cl_int createKernelsInProgram(cl_program handle, cl_uint capacity, cl_kernel* kernels, cl_uint* countOut) {
  return enter<&Table::clCreateKernelsInProgram>(Purpose::Work, [&](auto& call) {
    api_error::onKernelWanted(call, call.resolve(handle).get());
    cl_uint count = 0;
    if (call.forward(handle, capacity, kernels, &count) != CL_SUCCESS)
      return;
    for (cl_uint index = 0; kernels != nullptr && index < std::min(count, capacity); ++index) {
      std::shared_ptr<Kernel> kernel = call.wrap(kernels[index]);
      describe(*kernel);
      kernels[index] = handleOf<cl_kernel>(kernel);
    }
    if (countOut != nullptr)
      *countOut = count;
  });
}

cl_kernel cloneKernel(cl_kernel handle, cl_int* status) {
  return enter<&Table::clCloneKernel>(Purpose::Prepare, status, [&](auto& call) {
    std::shared_ptr<Kernel> original = call.resolve(handle);
    std::shared_ptr<Kernel> clone = call.wrap(call.forward(handle), original ? original->parent : nullptr);
    if (clone) {
      describe(*clone);
      clone->arguments = original->arguments;
      for (KernelArgument& argument : clone->arguments)
        argument.launched = true;
    }
    return handleOf<cl_kernel>(clone);
  });
}

/// The kind of handle that a value of a pointer's size is, if it is one. Without the driver's word on the parameter,
/// any value that equals one of our handles is taken for it.
std::optional<Kind> handleKindOf(const compiler::Parameter* parameter, const void* value) {
  if (parameter == nullptr) {
    Handle* handle = findHandle(value);
    bool isArgument = handle != nullptr && (handle->kind == Kind::Memory || handle->kind == Kind::Sampler);
    return isArgument ? std::optional(handle->kind) : std::nullopt;
  }
  if (parameter->kind == ParameterKind::Value)
    return std::nullopt;
  return parameter->kind == ParameterKind::Sampler ? Kind::Sampler : Kind::Memory;
}

void keepArgument(Call& call, Kernel* kernel, cl_uint index, KernelArgument given, Storage* storage) {
  if (kernel == nullptr || index >= kernel->arguments.size())
    return;
  KernelArgument& argument = kernel->arguments[index];
  if (!call.succeeded()) {
    argument.failure = call.failure();
    return;
  }
  given.site = call.site();
  object_lifetime::onArgumentReplaced(argument, given);
  argument = std::move(given);
  if (const compiler::Parameter* parameter = kernel->parameter(index); storage != nullptr && parameter != nullptr)
    storage->argumentName = parameter->name;
}

cl_int setKernelArg(cl_kernel handle, cl_uint index, std::size_t size, const void* value) {
  return enter<&Table::clSetKernelArg>(Purpose::Work, [&](auto& call) {
    std::shared_ptr<Kernel> kernel = call.resolve(handle);
    KernelArgument given{.kind = KernelArgument::Kind::Value};
    std::shared_ptr<Object> object;
    const bool exists = kernel && index < kernel->arguments.size();
    const compiler::Parameter* parameter = exists ? kernel->parameter(index) : nullptr;
    // The driver refuses a value for local memory without reading it.
    if (exists && value != nullptr && (parameter == nullptr || parameter->space != compiler::AddressSpace::Local)) {
      if (parameter != nullptr && parameter->kind == ParameterKind::Value) {
        given.variable = host_memory::vetValue(call, value, size, parameter->sizeBytes);
        // The driver refuses a wrong size without reading.
        if (parameter->sizeBytes == size)
          transfer_in_flight::onReadByCall(call, Region(0, size).from(value));
      } else {
        host_memory::vetAddress(call, value, std::min(size, sizeof given.bits));
      }
      std::memcpy(&given.bits, value, std::min(size, sizeof given.bits));
      const void* address = bytesAt(given.bits);
      bool mayBeNull = parameter != nullptr && parameter->access == compiler::ImageAccess::None;
      auto kind = size == sizeof address ? handleKindOf(parameter, address) : std::nullopt;
      if (kind && (address != nullptr || !mayBeNull))
        object = call.resolve(address, *kind, CL_SUCCESS);
    }
    call.forward(handle, index, size, object ? &object->inner : value);
    if (object) {
      given.kind = KernelArgument::Kind::Object;
      given.generation = object->handle->generation;
    }
    bool isMemory = object && object->handle->kind == Kind::Memory;
    keepArgument(call, kernel.get(), index, std::move(given),
                 isMemory ? static_cast<Memory&>(*object).storage.get() : nullptr);
  });
}

cl_int setKernelArgSvmPointer(cl_kernel handle, cl_uint index, const void* pointer) {
  return enter<&Table::clSetKernelArgSVMPointer>(Purpose::Work, [&](auto& call) {
    std::shared_ptr<Kernel> kernel = call.resolve(handle);
    call.forward(handle, index, pointer);
    std::shared_ptr<Storage> block = svmBlockAt(addressOf(pointer));
    auto kind = block ? KernelArgument::Kind::Svm : KernelArgument::Kind::Value;
    keepArgument(call, kernel.get(), index, {.kind = kind, .bits = addressOf(pointer), .svmBlock = block}, block.get());
  });
}

/// Narrows an access to all of an argument by what is known of the kernel.
void addArgument(Command& launch, std::size_t index, Access access, cl_mem_flags flags, std::uint64_t elementBytes) {
  access.argument = index;
  access.reads = (flags & CL_MEM_WRITE_ONLY) == 0;
  access.writes = (flags & CL_MEM_READ_ONLY) == 0;
  access.extent = Access::Extent::Unknown;
  const compiler::Parameter* parameter = launch.kernel->parameter(index);
  if (parameter != nullptr && parameter->kind == ParameterKind::Pointer)
    access.footprint = launch.footprint.get();
  if (parameter != nullptr && parameter->access == compiler::ImageAccess::None) {
    access.writes &= !parameter->isConst && parameter->space != compiler::AddressSpace::Constant;
  } else if (parameter != nullptr) {
    access.reads &= parameter->access != compiler::ImageAccess::WriteOnly;
    access.writes &= parameter->access != compiler::ImageAccess::ReadOnly;
    elementBytes = parameter->kind == ParameterKind::Pointer ? parameter->sizeBytes : elementBytes;
    bool spansAll = elementBytes != 0 && launch.workItems >= access.region.sizeBytes() / elementBytes;
    access.extent = spansAll ? Access::Extent::Presumed : Access::Extent::Some;
  }
  if (access.reads || access.writes)
    launch.accesses.push_back(std::move(access));
}

void addArguments(Command& launch, cl_kernel handle, std::uint64_t workItems, compiler::LaunchShape shape) {
  launch.kernel = launch.call.resolve(handle);
  launch.workItems = workItems;
  if (!launch.kernel)
    return;
  if (launch.kernel->footprintFinder) {
    shape.values.reserve(launch.kernel->arguments.size());
    for (const KernelArgument& argument : launch.kernel->arguments)
      shape.values.push_back(argument.bits);
    launch.footprint = std::make_shared<LaunchFootprint>(launch.kernel->footprintFinder, std::move(shape));
  }
  launch.accesses.reserve(launch.kernel->arguments.size());
  for (std::size_t index = 0; index < launch.kernel->arguments.size(); ++index) {
    object_lifetime::vetArgument(launch.call, *launch.kernel, index);
    const KernelArgument& argument = launch.kernel->arguments[index];
    if (argument.kind == KernelArgument::Kind::Svm) {
      std::shared_ptr<Storage> block = argument.svmBlock.lock();
      std::uint64_t offset = argument.bits - block->svmAddress;
      addArgument(launch, index, {block, {offset, block->sizeBytes - offset}}, 0, 0);
    } else if (argument.kind == KernelArgument::Kind::Object) {
      if (const Handle* object = findHandle(bytesAt(argument.bits)); object->kind == Kind::Memory) {
        auto& memory = static_cast<const Memory&>(*object->object);
        addArgument(launch, index, {memory.storage, memory.bytes}, memory.flags, memory.elementBytes);
      }
    }
  }
}

cl_int enqueueNdRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const std::size_t* offset,
                            const std::size_t* global, const std::size_t* local, cl_uint waitCount,
                            const cl_event* waits, cl_event* event) {
  return enter<&Table::clEnqueueNDRangeKernel>(Purpose::Work, [&](auto& call) {
    Command launch(call, Command::Type::Launch, queue, {waitCount, waits, event});
    std::uint64_t workItems = global != nullptr && dimensions <= 3 ? 1 : 0;
    compiler::LaunchShape shape;
    for (cl_uint dimension = 0; workItems != 0 && dimension < dimensions; ++dimension) {
      workItems *= shape.global[dimension] = global[dimension];
      launch.firstWorkItem += shape.offset[dimension] = offset != nullptr ? offset[dimension] : 0;
      shape.local[dimension] = local != nullptr ? local[dimension] : 0;
    }
    transfer_in_flight::onReadByCall(call, Region(0, dimensions * sizeof *global).from(global));
    addArguments(launch, kernel, workItems, std::move(shape));
    if (workItems == 0)
      launch.accesses.clear();
    launch.submit(call, queue, kernel, dimensions, offset, global, local);
  });
}

cl_int enqueueTask(cl_command_queue queue, cl_kernel kernel, cl_uint waitCount, const cl_event* waits,
                   cl_event* event) {
  return enter<&Table::clEnqueueTask>(Purpose::Work, [&](auto& call) {
    Command launch(call, Command::Type::Launch, queue, {waitCount, waits, event});
    addArguments(launch, kernel, 1, {.local = {1, 1, 1}});
    launch.submit(call, queue, kernel);
  });
}

cl_int enqueueNativeKernel(cl_command_queue queue, void (*function)(void*), void* arguments, std::size_t size,
                           cl_uint memoryCount, const cl_mem* memory, const void** places, cl_uint waitCount,
                           const cl_event* waits, cl_event* event) {
  return enter<&Table::clEnqueueNativeKernel>(Purpose::Work, [&](auto& call) {
    Command command(call, Command::Type::Opaque, queue, {waitCount, waits, event});
    auto inner = call.unwrap(memoryCount, memory);
    for (cl_uint index = 0; inner && index < memoryCount; ++index)
      if (std::shared_ptr<Memory> object = call.resolve(memory[index]))
        command.accesses.push_back({object->storage, object->bytes, false, true, Access::Extent::Unknown});
    command.submit(call, queue, function, arguments, size, memoryCount, inner.get(), places);
  });
}

} // namespace

void addKernelEntries(Table& table) {
  table.clCreateKernel = createKernel;
  table.clCreateKernelsInProgram = createKernelsInProgram;
  table.clCloneKernel = cloneKernel;
  table.clSetKernelArg = setKernelArg;
  table.clSetKernelArgSVMPointer = setKernelArgSvmPointer;
  table.clEnqueueNDRangeKernel = enqueueNdRangeKernel;
  table.clEnqueueTask = enqueueTask;
  table.clEnqueueNativeKernel = enqueueNativeKernel;
  addPlainEntries<Purpose::Prepare, &Table::clSetKernelExecInfo>(table);
}

} // namespace clarify::watch
