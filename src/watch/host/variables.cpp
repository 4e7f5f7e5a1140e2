#include "watch/host/variables.hpp"

#include "report/binary.hpp"
#include "report/call_stack.hpp"

#include <fmt/core.h>

#include <map>
#include <unordered_map>

namespace clarify::watch {
namespace {

struct KnownBinary {
  explicit KnownBinary(const std::string& path) : file(path) {}

  report::Binary file;
  std::map<std::uint64_t, report::Binary::Variable, std::greater<>> statics; ///< By their addresses in the file.
};

KnownBinary& binaryAt(const std::string& path) {
  [[clang::no_destroy]] static std::map<std::string, KnownBinary> binaries;
  return binaries.try_emplace(path, path).first->second;
}

const std::vector<report::Binary::Variable>& localsAt(std::uintptr_t returnAddress) {
  [[clang::no_destroy]] static std::unordered_map<std::uintptr_t, std::vector<report::Binary::Variable>> locals;
  auto [known, isNew] = locals.try_emplace(returnAddress);
  if (auto frame = isNew ? report::frameAt(returnAddress - 1) : std::nullopt)
    known->second = binaryAt(frame->path).file.localsAt(frame->address);
  return known->second;
}

} // namespace

std::optional<Variable> stackVariableAt(std::uint64_t address) {
  std::optional<report::LiveFrame> frame = report::liveFrameAround(address);
  if (!frame)
    return std::nullopt;
  const report::Binary::Variable* widest = nullptr;
  Region found(frame->bottom, frame->top - sizeof(void*) - frame->bottom);
  // Variables may share a place, and then the one that reaches furthest gets the benefit of the doubt.
  for (const report::Binary::Variable& local : localsAt(frame->returnAddress)) {
    Region bytes(frame->top + local.offset, local.sizeBytes);
    if (address - bytes.start() < bytes.span() && (widest == nullptr || bytes.end() > found.end())) {
      widest = &local;
      found = bytes;
    }
  }
  if (widest == nullptr)
    return Variable{"the stack frame that holds it", {address, found.end() - address}};
  return Variable{"local variable `" + widest->name + '`', found, widest->type};
}

std::optional<Variable> staticVariableAt(std::uint64_t address, bool maySearch) {
  std::optional<report::Frame> place = report::frameAt(address);
  if (!place)
    return std::nullopt;
  KnownBinary& binary = binaryAt(place->path);
  auto known = binary.statics.lower_bound(place->address);
  if (known == binary.statics.end() || place->address - known->first >= known->second.sizeBytes) {
    auto symbol = maySearch ? binary.file.staticAt(place->address) : std::nullopt;
    if (!symbol)
      return std::nullopt;
    known = binary.statics.insert_or_assign(symbol->offset, *symbol).first;
  }
  return Variable{fmt::format("static variable `{}`", known->second.name),
                  {address - (place->address - known->first), known->second.sizeBytes}};
}

} // namespace clarify::watch
