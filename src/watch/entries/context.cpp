// Platforms, devices, contexts, queues and samplers.

#include "watch/entries/entries.hpp"

#include <algorithm>

namespace clarify::watch {
namespace {

using ErrorCallback = void (*)(const char*, const void*, std::size_t, void*);

cl_int getPlatformIDs(cl_uint capacity, cl_platform_id* platforms, cl_uint* countOut) {
  return enter<&Table::clGetPlatformIDs>(Purpose::Query, [&](auto& call) {
    cl_uint count = 0;
    if (call.forward(capacity, platforms, platforms != nullptr || countOut != nullptr ? &count : nullptr) != CL_SUCCESS)
      return;
    for (cl_uint index = 0; platforms != nullptr && index < std::min(count, capacity); ++index)
      if (void* ours = handBack(platforms[index]))
        platforms[index] = static_cast<cl_platform_id>(ours);
    if (countOut != nullptr)
      *countOut = count;
  });
}

/// For the functions that end in (capacity, list, count) and list devices.
template <auto Function>
cl_int listDevices(cl_uint capacity, cl_device_id* devices, cl_uint* countOut, auto... leading) {
  return enter<Function>(Purpose::Query, [&](auto& call) {
    cl_uint count = countOut != nullptr ? *countOut : 0;
    call.forward(leading..., capacity, devices, devices != nullptr || countOut != nullptr ? &count : nullptr);
    for (cl_uint index = 0; call.succeeded() && devices != nullptr && index < std::min(count, capacity); ++index)
      devices[index] = static_cast<cl_device_id>(handBackDevice(call, devices[index]));
    if (countOut != nullptr)
      *countOut = count;
  });
}

cl_int getDeviceIDs(cl_platform_id platform, cl_device_type type, cl_uint capacity, cl_device_id* devices,
                    cl_uint* count) {
  return listDevices<&Table::clGetDeviceIDs>(capacity, devices, count, platform, type);
}

template <auto Function, class Property>
cl_int createSubDevices(cl_device_id device, const Property* properties, cl_uint capacity, cl_device_id* devices,
                        cl_uint* count) {
  return listDevices<Function>(capacity, devices, count, device, properties);
}

/// Empty if `properties` is null.
std::vector<cl_context_properties> unwrapProperties(Call& call, const cl_context_properties* properties) {
  std::vector<cl_context_properties> inner;
  if (properties == nullptr)
    return inner;
  for (; properties[0] != 0; properties += 2) {
    cl_context_properties value = properties[1];
    if (properties[0] == CL_CONTEXT_PLATFORM)
      value = reinterpret_cast<cl_context_properties>(call.unwrap(reinterpret_cast<cl_platform_id>(value)));
    inner.insert(inner.end(), {properties[0], value});
  }
  inner.push_back(0);
  return inner;
}

cl_context createContext(const cl_context_properties* properties, cl_uint deviceCount, const cl_device_id* devices,
                         ErrorCallback notify, void* userData, cl_int* status) {
  return enter<&Table::clCreateContext>(Purpose::Prepare, status, [&](auto& call) {
    auto innerProperties = unwrapProperties(call, properties);
    auto innerDevices = call.unwrap(deviceCount, devices);
    return handleOf<cl_context>(
        call.wrap(call.forward(innerProperties.data(), deviceCount, innerDevices.get(), notify, userData)));
  });
}

cl_context createContextFromType(const cl_context_properties* properties, cl_device_type type, ErrorCallback notify,
                                 void* userData, cl_int* status) {
  return enter<&Table::clCreateContextFromType>(Purpose::Prepare, status, [&](auto& call) {
    auto innerProperties = unwrapProperties(call, properties);
    return handleOf<cl_context>(call.wrap(call.forward(innerProperties.data(), type, notify, userData)));
  });
}

cl_int getGlContextInfo(const cl_context_properties* properties, cl_gl_context_info name, std::size_t capacity,
                        void* value, std::size_t* size) {
  return enter<&Table::clGetGLContextInfoKHR>(Purpose::Query, [&](auto& call) {
    call.forward(unwrapProperties(call, properties).data(), name, capacity, value, size);
  });
}

void readQueueMode(Queue& queue) {
  auto flags =
      ask<cl_command_queue_properties>(queue.driver->table().clGetCommandQueueInfo, queue, CL_QUEUE_PROPERTIES);
  queue.inOrder = (flags & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) == 0;
}

template <auto Function, class Properties>
cl_command_queue createQueue(cl_context context, cl_device_id device, Properties properties, cl_int* status) {
  auto finish = [](Call&, const std::shared_ptr<Queue>& queue) {
    if (queue)
      readQueueMode(*queue);
  };
  return create<Function, Purpose::Prepare, cl_command_queue>(finish, context, device, properties, status);
}

cl_int setQueueProperty(cl_command_queue queue, cl_command_queue_properties properties, cl_bool enable,
                        cl_command_queue_properties* former) {
  return enter<&Table::clSetCommandQueueProperty>(Purpose::Prepare, [&](auto& call) {
    if (call.forward(queue, properties, enable, former) == CL_SUCCESS)
      readQueueMode(*call.resolve(queue));
  });
}

} // namespace

void addContextEntries(Table& table) {
  table.clGetPlatformIDs = getPlatformIDs;
  table.clGetDeviceIDs = getDeviceIDs;
  table.clCreateSubDevices = createSubDevices<&Table::clCreateSubDevices>;
  table.clCreateSubDevicesEXT = createSubDevices<&Table::clCreateSubDevicesEXT>;
  table.clCreateContext = createContext;
  table.clCreateContextFromType = createContextFromType;
  table.clGetGLContextInfoKHR = getGlContextInfo;
  table.clCreateCommandQueue = createQueue<&Table::clCreateCommandQueue>;
  table.clCreateCommandQueueWithProperties = createQueue<&Table::clCreateCommandQueueWithProperties>;
  table.clSetCommandQueueProperty = setQueueProperty;
  addPlainEntries<Purpose::Prepare, &Table::clCreateSampler, &Table::clCreateSamplerWithProperties,
                  &Table::clSetDefaultDeviceCommandQueue>(table);
}

} // namespace clarify::watch
