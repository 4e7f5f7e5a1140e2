#include "compiler/frontend/sheltered_run.hpp"

#include <llvm/Support/thread.h>

#include <array>
#include <csetjmp>
#include <csignal>
#include <mutex>

namespace clarify::compiler {
namespace {

/// Lives at the start of a sheltered thread's stack.
struct Shelter {
  sigjmp_buf escape;
  std::array<char, 64 << 10> signalStack;

  /// A protected page other than the stack's guard is someone else's: it may hold our heap blocks beside theirs.
  bool owns(const siginfo_t& fault) const {
    const std::uintptr_t depth =
        reinterpret_cast<std::uintptr_t>(this) - reinterpret_cast<std::uintptr_t>(fault.si_addr);
    return fault.si_code == SEGV_MAPERR || fault.si_code == SI_KERNEL || depth <= shelteredStackBytes;
  }
};

/// Holds the thread's Shelter. A thread_local may allocate when a signal handler first reads it.
const pthread_key_t shelterKey = [] {
  pthread_key_t key{};
  pthread_key_create(&key, nullptr);
  return key;
}();

/// The handler of SIGSEGV for as long as any instance lives.
class FaultHandler {
public:
  FaultHandler() {
    const std::scoped_lock lock(mutex);
    if (users++ != 0)
      return;
    struct sigaction action{};
    action.sa_sigaction = handle;
    action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER;
    sigaction(SIGSEGV, &action, &previous);
  }

  ~FaultHandler() {
    const std::scoped_lock lock(mutex);
    struct sigaction current{};
    sigaction(SIGSEGV, nullptr, &current);
    // A handler that was installed meanwhile may pass faults on to this one, which must then stay for good.
    if (current.sa_sigaction == handle && --users == 0)
      sigaction(SIGSEGV, &previous, nullptr);
  }

private:
  static void handle(int number, siginfo_t* fault, void* context) {
    if (auto* shelter = static_cast<Shelter*>(pthread_getspecific(shelterKey)); shelter && shelter->owns(*fault))
      siglongjmp(shelter->escape, 1);

    if (previous.sa_handler == SIG_DFL || previous.sa_handler == SIG_IGN) {
      sigaction(number, &previous, nullptr);
      raise(number);
    } else if (previous.sa_flags & SA_SIGINFO) {
      previous.sa_sigaction(number, fault, context);
    } else {
      previous.sa_handler(number);
    }
  }

  static inline std::mutex mutex;
  static inline unsigned users = 0;
  static inline struct sigaction previous{};
};

} // namespace

bool runSheltered(llvm::function_ref<void()> work) {
  const FaultHandler handler;
  bool finished = false;
  llvm::thread(std::optional(shelteredStackBytes), [&] {
    Shelter shelter;
    const stack_t signalStack{.ss_sp = shelter.signalStack.data(), .ss_size = shelter.signalStack.size()};
    stack_t previousStack{};
    sigaltstack(&signalStack, &previousStack);
    if (sigsetjmp(shelter.escape, 1) == 0) {
      pthread_setspecific(shelterKey, &shelter);
      work();
      finished = true;
    }
    pthread_setspecific(shelterKey, nullptr);
    sigaltstack(&previousStack, nullptr);
  }).join();
  return finished;
}

} // namespace clarify::compiler
