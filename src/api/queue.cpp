#include "api/capabilities.hpp"
#include "api/enqueue.hpp"
#include "api/entry_points.hpp"
#include "api/info_writer.hpp"
#include "api/property_list.hpp"

namespace clarify::api {
namespace {

void requireHostQueueFlags(cl_command_queue_properties flags) {
  require(!(flags & ~hostQueueProperties), CL_INVALID_VALUE,
          "the properties {:#x} have bits other than CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE and "
          "CL_QUEUE_PROFILING_ENABLE",
          flags);
}

void queryQueue(const Queue& queue, cl_command_queue_info name, InfoWriter out) {
  switch (name) {
  case CL_QUEUE_CONTEXT: return out.value<cl_context>(handleOf(&queue.context()));
  case CL_QUEUE_DEVICE: return out.value<cl_device_id>(deviceId());
  case CL_QUEUE_REFERENCE_COUNT: return out.value<cl_uint>(HandleTable::applicationReferences(queue));
  case CL_QUEUE_PROPERTIES: return out.value<cl_command_queue_properties>(queue.flags());
  case CL_QUEUE_PROPERTIES_ARRAY: return out.array<cl_queue_properties>(queue.properties());
  case CL_QUEUE_DEVICE_DEFAULT: return out.value<cl_command_queue>(nullptr);
  case CL_QUEUE_SIZE: fail(CL_INVALID_COMMAND_QUEUE, "only a device queue has a CL_QUEUE_SIZE");
  default: failUnknownQuery(name, "a command-queue");
  }
}

cl_command_queue CL_API_CALL clCreateCommandQueue(cl_context contextHandle, cl_device_id device,
                                                  cl_command_queue_properties flags, cl_int* errorOut) {
  return apiCreate(__func__, errorOut, [&] {
    Ref<Context> context = resolve<Context>(contextHandle, "context");
    requireDevice(device);
    requireHostQueueFlags(flags);
    return publish(makeRef<Queue>(*context, flags, std::vector<cl_queue_properties>()));
  });
}

cl_command_queue CL_API_CALL clCreateCommandQueueWithProperties(cl_context contextHandle, cl_device_id device,
                                                                const cl_queue_properties* list, cl_int* errorOut) {
  return apiCreate(__func__, errorOut, [&] {
    Ref<Context> context = resolve<Context>(contextHandle, "context");
    requireDevice(device);
    cl_command_queue_properties flags = 0;
    bool hasSize = false;
    auto properties = readProperties(list, CL_INVALID_VALUE, [&](cl_queue_properties name, cl_queue_properties value) {
      if (name == CL_QUEUE_PROPERTIES)
        flags = value;
      hasSize |= name == CL_QUEUE_SIZE;
      return name == CL_QUEUE_PROPERTIES || name == CL_QUEUE_SIZE;
    });
    constexpr cl_command_queue_properties onDevice = CL_QUEUE_ON_DEVICE | CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
    require((flags & ~(CL_QUEUE_ON_DEVICE_DEFAULT | CL_QUEUE_PROFILING_ENABLE)) != onDevice,
            CL_INVALID_QUEUE_PROPERTIES, "the device does not support CL_QUEUE_ON_DEVICE");
    requireHostQueueFlags(flags);
    require(!hasSize, CL_INVALID_VALUE, "CL_QUEUE_SIZE may be given only with CL_QUEUE_ON_DEVICE");
    return publish(makeRef<Queue>(*context, flags, std::move(properties)));
  });
}

cl_int CL_API_CALL clRetainCommandQueue(cl_command_queue handle) {
  return retainHandle<Queue>(__func__, handle, "command_queue");
}

cl_int CL_API_CALL clReleaseCommandQueue(cl_command_queue handle) {
  return releaseHandle<Queue>(__func__, handle, "command_queue");
}

cl_int CL_API_CALL clGetCommandQueueInfo(cl_command_queue handle, cl_command_queue_info name, size_t size, void* value,
                                         size_t* sizeOut) {
  return apiCall(__func__, [&] { queryQueue(*resolve<Queue>(handle, "command_queue"), name, {size, value, sizeOut}); });
}

cl_int CL_API_CALL clFlush(cl_command_queue handle) {
  return apiCall(__func__, [&] { resolve<Queue>(handle, "command_queue"); });
}

cl_int CL_API_CALL clFinish(cl_command_queue handle) {
  return apiCall(__func__, [&] { resolve<Queue>(handle, "command_queue")->finish(); });
}

cl_int CL_API_CALL clEnqueueMarkerWithWaitList(cl_command_queue queueHandle, cl_uint waitCount,
                                               const cl_event* waitHandles, cl_event* eventOut) {
  return apiCall(__func__,
                 [&] { Enqueue(queueHandle, waitCount, waitHandles, eventOut).submitEmpty(CL_COMMAND_MARKER); });
}

cl_int CL_API_CALL clEnqueueBarrierWithWaitList(cl_command_queue queueHandle, cl_uint waitCount,
                                                const cl_event* waitHandles, cl_event* eventOut) {
  return apiCall(__func__,
                 [&] { Enqueue(queueHandle, waitCount, waitHandles, eventOut).submitEmpty(CL_COMMAND_BARRIER); });
}

cl_int CL_API_CALL clEnqueueMarker(cl_command_queue queueHandle, cl_event* eventOut) {
  return apiCall(__func__, [&] {
    Enqueue enqueue(queueHandle, 0, nullptr, eventOut);
    requirePointer(eventOut, "event");
    enqueue.submitEmpty(CL_COMMAND_MARKER);
  });
}

cl_int CL_API_CALL clEnqueueBarrier(cl_command_queue queueHandle) {
  return apiCall(__func__, [&] { Enqueue(queueHandle, 0, nullptr, nullptr).submitEmpty(CL_COMMAND_BARRIER); });
}

cl_int CL_API_CALL clEnqueueWaitForEvents(cl_command_queue queueHandle, cl_uint count, const cl_event* handles) {
  return apiCall(__func__, [&] {
    Ref<Queue> queue = resolve<Queue>(queueHandle, "command_queue");
    requireList(count, "num_events", handles, "event_list");
    for (cl_uint i = 0; i < count; ++i)
      resolveIn<Event>(queue->context(), handles[i], {"event_list", i});
    Enqueue(queueHandle, count, handles, nullptr).submitEmpty(CL_COMMAND_BARRIER);
  });
}

} // namespace

void addQueueEntryPoints(cl_icd_dispatch& table) {
  table.clCreateCommandQueue = clCreateCommandQueue;
  table.clCreateCommandQueueWithProperties = clCreateCommandQueueWithProperties;
  table.clRetainCommandQueue = clRetainCommandQueue;
  table.clReleaseCommandQueue = clReleaseCommandQueue;
  table.clGetCommandQueueInfo = clGetCommandQueueInfo;
  table.clFlush = clFlush;
  table.clFinish = clFinish;
  table.clEnqueueMarkerWithWaitList = clEnqueueMarkerWithWaitList;
  table.clEnqueueBarrierWithWaitList = clEnqueueBarrierWithWaitList;
  table.clEnqueueMarker = clEnqueueMarker;
  table.clEnqueueBarrier = clEnqueueBarrier;
  table.clEnqueueWaitForEvents = clEnqueueWaitForEvents;
}

} // namespace clarify::api
