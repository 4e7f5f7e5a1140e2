// Linked into a guest library, this keeps its static objects alive to the end of the process. LLVM's would otherwise be
// destroyed by `exit` while a worker is compiling, or before an exit handler of the application builds a program.

// NOLINTNEXTLINE(bugprone-reserved-identifier, readability-identifier-naming)
extern "C" int __cxa_atexit(void (*)(void*), void*, void*) noexcept { return 0; }
