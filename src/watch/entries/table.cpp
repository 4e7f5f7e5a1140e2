#include "watch/entries/entries.hpp"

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

} // namespace

const Table& dispatchTable() {
  static const Table table = makeTable();
  return table;
}

cl_platform_id watchPlatform(cl_platform_id inner, const Driver& driver) {
  Lock lock;
  setDefaultDriver(driver);
  auto platform = std::make_shared<Object>();
  platform->driver = &driver;
  publish(Kind::Platform, platform, report::CallSite::Unknown);
  setInner(*platform, inner);
  return handleOf<cl_platform_id>(platform);
}

} // namespace clarify::watch
