#include "runtime/stand_in.hpp"

#include "compiler/device_limits.hpp"
#include "compiler/language_support.hpp"
#include "compiler/specialization.hpp"
#include "devices/choice.hpp"
#include "devices/macros.hpp"
#include "report/text_format.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <bit>
#include <list>
#include <mutex>

namespace clarify::runtime {
namespace {

using devices::Description;
using Names = std::vector<std::string>;

/// Clang insists on these: the first of a pair needs the second.
constexpr std::pair<const char*, const char*> dependencies[] = {
    {"__opencl_c_read_write_images", "__opencl_c_images"},
    {"__opencl_c_3d_image_writes", "__opencl_c_images"},
    {"__opencl_c_3d_image_writes", "cl_khr_3d_image_writes"},
    {"cl_khr_3d_image_writes", "__opencl_c_3d_image_writes"},
    {"__opencl_c_fp64", "cl_khr_fp64"},
    {"cl_khr_fp64", "__opencl_c_fp64"},
};

bool contains(const Names& names, std::string_view name) { return std::ranges::find(names, name) != names.end(); }

Names findLacking(const Description& other) {
  const Names theirs = other.capabilities();
  Names lacking;
  const auto compare = [&](std::span<const language::NamedVersion> ours, const char* query) {
    for (const auto& [name, version] : ours)
      if (other.answers.contains(query) && !contains(theirs, name) && !other.macros.contains(name))
        lacking.emplace_back(name);
  };
  compare(language::extensions, "CL_DEVICE_EXTENSIONS");
  compare(language::features, "CL_DEVICE_OPENCL_C_FEATURES");
  for (const auto& [name, needed] : dependencies)
    if (contains(lacking, needed) && !contains(lacking, name))
      lacking.emplace_back(name);
  return lacking;
}

/// The build options come first, and win.
std::string definition(std::string_view name, std::string_view value) {
  return fmt::format("#ifndef {0}\n#define {0} {1}\n#endif\n", name, value);
}

compiler::Dialect dialectOf(const Description& other, StandIn::Purpose purpose) {
  compiler::Dialect dialect{.lacking = findLacking(other)};
  if (other.macros.empty())
    return dialect;
  constexpr std::string_view versionMacro = "__OPENCL_C_VERSION__";
  for (const std::string_view name : devices::tellingMacros())
    if (name != versionMacro && (name != "__CLARIFY__" || purpose == StandIn::Purpose::Replay))
      dialect.undefined.emplace_back(name);
  for (const auto& [name, value] : other.macros) {
    for (const unsigned version : {100, 110, 120, 200, 300})
      if (name == versionMacro && value == std::to_string(version))
        dialect.defaultVersion = version;
    if (purpose == StandIn::Purpose::Replay || !name.starts_with("cl_"))
      dialect.prelude += definition(name, value);
  }
  if (purpose == StandIn::Purpose::Replay)
    for (const std::string& name : other.capabilities())
      // The macros were read at the default version. An extension without one there may belong to a later language.
      if (name.starts_with("cl_") && devices::isIdentifier(name) && !contains(dialect.lacking, name))
        dialect.prelude += fmt::format("#if __OPENCL_C_VERSION__ >= 200\n{}#endif\n", definition(name, "1"));
  return dialect;
}

Description namedByOptions() {
  try {
    return devices::chosenBy(report::processSettings());
  } catch (const std::invalid_argument& error) {
    report::say(fmt::format("the device stays Clarify's own: {}", error.what()));
    return {};
  }
}

std::atomic<const StandIn*> latest = nullptr;

} // namespace

StandIn::StandIn(Description other, Purpose purpose)
    : description(std::move(other)), dialect(dialectOf(description, purpose)),
      subGroupSize(isSubGroupSize(description.subGroupSize) ? description.subGroupSize : limits::subGroupSize) {}

bool StandIn::lacks(std::string_view name) const { return contains(dialect.lacking, name); }

bool StandIn::hasFormat(cl_image_format format) const {
  if (description.imageFormats.empty())
    return !description.answers.contains("CL_DEVICE_IMAGE_SUPPORT") || description.number("CL_DEVICE_IMAGE_SUPPORT");
  return std::ranges::any_of(description.imageFormats, [&](const cl_image_format& theirs) {
    return theirs.image_channel_order == format.image_channel_order &&
           theirs.image_channel_data_type == format.image_channel_data_type;
  });
}

const StandIn& standIn() {
  if (const StandIn* given = latest.load(std::memory_order_acquire))
    return *given;
  static const StandIn named(namedByOptions(), StandIn::Purpose::Run);
  return named;
}

void standInFor(StandIn other) {
  static std::mutex mutex;
  static std::list<StandIn> all;
  const std::scoped_lock lock(mutex);
  latest.store(&all.emplace_back(std::move(other)), std::memory_order_release);
}

bool isSubGroupSize(std::uint64_t size) { return std::has_single_bit(size) && size <= compiler::GangShape::maxWidth; }

} // namespace clarify::runtime
