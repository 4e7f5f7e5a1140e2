#include "compiler/parameter_type.hpp"
#include "runtime/launch/findings.hpp"
#include "support/volume.hpp"

#include <fmt/core.h>

#include <cctype>

namespace clarify::runtime {
namespace {

using compiler::AddressSpace;
using compiler::MemoryObject;
using compiler::Site;

constexpr const char* guardAdvice =
    "check how the index is computed, or move the access under the condition that guards its use";
constexpr const char* sizeInBytesAdvice = "sizes are in bytes";

const char* spaceName(AddressSpace space) {
  switch (space) {
  case AddressSpace::Local: return "local";
  case AddressSpace::Constant: return "constant";
  case AddressSpace::Private: return "private";
  default: return "global";
  }
}

/// One subscript of an expression such as `items[i].tile[y][x]`.
struct Subscript {
  std::string array; ///< `items[i].tile`, for both `y` and `x`.
  unsigned dimension = 0;
};

/// Those of the expression that starts at the place. None if that is the name of a macro.
std::vector<Subscript> subscriptsAt(const report::Location& place) {
  const std::string_view text =
      std::string_view(place.text).substr(std::min<std::size_t>(place.column - 1, place.text.size()));
  std::vector<Subscript> subscripts;
  unsigned depth = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '[' && depth++ == 0 && i > 0) {
      const bool continues = text[i - 1] == ']';
      subscripts.push_back(continues ? Subscript{subscripts.back().array, subscripts.back().dimension + 1}
                                     : Subscript{std::string(text.substr(0, i))});
    } else if (depth > 0) {
      depth -= text[i] == ']';
    } else if (text.substr(i).starts_with("->")) {
      ++i;
    } else if (!std::isalnum(static_cast<unsigned char>(text[i])) && text[i] != '_' && text[i] != '.') {
      break;
    }
  }
  return subscripts;
}

std::string headline(const Site& site, bool before, const std::string& object) {
  return fmt::format("{} {} of {}", site.writes ? "write" : "read", before ? "before the start" : "past the end",
                     object);
}

void describeIndex(const FaultContext& context, const Site& site, std::int64_t index, report::Finding& finding) {
  const MemoryObject& object = context.dispatch.variant.code.objects[site.object];
  report::Location& access = finding.locations.front();
  // The site counts only the subscripts of arrays. Those of pointers come before them.
  const std::vector<Subscript> written = subscriptsAt(access);
  const auto [name, dimension] = written.size() >= site.subscripts
                                     ? written[written.size() - site.subscripts + site.subscript]
                                     : Subscript{object.name, site.subscript};
  const std::string array = name.empty() ? "the array" : fmt::format("`{}`", name);
  const std::string space = object.kind == MemoryObject::Kind::Null ? "" : spaceName(object.space) + std::string(" ");
  const std::string what = name.empty() ? "an array" : space + "array " + array;
  finding.message = headline(site, index < 0, dimension > 0 ? "a row of " + what : what);
  access.label = dimension > 0 ? fmt::format("subscript {} is {}, but that dimension of {} has {}", dimension + 1,
                                             index, array, site.length)
                               : fmt::format("element {}, but {} has {}", index, array, site.length);
  finding.advice = guardAdvice;
}

std::string adviseOnArgument(const FaultContext& context, const compiler::Parameter& parameter, std::uint64_t sizeBytes,
                             std::int64_t element) {
  const NdRange& range = context.dispatch.launch.range;
  const std::uint64_t items = volume(range.global);
  const std::uint64_t groupItems = volume(range.local);
  const bool isLocal = parameter.space == AddressSpace::Local;
  const char* sizedBy = isLocal ? "clSetKernelArg" : "clCreateBuffer";
  const std::uint64_t elements = sizeBytes / std::max<std::uint64_t>(parameter.sizeBytes, 1);
  if (element < 0)
    return guardAdvice;
  if (parameter.baseTypeName.ends_with("3*") && !isStruct(parameter) && sizeBytes % (parameter.sizeBytes / 4 * 3) == 0)
    return "a vector of three takes the room of four; for packed data use a pointer to the scalar type with vload3 and "
           "vstore3";
  if (parameter.sizeBytes > 1 && sizeBytes == (isLocal ? groupItems : items))
    return fmt::format("{}: multiply the {} that {} is given for `{}` by the size of an element", sizeInBytesAdvice,
                       sizeBytes, sizedBy, parameter.name);
  if (elements == 0)
    return fmt::format(
        "one element takes {} bytes: check the size given to {}, and that host and kernel agree on the type",
        parameter.sizeBytes, sizedBy);
  if (!isLocal && elements < items && static_cast<std::uint64_t>(element) < items)
    return fmt::format("the range has {} work-items for {} elements: pass the count to the kernel and guard the access "
                       "with `if (i < count)`",
                       items, elements);
  return fmt::format("{}; or give {} a larger size", guardAdvice, sizedBy);
}

void describeObject(const FaultContext& context, const Site& site, const SiteFailures& failures,
                    report::Finding& finding) {
  const MemoryObject& object = context.dispatch.variant.code.objects[failures.detail];
  const bool isParameter = object.kind == MemoryObject::Kind::Parameter;
  const Argument* argument = isParameter ? &context.dispatch.launch.arguments[object.parameter] : nullptr;
  const auto* memory = std::get_if<MemoryArgument>(argument);
  const auto* local = std::get_if<LocalArgument>(argument);
  std::string& label = finding.locations.front().label;

  if (object.kind == MemoryObject::Kind::Null || (memory && !memory->base)) {
    finding.message = fmt::format("{} through a null pointer", site.writes ? "write" : "read");
    label =
        memory ? fmt::format("argument `{}` was set to NULL", object.name) : "this pointer is null, or was never set";
    finding.advice = memory ? "give clSetKernelArg a buffer, or test the pointer in the kernel"
                            : "set the pointer before this access";
    return;
  }

  const std::uint64_t sizeBytes = memory ? memory->sizeBytes : local ? local->sizeBytes : object.sizeBytes;
  const compiler::Parameter* parameter = isParameter ? &context.kernel().parameters[object.parameter] : nullptr;
  const auto offset = static_cast<std::int64_t>(failures.value * site.scaleBytes + site.offsetBytes);
  const auto unit =
      static_cast<std::int64_t>(parameter && parameter->sizeBytes ? parameter->sizeBytes : site.accessBytes);
  const std::int64_t within = (offset % unit + unit) % unit;
  const std::int64_t element = (offset - within) / unit;

  const std::string kind =
      memory ? "buffer" : fmt::format("{} {}", spaceName(object.space), local ? "argument" : "array");
  finding.message = headline(site, offset < 0, fmt::format("{} `{}`", kind, object.name));
  if (within + static_cast<std::int64_t>(site.accessBytes) <= unit)
    label = fmt::format("element {}, but `{}` has {}{}", element, object.name, sizeBytes / unit,
                        parameter ? fmt::format(" ({} bytes)", sizeBytes) : "");
  else
    label =
        fmt::format("{} bytes at offset {}, but `{}` has {} bytes", site.accessBytes, offset, object.name, sizeBytes);
  finding.advice = parameter ? adviseOnArgument(context, *parameter, sizeBytes, element) : guardAdvice;
  if (memory && memory->created != report::CallSite::Unknown)
    finding.locations.push_back({.role = "created", .callSite = memory->created});
}

} // namespace

bool blamesSize(const report::Finding& finding) {
  return finding.check == Check::OutOfBounds && finding.advice.starts_with(sizeInBytesAdvice);
}

report::Finding describeOutOfBounds(const FaultContext& context, const Site& site, const SiteFailures& failures) {
  report::Finding finding = context.finding(Check::OutOfBounds, site, failures, "access");
  if (site.kind == Site::Kind::ArrayIndex) {
    describeIndex(context, site, static_cast<std::int64_t>(failures.value), finding);
  } else if (site.kind == Site::Kind::ObjectBounds) {
    describeObject(context, site, failures, finding);
  } else if (site.kind == Site::Kind::Dangling) {
    const std::string& name = context.dispatch.variant.code.objects[failures.detail].name;
    finding.message = fmt::format("{} through a dangling pointer to `{}`", site.writes ? "write" : "read", name);
    finding.locations.front().label = fmt::format("the scope of `{}` has ended", name);
    finding.advice = "declare the variable where it outlives the pointer, or hand over its value";
  } else {
    finding.message =
        fmt::format("{} through a {} pointer", site.writes ? "write" : "read", failures.detail ? "stray" : "null");
    finding.locations.front().label = fmt::format(
        "{} bytes at address {:#x} lie in no object that the kernel can reach", site.accessBytes, failures.detail);
    finding.advice = "a pointer that is kept in memory must point into a buffer of this launch or into shared virtual "
                     "memory; a host address means nothing to a kernel";
  }
  return finding;
}

} // namespace clarify::runtime
