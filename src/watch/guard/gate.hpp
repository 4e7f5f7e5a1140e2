#pragma once

#include <array>
#include <cstdint>

/// The only code from which an intercepted thread's system calls reach the kernel, and a way to change stacks.
namespace clarify::watch::guard {

// NOLINTBEGIN(readability-identifier-naming)
#pragma GCC visibility push(hidden)
extern "C" {
/// The kernel lets through the system calls in this range of code.
extern const char clarifyExemptStart[];
extern const char clarifyExemptEnd[];

/// Returns from a signal handler.
extern const char clarifySignalReturn[];

/// Makes the system call that the registers describe, on the thread's own stack and with its own signal mask, and goes
/// on at `rcx`. A result that equals `r11` becomes 0. Before it leaves it makes a harmless call that is not exempt,
/// which tells the interception that the real one is over.
extern const char clarifyGate[];
extern const char clarifyGateCall[];   ///< The real call's instruction.
extern const char clarifyGateReturn[]; ///< Just after the harmless call's.

long clarifySystemCall(long number, std::uint64_t, std::uint64_t, std::uint64_t, std::uint64_t, std::uint64_t,
                       std::uint64_t);
void clarifyCallOnStack(const void* data, void (*function)(const void*), void* stackTop);
}
#pragma GCC visibility pop
// NOLINTEND(readability-identifier-naming)

inline constexpr std::uint64_t systemCallInstructionBytes = 2;

/// Never intercepted, and leaves `errno` alone: an error is returned as its negative.
template <class... Arguments> long systemCall(long number, Arguments... arguments) {
  std::array<std::uint64_t, 6> words{(std::uint64_t)arguments...};
  return clarifySystemCall(number, words[0], words[1], words[2], words[3], words[4], words[5]);
}

template <class Function> void callOnStack(void* stackTop, const Function& function) {
  clarifyCallOnStack(&function, [](const void* data) { (*static_cast<const Function*>(data))(); }, stackTop);
}

} // namespace clarify::watch::guard
