#include "diagnose/binding.hpp"

#include "compiler/device_limits.hpp"
#include "devices/queries.hpp"
#include "diagnose/view.hpp"
#include "runtime/image.hpp"
#include "runtime/sampler.hpp"
#include "runtime/saturating.hpp"
#include "runtime/stand_in.hpp"

#include <fmt/core.h>

namespace clarify::diagnose {
namespace {

using compiler::ParameterKind;
using Kind = capture::Argument::Kind;

void require(bool holds, const char* otherwise) {
  if (!holds)
    throw Unjudgeable(otherwise);
}

runtime::NdRange rangeOf(const capture::Launch& launch, const compiler::KernelInfo& kernel) {
  require(launch.dimensions >= 1 && launch.dimensions <= 3, "its range is not valid");
  runtime::NdRange range{.dimensions = launch.dimensions};
  std::uint64_t items = 1;
  std::uint64_t groupItems = 1;
  std::copy_n(launch.global.begin(), launch.dimensions, range.global.begin());
  std::copy_n(launch.offset.begin(), launch.dimensions, range.offset.begin());
  require(std::ranges::min(range.global) != 0, "its range is empty");
  const bool isFixed = kernel.requiredLocalSize[0] != 0;
  const Size3 local =
      launch.local.value_or(isFixed ? kernel.requiredLocalSize : runtime::chooseLocalSize(range.global));
  for (unsigned d = 0; d < launch.dimensions; ++d) {
    range.local[d] = local[d];
    require(range.offset[d] <= UINT64_MAX - range.global[d] && local[d] != 0, "its range is not valid");
    require(!kernel.uniformGroupsOnly || range.global[d] % local[d] == 0, "its local size does not divide its range");
    items = runtime::saturatingMultiplyAdd(items, range.global[d]);
    groupItems = runtime::saturatingMultiplyAdd(groupItems, local[d]);
  }
  require(!isFixed || range.local == kernel.requiredLocalSize, "its local size is not the one that it requires");
  require(items <= PTRDIFF_MAX && groupItems <= devices::mostWorkItems,
          "its groups or its range are too large for Clarify's device");
  return range;
}

ImageView imageArgument(const capture::Memory& memory, Replica& replica) {
  const capture::Image& image = *memory.image;
  require(isKnownFormat(image), "Clarify's device lacks the format of one of its images");
  require(std::ranges::max(image.extent) <= INT32_MAX / 16, "one of its images is too large for Clarify's device");
  const capture::Rows rows = rowsOf(memory);
  const runtime::ImageShape shape{image.type, image.extent};
  const bool hasLayersForRows = image.type == CL_MEM_OBJECT_IMAGE1D_ARRAY;
  return runtime::viewImage(replica.data() + rows.start, formatOf(image), shape,
                            {rows.rowPitch, hasLayersForRows ? rows.rowPitch : rows.slicePitch});
}

class Binder {
public:
  Binder(const Command& command, const Replicas& replicas) : command_(command), replicas_(replicas) {}

  runtime::MemoryArgument buffer(capture::Id id) const {
    const capture::Memory& memory = command_.memory.at(id);
    Replica& replica = *replicas_.at(rootOf(memory));
    const auto created = command_.createdAt.find(id);
    runtime::MemoryArgument argument =
        runtime::makeMemoryArgument(replica.data() + memory.offsetBytes, memory.sizeBytes, memory.flags,
                                    created != command_.createdAt.end() ? created->second : report::CallSite::Unknown);
    argument.shadow = &replica.shadow();
    return argument;
  }

  /// Nothing if it does not suit the parameter.
  std::optional<runtime::Argument> bind(const capture::Argument& argument, const compiler::Parameter& parameter) const {
    const capture::Memory* memory =
        argument.kind == Kind::Memory && argument.memory != 0 ? &command_.memory.at(argument.memory) : nullptr;
    switch (parameter.kind) {
    case ParameterKind::Value:
      if (argument.kind == Kind::Value && argument.value.size() == parameter.sizeBytes)
        return runtime::ValueArgument{argument.value};
      break;
    case ParameterKind::Sampler:
      if (argument.kind == Kind::Sampler &&
          argument.addressingMode - CL_ADDRESS_NONE <= CL_ADDRESS_MIRRORED_REPEAT - CL_ADDRESS_NONE)
        return runtime::SamplerArgument{
            runtime::SamplerModes{argument.normalizedCoordinates, argument.addressingMode, argument.filterMode}.bits()};
      break;
    case ParameterKind::Image:
      if (memory && memory->image)
        return imageArgument(*memory, *replicas_.at(rootOf(*memory)));
      break;
    case ParameterKind::Pointer: return pointer(argument, parameter, memory);
    }
    return std::nullopt;
  }

private:
  std::optional<runtime::Argument> pointer(const capture::Argument& argument, const compiler::Parameter& parameter,
                                           const capture::Memory* memory) const {
    if (parameter.space == compiler::AddressSpace::Local) {
      if (argument.kind == Kind::Local && argument.sizeBytes != 0)
        return runtime::LocalArgument{argument.sizeBytes};
    } else if (memory && !memory->image && argument.offsetBytes <= memory->sizeBytes) {
      runtime::MemoryArgument bound = buffer(memory->id);
      bound.offsetBytes = argument.offsetBytes;
      return bound;
    } else if ((argument.kind == Kind::Memory && !memory) ||
               (argument.kind == Kind::Local && argument.sizeBytes == sizeof(cl_mem)) ||
               (argument.kind == Kind::Value && argument.value == std::string(sizeof(cl_mem), '\0'))) {
      return runtime::MemoryArgument{};
    }
    return std::nullopt;
  }

  const Command& command_;
  const Replicas& replicas_;
};

} // namespace

runtime::Launch bindLaunch(const Command& command, BuiltProgram::Kernel& kernel, const Replicas& replicas) {
  const capture::Launch& recorded = *command.launch();
  const compiler::KernelInfo& info = kernel.info();
  runtime::Launch launch{.kernelIndex = kernel.index(), .range = rangeOf(recorded, info), .callSite = command.callSite};
  launch.silent = true;
  if (runtime::isSubGroupSize(recorded.subGroupSize))
    launch.range.subGroupSize = recorded.subGroupSize;
  else
    require(!kernel.usesSubGroups(), "the size of its sub-groups is not known, or is one that Clarify's device lacks");

  require(recorded.arguments.size() == info.parameters.size(), "it has other parameters on Clarify's device");
  const Binder binder(command, replicas);
  std::uint64_t localBytes = info.localBytes;
  for (std::size_t index = 0; index < info.parameters.size(); ++index) {
    std::optional<runtime::Argument> argument = binder.bind(recorded.arguments[index], info.parameters[index]);
    if (!argument)
      throw Unjudgeable(
          fmt::format("argument {} does not suit the parameter `{}`", index, info.parameters[index].name));
    if (const auto* local = std::get_if<runtime::LocalArgument>(&*argument))
      localBytes = runtime::saturatingAdd(localBytes, local->sizeBytes);
    launch.arguments.push_back(std::move(*argument));
  }
  require(localBytes <= limits::localMemoryBytes, "it needs more local memory than Clarify's device has");
  for (const capture::Id id : recorded.indirect)
    launch.indirect.push_back(binder.buffer(id));
  return launch;
}

bool mayWrite(const compiler::Parameter& parameter) { return parameter.access != compiler::ImageAccess::ReadOnly; }

} // namespace clarify::diagnose
