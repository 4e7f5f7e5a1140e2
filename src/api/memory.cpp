#include "api/entry_points.hpp"
#include "api/info_writer.hpp"
#include "api/memory_rules.hpp"
#include "runtime/image.hpp"

namespace clarify::api {
namespace {

cl_mem_object_type typeOf(const Memory& memory) {
  return memory.kind() == ObjectKind::Image ? static_cast<const Image&>(memory).shape().type : CL_MEM_OBJECT_BUFFER;
}

void queryMemory(const Memory& memory, cl_mem_info name, InfoWriter out) {
  switch (name) {
  case CL_MEM_TYPE: return out.value<cl_mem_object_type>(typeOf(memory));
  case CL_MEM_FLAGS: return out.value<cl_mem_flags>(memory.flags());
  case CL_MEM_SIZE: return out.value<size_t>(memory.size());
  case CL_MEM_HOST_PTR: return out.value<void*>(memory.lentPointer());
  case CL_MEM_MAP_COUNT: return out.value<cl_uint>(memory.mapCount());
  case CL_MEM_REFERENCE_COUNT: return out.value<cl_uint>(HandleTable::applicationReferences(memory));
  case CL_MEM_CONTEXT: return out.value<cl_context>(handleOf(&memory.context()));
  case CL_MEM_ASSOCIATED_MEMOBJECT: return out.value<cl_mem>(handleOf(memory.parent()));
  case CL_MEM_OFFSET: return out.value<size_t>(memory.offsetInParent());
  case CL_MEM_USES_SVM_POINTER: return out.value<cl_bool>(memory.usesSvm());
  case CL_MEM_PROPERTIES: return out.array<cl_mem_properties>(memory.properties());
  default: failUnknownQuery(name, "a memory object");
  }
}

cl_int CL_API_CALL clRetainMemObject(cl_mem handle) { return retainHandle<Memory>(__func__, handle, "memobj"); }

cl_int CL_API_CALL clReleaseMemObject(cl_mem handle) { return releaseHandle<Memory>(__func__, handle, "memobj"); }

cl_int CL_API_CALL clGetMemObjectInfo(cl_mem handle, cl_mem_info name, size_t size, void* value, size_t* sizeOut) {
  return apiCall(__func__, [&] { queryMemory(*resolve<Memory>(handle, "memobj"), name, {size, value, sizeOut}); });
}

cl_int CL_API_CALL clSetMemObjectDestructorCallback(cl_mem handle, void(CL_CALLBACK* notify)(cl_mem, void*),
                                                    void* userData) {
  return apiCall(__func__, [&] {
    Ref<Memory> memory = resolve<Memory>(handle, "memobj");
    require(notify != nullptr, CL_INVALID_VALUE, "pfn_notify is NULL");
    memory->destructorCallbacks().add([=] { notify(handle, userData); });
  });
}

cl_int CL_API_CALL clEnqueueUnmapMemObject(cl_command_queue queueHandle, cl_mem handle, void* pointer,
                                           cl_uint waitCount, const cl_event* waitHandles, cl_event* eventOut) {
  return apiCall(__func__, [&] {
    Enqueue enqueue(queueHandle, waitCount, waitHandles, eventOut);
    Ref<Memory> memory = enqueue.resolve<Memory>(handle, "memobj");
    require(memory->removeMapping(pointer), CL_INVALID_VALUE,
            "mapped_ptr {} did not come from a map of memobj, or has been unmapped already", pointer);
    enqueue.submit(CL_COMMAND_UNMAP_MEM_OBJECT, CL_FALSE, [kept = std::move(memory)] {});
  });
}

cl_int CL_API_CALL clEnqueueMigrateMemObjects(cl_command_queue queueHandle, cl_uint count, const cl_mem* handles,
                                              cl_mem_migration_flags flags, cl_uint waitCount,
                                              const cl_event* waitHandles, cl_event* eventOut) {
  return apiCall(__func__, [&] {
    Enqueue enqueue(queueHandle, waitCount, waitHandles, eventOut);
    requireList(count, "num_mem_objects", handles, "mem_objects");
    for (cl_uint i = 0; i < count; ++i)
      enqueue.resolve<Memory>(handles[i], {"mem_objects", i});
    requireMigrationFlags(flags);
    enqueue.submitEmpty(CL_COMMAND_MIGRATE_MEM_OBJECTS);
  });
}

} // namespace

void addMemoryEntryPoints(cl_icd_dispatch& table) {
  table.clRetainMemObject = clRetainMemObject;
  table.clReleaseMemObject = clReleaseMemObject;
  table.clGetMemObjectInfo = clGetMemObjectInfo;
  table.clSetMemObjectDestructorCallback = clSetMemObjectDestructorCallback;
  table.clEnqueueUnmapMemObject = clEnqueueUnmapMemObject;
  table.clEnqueueMigrateMemObjects = clEnqueueMigrateMemObjects;
}

} // namespace clarify::api
