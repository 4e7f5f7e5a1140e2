#include "watch/entries/entries.hpp"

#include <algorithm>
#include <array>
#include <bit>

namespace clarify::watch {
namespace {

/// Extension functions take our handles too, so the program is given our entry for each that has one.
void* translateAddress(const Driver& driver, void* address) {
  using Slots = std::array<void*, sizeof(Table) / sizeof(void*)>;
  auto inner = std::bit_cast<Slots>(driver.table());
  auto slot = std::find(inner.begin(), inner.end(), address);
  return address == nullptr || slot == inner.end() ? address
                                                   : std::bit_cast<Slots>(dispatchTable())[slot - inner.begin()];
}

void* getExtensionFunctionAddress(const char* name) {
  return enter<&Table::clGetExtensionFunctionAddress>(
      Purpose::Query, nullptr, [&](auto& call) { return translateAddress(call.driver(), call.forward(name)); });
}

void* getExtensionFunctionAddressForPlatform(cl_platform_id platform, const char* name) {
  return enter<&Table::clGetExtensionFunctionAddressForPlatform>(Purpose::Query, nullptr, [&](auto& call) {
    void* address = call.forward(platform, name);
    return translateAddress(call.driver(), address);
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
