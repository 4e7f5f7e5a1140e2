#include "watch/host/interruption.hpp"

#include "watch/guard/page_guard.hpp"
#include "watch/host/heap.hpp"

#include <dlfcn.h>
#include <gnu/libc-version.h>
#include <ucontext.h>

#include <algorithm>
#include <cstring>

namespace clarify::watch {
namespace {

bool inOneLibrary(std::uint64_t instruction, const void* landmark) {
  dl_find_object library{};
  return _dl_find_object(const_cast<void*>(landmark), &library) == 0 &&
         instruction >= addressOf(library.dlfo_map_start) && instruction < addressOf(library.dlfo_map_end);
}

/// Decodes the x86-64 moves from a register to memory: general, SSE and AVX.
bool storesOutsideFrame(const std::uint8_t* code) {
  while (*code == 0x66 || *code == 0xF2 || *code == 0xF3)
    ++code;
  bool hasHighBase = (*code & 0xF1) == 0x41;
  code += (*code & 0xF0) == 0x40 ? 1 : 0;
  bool isVector = *code == 0x0F || *code == 0xC5 || *code == 0xC4;
  code += *code == 0x0F ? 1 : *code == 0xC5 ? 2 : *code == 0xC4 ? 3 : 0;
  bool isStore = isVector ? *code == 0x11 || *code == 0x29 || *code == 0x7F || *code == 0xD6 || *code == 0x7E
                          : *code == 0x88 || *code == 0x89;
  if (!isStore)
    return false;
  constexpr unsigned stackPointer = 4;
  constexpr unsigned framePointer = 5;
  unsigned mode = code[1] >> 6;
  bool isIndexed = (code[1] & 7) == 4 && (code[2] >> 3 & 7) != 4;
  unsigned base = (code[1] & 7) == 4 ? code[2] & 7 : code[1] & 7;
  return mode != 3 && (isIndexed || hasHighBase || (base != stackPointer && (base != framePointer || mode == 0)));
}

} // namespace

Interruption::Interruption(const void* context) {
  const auto& registers = static_cast<const ucontext_t*>(context)->uc_mcontext.gregs;
  next_ = registers[REG_RIP];
  arguments_ = {static_cast<std::uint64_t>(registers[REG_RDI]), static_cast<std::uint64_t>(registers[REG_RSI])};
  isStepping_ = (registers[REG_EFL] & guard::trapFlag) != 0;
}

bool Interruption::isInClarify() const { return inOneLibrary(next_, reinterpret_cast<const void*>(inOneLibrary)); }

bool Interruption::isInCLibrary() const { return inOneLibrary(next_, gnu_get_libc_version()); }

bool Interruption::mayBeAllocator(bool wrote) const {
  return !heap::isTracked() && (isInCLibrary() || (wrote && inOneLibrary(next_, heap::allocator())));
}

bool Interruption::mayOverread(const Region& bytes) const {
  return isInCLibrary() && std::none_of(arguments_.begin(), arguments_.end(), [&](std::uint64_t argument) {
           return argument - bytes.start() < bytes.span();
         });
}

bool Interruption::isCopying() const {
  constexpr std::uint64_t comparisonBytes = 768; // The length of the C library's memcmp, or a little less.
  if (isInCLibrary())
    return next_ - reinterpret_cast<std::uintptr_t>(&std::memcmp) >= comparisonBytes;
  return storesOutsideFrame(reinterpret_cast<const std::uint8_t*>(next_));
}

} // namespace clarify::watch
