#include "watch/guard/gate.hpp"

// Unwinders know a signal frame by the very bytes of clarifySignalReturn, if no unwind table covers the byte before it.
// The gate has a table, since a thread that is cancelled in a system call unwinds from there.
asm(R"(
  .pushsection .text.clarifyGate, "ax", @progbits
  .irp name, ExemptStart, ExemptEnd, SignalReturn, Gate, GateCall, GateReturn, SystemCall, CallOnStack
  .globl clarify\name
  .hidden clarify\name
  .endr

clarifyExemptStart:
clarifySystemCall:
  .cfi_startproc
  mov %rdi, %rax
  mov %rsi, %rdi
  mov %rdx, %rsi
  mov %rcx, %rdx
  mov %r8, %r10
  mov %r9, %r8
  mov 8(%rsp), %r9
  syscall
  ret
  .cfi_endproc

  nop
clarifySignalReturn:
  movq $15, %rax
  syscall

clarifyGate:
  .cfi_startproc
  .cfi_def_cfa %rsp, 0
  .cfi_register %rip, %rcx
  lea -128(%rsp), %rsp  # The red zone.
  .cfi_def_cfa_offset 128
  push %rcx
  .cfi_def_cfa_offset 136
  .cfi_offset %rip, -136
  push %r11
  .cfi_def_cfa_offset 144
clarifyGateCall:
  syscall
  cmp (%rsp), %rax
  jne 1f
  xor %eax, %eax
1:
  mov %rax, (%rsp)
clarifyExemptEnd:
  mov $39, %eax  # getpid
  syscall
clarifyGateReturn:
  pop %rax
  .cfi_def_cfa_offset 136
  pop %rcx
  .cfi_def_cfa_offset 128
  .cfi_register %rip, %rcx
  lea 128(%rsp), %rsp
  .cfi_def_cfa_offset 0
  jmp *%rcx
  .cfi_endproc

clarifyCallOnStack:
  .cfi_startproc
  push %rbp
  .cfi_def_cfa_offset 16
  .cfi_offset %rbp, -16
  mov %rsp, %rbp
  .cfi_def_cfa_register %rbp
  mov %rdx, %rsp
  call *%rsi
  leave
  .cfi_def_cfa %rsp, 8
  ret
  .cfi_endproc
  .popsection
)");
