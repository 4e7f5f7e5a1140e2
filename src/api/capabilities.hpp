#pragma once

#include <CL/cl.h>

#include <array>
#include <string>
#include <vector>

/// What the queries advertise and the other entry points enforce.
namespace clarify::api {

inline constexpr const char* productName = "Clarify";
inline constexpr const char* profileName = "FULL_PROFILE";
inline constexpr const char* versionText = "OpenCL 3.0 Clarify";
inline constexpr cl_version numericVersion = CL_MAKE_VERSION(3, 0, 0);

inline constexpr cl_command_queue_properties hostQueueProperties =
    CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE;

/// The device's answer to a query of one number.
std::uint64_t deviceLimit(cl_device_info name);
std::array<std::uint64_t, 3> maxWorkItemSizes();

/// One type, as the specification demands: what `CLARIFY_DEVICE_TYPE` names, or else a CPU. With
/// `CLARIFY_ANY_DEVICE_TYPE=1` any type selects the device, which then has the type that it was last chosen by.
cl_device_type deviceType();
/// The program has been given the device for `requested`. Where that allows a GPU it is one, since many programs take
/// nothing else.
void noteDeviceChosen(cl_device_type requested);
/// Fails unless `requested` is valid and selects the device.
void requireDeviceOfType(cl_device_type requested);

std::vector<cl_name_version> extensions();
std::vector<cl_name_version> languageVersions();
std::vector<cl_name_version> languageFeatures();
std::string joinNames(const std::vector<cl_name_version>& list);

} // namespace clarify::api
