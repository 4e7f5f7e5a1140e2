#include "api/capabilities.hpp"
#include "api/entry_points.hpp"
#include "api/local_size.hpp"
#include "api/memory_rules.hpp"
#include "api/program_rules.hpp"
#include "compiler/device_limits.hpp"
#include "runtime/saturating.hpp"

#include <algorithm>

namespace clarify::api {
namespace {

using runtime::NdRange;
using runtime::UnusableArgument;

/// Without its local size. A null `global` is an empty range.
NdRange readRange(cl_uint dimensions, const size_t* offset, const size_t* global) {
  require(dimensions >= 1 && dimensions <= 3, CL_INVALID_WORK_DIMENSION, "work_dim is {}, not 1, 2 or 3", dimensions);
  NdRange range{.dimensions = dimensions};
  std::uint64_t items = 1;
  for (cl_uint i = 0; i < dimensions; ++i) {
    range.global[i] = global ? global[i] : 0;
    range.offset[i] = offset ? offset[i] : 0;
    require(range.offset[i] <= SIZE_MAX - range.global[i], CL_INVALID_GLOBAL_OFFSET,
            "global_work_offset[{0}] {1} plus global_work_size[{0}] {2} does not fit in a size_t", i, range.offset[i],
            range.global[i]);
    items = runtime::saturatingMultiplyAdd(items, range.global[i]);
  }
  if (items > PTRDIFF_MAX)
    throw ApiError{
        CL_INVALID_GLOBAL_WORK_SIZE,
        fmt::format("global_work_size {} has 2^63 work-items or more", formatSizes(range.global, dimensions)),
        "it must be an array of size_t, with work_dim elements, none converted from a negative number"};
  return range;
}

Size3 readLocalSize(const compiler::KernelInfo& kernel, const NdRange& range, const size_t* local) {
  if (!local)
    return kernel.requiredLocalSize[0] != 0 ? kernel.requiredLocalSize
                                            : fitLocalSize(runtime::chooseLocalSize(range.global));
  Size3 size{1, 1, 1};
  std::copy_n(local, range.dimensions, size.begin());
  return size;
}

runtime::BoundLaunch bindArguments(const Kernel& kernel) {
  try {
    return kernel.bindLaunch();
  } catch (const UnusableArgument& unusable) {
    std::string argument = describeArgument(kernel, unusable.index);
    if (unusable.reason == UnusableArgument::Reason::NeverSet)
      throw ApiError{CL_INVALID_KERNEL_ARGS, argument + " has not been set",
                     "call clSetKernelArg for each argument, and check what it returns"};
    throw ApiError{CL_INVALID_KERNEL_ARGS,
                   fmt::format("{} was set to {} since", argument,
                               unusable.reason == UnusableArgument::Reason::Freed
                                   ? "an SVM block that has been freed"
                                   : "a memory object that has been released"),
                   "a kernel does not keep its arguments alive: let go of them only after the enqueue"};
  }
}

void requireResources(const Kernel& kernel) {
  const compiler::KernelInfo& info = kernel.info();
  std::uint64_t localBytes = kernel.localBytes();
  const std::uint64_t mostLocalBytes = deviceLimit(CL_DEVICE_LOCAL_MEM_SIZE);
  require(localBytes <= mostLocalBytes, CL_OUT_OF_RESOURCES,
          "kernel `{}` needs {} bytes of local memory, {} of them for its own variables, but CL_DEVICE_LOCAL_MEM_SIZE "
          "is {}",
          info.name, localBytes, info.localBytes, mostLocalBytes);
  require(info.privateBytes <= limits::privateMemoryBytes, CL_OUT_OF_RESOURCES,
          "kernel `{}` needs {} bytes of private memory for each work-item, but the limit is {}", info.name,
          info.privateBytes, limits::privateMemoryBytes);
}

void submitLaunch(Enqueue& enqueue, cl_command_type type, const Kernel& kernel, NdRange range, const size_t* local) {
  runtime::BoundLaunch bound = bindArguments(kernel);
  if (std::ranges::min(range.global) == 0)
    return enqueue.submitEmpty(type);
  range.local = readLocalSize(kernel.info(), range, local);
  requireLocalSize(kernel.info(), range);
  requireResources(kernel);
  range.subGroupSize = kernel.subGroupSize();
  bound.launch.range = range;
  enqueue.submit(type, CL_FALSE, std::move(bound));
}

cl_int CL_API_CALL clEnqueueNDRangeKernel(cl_command_queue queueHandle, cl_kernel handle, cl_uint dimensions,
                                          const size_t* offset, const size_t* global, const size_t* local,
                                          cl_uint waitCount, const cl_event* waitHandles, cl_event* eventOut) {
  return apiCall(__func__, [&] {
    Enqueue enqueue(queueHandle, waitCount, waitHandles, eventOut);
    Ref<Kernel> kernel = enqueue.resolve<Kernel>(handle, "kernel");
    submitLaunch(enqueue, CL_COMMAND_NDRANGE_KERNEL, *kernel, readRange(dimensions, offset, global), local);
  });
}

cl_int CL_API_CALL clEnqueueTask(cl_command_queue queueHandle, cl_kernel handle, cl_uint waitCount,
                                 const cl_event* waitHandles, cl_event* eventOut) {
  return apiCall(__func__, [&] {
    Enqueue enqueue(queueHandle, waitCount, waitHandles, eventOut);
    const size_t one = 1;
    submitLaunch(enqueue, CL_COMMAND_TASK, *enqueue.resolve<Kernel>(handle, "kernel"), NdRange{}, &one);
  });
}

} // namespace

void addLaunchEntryPoints(cl_icd_dispatch& table) {
  table.clEnqueueNDRangeKernel = clEnqueueNDRangeKernel;
  table.clEnqueueTask = clEnqueueTask;
}

} // namespace clarify::api
