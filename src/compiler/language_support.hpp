#pragma once

#include <array>
#include <cstdint>
#include <string_view>

/// What the front end enables, and so what the API advertises.
namespace clarify::language {

/// A version packed as `CL_MAKE_VERSION` does.
constexpr std::uint32_t makeVersion(std::uint32_t majorPart, std::uint32_t minorPart) {
  return majorPart << 22 | minorPart << 12;
}

struct NamedVersion {
  std::string_view name;
  std::uint32_t version;
};

/// `CL_DEVICE_OPENCL_C_ALL_VERSIONS`. `-cl-std=CL2.0` is accepted too, but is not listed since it would promise pipes
/// and device-side enqueue.
inline constexpr auto versions = std::to_array<NamedVersion>({
    {"OpenCL C", makeVersion(1, 0)},
    {"OpenCL C", makeVersion(1, 1)},
    {"OpenCL C", makeVersion(1, 2)},
    {"OpenCL C", makeVersion(3, 0)},
});

/// The extensions that change the language. Those of the API alone, such as `cl_khr_icd`, are not here.
inline constexpr auto extensions = std::to_array<NamedVersion>({
    {"cl_khr_byte_addressable_store", makeVersion(1, 0)},
    {"cl_khr_global_int32_base_atomics", makeVersion(1, 0)},
    {"cl_khr_global_int32_extended_atomics", makeVersion(1, 0)},
    {"cl_khr_local_int32_base_atomics", makeVersion(1, 0)},
    {"cl_khr_local_int32_extended_atomics", makeVersion(1, 0)},
    {"cl_khr_int64_base_atomics", makeVersion(1, 0)},
    {"cl_khr_int64_extended_atomics", makeVersion(1, 0)},
    {"cl_khr_fp16", makeVersion(1, 0)},
    {"cl_khr_fp64", makeVersion(1, 0)},
    {"cl_khr_3d_image_writes", makeVersion(1, 0)},
    {"cl_khr_depth_images", makeVersion(1, 0)},
    {"cl_khr_subgroup_extended_types", makeVersion(1, 0)},
    {"cl_khr_subgroup_non_uniform_vote", makeVersion(1, 0)},
    {"cl_khr_subgroup_ballot", makeVersion(1, 0)},
    {"cl_khr_subgroup_non_uniform_arithmetic", makeVersion(1, 0)},
    {"cl_khr_subgroup_shuffle", makeVersion(1, 0)},
    {"cl_khr_subgroup_shuffle_relative", makeVersion(1, 0)},
    {"cl_khr_subgroup_clustered_reduce", makeVersion(1, 0)},
    {"cl_khr_subgroup_rotate", makeVersion(1, 0)},
});

/// `CL_DEVICE_OPENCL_C_FEATURES`
inline constexpr auto features = std::to_array<NamedVersion>({
    {"__opencl_c_int64", makeVersion(3, 0)},
    {"__opencl_c_fp64", makeVersion(3, 0)},
    {"__opencl_c_images", makeVersion(3, 0)},
    {"__opencl_c_read_write_images", makeVersion(3, 0)},
    {"__opencl_c_3d_image_writes", makeVersion(3, 0)},
    {"__opencl_c_generic_address_space", makeVersion(3, 0)},
    {"__opencl_c_program_scope_global_variables", makeVersion(3, 0)},
    {"__opencl_c_atomic_order_acq_rel", makeVersion(3, 0)},
    {"__opencl_c_atomic_order_seq_cst", makeVersion(3, 0)},
    {"__opencl_c_atomic_scope_device", makeVersion(3, 0)},
    {"__opencl_c_atomic_scope_all_devices", makeVersion(3, 0)},
    {"__opencl_c_work_group_collective_functions", makeVersion(3, 0)},
    {"__opencl_c_subgroups", makeVersion(3, 0)},
});

} // namespace clarify::language
