#include "api/capabilities.hpp"
#include "api/entry_points.hpp"
#include "api/handles.hpp"
#include "api/info_writer.hpp"
#include "api/stand_in.hpp"
#include "compiler/device_limits.hpp"
#include "runtime/installation.hpp"
#include "runtime/machine.hpp"
#include "runtime/stand_in.hpp"
#include "runtime/worker_pool.hpp"
#include "support/clock.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>

namespace clarify::api {
namespace {

constexpr cl_device_fp_config halfConfig = CL_FP_DENORM | CL_FP_INF_NAN | CL_FP_ROUND_TO_NEAREST;
constexpr cl_device_fp_config doubleConfig = halfConfig | CL_FP_ROUND_TO_ZERO | CL_FP_ROUND_TO_INF | CL_FP_FMA;
constexpr cl_device_fp_config floatConfig = doubleConfig | CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT;

constexpr cl_device_atomic_capabilities atomicCapabilities =
    CL_DEVICE_ATOMIC_ORDER_RELAXED | CL_DEVICE_ATOMIC_ORDER_ACQ_REL | CL_DEVICE_ATOMIC_ORDER_SEQ_CST |
    CL_DEVICE_ATOMIC_SCOPE_WORK_GROUP | CL_DEVICE_ATOMIC_SCOPE_DEVICE | CL_DEVICE_ATOMIC_SCOPE_ALL_DEVICES;

/// The query must give a date, and no version of the suite has been passed officially.
constexpr const char* noConformanceVersion = "v0000-01-01-00";

cl_ulong lastLevelCacheBytes() {
  return std::max({sysconf(_SC_LEVEL3_CACHE_SIZE), sysconf(_SC_LEVEL2_CACHE_SIZE), 32L << 10});
}

void queryOwnDevice(cl_device_info name, InfoWriter out) {
  switch (name) {
  // Identity
  case CL_DEVICE_TYPE: return out.value<cl_device_type>(deviceType());
  case CL_DEVICE_NAME: return out.text(fmt::format("{} on {}", productName, runtime::processor().name));
  case CL_DEVICE_VENDOR: return out.text(productName);
  case CL_DEVICE_VENDOR_ID: return out.value<cl_uint>(0);
  case CL_DEVICE_PLATFORM: return out.value<cl_platform_id>(platformId());
  case CL_DEVICE_PROFILE: return out.text(profileName);
  case CL_DEVICE_VERSION: return out.text(versionText);
  case CL_DEVICE_NUMERIC_VERSION: return out.value<cl_version>(numericVersion);
  case CL_DRIVER_VERSION: return out.text(runtime::driverVersion());
  case CL_DEVICE_LATEST_CONFORMANCE_VERSION_PASSED: return out.text(noConformanceVersion);
  case CL_DEVICE_EXTENSIONS: return out.text(joinNames(extensions()));
  case CL_DEVICE_EXTENSIONS_WITH_VERSION: return out.array<cl_name_version>(extensions());
  case CL_DEVICE_REFERENCE_COUNT: return out.value<cl_uint>(1);
  case CL_DEVICE_AVAILABLE:
  case CL_DEVICE_COMPILER_AVAILABLE:
  case CL_DEVICE_LINKER_AVAILABLE: return out.value<cl_bool>(CL_TRUE);

  // Execution
  case CL_DEVICE_MAX_COMPUTE_UNITS: return out.value<cl_uint>(runtime::workerCount());
  case CL_DEVICE_MAX_CLOCK_FREQUENCY: return out.value<cl_uint>(runtime::processor().megahertz);
  case CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS: return out.value<cl_uint>(3);
  case CL_DEVICE_MAX_WORK_ITEM_SIZES:
    return out.array<size_t>(std::array{limits::maxWorkGroupSize, limits::maxWorkGroupSize, limits::maxWorkGroupSize});
  case CL_DEVICE_MAX_WORK_GROUP_SIZE: return out.value<size_t>(limits::maxWorkGroupSize);
  case CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE: return out.value<size_t>(runtime::standIn().subGroupSize);
  case CL_DEVICE_MAX_NUM_SUB_GROUPS:
    return out.value<cl_uint>(
        std::max<cl_uint>(1, deviceLimit(CL_DEVICE_MAX_WORK_GROUP_SIZE) / runtime::standIn().subGroupSize));
  case CL_DEVICE_SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS: return out.value<cl_bool>(CL_FALSE);
  case CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT: return out.value<cl_bool>(CL_TRUE);
  case CL_DEVICE_EXECUTION_CAPABILITIES: return out.value<cl_device_exec_capabilities>(CL_EXEC_KERNEL);
  case CL_DEVICE_QUEUE_ON_HOST_PROPERTIES: return out.value<cl_command_queue_properties>(hostQueueProperties);
  case CL_DEVICE_PROFILING_TIMER_RESOLUTION: return out.value<size_t>(1);
  case CL_DEVICE_MAX_PARAMETER_SIZE: return out.value<size_t>(4096);
  case CL_DEVICE_PRINTF_BUFFER_SIZE: return out.value<size_t>(1 << 20);
  case CL_DEVICE_PREFERRED_INTEROP_USER_SYNC: return out.value<cl_bool>(CL_TRUE);

  // The language
  case CL_DEVICE_OPENCL_C_VERSION: return out.text("OpenCL C 1.2 Clarify");
  case CL_DEVICE_OPENCL_C_ALL_VERSIONS: return out.array<cl_name_version>(languageVersions());
  case CL_DEVICE_OPENCL_C_FEATURES: return out.array<cl_name_version>(languageFeatures());
  case CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT:
  case CL_DEVICE_WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT: return out.value<cl_bool>(CL_TRUE);
  case CL_DEVICE_HALF_FP_CONFIG: return out.value<cl_device_fp_config>(halfConfig);
  case CL_DEVICE_SINGLE_FP_CONFIG: return out.value<cl_device_fp_config>(floatConfig);
  case CL_DEVICE_DOUBLE_FP_CONFIG: return out.value<cl_device_fp_config>(doubleConfig);
  case CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES: return out.value<cl_device_atomic_capabilities>(atomicCapabilities);
  case CL_DEVICE_ATOMIC_FENCE_CAPABILITIES:
    return out.value<cl_device_atomic_capabilities>(atomicCapabilities | CL_DEVICE_ATOMIC_SCOPE_WORK_ITEM);

  // The compiler vectorises across work-items, so vector types gain nothing.
  case CL_DEVICE_PREFERRED_VECTOR_WIDTH_CHAR:
  case CL_DEVICE_PREFERRED_VECTOR_WIDTH_SHORT:
  case CL_DEVICE_PREFERRED_VECTOR_WIDTH_INT:
  case CL_DEVICE_PREFERRED_VECTOR_WIDTH_LONG:
  case CL_DEVICE_PREFERRED_VECTOR_WIDTH_HALF:
  case CL_DEVICE_PREFERRED_VECTOR_WIDTH_FLOAT:
  case CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE:
  case CL_DEVICE_NATIVE_VECTOR_WIDTH_CHAR:
  case CL_DEVICE_NATIVE_VECTOR_WIDTH_SHORT:
  case CL_DEVICE_NATIVE_VECTOR_WIDTH_INT:
  case CL_DEVICE_NATIVE_VECTOR_WIDTH_LONG:
  case CL_DEVICE_NATIVE_VECTOR_WIDTH_HALF:
  case CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT:
  case CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE: return out.value<cl_uint>(1);

  // Memory
  case CL_DEVICE_ADDRESS_BITS: return out.value<cl_uint>(64);
  case CL_DEVICE_ENDIAN_LITTLE:
  case CL_DEVICE_HOST_UNIFIED_MEMORY: return out.value<cl_bool>(CL_TRUE);
  case CL_DEVICE_ERROR_CORRECTION_SUPPORT: return out.value<cl_bool>(CL_FALSE);
  case CL_DEVICE_GLOBAL_MEM_SIZE: return out.value<cl_ulong>(runtime::deviceMemoryBytes());
  case CL_DEVICE_MAX_MEM_ALLOC_SIZE: return out.value<cl_ulong>(runtime::maxAllocationBytes());
  case CL_DEVICE_MEM_BASE_ADDR_ALIGN: return out.value<cl_uint>(limits::baseAlignmentBytes * 8);
  case CL_DEVICE_MIN_DATA_TYPE_ALIGN_SIZE: return out.value<cl_uint>(limits::baseAlignmentBytes);
  case CL_DEVICE_GLOBAL_MEM_CACHE_TYPE: return out.value<cl_device_mem_cache_type>(CL_READ_WRITE_CACHE);
  case CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE: return out.value<cl_uint>(64);
  case CL_DEVICE_GLOBAL_MEM_CACHE_SIZE: return out.value<cl_ulong>(lastLevelCacheBytes());
  case CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE: return out.value<cl_ulong>(4 << 20);
  case CL_DEVICE_MAX_CONSTANT_ARGS: return out.value<cl_uint>(64);
  case CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE:
  case CL_DEVICE_GLOBAL_VARIABLE_PREFERRED_TOTAL_SIZE: return out.value<size_t>(1 << 20);
  case CL_DEVICE_LOCAL_MEM_TYPE: return out.value<cl_device_local_mem_type>(CL_GLOBAL);
  case CL_DEVICE_LOCAL_MEM_SIZE: return out.value<cl_ulong>(limits::localMemoryBytes);
  case CL_DEVICE_SVM_CAPABILITIES:
    return out.value<cl_device_svm_capabilities>(CL_DEVICE_SVM_COARSE_GRAIN_BUFFER | CL_DEVICE_SVM_FINE_GRAIN_BUFFER);
  case CL_DEVICE_PREFERRED_PLATFORM_ATOMIC_ALIGNMENT:
  case CL_DEVICE_PREFERRED_GLOBAL_ATOMIC_ALIGNMENT:
  case CL_DEVICE_PREFERRED_LOCAL_ATOMIC_ALIGNMENT:
    return out.value<cl_uint>(0); // That of the type.

  // Images
  case CL_DEVICE_IMAGE_SUPPORT: return out.value<cl_bool>(CL_TRUE);
  case CL_DEVICE_MAX_READ_IMAGE_ARGS:
  case CL_DEVICE_MAX_WRITE_IMAGE_ARGS:
  case CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS: return out.value<cl_uint>(128);
  case CL_DEVICE_MAX_SAMPLERS: return out.value<cl_uint>(32);
  case CL_DEVICE_IMAGE2D_MAX_WIDTH:
  case CL_DEVICE_IMAGE2D_MAX_HEIGHT: return out.value<size_t>(16384);
  case CL_DEVICE_IMAGE3D_MAX_WIDTH:
  case CL_DEVICE_IMAGE3D_MAX_HEIGHT:
  case CL_DEVICE_IMAGE3D_MAX_DEPTH: return out.value<size_t>(2048);
  case CL_DEVICE_IMAGE_MAX_ARRAY_SIZE: return out.value<size_t>(2048);
  case CL_DEVICE_IMAGE_MAX_BUFFER_SIZE: return out.value<size_t>(1 << 27);
  case CL_DEVICE_IMAGE_PITCH_ALIGNMENT:
  case CL_DEVICE_IMAGE_BASE_ADDRESS_ALIGNMENT: return out.value<cl_uint>(1);

  // What the device lacks: partitions, built-in kernels, intermediate languages, pipes and device-side enqueue.
  case CL_DEVICE_PARENT_DEVICE: return out.value<cl_device_id>(nullptr);
  case CL_DEVICE_PARTITION_PROPERTIES: return out.value<cl_device_partition_property>(0);
  case CL_DEVICE_PARTITION_AFFINITY_DOMAIN: return out.value<cl_device_affinity_domain>(0);
  case CL_DEVICE_PARTITION_TYPE:
  case CL_DEVICE_BUILT_IN_KERNELS_WITH_VERSION:
  case CL_DEVICE_ILS_WITH_VERSION: return out.nothing();
  case CL_DEVICE_BUILT_IN_KERNELS:
  case CL_DEVICE_IL_VERSION: return out.text("");
  case CL_DEVICE_PIPE_SUPPORT: return out.value<cl_bool>(CL_FALSE);
  case CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES: return out.value<cl_device_device_enqueue_capabilities>(0);
  case CL_DEVICE_QUEUE_ON_DEVICE_PROPERTIES: return out.value<cl_command_queue_properties>(0);
  case CL_DEVICE_PARTITION_MAX_SUB_DEVICES:
  case CL_DEVICE_MAX_PIPE_ARGS:
  case CL_DEVICE_PIPE_MAX_ACTIVE_RESERVATIONS:
  case CL_DEVICE_PIPE_MAX_PACKET_SIZE:
  case CL_DEVICE_QUEUE_ON_DEVICE_PREFERRED_SIZE:
  case CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE:
  case CL_DEVICE_MAX_ON_DEVICE_QUEUES:
  case CL_DEVICE_MAX_ON_DEVICE_EVENTS: return out.value<cl_uint>(0);
  default: failUnknownQuery(name, "this device");
  }
}

void queryDevice(cl_device_info name, InfoWriter out) {
  answerAsStandIn(devices::Query::Subject::Device, name, out, [name](InfoWriter own) { queryOwnDevice(name, own); });
}

cl_int CL_API_CALL clGetDeviceInfo(cl_device_id device, cl_device_info name, size_t size, void* value,
                                   size_t* sizeOut) {
  return apiCall(__func__, [&] {
    requireDevice(device);
    queryDevice(name, {size, value, sizeOut});
  });
}

cl_int CL_API_CALL clRetainDevice(cl_device_id device) {
  return apiCall(__func__, [&] { requireDevice(device); });
}

cl_int CL_API_CALL clReleaseDevice(cl_device_id device) {
  return apiCall(__func__, [&] { requireDevice(device); });
}

cl_int CL_API_CALL clCreateSubDevices(cl_device_id device, const cl_device_partition_property*, cl_uint, cl_device_id*,
                                      cl_uint*) {
  return apiCall(__func__, [&] {
    requireDevice(device, "in_device");
    fail(CL_INVALID_VALUE, "the device cannot be partitioned: CL_DEVICE_PARTITION_MAX_SUB_DEVICES is 0");
  });
}

cl_int CL_API_CALL clGetDeviceAndHostTimer(cl_device_id device, cl_ulong* deviceTime, cl_ulong* hostTime) {
  return apiCall(__func__, [&] {
    requireDevice(device);
    requirePointer(deviceTime, "device_timestamp");
    requirePointer(hostTime, "host_timestamp");
    *deviceTime = *hostTime = nowNanoseconds();
  });
}

cl_int CL_API_CALL clGetHostTimer(cl_device_id device, cl_ulong* hostTime) {
  return apiCall(__func__, [&] {
    requireDevice(device);
    requirePointer(hostTime, "host_timestamp");
    *hostTime = nowNanoseconds();
  });
}

} // namespace

std::uint64_t deviceLimit(cl_device_info name) {
  std::uint64_t limit = 0;
  queryDevice(name, {sizeof limit, &limit, nullptr});
  return limit;
}

std::array<std::uint64_t, 3> maxWorkItemSizes() {
  std::array<std::uint64_t, 3> sizes{};
  queryDevice(CL_DEVICE_MAX_WORK_ITEM_SIZES, {sizeof sizes, sizes.data(), nullptr});
  return sizes;
}

void addDeviceEntryPoints(cl_icd_dispatch& table) {
  table.clGetDeviceInfo = clGetDeviceInfo;
  table.clRetainDevice = clRetainDevice;
  table.clReleaseDevice = clReleaseDevice;
  table.clCreateSubDevices = clCreateSubDevices;
  table.clGetDeviceAndHostTimer = clGetDeviceAndHostTimer;
  table.clGetHostTimer = clGetHostTimer;
}

} // namespace clarify::api
