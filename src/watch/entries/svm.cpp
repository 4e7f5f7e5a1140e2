// Shared virtual memory.

#include "watch/checks/leak.hpp"
#include "watch/checks/mapping.hpp"
#include "watch/checks/object_lifetime.hpp"
#include "watch/checks/unwritten_read.hpp"
#include "watch/command.hpp"
#include "watch/entries/entries.hpp"
#include "watch/idleness.hpp"

namespace clarify::watch {
namespace {

using Type = Command::Type;
using FreeFunction = void (*)(cl_command_queue, cl_uint, void**, void*);

void* allocate(cl_context context, cl_svm_mem_flags flags, std::size_t size, cl_uint alignment) {
  return enter<&Table::clSVMAlloc>(Purpose::Prepare, nullptr, [&](auto& call) {
    void* pointer = call.forward(context, flags, size, alignment);
    if (pointer != nullptr) {
      auto block = std::make_shared<Storage>("SVM block", size, call.site());
      block->svmAddress = addressOf(pointer);
      block->fineGrained = (flags & CL_MEM_SVM_FINE_GRAIN_BUFFER) != 0;
      block->findGap = call.driver().gapFinderOf(call.unwrap(context), pointer);
      if (block->findGap)
        unwritten_read::onCreated(*block);
      leak::onSvmAllocated(*block);
      if ((flags & CL_MEM_SVM_ATOMICS) != 0)
        idleness::neverWait();
      mapping::onSvmAllocated(*block);
      addSvmBlock(std::move(block));
    }
    return pointer;
  });
}

void forgetBlock(Storage& block) {
  leak::onSvmFreed(block);
  removeSvmBlock(block, report::knownCallSite());
}

void freeNow(cl_context context, void* pointer) {
  enter<&Table::clSVMFree>(Purpose::Tidy, [&](auto& call) {
    call.resolve(context);
    if (pointer != nullptr)
      forgetBlock(*object_lifetime::vetSvmFree(call, pointer, Clock()));
    call.forward(context, pointer);
  });
}

/// The program's function learns that the commands before it have finished, and frees the blocks itself.
void runFreeCallback(cl_command_queue, cl_uint count, void** pointers, void* data) {
  auto callback = Callback<FreeFunction>::reclaim(data);
  void* queue = nullptr;
  {
    Lock lock;
    observeFinished(static_cast<Event&>(*callback->object).clock);
    queue = handBack(callback->object->parent.get());
  }
  callback->function(static_cast<cl_command_queue>(queue), count, pointers, callback->userData);
}

cl_int enqueueFree(cl_command_queue queue, cl_uint count, void** pointers, FreeFunction function, void* userData,
                   cl_uint waitCount, const cl_event* waits, cl_event* event) {
  return enter<&Table::clEnqueueSVMFree>(Purpose::Tidy, [&](auto& call) {
    Command command(call, Type::Transfer, queue, {waitCount, waits, event});
    if (function == nullptr) {
      std::vector<std::shared_ptr<Storage>> blocks;
      for (cl_uint index = 0; pointers != nullptr && index < count; ++index)
        if (pointers[index] != nullptr)
          blocks.push_back(object_lifetime::vetSvmFree(call, pointers[index], command.clock));
      if (command.submit(call, queue, count, pointers, function, userData) == CL_SUCCESS)
        for (const std::shared_ptr<Storage>& block : blocks)
          forgetBlock(*block);
      return;
    }
    idleness::neverWait();
    auto before = std::make_shared<Event>();
    before->clock = command.clock;
    before->parent = command.queue;
    auto callback = std::make_unique<Callback<FreeFunction>>(function, userData, std::move(before));
    if (command.submit(call, queue, count, pointers, runFreeCallback, callback.get()) == CL_SUCCESS)
      std::ignore = callback.release();
  });
}

cl_int enqueueCopy(cl_command_queue queue, cl_bool blocking, void* to, const void* from, std::size_t size,
                   cl_uint waitCount, const cl_event* waits, cl_event* event) {
  return enter<&Table::clEnqueueSVMMemcpy>(Purpose::Work, [&](auto& call) {
    Command command(call, Type::Transfer, queue, {waitCount, waits, event}, blocking);
    command.readsHost(Region(0, size).from(from));
    command.writesHost(Region(0, size).from(to));
    command.submit(call, queue, blocking, to, from, size);
  });
}

cl_int enqueueFill(cl_command_queue queue, void* pointer, const void* pattern, std::size_t patternSize,
                   std::size_t size, cl_uint waitCount, const cl_event* waits, cl_event* event) {
  return enter<&Table::clEnqueueSVMMemFill>(Purpose::Work, [&](auto& call) {
    Command command(call, Type::Transfer, queue, {waitCount, waits, event});
    command.writesHost(Region(0, size).from(pointer));
    command.submit(call, queue, pointer, pattern, patternSize, size);
  });
}

cl_int enqueueMap(cl_command_queue queue, cl_bool blocking, cl_map_flags flags, void* pointer, std::size_t size,
                  cl_uint waitCount, const cl_event* waits, cl_event* event) {
  return enter<&Table::clEnqueueSVMMap>(Purpose::Work, [&](auto& call) {
    Command command(call, Type::Map, queue, {waitCount, waits, event}, blocking);
    command.mappedPointer = pointer;
    std::shared_ptr<Storage> block = svmBlockAt(addressOf(pointer));
    if (std::uint64_t offset = block ? addressOf(pointer) - block->svmAddress : 0;
        block && !block->fineGrained && size != 0)
      command.accesses.push_back(
          {block, {offset, std::min(size, block->sizeBytes - offset)}, mapping::reads(flags), mapping::writes(flags)});
    command.submit(call, queue, blocking, flags, pointer, size);
  });
}

cl_int enqueueUnmap(cl_command_queue queue, void* pointer, cl_uint waitCount, const cl_event* waits, cl_event* event) {
  return enter<&Table::clEnqueueSVMUnmap>(Purpose::Tidy, [&](auto& call) {
    Command command(call, Type::Unmap, queue, {waitCount, waits, event});
    if (std::shared_ptr<Storage> block = svmBlockAt(addressOf(pointer)))
      mapping::describeUnmap(command, block, pointer);
    command.submit(call, queue, pointer);
  });
}

cl_int enqueueMigrate(cl_command_queue queue, cl_uint count, const void** pointers, const std::size_t* sizes,
                      cl_mem_migration_flags flags, cl_uint waitCount, const cl_event* waits, cl_event* event) {
  return enter<&Table::clEnqueueSVMMigrateMem>(Purpose::Work, [&](auto& call) {
    Command(call, Type::Transfer, queue, {waitCount, waits, event}).submit(call, queue, count, pointers, sizes, flags);
  });
}

} // namespace

void addSvmEntries(Table& table) {
  table.clSVMAlloc = allocate;
  table.clSVMFree = freeNow;
  table.clEnqueueSVMFree = enqueueFree;
  table.clEnqueueSVMMemcpy = enqueueCopy;
  table.clEnqueueSVMMemFill = enqueueFill;
  table.clEnqueueSVMMap = enqueueMap;
  table.clEnqueueSVMUnmap = enqueueUnmap;
  table.clEnqueueSVMMigrateMem = enqueueMigrate;
}

} // namespace clarify::watch
