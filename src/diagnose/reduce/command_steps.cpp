#include "diagnose/reduce/command_steps.hpp"

#include "diagnose/reduce/elements.hpp"
#include "diagnose/reduce/parameters.hpp"
#include "support/option_words.hpp"
#include "support/rounding.hpp"

#include <CL/cl.h>
#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <utility>

namespace clarify::reduce {
namespace {

using capture::Contents;
using capture::Id;
using capture::Launch;
using capture::Memory;
using capture::Transfer;
using diagnose::Command;

Launch& launchOf(Command& command) { return std::get<Launch>(command.begin.work); }
Transfer& transferOf(Command& command) { return std::get<Transfer>(command.begin.work); }

/// Of a root, or of the host for 0.
template <typename AnyCommand> auto& contentsOf(AnyCommand& command, Id root) {
  auto& snapshots = command.begin.before;
  return root != 0 ? std::ranges::find(snapshots, root, &capture::Snapshot::memory)->contents : command.begin.host;
}

/// Each below `value`: the least, the next, half, and for a small value one less.
std::set<std::uint64_t> smallerThan(std::uint64_t value, std::uint64_t least) {
  constexpr std::uint64_t small = 8;
  std::set<std::uint64_t> values = {least, least + 1, value / 2, value <= small ? value - 1 : least};
  std::erase_if(values, [&](std::uint64_t other) { return other >= value || other < least; });
  return values;
}

/// `access` gives the number's place in a command.
template <typename Access> void addSmaller(Steps& steps, Command command, std::uint64_t least, Access access) {
  for (std::uint64_t value : smallerThan(access(command), least))
    steps.emplace_back([=](Command& edited) { access(edited) = value; });
}

void addLaunchRange(Steps& steps, const Launch& launch, std::size_t axis) {
  std::uint64_t local = launch.local ? std::max<std::uint64_t>((*launch.local)[axis], 1) : 1;
  std::uint64_t groups = ceilDivide(launch.global[axis], local);
  for (std::uint64_t fewer : smallerThan(groups, 1))
    steps.emplace_back([=](Command& edited) { launchOf(edited).global[axis] = fewer * local; });
  if (groups > 1)
    steps.emplace_back([=](Command& edited) {
      launchOf(edited).offset[axis] += groups / 2 * local;
      launchOf(edited).global[axis] -= groups / 2 * local;
    });
  for (std::uint64_t smaller : smallerThan(local, 1))
    steps.emplace_back([=](Command& edited) {
      (*launchOf(edited).local)[axis] = smaller;
      launchOf(edited).global[axis] = groups * smaller;
    });
  if (launch.offset[axis] != 0)
    steps.emplace_back([=](Command& edited) { launchOf(edited).offset[axis] = 0; });
  if (axis > 0 && axis + 1 == launch.dimensions && launch.global[axis] == 1 && launch.offset[axis] == 0)
    steps.emplace_back([](Command& edited) { launchOf(edited).dimensions--; });
}

void addTransferRange(Steps& steps, const Command& command) {
  for (std::size_t axis : {2, 1, 0})
    addSmaller(steps, command, 1, [=](Command& edited) -> auto& { return transferOf(edited).region[axis]; });
  for (capture::Place Transfer::* end : {&Transfer::source, &Transfer::destination}) {
    for (std::size_t axis : {2, 1, 0})
      addSmaller(steps, command, 0, [=](Command& edited) -> auto& { return (transferOf(edited).*end).origin[axis]; });
    // The API wants a slice to be a whole number of rows.
    const capture::Place& place = command.transfer()->*end;
    std::uint64_t rows = place.rowPitch != 0 ? place.slicePitch / place.rowPitch : 0;
    auto setPitches = [&](std::uint64_t rowPitch, std::uint64_t rowsPerSlice) {
      steps.emplace_back([=](Command& edited) {
        (transferOf(edited).*end).rowPitch = rowPitch;
        (transferOf(edited).*end).slicePitch = rowPitch * rowsPerSlice;
      });
    };
    for (std::uint64_t rowPitch : smallerThan(place.rowPitch, 0))
      setPitches(rowPitch, rows);
    for (std::uint64_t fewer : smallerThan(rows, 0))
      setPitches(place.rowPitch, fewer);
  }
}

void resize(Contents& contents, std::uint64_t sizeBytes) {
  std::vector<std::byte> bytes = contents.bytes();
  bytes.resize(sizeBytes);
  contents = Contents::of(bytes);
}

void detach(Command& command, Id id) {
  Memory& memory = command.memory.at(id);
  std::vector<std::byte> bytes = contentsOf(command, memory.parent).bytes();
  command.begin.before.push_back({id, Contents::of(std::span(bytes).subspan(memory.offsetBytes, memory.sizeBytes))});
  memory.parent = memory.offsetBytes = 0;
}

void replaceSvm(Command& command) {
  for (auto& [id, memory] : command.memory)
    if (std::exchange(memory.svmAddress, 0) != 0)
      memory.flags = CL_MEM_READ_WRITE;
  launchOf(command).indirect.clear();
  for (capture::Argument& argument : launchOf(command).arguments)
    argument.offsetBytes = 0;
}

void cropImage(Command& command, Id id, std::size_t axis, std::uint64_t length) {
  Memory& memory = command.memory.at(id);
  capture::Size3 former = memory.image->extent;
  capture::Size3& extent = memory.image->extent;
  extent[axis] = length;
  std::uint64_t pixelBytes = memory.image->pixelBytes;
  std::vector<std::byte> bytes = contentsOf(command, id).bytes();
  std::vector<std::byte> kept;
  for (std::uint64_t z = 0; z < extent[2]; z++)
    for (std::uint64_t y = 0; y < extent[1]; y++)
      std::copy_n(&bytes[(z * former[1] + y) * former[0] * pixelBytes], extent[0] * pixelBytes,
                  std::back_inserter(kept));
  memory.sizeBytes = kept.size();
  contentsOf(command, id) = Contents::of(kept);
}

void addSmallerRoot(Steps& steps, const Memory& root) {
  Id id = root.id;
  if (root.image) {
    for (std::size_t axis : {2, 1, 0})
      for (std::uint64_t length :
           smallerThan(root.image->extent[axis], root.image->type == CL_MEM_OBJECT_IMAGE3D ? 2 : 1))
        steps.emplace_back([=](Command& edited) { cropImage(edited, id, axis, length); });
    return;
  }
  // Our own device turns down those that are too short, so the driver is asked only once.
  for (std::uint64_t size = sizeof(cl_uint); size < root.sizeBytes; size *= 2)
    steps.emplace_back([=](Command& edited) { resize(contentsOf(edited, id), edited.memory.at(id).sizeBytes = size); });
}

void addSimplerContents(Steps& steps, const Contents& contents, Id root, compiler::ScalarType type) {
  Elements elements(contents.bytes(), type);
  auto [first, last] = elements.nonZeroRange();
  auto addZeros = [&](std::size_t from, std::size_t to) {
    steps.emplace_back([=](Command& edited) {
      std::vector<std::byte> bytes = contentsOf(edited, root).bytes();
      std::fill(bytes.begin() + from * type.sizeBytes, bytes.begin() + to * type.sizeBytes, std::byte{0});
      contentsOf(edited, root) = Contents::of(bytes);
    });
  };
  if (first != last)
    addZeros(first, last);
  if (last - first <= 1 || elements.isCounting())
    return;
  steps.emplace_back([=, count = elements.size()](Command& edited) {
    contentsOf(edited, root) = Contents::of(Elements::counting(count, type).bytes());
  });
  addZeros((first + last) / 2, last);
  addZeros(first, (first + last) / 2);
}

/// The rules of the API that do not affect which bytes move, and that not every driver enforces.
bool obeysFormalRules(const Transfer& transfer, capture::Ends ends) {
  if (transfer.kind == Transfer::Kind::Fill)
    return ends.destination->image || transfer.destination.origin[0] % transfer.pattern.size() == 0;
  const Memory* object = ends.source != nullptr ? ends.source : ends.destination;
  bool rowsAreLayers = object->image && object->image->type == CL_MEM_OBJECT_IMAGE1D_ARRAY;
  auto hasWholeRows = [&](const capture::Place& place, const capture::Rows& rows) {
    return place.slicePitch == 0 || (rowsAreLayers && place.slicePitch >= place.rowPitch) ||
           (place.slicePitch >= rows.rowPitch * rows.rows && place.slicePitch % rows.rowPitch == 0);
  };
  return hasWholeRows(transfer.source, *capture::sourceRowsOf(transfer, ends)) &&
         hasWholeRows(transfer.destination, *capture::destinationRowsOf(transfer, ends));
}

} // namespace

Steps shrinkRange(const Command& command) {
  Steps steps;
  if (const Launch* launch = command.launch())
    for (std::size_t axis = launch->dimensions; axis-- > 0;)
      addLaunchRange(steps, *launch, axis);
  else
    addTransferRange(steps, command);
  return steps;
}

Steps shrinkObjects(const Command& command) {
  Steps steps;
  const Launch* launch = command.launch();
  std::set<Id> parents;
  for (const auto& [id, memory] : command.memory)
    parents.insert(memory.parent);
  if (launch != nullptr &&
      std::ranges::any_of(command.memory, [](auto& entry) { return entry.second.svmAddress != 0; }))
    steps.emplace_back(replaceSvm);
  for (const auto& [id, memory] : command.memory) {
    if (memory.parent != 0 && !memory.image)
      steps.emplace_back([id](Command& edited) { detach(edited, id); });
    else if (memory.parent == 0 && !parents.contains(id))
      addSmallerRoot(steps, memory);
  }
  for (std::size_t index = 0; launch != nullptr && index < launch->arguments.size(); index++)
    for (std::uint64_t size = sizeof(cl_float4); size < launch->arguments[index].sizeBytes; size *= 2)
      steps.emplace_back([=](Command& edited) { launchOf(edited).arguments[index].sizeBytes = size; });
  return steps;
}

Steps simplifyContents(const Command& command) {
  Steps steps;
  std::vector<Parameter> parameters = parametersOf(command);
  for (const capture::Snapshot& snapshot : command.begin.before)
    addSimplerContents(steps, snapshot.contents, snapshot.memory, elementTypeOf(command, parameters, snapshot.memory));
  addSimplerContents(steps, command.begin.host, 0, elementTypeOf(command, parameters, 0));
  return steps;
}

Steps shrinkIntegers(const Command& command) {
  constexpr std::uint64_t largestCount = 1 << 28; // A seed or a mask is not worth halving bit by bit.
  Steps steps;
  std::vector<Parameter> parameters = parametersOf(command);
  for (std::size_t index = 0; index < parameters.size(); index++) {
    const std::string& bytes = command.launch()->arguments[index].value;
    std::optional<compiler::ScalarType> type = parameters[index].type;
    if (!type || type->isFloat() || bytes.size() != type->sizeBytes)
      continue;
    std::uint64_t value = Elements(bytes, *type)[0].bits;
    for (std::uint64_t smaller : smallerThan(value <= largestCount ? value : 2, 0))
      steps.emplace_back([=](Command& edited) {
        launchOf(edited).arguments[index].value.assign(reinterpret_cast<const char*>(&smaller), type->sizeBytes);
      });
  }
  return steps;
}

Steps dropBuildOptions(const Command& command) {
  Steps steps;
  for (std::size_t unit = 0; command.program && unit < command.program->units.size(); unit++) {
    std::vector<std::string> words = splitOptions(command.program->units[unit].options).spellings;
    for (std::size_t index = 0; index < words.size(); index++)
      steps.emplace_back([=](Command& edited) {
        std::vector<std::string> kept = words;
        kept.erase(kept.begin() + index);
        editUnit(edited, unit).options = fmt::to_string(fmt::join(kept, " "));
      });
  }
  return steps;
}

capture::Unit& editUnit(Command& command, std::size_t index) {
  auto program = std::make_shared<capture::Program>(*command.program);
  command.program = program;
  return program->units[index];
}

bool settle(Command& command) {
  if (const Transfer* transfer = command.transfer()) {
    if (!capture::isWellFormed(*transfer, command.ends()) || !obeysFormalRules(*transfer, command.ends()))
      return false;
    if (command.begin.host.sizeBytes() != 0)
      resize(command.begin.host, capture::hostRowsOf(*transfer, command.ends())->span());
  }
  std::set<Id> named;
  if (const Launch* launch = command.launch()) {
    named.insert(launch->indirect.begin(), launch->indirect.end());
    for (const capture::Argument& argument : launch->arguments) {
      if (argument.memory != 0 && argument.offsetBytes > command.memory.at(argument.memory).sizeBytes)
        return false;
      named.insert(argument.memory);
    }
  } else {
    named = {command.transfer()->source.memory, command.transfer()->destination.memory};
  }
  for (const auto& [id, memory] : command.memory)
    if (named.contains(id))
      named.insert(memory.parent);
  std::erase_if(command.memory, [&](const auto& entry) { return !named.contains(entry.first); });
  std::erase_if(command.begin.before, [&](const auto& snapshot) { return !named.contains(snapshot.memory); });
  return true;
}

} // namespace clarify::reduce
