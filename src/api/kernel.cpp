#include "api/capabilities.hpp"
#include "api/entry_points.hpp"
#include "api/info_writer.hpp"
#include "api/program_rules.hpp"
#include "api/stand_in.hpp"
#include "runtime/transfer.hpp"
#include "support/rounding.hpp"
#include "support/volume.hpp"

#include <algorithm>

namespace clarify::api {
namespace {

using compiler::AddressSpace;
using compiler::ImageAccess;
using compiler::KernelInfo;
using compiler::Parameter;
using runtime::Size3;

[[noreturn]] void failUnknownKernel(const char* name, const std::vector<KernelInfo>& kernels) {
  constexpr std::size_t maxListed = 12;
  std::string known;
  for (const KernelInfo& kernel : kernels | std::views::take(maxListed))
    known += fmt::format("{}`{}`", known.empty() ? "" : ", ", kernel.name);
  fail(CL_INVALID_KERNEL_NAME, "the program has no kernel named `{}`; it has {}{}", name,
       known.empty() ? "none" : known, kernels.size() > maxListed ? ", ..." : "");
}

/// The queries that take a device allow NULL, since there is only one.
Ref<Kernel> resolveOnDevice(cl_kernel handle, cl_device_id device) {
  Ref<Kernel> kernel = resolve<Kernel>(handle, "kernel");
  requireDevice(device ? device : deviceId());
  return kernel;
}

void queryKernel(const Kernel& kernel, cl_kernel_info name, InfoWriter out) {
  switch (name) {
  case CL_KERNEL_FUNCTION_NAME: return out.text(kernel.info().name);
  case CL_KERNEL_NUM_ARGS: return out.value<cl_uint>(kernel.info().parameters.size());
  case CL_KERNEL_REFERENCE_COUNT: return out.value<cl_uint>(HandleTable::applicationReferences(kernel));
  case CL_KERNEL_CONTEXT: return out.value<cl_context>(handleOf(&kernel.context()));
  case CL_KERNEL_PROGRAM: return out.value<cl_program>(handleOf(&kernel.program()));
  case CL_KERNEL_ATTRIBUTES: return out.text(kernel.info().attributes);
  default: failUnknownQuery(name, "a kernel");
  }
}

std::uint64_t maxGroupSize() { return deviceLimit(CL_DEVICE_MAX_WORK_GROUP_SIZE); }

void queryWorkGroup(const Kernel& kernel, cl_kernel_work_group_info name, InfoWriter out) {
  const Size3& required = kernel.info().requiredLocalSize;
  switch (name) {
  case CL_KERNEL_WORK_GROUP_SIZE:
    return out.value<size_t>(std::min(required[0] != 0 ? volume(required) : SIZE_MAX, maxGroupSize()));
  case CL_KERNEL_COMPILE_WORK_GROUP_SIZE: return out.array<size_t>(required);
  case CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE: return out.value<size_t>(kernel.subGroupSize());
  case CL_KERNEL_LOCAL_MEM_SIZE: return out.value<cl_ulong>(kernel.localBytes());
  case CL_KERNEL_PRIVATE_MEM_SIZE: return out.value<cl_ulong>(kernel.info().privateBytes);
  case CL_KERNEL_GLOBAL_WORK_SIZE:
    fail(CL_INVALID_VALUE, "CL_KERNEL_GLOBAL_WORK_SIZE is only for built-in kernels and custom devices");
  default: failUnknownQuery(name, "a kernel's work-groups");
  }
}

/// A local size of one to three dimensions.
Size3 readLocalSize(size_t sizeBytes, const void* input) {
  requirePointer(input, "input_value");
  require(sizeBytes != 0 && sizeBytes <= sizeof(Size3) && sizeBytes % sizeof(size_t) == 0, CL_INVALID_VALUE,
          "input_value_size is {}, not that of one to three size_t", sizeBytes);
  Size3 size{1, 1, 1};
  std::memcpy(size.data(), input, sizeBytes);
  return size;
}

std::uint64_t countSubGroups(const Kernel& kernel, const Size3& local) {
  return ceilDivide(volume(local), kernel.subGroupSize());
}

/// The answer has as many dimensions as there is room for, and is all zeros if no local size has that many sub-groups.
void writeLocalSizeForCount(const Kernel& kernel, size_t inputBytes, const void* input, InfoWriter& out) {
  require(inputBytes == sizeof(size_t), CL_INVALID_VALUE, "input_value_size is {}, not that of a size_t", inputBytes);
  std::uint64_t count = readLocalSize(inputBytes, input)[0];
  const Size3& required = kernel.info().requiredLocalSize;
  Size3 local = required[0] != 0 ? required : Size3{count * kernel.subGroupSize(), 1, 1};
  if (count == 0 || countSubGroups(kernel, local) != count || volume(local) > maxGroupSize())
    local = {};
  std::size_t dimensions = out.capacityBytes() / sizeof(size_t);
  out.array<size_t>(std::span(local).first(dimensions == 1 || dimensions == 2 ? dimensions : 3));
}

void querySubGroup(const Kernel& kernel, cl_kernel_sub_group_info name, size_t inputBytes, const void* input,
                   InfoWriter out) {
  switch (name) {
  case CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE:
    readLocalSize(inputBytes, input);
    return out.value<size_t>(kernel.subGroupSize());
  case CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE:
    return out.value<size_t>(countSubGroups(kernel, readLocalSize(inputBytes, input)));
  case CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT: return writeLocalSizeForCount(kernel, inputBytes, input, out);
  case CL_KERNEL_MAX_NUM_SUB_GROUPS: return out.value<size_t>(maxGroupSize() / kernel.subGroupSize());
  case CL_KERNEL_COMPILE_NUM_SUB_GROUPS: return out.value<size_t>(0);
  default: failUnknownQuery(name, "a kernel's sub-groups");
  }
}

cl_kernel_arg_address_qualifier addressQualifier(const Parameter& parameter) {
  switch (parameter.kind == compiler::ParameterKind::Image ? AddressSpace::Global : parameter.space) {
  case AddressSpace::Global: return CL_KERNEL_ARG_ADDRESS_GLOBAL;
  case AddressSpace::Constant: return CL_KERNEL_ARG_ADDRESS_CONSTANT;
  case AddressSpace::Local: return CL_KERNEL_ARG_ADDRESS_LOCAL;
  default: return CL_KERNEL_ARG_ADDRESS_PRIVATE;
  }
}

cl_kernel_arg_access_qualifier accessQualifier(const Parameter& parameter) {
  switch (parameter.kind == compiler::ParameterKind::Image ? parameter.access : compiler::ImageAccess::None) {
  case ImageAccess::ReadOnly: return CL_KERNEL_ARG_ACCESS_READ_ONLY;
  case ImageAccess::WriteOnly: return CL_KERNEL_ARG_ACCESS_WRITE_ONLY;
  case ImageAccess::ReadWrite: return CL_KERNEL_ARG_ACCESS_READ_WRITE;
  case ImageAccess::None: break;
  }
  return CL_KERNEL_ARG_ACCESS_NONE;
}

cl_kernel_arg_type_qualifier typeQualifiers(const Parameter& parameter) {
  return (parameter.isConst ? CL_KERNEL_ARG_TYPE_CONST : 0) | (parameter.isRestrict ? CL_KERNEL_ARG_TYPE_RESTRICT : 0) |
         (parameter.isVolatile ? CL_KERNEL_ARG_TYPE_VOLATILE : 0);
}

void queryParameter(const Parameter& parameter, cl_kernel_arg_info name, InfoWriter out) {
  switch (name) {
  case CL_KERNEL_ARG_ADDRESS_QUALIFIER: return out.value<cl_kernel_arg_address_qualifier>(addressQualifier(parameter));
  case CL_KERNEL_ARG_ACCESS_QUALIFIER: return out.value<cl_kernel_arg_access_qualifier>(accessQualifier(parameter));
  case CL_KERNEL_ARG_TYPE_QUALIFIER: return out.value<cl_kernel_arg_type_qualifier>(typeQualifiers(parameter));
  case CL_KERNEL_ARG_TYPE_NAME: return out.text(parameter.typeName);
  case CL_KERNEL_ARG_NAME: return out.text(parameter.name);
  default: failUnknownQuery(name, "a kernel's argument");
  }
}

cl_kernel CL_API_CALL clCreateKernel(cl_program handle, const char* name, cl_int* errorOut) {
  return apiCreate(__func__, errorOut, [&] {
    Ref<Program> program = resolve<Program>(handle, "program");
    std::shared_ptr<const runtime::Build> build = requireExecutable(*program);
    requirePointer(name, "kernel_name");
    const std::vector<KernelInfo>& kernels = build->module->kernels;
    auto found = std::ranges::find(kernels, std::string_view(name), &KernelInfo::name);
    if (found == kernels.end())
      failUnknownKernel(name, kernels);
    return publish(makeRef<Kernel>(*program, build, found - kernels.begin()));
  });
}

cl_int CL_API_CALL clCreateKernelsInProgram(cl_program handle, cl_uint capacity, cl_kernel* out, cl_uint* countOut) {
  return apiCall(__func__, [&] {
    Ref<Program> program = resolve<Program>(handle, "program");
    std::shared_ptr<const runtime::Build> build = requireExecutable(*program);
    cl_uint count = build->module->kernels.size();
    require(!out || capacity >= count, CL_INVALID_VALUE, "num_kernels is {}, but the program has {}", capacity, count);
    for (cl_uint i = 0; out && i < count; ++i)
      out[i] = publish(makeRef<Kernel>(*program, build, i));
    if (countOut)
      *countOut = count;
  });
}

cl_kernel CL_API_CALL clCloneKernel(cl_kernel handle, cl_int* errorOut) {
  return apiCreate(__func__, errorOut, [&] { return publish(resolve<Kernel>(handle, "source_kernel")->clone()); });
}

cl_int CL_API_CALL clRetainKernel(cl_kernel handle) { return retainHandle<Kernel>(__func__, handle, "kernel"); }

cl_int CL_API_CALL clReleaseKernel(cl_kernel handle) { return releaseHandle<Kernel>(__func__, handle, "kernel"); }

cl_int CL_API_CALL clGetKernelInfo(cl_kernel handle, cl_kernel_info name, size_t size, void* value, size_t* sizeOut) {
  return apiCall(__func__, [&] { queryKernel(*resolve<Kernel>(handle, "kernel"), name, {size, value, sizeOut}); });
}

cl_int CL_API_CALL clGetKernelWorkGroupInfo(cl_kernel handle, cl_device_id device, cl_kernel_work_group_info name,
                                            size_t size, void* value, size_t* sizeOut) {
  return apiCall(__func__, [&] {
    Ref<Kernel> kernel = resolveOnDevice(handle, device);
    const auto own = [&](InfoWriter out) { queryWorkGroup(*kernel, name, out); };
    if (name == CL_KERNEL_WORK_GROUP_SIZE && kernel->info().requiredLocalSize[0] != 0)
      return own({size, value, sizeOut});
    answerAsStandIn(devices::Query::Subject::Kernel, name, {size, value, sizeOut}, own);
  });
}

cl_int CL_API_CALL clGetKernelSubGroupInfo(cl_kernel handle, cl_device_id device, cl_kernel_sub_group_info name,
                                           size_t inputBytes, const void* input, size_t size, void* value,
                                           size_t* sizeOut) {
  return apiCall(__func__, [&] {
    querySubGroup(*resolveOnDevice(handle, device), name, inputBytes, input, {size, value, sizeOut});
  });
}

cl_int CL_API_CALL clGetKernelArgInfo(cl_kernel handle, cl_uint index, cl_kernel_arg_info name, size_t size,
                                      void* value, size_t* sizeOut) {
  return apiCall(__func__, [&] {
    Ref<Kernel> kernel = resolve<Kernel>(handle, "kernel");
    const Parameter& parameter = requireParameter(*kernel, index);
    require(kernel->module().hasParameterInfo, CL_KERNEL_ARG_INFO_NOT_AVAILABLE,
            "the program of kernel `{}` was built without -cl-kernel-arg-info", kernel->info().name);
    queryParameter(parameter, name, {size, value, sizeOut});
  });
}

} // namespace

void addKernelEntryPoints(cl_icd_dispatch& table) {
  table.clCreateKernel = clCreateKernel;
  table.clCreateKernelsInProgram = clCreateKernelsInProgram;
  table.clCloneKernel = clCloneKernel;
  table.clRetainKernel = clRetainKernel;
  table.clReleaseKernel = clReleaseKernel;
  table.clGetKernelInfo = clGetKernelInfo;
  table.clGetKernelWorkGroupInfo = clGetKernelWorkGroupInfo;
  table.clGetKernelSubGroupInfo = clGetKernelSubGroupInfo;
  table.clGetKernelSubGroupInfoKHR = clGetKernelSubGroupInfo;
  table.clGetKernelArgInfo = clGetKernelArgInfo;
}

} // namespace clarify::api
