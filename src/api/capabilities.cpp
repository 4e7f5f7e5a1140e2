#include "api/capabilities.hpp"

#include "api/call.hpp"
#include "compiler/language_support.hpp"
#include "runtime/stand_in.hpp"

#include <algorithm>
#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <span>

namespace clarify::api {
namespace {

constexpr cl_device_type processorTypes = CL_DEVICE_TYPE_CPU | CL_DEVICE_TYPE_GPU | CL_DEVICE_TYPE_ACCELERATOR;

constexpr auto apiExtensions = std::to_array<language::NamedVersion>({
    {"cl_khr_icd", CL_MAKE_VERSION(1, 0, 0)},
    {"cl_khr_image2d_from_buffer", CL_MAKE_VERSION(1, 0, 0)},
});

std::vector<cl_name_version> convert(std::initializer_list<std::span<const language::NamedVersion>> lists) {
  std::vector<cl_name_version> result;
  for (std::span<const language::NamedVersion> list : lists)
    for (const auto& [name, version] : list)
      if (!runtime::standIn().lacks(name))
        name.copy(result.emplace_back(cl_name_version{.version = version}).name, CL_NAME_VERSION_MAX_NAME_SIZE - 1);
  return result;
}

bool answersForAnyType() {
  static const char* const setting = std::getenv("CLARIFY_ANY_DEVICE_TYPE");
  static const bool answers = setting && std::string_view(setting) == "1";
  return answers;
}

/// Zero if the user has named none.
cl_device_type readNamedType() {
  const char* setting = std::getenv("CLARIFY_DEVICE_TYPE");
  const std::string_view name = setting ? setting : "";
  if (name == "cpu")
    return CL_DEVICE_TYPE_CPU;
  if (name == "gpu")
    return CL_DEVICE_TYPE_GPU;
  if (name == "accelerator")
    return CL_DEVICE_TYPE_ACCELERATOR;
  if (!name.empty())
    std::fputs("clarify: CLARIFY_DEVICE_TYPE is ignored, since it is not cpu, gpu or accelerator\n", stderr);
  return 0;
}

std::atomic<cl_device_type> lastChosenType = CL_DEVICE_TYPE_GPU;

} // namespace

cl_device_type deviceType() {
  static const cl_device_type named = readNamedType();
  if (const cl_device_type theirs = runtime::standIn().description.number("CL_DEVICE_TYPE"))
    return theirs;
  if (named)
    return named;
  return answersForAnyType() ? lastChosenType.load() : CL_DEVICE_TYPE_CPU;
}

void noteDeviceChosen(cl_device_type requested) {
  if (requested & (CL_DEVICE_TYPE_GPU | CL_DEVICE_TYPE_DEFAULT))
    lastChosenType = CL_DEVICE_TYPE_GPU;
  else
    lastChosenType = requested & CL_DEVICE_TYPE_CPU ? CL_DEVICE_TYPE_CPU : CL_DEVICE_TYPE_ACCELERATOR;
}

void requireDeviceOfType(cl_device_type requested) {
  constexpr cl_device_type known = processorTypes | CL_DEVICE_TYPE_DEFAULT | CL_DEVICE_TYPE_CUSTOM;
  // Bindings that hold CL_DEVICE_TYPE_ALL in a signed 32-bit constant, as LWJGL does, pass it sign-extended.
  bool isAll = (requested & CL_DEVICE_TYPE_ALL) == CL_DEVICE_TYPE_ALL;
  require(isAll || (requested != 0 && !(requested & ~known)), CL_INVALID_DEVICE_TYPE,
          "device_type {:#x} is not a combination of CL_DEVICE_TYPE_* values", requested);
  if (!(requested & ((answersForAnyType() ? processorTypes : deviceType()) | CL_DEVICE_TYPE_DEFAULT)))
    throw ApiError{CL_DEVICE_NOT_FOUND,
                   fmt::format("no device has device_type {:#x}: Clarify's has {:#x}", requested, deviceType()),
                   requested & processorTypes ? "set CLARIFY_ANY_DEVICE_TYPE=1 to have it answer for any type" : ""};
}

std::vector<cl_name_version> extensions() {
  const std::vector<std::string> theirs = runtime::standIn().description.capabilities();
  std::vector<language::NamedVersion> described;
  for (const std::string_view name : {"cl_nv_device_attribute_query", "cl_amd_device_attribute_query"})
    if (std::ranges::find(theirs, name) != theirs.end())
      described.push_back({name, CL_MAKE_VERSION(1, 0, 0)});
  return convert({apiExtensions, language::extensions, described});
}

std::vector<cl_name_version> languageVersions() { return convert({language::versions}); }
std::vector<cl_name_version> languageFeatures() { return convert({language::features}); }

std::string joinNames(const std::vector<cl_name_version>& list) {
  std::string text;
  for (const cl_name_version& entry : list)
    text.append(text.empty() ? "" : " ").append(entry.name);
  return text;
}

} // namespace clarify::api
