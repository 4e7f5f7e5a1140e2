#include "report/python_stack.hpp"

#include <dlfcn.h>

#include <algorithm>

namespace clarify::report {
namespace {

constexpr std::size_t maxFrames = 12;

/// The part of the C API of CPython 3.10 and later that we use, found in the process rather than linked.
struct Interpreter {
  bool present = true;

  template <class Signature> Signature* find(const char* name) {
    void* address = present ? dlsym(RTLD_DEFAULT, name) : nullptr;
    present = address != nullptr;
    return reinterpret_cast<Signature*>(address);
  }

  int (*isInitialized)() = find<int()>("Py_IsInitialized");
  void* (*thisThread)() = find<void*()>("PyGILState_GetThisThreadState");
  void* (*interpreterOf)(void*) = find<void*(void*)>("PyThreadState_GetInterpreter");
  void* (*firstThread)(void*) = find<void*(void*)>("PyInterpreterState_ThreadHead");
  void* (*nextThread)(void*) = find<void*(void*)>("PyThreadState_Next");
  int (*holdsLock)() = find<int()>("PyGILState_Check");
  int (*lock)() = find<int()>("PyGILState_Ensure");
  void (*unlock)(int) = find<void(int)>("PyGILState_Release");
  int (*disableCollector)() = find<int()>("PyGC_Disable");
  int (*enableCollector)() = find<int()>("PyGC_Enable");
  void (*fetchError)(void**, void**, void**) = find<void(void**, void**, void**)>("PyErr_Fetch");
  void (*restoreError)(void*, void*, void*) = find<void(void*, void*, void*)>("PyErr_Restore");
  void* (*frameOf)(void*) = find<void*(void*)>("PyThreadState_GetFrame");
  void* (*callerOf)(void*) = find<void*(void*)>("PyFrame_GetBack");
  void* (*codeOf)(void*) = find<void*(void*)>("PyFrame_GetCode");
  int (*lineOf)(void*) = find<int(void*)>("PyFrame_GetLineNumber");
  void* (*internString)(const char*) = find<void*(const char*)>("PyUnicode_InternFromString");
  void* (*attribute)(void*, void*) = find<void*(void*, void*)>("PyObject_GetAttr");
  const char* (*utf8)(void*) = find<const char*(void*)>("PyUnicode_AsUTF8");
  void (*release)(void*) = find<void(void*)>("Py_DecRef");
};

CallStack readFrames(const Interpreter& python, void* thread) {
  CallStack stack;
  void* fileAttribute = python.internString("co_filename");
  void* frame = python.frameOf(thread);
  while (frame != nullptr && stack.size() < maxFrames) {
    void* code = python.codeOf(frame);
    void* file = python.attribute(code, fileAttribute);
    if (const char* path = file != nullptr ? python.utf8(file) : nullptr)
      stack.push_back({.path = path, .line = static_cast<unsigned>(std::max(python.lineOf(frame), 1))});
    void* caller = python.callerOf(frame);
    for (void* object : {file, code, frame})
      python.release(object);
    frame = caller;
  }
  python.release(frame);
  python.release(fileAttribute);
  return stack;
}

} // namespace

CallStack pythonStack(bool callerHoldsNoLock) {
  static const Interpreter python;
  void* thread = python.present && python.isInitialized() != 0 ? python.thisThread() : nullptr;
  if (thread == nullptr)
    return {};
  bool alone = python.firstThread(python.interpreterOf(thread)) == thread && python.nextThread(thread) == nullptr;
  if (!callerHoldsNoLock && !alone && python.holdsLock() == 0)
    return {};

  int lockState = python.lock();
  // Making frame objects could start a collection, whose destructors would call OpenCL in the middle of this call.
  bool collecting = python.disableCollector() != 0;
  void* errorType = nullptr;
  void* errorValue = nullptr;
  void* errorTrace = nullptr;
  python.fetchError(&errorType, &errorValue, &errorTrace);
  CallStack stack = readFrames(python, thread);
  python.restoreError(errorType, errorValue, errorTrace);
  if (collecting)
    python.enableCollector();
  python.unlock(lockState);
  return stack;
}

} // namespace clarify::report
