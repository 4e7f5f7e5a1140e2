#include "watch/checks/host_pointer.hpp"
#include "watch/checks/transfer_in_flight.hpp"
#include "watch/entries/entries.hpp"

#include <pthread.h>

#include <utility>

namespace clarify::watch {
namespace {

void* getExtensionFunctionAddress(const char* name) {
  return enter<&Table::clGetExtensionFunctionAddress>(
      Purpose::Query, nullptr, [&](auto& call) { return translateFunction(call.driver(), name, call.forward(name)); });
}

void* getExtensionFunctionAddressForPlatform(cl_platform_id platform, const char* name) {
  return enter<&Table::clGetExtensionFunctionAddressForPlatform>(Purpose::Query, nullptr, [&](auto& call) {
    void* address = call.forward(platform, name);
    return translateFunction(call.driver(), name, address);
  });
}

Table makeTable() {
  Table table{};
  for (auto add : {addContextEntries, addQueryEntries, addReferenceEntries, addMemoryEntries, addProgramEntries,
                   addKernelEntries, addTransferEntries, addEventEntries, addSvmEntries})
    add(table);
  table.clGetExtensionFunctionAddress = getExtensionFunctionAddress;
  table.clGetExtensionFunctionAddressForPlatform = getExtensionFunctionAddressForPlatform;
  return table;
}

void listenToHeap() {
  static bool listens = false;
  if (std::exchange(listens, true) || !heap::isTracked())
    return;
  heap::setFreeListener([](const heap::FreedMemory& freed) {
    bool inFlight = transfer_in_flight::onFree(freed);
    return host_pointer::onFree(freed, inFlight) || inFlight;
  });
  // The memory of a forked child is a copy, which its parent's commands do not use.
  pthread_atfork(nullptr, nullptr, transfer_in_flight::forgetAll);
  pthread_atfork(nullptr, nullptr, host_pointer::forgetAll);
}

} // namespace

const Table& dispatchTable() {
  static const Table table = makeTable();
  return table;
}

cl_platform_id watchPlatform(cl_platform_id inner, const Driver& driver) {
  Lock lock;
  listenToHeap();
  setDefaultDriver(driver);
  auto platform = std::make_shared<Object>();
  platform->driver = &driver;
  publish(Kind::Platform, platform, report::CallSite::Unknown);
  setInner(*platform, inner);
  return handleOf<cl_platform_id>(platform);
}

} // namespace clarify::watch
