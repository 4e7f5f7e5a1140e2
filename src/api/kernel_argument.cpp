#include "api/entry_points.hpp"
#include "api/program_rules.hpp"
#include "devices/stand_in_extension.hpp"
#include "runtime/image.hpp"
#include "runtime/sampler.hpp"
#include "runtime/stand_in.hpp"

#include <cstring>
#include <span>

namespace clarify::api {
namespace {

using compiler::AddressSpace;
using compiler::ImageAccess;
using compiler::Parameter;
using compiler::ParameterKind;
using runtime::Binding;

/// The parameters of `clSetKernelArg` that give the value.
struct RawArgument {
  size_t size;
  const void* value;

  /// A null `value` gives a null handle.
  template <class Handle> Handle handle(const char* typeName) const {
    require(size == sizeof(void*), CL_INVALID_ARG_SIZE, "arg_size is {}, but a {} has {} bytes", size, typeName,
            sizeof(void*));
    void* result = nullptr;
    if (value)
      std::memcpy(&result, value, sizeof result);
    return static_cast<Handle>(result);
  }
};

const char* imageTypeName(const Image& image) {
  bool isDepth = image.format().image_channel_order == CL_DEPTH;
  switch (image.shape().type) {
  case CL_MEM_OBJECT_IMAGE1D: return "image1d_t";
  case CL_MEM_OBJECT_IMAGE1D_ARRAY: return "image1d_array_t";
  case CL_MEM_OBJECT_IMAGE1D_BUFFER: return "image1d_buffer_t";
  case CL_MEM_OBJECT_IMAGE2D: return isDepth ? "image2d_depth_t" : "image2d_t";
  case CL_MEM_OBJECT_IMAGE2D_ARRAY: return isDepth ? "image2d_array_depth_t" : "image2d_array_t";
  default: return "image3d_t";
  }
}

Binding bindValue(const Parameter& parameter, RawArgument raw) {
  require(raw.value != nullptr, CL_INVALID_ARG_VALUE, "arg_value is NULL, but must point to the value");
  require(raw.size == parameter.sizeBytes, CL_INVALID_ARG_SIZE, "arg_size is {}, but the type has {} bytes", raw.size,
          parameter.sizeBytes);
  return runtime::ValueArgument{{static_cast<const char*>(raw.value), raw.size}};
}

Binding bindLocal(RawArgument raw) {
  require(raw.value == nullptr, CL_INVALID_ARG_VALUE, "arg_value must be NULL for local memory");
  require(raw.size != 0, CL_INVALID_ARG_SIZE, "arg_size is 0, but must be the size of the local memory");
  return runtime::LocalArgument{raw.size};
}

Binding bindBuffer(const Context& context, RawArgument raw) {
  auto* handle = raw.handle<cl_mem>("cl_mem");
  if (!handle)
    return runtime::MemoryArgument{};
  return HandleTable::weaken(*resolveIn<Buffer>(context, handle, "*arg_value"));
}

Binding bindImage(const Context& context, const Parameter& parameter, RawArgument raw) {
  Ref<Image> image = resolveIn<Image>(context, raw.handle<cl_mem>("cl_mem"), "*arg_value");
  require(parameter.baseTypeName == imageTypeName(*image), CL_INVALID_MEM_OBJECT, "the image is an {}",
          imageTypeName(*image));
  require(parameter.access != ImageAccess::ReadOnly || !(image->flags() & CL_MEM_WRITE_ONLY), CL_INVALID_ARG_VALUE,
          "it is read_only, but the image was created with CL_MEM_WRITE_ONLY");
  require(parameter.access != ImageAccess::WriteOnly || !(image->flags() & CL_MEM_READ_ONLY), CL_INVALID_ARG_VALUE,
          "it is write_only, but the image was created with CL_MEM_READ_ONLY");
  return HandleTable::weaken(*image);
}

Binding bindSampler(const Context& context, RawArgument raw) {
  Ref<Sampler> sampler = resolveIn<Sampler>(context, raw.handle<cl_sampler>("cl_sampler"), "*arg_value");
  return runtime::SamplerArgument{sampler->modes().bits()};
}

Binding bindRaw(const Context& context, const Parameter& parameter, RawArgument raw) {
  switch (parameter.kind) {
  case ParameterKind::Value: return bindValue(parameter, raw);
  case ParameterKind::Image: return bindImage(context, parameter, raw);
  case ParameterKind::Sampler: return bindSampler(context, raw);
  case ParameterKind::Pointer: break;
  }
  return parameter.space == AddressSpace::Local ? bindLocal(raw) : bindBuffer(context, raw);
}

Binding bindSvm(Context& context, const Parameter& parameter, const void* pointer) {
  require(parameter.kind == ParameterKind::Pointer && parameter.space != AddressSpace::Local, CL_INVALID_ARG_VALUE,
          "only a global or constant pointer can take SVM");
  if (!pointer)
    return runtime::MemoryArgument{};
  require(context.svm().find(pointer) != nullptr, CL_INVALID_ARG_VALUE,
          "arg_value {} is in no live block from clSVMAlloc in this context", pointer);
  return runtime::SvmPointer{pointer};
}

/// Any failure names the argument. It also unsets it, as the specification prefers, so that no launch takes a stale
/// value.
template <class Bind> void setArgument(cl_kernel handle, cl_uint index, Bind bind) {
  Ref<Kernel> kernel = resolve<Kernel>(handle, "kernel");
  const Parameter& parameter = requireParameter(*kernel, index);
  try {
    kernel->bind(index, bind(kernel->context(), parameter));
  } catch (ApiError& error) {
    kernel->bind(index, {});
    error.sentence = fmt::format("{}: {}", describeArgument(*kernel, index), error.sentence);
    throw;
  }
}

cl_int CL_API_CALL clSetKernelArg(cl_kernel handle, cl_uint index, size_t size, const void* value) {
  return apiCall(__func__, [&] {
    setArgument(handle, index, [&](Context& context, const Parameter& parameter) {
      return bindRaw(context, parameter, {size, value});
    });
  });
}

cl_int CL_API_CALL clSetKernelArgSVMPointer(cl_kernel handle, cl_uint index, const void* pointer) {
  return apiCall(__func__, [&] {
    setArgument(handle, index,
                [&](Context& context, const Parameter& parameter) { return bindSvm(context, parameter, pointer); });
  });
}

cl_int CL_API_CALL clSetKernelExecInfo(cl_kernel handle, cl_kernel_exec_info name, size_t size, const void* value) {
  return apiCall(__func__, [&] {
    Ref<Kernel> kernel = resolve<Kernel>(handle, "kernel");
    require(value || size == 0, CL_INVALID_VALUE, "param_value is NULL, but param_value_size is {}", size);
    if (name == CL_KERNEL_EXEC_INFO_SVM_PTRS) {
      require(size % sizeof(void*) == 0, CL_INVALID_VALUE, "param_value_size {} is not that of whole pointers", size);
      std::span pointers(static_cast<const void* const*>(value), size / sizeof(void*));
      return kernel->setIndirectPointers(std::vector(pointers.begin(), pointers.end()));
    }
    if (name == devices::subGroupSizeExecInfo) {
      require(size == sizeof(size_t) && runtime::isSubGroupSize(*static_cast<const size_t*>(value)), CL_INVALID_VALUE,
              "a sub-group size must be a size_t with a power of two up to 64");
      return kernel->setSubGroupSize(*static_cast<const size_t*>(value));
    }
    require(name == CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM, CL_INVALID_VALUE,
            "param_name {:#x} is not one of the CL_KERNEL_EXEC_INFO_* values", name);
    require(size == sizeof(cl_bool), CL_INVALID_VALUE, "param_value_size is {}, not that of a cl_bool", size);
    require(*static_cast<const cl_bool*>(value) == CL_FALSE, CL_INVALID_OPERATION,
            "the device does not support fine-grained system SVM");
  });
}

} // namespace

void addKernelArgumentEntryPoints(cl_icd_dispatch& table) {
  table.clSetKernelArg = clSetKernelArg;
  table.clSetKernelArgSVMPointer = clSetKernelArgSVMPointer;
  table.clSetKernelExecInfo = clSetKernelExecInfo;
}

} // namespace clarify::api
