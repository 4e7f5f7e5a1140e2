#include "watch/guard/system_call.hpp"

#include <linux/futex.h>
#include <poll.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/syscall.h>

#include <csignal>
#include <ctime>
#include <optional>

namespace clarify::watch::guard {
namespace {

using Arguments = std::array<std::uint64_t, 6>;

constexpr std::uint64_t timeBytes = sizeof(timespec);

/// The needs of the calls that sleep before they do anything.
std::optional<Needs> needsOfSleeper(const SystemCall& call) {
  const Arguments& arguments = call.arguments;
  auto at = [&](std::size_t index, std::uint64_t sizeBytes) { return Pages::around(arguments[index], sizeBytes); };
  std::uint64_t descriptorSetBytes = static_cast<std::uint32_t>(arguments[0]) / 8 + 8;
  if (call.isFutexWait())
    return Needs{{at(3, timeBytes)}};
  switch (call.number) {
  case SYS_pause: return Needs{};
  case SYS_read: return Needs{{at(1, arguments[2])}};
  case SYS_nanosleep: return Needs{{at(0, timeBytes), at(1, timeBytes)}};
  case SYS_clock_nanosleep: return Needs{{at(2, timeBytes), at(3, timeBytes)}};
  case SYS_poll: return Needs{{at(0, arguments[1] * sizeof(pollfd))}};
  case SYS_ppoll: return Needs{{at(0, arguments[1] * sizeof(pollfd)), at(2, timeBytes)}};
  case SYS_select:
  case SYS_pselect6:
    return Needs{{at(1, descriptorSetBytes), at(2, descriptorSetBytes), at(3, descriptorSetBytes), at(4, timeBytes)}};
  case SYS_epoll_wait:
  case SYS_epoll_pwait: return Needs{{at(1, static_cast<std::uint32_t>(arguments[2]) * sizeof(epoll_event))}};
  case SYS_accept:
  case SYS_accept4: return Needs{{at(1, sizeof(sockaddr_storage)), at(2, sizeof(socklen_t))}};
  case SYS_wait4: return Needs{{at(1, sizeof(int)), at(3, sizeof(rusage))}};
  case SYS_rt_sigtimedwait: return Needs{{at(0, arguments[3]), at(1, sizeof(siginfo_t)), at(2, timeBytes)}};
  case SYS_recvfrom:
    if ((arguments[3] & MSG_WAITALL) == 0)
      return Needs{{at(1, arguments[2]), at(4, sizeof(sockaddr_storage)), at(5, sizeof(socklen_t))}};
    [[fallthrough]];
  default: return std::nullopt;
  }
}

} // namespace

SystemCall SystemCall::in(const ucontext_t& context) {
  auto value = [&](int name) { return static_cast<std::uint64_t>(context.uc_mcontext.gregs[name]); };
  return {static_cast<long>(value(REG_RAX)),
          {value(REG_RDI), value(REG_RSI), value(REG_RDX), value(REG_R10), value(REG_R8), value(REG_R9)}};
}

Needs SystemCall::needs() const {
  switch (number) {
  case SYS_getpid:
  case SYS_gettid:
  case SYS_sched_yield:
  case SYS_close:
  case SYS_lseek:
  // An allocator makes these at any time. The ranges in the pages that they name have been ended.
  case SYS_mmap:
  case SYS_munmap:
  case SYS_mprotect:
  case SYS_madvise: return {};
  case SYS_write: return {{Pages::around(arguments[1], arguments[2])}};
  case SYS_futex:
    if (static_cast<int>(arguments[1]) == FUTEX_WAKE_PRIVATE)
      return {};
    [[fallthrough]];
  default: return needsOfSleeper(*this).value_or(Needs::all());
  }
}

Region SystemCall::data() const {
  bool movesData = fillsData() || number == SYS_write || number == SYS_pwrite64 || number == SYS_sendto;
  return movesData ? Region(arguments[1], arguments[2]) : Region();
}

bool SystemCall::fillsData() const { return number == SYS_read || number == SYS_pread64 || number == SYS_recvfrom; }

Pages SystemCall::remapped() const {
  switch (number) {
  case SYS_mmap: return (arguments[3] & MAP_FIXED) != 0 ? Pages::around(arguments[0], arguments[1]) : Pages{};
  case SYS_mremap: return (arguments[3] & MREMAP_FIXED) != 0 ? Pages::all() : Pages::around(arguments[0], arguments[1]);
  case SYS_munmap:
  case SYS_mprotect:
  case SYS_pkey_mprotect:
  case SYS_madvise: return Pages::around(arguments[0], arguments[1]);
  case SYS_shmat:
  case SYS_shmdt: return Pages::all();
  default: return {};
  }
}

bool SystemCall::isFutexWait() const {
  int operation = static_cast<int>(arguments[1]) & FUTEX_CMD_MASK;
  return number == SYS_futex && (operation == FUTEX_WAIT || operation == FUTEX_WAIT_BITSET);
}

bool SystemCall::isRepeatable() const { return needsOfSleeper(*this) && !defeatsInterception(); }

bool SystemCall::hasRelativeTimeout() const {
  switch (number) {
  case SYS_nanosleep: return arguments[0] != arguments[1];
  case SYS_clock_nanosleep: return (arguments[1] & TIMER_ABSTIME) == 0 && arguments[2] != arguments[3];
  case SYS_poll: return static_cast<int>(arguments[2]) > 0;
  case SYS_epoll_wait:
  case SYS_epoll_pwait: return static_cast<int>(arguments[3]) > 0;
  case SYS_rt_sigtimedwait: return arguments[2] != 0;
  case SYS_futex: return (static_cast<int>(arguments[1]) & FUTEX_CMD_MASK) == FUTEX_WAIT && arguments[3] != 0;
  default: return false;
  }
}

bool SystemCall::defeatsInterception() const {
  switch (number) {
  // These may block our signals while a handler of the program's runs.
  case SYS_ppoll: return arguments[3] != 0;
  case SYS_epoll_pwait:
  case SYS_epoll_pwait2: return arguments[4] != 0;
  case SYS_pselect6: return arguments[5] != 0;
  case SYS_rt_sigsuspend: return true;
  // The kernel goes on to use memory outside any call.
  case SYS_sigaltstack: return arguments[0] != 0;
  case SYS_io_setup:
  case SYS_io_uring_setup: return true;
  case SYS_prctl: return arguments[0] == PR_SET_SYSCALL_USER_DISPATCH || arguments[0] == PR_SET_SECCOMP;
  case SYS_seccomp:
  case SYS_vfork: return true;
  default: return false;
  }
}

} // namespace clarify::watch::guard
