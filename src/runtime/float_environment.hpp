#pragma once

#ifdef __x86_64__
#include <xmmintrin.h>
#else
#include <cfenv>
#endif

namespace clarify::runtime {

/// For its lifetime this thread rounds to nearest, keeps denormals and traps on nothing, whatever the application set.
class DefaultFloatEnvironment {
public:
  DefaultFloatEnvironment(const DefaultFloatEnvironment&) = delete;

#ifdef __x86_64__
  // <cfenv> would also save and load the x87 unit, which costs as much as an empty launch.
  DefaultFloatEnvironment() { _mm_setcsr(_MM_MASK_MASK); }
  ~DefaultFloatEnvironment() { _mm_setcsr(saved_); }

private:
  unsigned saved_ = _mm_getcsr();
#else
  DefaultFloatEnvironment() {
    std::fegetenv(&saved_);
    std::fesetenv(FE_DFL_ENV);
  }
  ~DefaultFloatEnvironment() { std::fesetenv(&saved_); }

private:
  std::fenv_t saved_{};
#endif
};

} // namespace clarify::runtime
