#include "devices/queries.hpp"

#include <CL/cl_ext.h>

#include <algorithm>

namespace clarify::devices {
namespace {

using enum Query::Type;
using enum Query::Rule;

constexpr std::uint64_t mostLocalBytes = 64 << 20;
constexpr std::uint64_t mostPixels = 65536; ///< Along one side.

#define QUERY(code, ...) {#code, code, __VA_ARGS__}

constexpr Query table[] = {
    // The platform
    QUERY(CL_PLATFORM_NAME, Text, Theirs),
    QUERY(CL_PLATFORM_VENDOR, Text, Theirs),
    QUERY(CL_PLATFORM_VERSION, Text, Theirs),
    QUERY(CL_PLATFORM_NUMERIC_VERSION, Uint, Lesser),
    QUERY(CL_PLATFORM_PROFILE, Text, Ours),
    QUERY(CL_PLATFORM_EXTENSIONS, Text, Ours),

    // Identity
    QUERY(CL_DEVICE_TYPE, Ulong, Theirs),
    QUERY(CL_DEVICE_NAME, Text, Theirs),
    QUERY(CL_DEVICE_VENDOR, Text, Theirs),
    QUERY(CL_DEVICE_VENDOR_ID, Uint, Theirs),
    QUERY(CL_DEVICE_PROFILE, Text, Ours),
    QUERY(CL_DEVICE_VERSION, Text, Theirs),
    QUERY(CL_DEVICE_NUMERIC_VERSION, Uint, Lesser),
    QUERY(CL_DRIVER_VERSION, Text, Theirs),
    QUERY(CL_DEVICE_EXTENSIONS, Text, Ours),

    // Execution
    QUERY(CL_DEVICE_MAX_COMPUTE_UNITS, Uint, Theirs),
    QUERY(CL_DEVICE_MAX_CLOCK_FREQUENCY, Uint, Theirs),
    QUERY(CL_DEVICE_MAX_WORK_ITEM_SIZES, Ulongs, Theirs, mostWorkItems),
    QUERY(CL_DEVICE_MAX_WORK_GROUP_SIZE, Ulong, Theirs, mostWorkItems),
    QUERY(CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE, Ulong, Theirs, mostWorkItems),
    QUERY(CL_KERNEL_WORK_GROUP_SIZE, Ulong, Lesser),
    QUERY(CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE, Ulong, Theirs, mostWorkItems),
    QUERY(CL_DEVICE_MAX_NUM_SUB_GROUPS, Uint, Lesser),
    QUERY(CL_DEVICE_SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS, Uint, CommonBits),
    QUERY(CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT, Uint, CommonBits),
    QUERY(CL_DEVICE_EXECUTION_CAPABILITIES, Ulong, CommonBits),
    QUERY(CL_DEVICE_QUEUE_ON_HOST_PROPERTIES, Ulong, CommonBits),
    QUERY(CL_DEVICE_MAX_PARAMETER_SIZE, Ulong, Theirs),
    QUERY(CL_DEVICE_PRINTF_BUFFER_SIZE, Ulong, Theirs),
    QUERY(CL_DEVICE_PARTITION_MAX_SUB_DEVICES, Uint, Lesser),
    QUERY(CL_DEVICE_PIPE_SUPPORT, Uint, CommonBits),
    QUERY(CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES, Ulong, CommonBits),
    QUERY(CL_DEVICE_BUILT_IN_KERNELS, Text, Ours),

    // The language
    QUERY(CL_DEVICE_OPENCL_C_VERSION, Text, Theirs),
    QUERY(CL_DEVICE_OPENCL_C_FEATURES, NamesWithVersions, Ours),
    QUERY(CL_DEVICE_IL_VERSION, Text, Ours),
    QUERY(CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT, Uint, CommonBits),
    QUERY(CL_DEVICE_WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT, Uint, CommonBits),
    QUERY(CL_DEVICE_HALF_FP_CONFIG, Ulong, CommonBits),
    QUERY(CL_DEVICE_SINGLE_FP_CONFIG, Ulong, CommonBits),
    QUERY(CL_DEVICE_DOUBLE_FP_CONFIG, Ulong, CommonBits),
    QUERY(CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES, Ulong, CommonBits),
    QUERY(CL_DEVICE_ATOMIC_FENCE_CAPABILITIES, Ulong, CommonBits),
    QUERY(CL_DEVICE_PREFERRED_VECTOR_WIDTH_CHAR, Uint, Theirs),
    QUERY(CL_DEVICE_PREFERRED_VECTOR_WIDTH_SHORT, Uint, Theirs),
    QUERY(CL_DEVICE_PREFERRED_VECTOR_WIDTH_INT, Uint, Theirs),
    QUERY(CL_DEVICE_PREFERRED_VECTOR_WIDTH_LONG, Uint, Theirs),
    QUERY(CL_DEVICE_PREFERRED_VECTOR_WIDTH_HALF, Uint, Theirs),
    QUERY(CL_DEVICE_PREFERRED_VECTOR_WIDTH_FLOAT, Uint, Theirs),
    QUERY(CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE, Uint, Theirs),
    QUERY(CL_DEVICE_NATIVE_VECTOR_WIDTH_CHAR, Uint, Theirs),
    QUERY(CL_DEVICE_NATIVE_VECTOR_WIDTH_SHORT, Uint, Theirs),
    QUERY(CL_DEVICE_NATIVE_VECTOR_WIDTH_INT, Uint, Theirs),
    QUERY(CL_DEVICE_NATIVE_VECTOR_WIDTH_LONG, Uint, Theirs),
    QUERY(CL_DEVICE_NATIVE_VECTOR_WIDTH_HALF, Uint, Theirs),
    QUERY(CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT, Uint, Theirs),
    QUERY(CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE, Uint, Theirs),

    // Memory
    QUERY(CL_DEVICE_ADDRESS_BITS, Uint, Ours),
    QUERY(CL_DEVICE_ENDIAN_LITTLE, Uint, Ours),
    QUERY(CL_DEVICE_HOST_UNIFIED_MEMORY, Uint, Theirs),
    QUERY(CL_DEVICE_ERROR_CORRECTION_SUPPORT, Uint, Theirs),
    QUERY(CL_DEVICE_GLOBAL_MEM_SIZE, Ulong, Lesser),
    QUERY(CL_DEVICE_MAX_MEM_ALLOC_SIZE, Ulong, Lesser),
    QUERY(CL_DEVICE_MEM_BASE_ADDR_ALIGN, Uint, Greater),
    QUERY(CL_DEVICE_MIN_DATA_TYPE_ALIGN_SIZE, Uint, Greater),
    QUERY(CL_DEVICE_GLOBAL_MEM_CACHE_TYPE, Uint, Theirs),
    QUERY(CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE, Uint, Theirs),
    QUERY(CL_DEVICE_GLOBAL_MEM_CACHE_SIZE, Ulong, Theirs),
    QUERY(CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE, Ulong, Theirs),
    QUERY(CL_DEVICE_MAX_CONSTANT_ARGS, Uint, Theirs),
    QUERY(CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE, Ulong, Lesser),
    QUERY(CL_DEVICE_GLOBAL_VARIABLE_PREFERRED_TOTAL_SIZE, Ulong, Lesser),
    QUERY(CL_DEVICE_LOCAL_MEM_TYPE, Uint, Theirs),
    QUERY(CL_DEVICE_LOCAL_MEM_SIZE, Ulong, Theirs, mostLocalBytes),
    QUERY(CL_DEVICE_SVM_CAPABILITIES, Ulong, CommonBits),

    // Images
    QUERY(CL_DEVICE_IMAGE_SUPPORT, Uint, CommonBits),
    QUERY(CL_DEVICE_MAX_READ_IMAGE_ARGS, Uint, Theirs),
    QUERY(CL_DEVICE_MAX_WRITE_IMAGE_ARGS, Uint, Theirs),
    QUERY(CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS, Uint, Theirs),
    QUERY(CL_DEVICE_MAX_SAMPLERS, Uint, Theirs),
    QUERY(CL_DEVICE_IMAGE2D_MAX_WIDTH, Ulong, Theirs, mostPixels),
    QUERY(CL_DEVICE_IMAGE2D_MAX_HEIGHT, Ulong, Theirs, mostPixels),
    QUERY(CL_DEVICE_IMAGE3D_MAX_WIDTH, Ulong, Theirs, mostPixels),
    QUERY(CL_DEVICE_IMAGE3D_MAX_HEIGHT, Ulong, Theirs, mostPixels),
    QUERY(CL_DEVICE_IMAGE3D_MAX_DEPTH, Ulong, Theirs, mostPixels),
    QUERY(CL_DEVICE_IMAGE_MAX_ARRAY_SIZE, Ulong, Theirs, mostPixels),
    QUERY(CL_DEVICE_IMAGE_MAX_BUFFER_SIZE, Ulong, Lesser),
    QUERY(CL_DEVICE_IMAGE_PITCH_ALIGNMENT, Uint, Greater),
    QUERY(CL_DEVICE_IMAGE_BASE_ADDRESS_ALIGNMENT, Uint, Greater),

    // cl_nv_device_attribute_query
    QUERY(CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV, Uint, Theirs),
    QUERY(CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV, Uint, Theirs),
    QUERY(CL_DEVICE_REGISTERS_PER_BLOCK_NV, Uint, Theirs),
    QUERY(CL_DEVICE_WARP_SIZE_NV, Uint, Theirs),
    QUERY(CL_DEVICE_GPU_OVERLAP_NV, Uint, Theirs),
    QUERY(CL_DEVICE_KERNEL_EXEC_TIMEOUT_NV, Uint, Theirs),
    QUERY(CL_DEVICE_INTEGRATED_MEMORY_NV, Uint, Theirs),

    // cl_amd_device_attribute_query
    QUERY(CL_DEVICE_TOPOLOGY_AMD, Uints, Theirs),
    QUERY(CL_DEVICE_BOARD_NAME_AMD, Text, Theirs),
    QUERY(CL_DEVICE_GLOBAL_FREE_MEMORY_AMD, Ulongs, Theirs),
    QUERY(CL_DEVICE_SIMD_PER_COMPUTE_UNIT_AMD, Uint, Theirs),
    QUERY(CL_DEVICE_SIMD_WIDTH_AMD, Uint, Theirs),
    QUERY(CL_DEVICE_SIMD_INSTRUCTION_WIDTH_AMD, Uint, Theirs),
    QUERY(CL_DEVICE_WAVEFRONT_WIDTH_AMD, Uint, Theirs),
    QUERY(CL_DEVICE_GLOBAL_MEM_CHANNELS_AMD, Uint, Theirs),
    QUERY(CL_DEVICE_GLOBAL_MEM_CHANNEL_BANKS_AMD, Uint, Theirs),
    QUERY(CL_DEVICE_GLOBAL_MEM_CHANNEL_BANK_WIDTH_AMD, Uint, Theirs),
    QUERY(CL_DEVICE_LOCAL_MEM_SIZE_PER_COMPUTE_UNIT_AMD, Uint, Theirs),
    QUERY(CL_DEVICE_LOCAL_MEM_BANKS_AMD, Uint, Theirs),
    QUERY(CL_DEVICE_GFXIP_MAJOR_AMD, Uint, Theirs),
    QUERY(CL_DEVICE_GFXIP_MINOR_AMD, Uint, Theirs),
};

const Query* findBy(auto member, auto value) {
  const auto* found = std::ranges::find(table, value, member);
  return found != std::end(table) ? found : nullptr;
}

} // namespace

Query::Subject Query::subject() const {
  if (name.starts_with("CL_PLATFORM_"))
    return Subject::Platform;
  return name.starts_with("CL_KERNEL_") ? Subject::Kernel : Subject::Device;
}

std::span<const Query> queries() { return table; }
const Query* findQuery(cl_uint code) { return findBy(&Query::code, code); }
const Query* findQuery(std::string_view name) { return findBy(&Query::name, name); }

} // namespace clarify::devices
