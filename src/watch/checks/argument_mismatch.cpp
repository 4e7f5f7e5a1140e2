#include "watch/checks/argument_mismatch.hpp"

#include "compiler/parameter_type.hpp"
#include "watch/budget.hpp"
#include "watch/checks/mapping.hpp"
#include "watch/checks/transfer_in_flight.hpp"
#include "watch/complaint.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <bitset>
#include <cmath>
#include <cstring>
#include <utility>

namespace clarify::watch::argument_mismatch {
namespace {

constexpr std::uint64_t sampledElements = 32;
constexpr std::uint64_t fewestElements = 4;
constexpr const char* handleAdvice = "check the index of the argument, or declare the parameter as a pointer";

[[clang::no_destroy]] Budget footprints;

bool isWithin(double value, double lowest, double highest) {
  return std::abs(value) >= lowest && std::abs(value) <= highest;
}
bool isMultipleOf(double value, double step) { return value / step == std::trunc(value / step); }

template <class T> T sampleOf(const Region& host, std::uint64_t sample, std::uint64_t samples) {
  T value{};
  std::uint64_t element = (host.rowBytes() / sizeof value - 1) * sample / (samples - 1);
  std::memcpy(&value, bytesAt(host.start() + element * sizeof value), sizeof value);
  return value;
}

/// Read as two ints, each is followed by its sign, and they are not all alike.
bool holdsLongs(const Region& host, std::uint64_t samples) {
  std::uint64_t changes = 0;
  std::int64_t former = 0;
  for (std::uint64_t sample = 0; sample < samples; ++sample) {
    auto value = sampleOf<std::int64_t>(host, sample, samples);
    if (value != static_cast<std::int32_t>(value))
      return false;
    changes += std::exchange(former, value) != value ? 1 : 0;
  }
  return changes * 2 > samples;
}

/// Both halves of most pairs are floats of modest size, as the low half of a double seldom is.
bool holdsFloats(const Region& host, std::uint64_t samples) {
  std::uint64_t modest = 0;
  for (std::uint64_t sample = 0; sample < samples; ++sample) {
    auto [low, high] = sampleOf<std::array<float, 2>>(host, sample, samples);
    modest += isWithin(low, 1e-6, 1e8) && isWithin(high, 1e-6, 1e8) ? 1 : 0;
  }
  return modest * 4 >= samples * 3;
}

/// Read as two floats, a double is a high half of modest size and a low half that is either zero or random bits.
Upload::Look lookOf(const Region& host) {
  std::uint64_t elements = host.rowBytes() / sizeof(double);
  if (elements < fewestElements || host.rowBytes() % sizeof(double) != 0)
    return Upload::Look::Anything;
  std::uint64_t samples = std::min(elements, sampledElements);
  if (holdsLongs(host, samples))
    return Upload::Look::Longs;
  if (holdsFloats(host, samples))
    return Upload::Look::Floats;
  std::uint64_t wildHalves = 0;
  std::bitset<4> wildKinds; // By sign, and by whether tiny or huge.
  bool allRound = true;
  bool roundOnlyAsDouble = false;
  for (std::uint64_t sample = 0; sample < samples; ++sample) {
    auto value = sampleOf<double>(host, sample, samples);
    if (value != 0 && !isWithin(value, 1e-12, 1e12))
      return Upload::Look::Anything;
    auto [low, high] = std::bit_cast<std::array<float, 2>>(value);
    if (std::isnormal(low) && !isWithin(low, 1e-8, 1e8)) {
      ++wildHalves;
      wildKinds.set((low < 0 ? 2 : 0) + (std::abs(low) < 1 ? 1 : 0));
    }
    allRound = allRound && isMultipleOf(value, 1.0 / 256) && std::abs(value) < 0x1p32;
    roundOnlyAsDouble = roundOnlyAsDouble || !isMultipleOf(high, 0.5);
  }
  // Random bits are of several kinds, unlike a column of tiny probabilities or huge sentinels.
  if (wildHalves * 3 >= samples)
    return wildKinds.count() > 1 ? Upload::Look::Doubles : Upload::Look::PerhapsDoubles;
  return allRound && roundOnlyAsDouble ? Upload::Look::RoundDoubles : Upload::Look::Anything;
}

struct Mismatch {
  std::string what; ///< Completes "argument 1 (`x`) is declared `float`, but ...".
  std::string advice;
  Severity severity = Severity::Error;
};

/// Small integers are denormals, or NaNs of odd payloads.
bool isIntegerForFloat(std::int32_t word, Variable::Type given) {
  if (given == Variable::Type::Integer || given == Variable::Type::Floating)
    return given == Variable::Type::Integer && word != 0 && word > -(1 << 22) && word < 1 << 23;
  bool isRoundCount = word > 0 && word < 1 << 22 && (word % 1000 == 0 || word % 1024 == 0);
  // All ones is a NaN that programs do make on purpose.
  return word != -1 && (isWithin(word, 1, 0xFFFF) || isRoundCount);
}

/// The variable has 8 bytes, of which the argument is the first 4.
std::optional<Mismatch> judgeHalf(const ScalarVariable& variable) {
  if (variable.type == Variable::Type::Floating && variable.bits != 0)
    return Mismatch{fmt::format("is given half of the double {:g}", std::bit_cast<double>(variable.bits)),
                    "convert it to the parameter's type, and pass the address of that"};
  const Handle* handle = variable.type == Variable::Type::Pointer ? findHandle(bytesAt(variable.bits)) : nullptr;
  if (handle != nullptr)
    return Mismatch{fmt::format("is given half of the handle of a {}", nounFor(handle->kind)), handleAdvice};
  return std::nullopt;
}

std::optional<Mismatch> judgeValue(const compiler::Parameter& parameter, const KernelArgument& argument,
                                   std::uint64_t workItems) {
  const std::string& type = parameter.baseTypeName;
  const std::uint64_t bits = argument.bits;
  if (parameter.sizeBytes * 2 == sizeof bits && argument.variable.sizeBytes == sizeof bits)
    if (std::optional<Mismatch> half = judgeHalf(argument.variable))
      return half;
  auto word = static_cast<std::int32_t>(bits);
  auto wide = static_cast<std::int64_t>(bits);
  if (type.starts_with("float") && !isStruct(parameter) && isIntegerForFloat(word, argument.variable.type))
    return Mismatch{
        fmt::format("is given the integer {}, which the kernel reads as {:g}", word, std::bit_cast<float>(word)),
        "pass a cl_float (numpy.float32 in Python)"};
  if (type == "double" && wide != -1 && isWithin(static_cast<double>(wide), 1, 0x1p32))
    return Mismatch{
        fmt::format("is given the integer {}, which the kernel reads as {:g}", wide, std::bit_cast<double>(wide)),
        "pass a cl_double (numpy.float64 in Python)"};
  // Integers with only their top byte set are plausible as they are. A uint is often meant for a float's bits.
  auto number = std::bit_cast<float>(word);
  bool isRound =
      (word & 0xFFFFFF) != 0 && (word & 0x3FF) == 0 && isWithin(number, 0.25, 0x1p14) && isMultipleOf(number, 0.25);
  bool isCount = number >= 64 && isMultipleOf(number, 1) && isWithin(number / static_cast<double>(workItems), 0.75, 1);
  bool mayBeFloat = argument.variable.type != Variable::Type::Integer;
  if (mayBeFloat && ((type == "int" && isRound) || (isCount && (type == "int" || type == "uint") &&
                                                    argument.variable.type == Variable::Type::Floating)))
    return Mismatch{fmt::format("seems to be given the float {:g}, which the kernel reads as {}", number, word),
                    "pass a cl_int (numpy.int32 in Python)", Severity::Warning};
  if (double real = std::bit_cast<double>(wide); mayBeFloat && type == "long" && (wide & 0xFFFFFFFFFFFFFF) != 0 &&
                                                 isWithin(real, 0.25, 0x1p24) && isMultipleOf(real, 0.25))
    return Mismatch{fmt::format("seems to be given the double {:g}, which the kernel reads as {}", real, wide),
                    "pass a cl_long (numpy.int64 in Python)", Severity::Warning};
  if (const Handle* handle = parameter.sizeBytes == sizeof bits ? findHandle(bytesAt(bits)) : nullptr;
      handle && handle->object)
    return Mismatch{fmt::format("is given the handle of a {}", nounFor(handle->kind)), handleAdvice};
  return std::nullopt;
}

/// The size of the host's struct, if the buffer divides evenly by some count that the launch knows of, into pieces near
/// the size of the kernel's. Without that, the buffer may simply be larger than it needs to be.
std::optional<std::uint64_t> hostStructBytes(const Command& launch, std::uint64_t bufferBytes,
                                             std::uint64_t structBytes) {
  std::vector<std::uint64_t> counts = {launch.workItems, 1};
  for (const KernelArgument& argument : launch.kernel->arguments)
    if (argument.kind == KernelArgument::Kind::Value)
      counts.push_back(argument.bits);
  for (std::uint64_t count : counts)
    if (count != 0 && bufferBytes % count == 0 && bufferBytes / count * 2 >= structBytes &&
        bufferBytes / count <= structBytes * 2)
      return bufferBytes / count;
  return std::nullopt;
}

/// From the start, and nothing else.
bool touchesJust(const Access& access, std::uint64_t sizeBytes) {
  if (access.footprint == nullptr || !access.footprint->get().isDecided)
    return false;
  auto runs = access.footprint->get().runs;
  std::erase_if(runs, [&](const auto& run) { return run.parameter != access.argument; });
  return !runs.empty() && std::ranges::all_of(runs, [&](const auto& run) {
    return run.start == 0 && static_cast<std::uint64_t>(run.end) == sizeBytes;
  });
}

std::optional<Mismatch> judgeBuffer(const compiler::Parameter& parameter, const Access& access, const Command& launch) {
  const Upload& upload = access.storage->upload;
  std::uint64_t sizeBytes = access.region.sizeBytes();
  if (upload.site == CallSite::Unknown || !access.reads || sizeBytes != access.storage->sizeBytes)
    return std::nullopt;
  bool isRagged =
      isStruct(parameter) && upload.whole && parameter.sizeBytes != 0 && sizeBytes % parameter.sizeBytes != 0;
  if (auto hostBytes = isRagged ? hostStructBytes(launch, sizeBytes, parameter.sizeBytes) : std::nullopt)
    return Mismatch{
        fmt::format("{} has {} bytes, which is not a whole number of structs of {} bytes; the host's seem to have {}",
                    access.storage->name(), sizeBytes, parameter.sizeBytes, *hostBytes),
        "give the struct the same members and alignment on both sides, with the cl_ types on the host; a "
        "vector of 3 takes the room of 4"};
  bool holdsDoubles = upload.look == Upload::Look::Doubles ||
                      (upload.look == Upload::Look::PerhapsDoubles && launch.workItems <= sizeBytes / sizeof(double)) ||
                      (upload.look == Upload::Look::RoundDoubles && parameter.sizeBytes == sizeof(float) &&
                       launch.workItems <= sizeBytes / sizeof(float));
  if (parameter.baseTypeName.starts_with("float") && !isStruct(parameter) && holdsDoubles)
    return Mismatch{fmt::format("{} holds doubles", access.storage->name()),
                    "convert the data to float (astype(numpy.float32) in Python), or declare the parameter as double"};
  if (upload.look == Upload::Look::Floats && parameter.baseTypeName == "double*" &&
      launch.workItems * sizeof(float) >= sizeBytes && footprints.spend(launch.call.site()) &&
      touchesJust(access, sizeBytes * 2))
    return Mismatch{fmt::format("{} holds floats", access.storage->name()),
                    "convert the data to double (astype(numpy.float64) in Python), or declare the parameter as float"};
  if (upload.look == Upload::Look::Longs && (parameter.baseTypeName == "int*" || parameter.baseTypeName == "uint*") &&
      launch.workItems * sizeof(cl_long) == sizeBytes && footprints.spend(launch.call.site()) &&
      touchesJust(access, sizeBytes / 2))
    return Mismatch{fmt::format("{} seems to hold 64-bit integers, one for each work-item", access.storage->name()),
                    "convert the data to int (astype(numpy.int32) in Python), or declare the parameter as long",
                    Severity::Warning};
  return std::nullopt;
}

void reportMismatch(const Command& launch, std::size_t index, const Mismatch& mismatch, CallSite uploaded) {
  const Kernel& kernel = *launch.kernel;
  complain({.check = Check::ArgumentMismatch,
            .severity = mismatch.severity,
            .kernel = kernel.name,
            .message = fmt::format("{} is declared `{}`, but {}", kernel.argumentName(index),
                                   kernel.parameter(index)->typeName, mismatch.what),
            .advice = mismatch.advice,
            .locations = {at("set", kernel.arguments[index].site), at("launched", launch.call.site()),
                          at("filled", uploaded)}});
}

} // namespace

void onUpload(Storage& storage, const Region& host, CallSite site) {
  if (isOn(Check::ArgumentMismatch))
    storage.upload = {site, host.sizeBytes() == storage.sizeBytes, lookOf(host)};
}

void vet(Command& command) {
  // The mapping may be gone once the driver has the command.
  if (command.type == Command::Type::Unmap && !command.accesses.empty() && command.accesses.front().writes) {
    const Access& written = command.accesses.front();
    written.storage->upload = {};
    if (written.region.start() == 0 && written.region.rowCount() == 1 && !command.isHeldBack())
      onUpload(*written.storage, mapping::hostBytesOf(command), command.call.site());
  }
  if (!command.kernel || !command.kernel->info || !isOn(Check::ArgumentMismatch))
    return;
  Kernel& kernel = *command.kernel;
  for (std::size_t index = 0; index < kernel.arguments.size(); ++index) {
    KernelArgument& argument = kernel.arguments[index];
    const compiler::Parameter& parameter = *kernel.parameter(index);
    if (argument.kind != KernelArgument::Kind::Value || parameter.kind != compiler::ParameterKind::Value ||
        std::exchange(argument.judged, true))
      continue;
    if (std::optional<Mismatch> mismatch = judgeValue(parameter, argument, command.workItems))
      reportMismatch(command, index, *mismatch, CallSite::Unknown);
  }
  for (const Access& access : command.accesses) {
    const compiler::Parameter& parameter = *kernel.parameter(access.argument);
    if (parameter.kind != compiler::ParameterKind::Pointer ||
        std::exchange(kernel.arguments[access.argument].judged, true))
      continue;
    if (std::optional<Mismatch> mismatch = judgeBuffer(parameter, access, command))
      reportMismatch(command, access.argument, *mismatch, access.storage->upload.site);
  }
}

void record(const Command& command) {
  for (const Access& access : command.accesses) {
    if (!access.writes || command.type == Command::Type::Unmap)
      continue;
    access.storage->upload = {};
    if (!command.hostSource.empty() && access.region.start() == 0 &&
        (command.blocking || (!command.isHeldBack() && !transfer_in_flight::isBeingWritten(command.hostSource))))
      onUpload(*access.storage, command.hostSource, command.call.site());
  }
}

} // namespace clarify::watch::argument_mismatch
