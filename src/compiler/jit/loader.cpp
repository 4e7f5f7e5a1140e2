#include "compiler/jit/loader.hpp"

#include "compiler/library/library.hpp"

#include <llvm/ExecutionEngine/JITEventListener.h>
#include <llvm/ExecutionEngine/RuntimeDyld.h>
#include <llvm/ExecutionEngine/SectionMemoryManager.h>
#include <llvm/Object/ObjectFile.h>

#include <dlfcn.h>

using namespace llvm;

namespace clarify::compiler {
namespace {

class ObjectImage final : public LoadedKernel, public SectionMemoryManager {
public:
  // Reserving all sections at once keeps them within reach of 32-bit relocations.
  ObjectImage() : SectionMemoryManager(nullptr, /*ReserveAlloc=*/true) {}
  ~ObjectImage() override {
    if (debugger_)
      debugger_->notifyFreeingObject(reinterpret_cast<JITEventListener::ObjectKey>(this));
  }

  bool link(const object::ObjectFile& file, std::string& error) {
    RuntimeDyld linker(*this, *this);
    const auto sections = linker.loadObject(file);
    linker.resolveRelocations();
    if (linker.hasError() || !missing_.empty()) {
      error = missing_.empty() ? linker.getErrorString().str() : "undefined symbol " + missing_;
      return false;
    }
    entry_ = reinterpret_cast<KernelEntry*>(linker.getSymbol(kernelEntryName).getAddress());
    if (any_of(file.sections(), std::mem_fn(&object::SectionRef::isDebugSection))) {
      debugger_ = JITEventListener::createGDBRegistrationListener();
      debugger_->notifyObjectLoaded(reinterpret_cast<JITEventListener::ObjectKey>(this), file, *sections);
    }
    return !finalizeMemory(&error);
  }

  KernelEntry* entry() const override { return entry_; }

  bool holds(std::uint64_t address, std::uint64_t sizeBytes) const override {
    return any_of(constants_, [&](const auto& section) {
      return address >= section.first && address <= section.second && sizeBytes <= section.second - address;
    });
  }

  uint8_t* allocateDataSection(uintptr_t size, unsigned alignment, unsigned id, StringRef name, bool) override {
    // Writable, so that a kernel that casts away `constant` harms only itself.
    uint8_t* section = SectionMemoryManager::allocateDataSection(size, alignment, id, name, false);
    const auto begin = reinterpret_cast<std::uint64_t>(section);
    constants_.emplace_back(begin, begin + size);
    return section;
  }

  void reserveAllocationSpace(uintptr_t code, Align codeAlign, uintptr_t readOnly, Align readOnlyAlign,
                              uintptr_t writable, Align writableAlign) override {
    const Align align = std::max(readOnlyAlign, writableAlign);
    SectionMemoryManager::reserveAllocationSpace(code, codeAlign, 0, align, 2 * (readOnly + writable) + 4096, align);
  }

  /// SLEEF, or what LLVM itself calls in libc, libm and libgcc.
  uint64_t getSymbolAddress(const std::string& name) override {
    void* address = findVectorMathSymbol(name);
    if (!address)
      address = dlsym(RTLD_DEFAULT, name.c_str());
    if (!address) {
      missing_ = name;
      address = this; // Any address will do. With none, RuntimeDyld ends the process.
    }
    return reinterpret_cast<std::uint64_t>(address);
  }

private:
  KernelEntry* entry_ = nullptr;
  JITEventListener* debugger_ = nullptr;
  std::vector<std::pair<std::uint64_t, std::uint64_t>> constants_;
  std::string missing_;
};

} // namespace

std::unique_ptr<LoadedKernel> loadObject(const std::string& object, std::string& error) {
  auto file = object::ObjectFile::createObjectFile(MemoryBufferRef(object, "kernel"));
  if (!file) {
    error = toString(file.takeError());
    return nullptr;
  }
  auto image = std::make_unique<ObjectImage>();
  return image->link(**file, error) ? std::move(image) : nullptr;
}

} // namespace clarify::compiler
