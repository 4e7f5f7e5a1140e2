#include "api/capabilities.hpp"
#include "api/entry_points.hpp"
#include "api/handles.hpp"
#include "api/info_writer.hpp"
#include "api/property_list.hpp"
#include "report/reporter.hpp"

#include <cstdio>

namespace clarify::api {
namespace {

using ErrorCallback = void(CL_CALLBACK*)(const char*, const void*, size_t, void*);

std::vector<cl_context_properties> readContextProperties(const cl_context_properties* list) {
  return readProperties(list, CL_INVALID_PROPERTY, [](cl_context_properties name, cl_context_properties value) {
    if (name == CL_CONTEXT_PLATFORM)
      requirePlatform(reinterpret_cast<cl_platform_id>(value));
    if (name == CL_CONTEXT_INTEROP_USER_SYNC)
      require(value == CL_TRUE || value == CL_FALSE, CL_INVALID_PROPERTY,
              "CL_CONTEXT_INTEROP_USER_SYNC is {}, not CL_TRUE or CL_FALSE", value);
    return name == CL_CONTEXT_PLATFORM || name == CL_CONTEXT_INTEROP_USER_SYNC;
  });
}

cl_context createContext(std::vector<cl_context_properties> properties, ErrorCallback notify, void* userData) {
  requireCallbackForUserData(notify, userData);
  // Few programs look at the status of every event, and a command must not fail in silence.
  auto onError = [=](const char* message) {
    if (notify)
      notify(message, nullptr, 0, userData);
    else
      std::fprintf(stderr, "clarify: a command failed: %s\n", message);
  };
  report::countContext();
  return publish(makeRef<Context>(std::move(properties), onError));
}

void queryContext(const Context& context, cl_context_info name, InfoWriter out) {
  switch (name) {
  case CL_CONTEXT_REFERENCE_COUNT: return out.value<cl_uint>(HandleTable::applicationReferences(context));
  case CL_CONTEXT_NUM_DEVICES: return out.value<cl_uint>(1);
  case CL_CONTEXT_DEVICES: return out.value<cl_device_id>(deviceId());
  case CL_CONTEXT_PROPERTIES: return out.array<cl_context_properties>(context.properties());
  default: failUnknownQuery(name, "a context");
  }
}

cl_context CL_API_CALL clCreateContext(const cl_context_properties* list, cl_uint deviceCount,
                                       const cl_device_id* devices, ErrorCallback notify, void* userData,
                                       cl_int* errorOut) {
  return apiCreate(__func__, errorOut, [&] {
    std::vector<cl_context_properties> properties = readContextProperties(list);
    requireList(deviceCount, "num_devices", devices, "devices");
    for (cl_uint i = 0; i < deviceCount; ++i)
      requireDevice(devices[i], {"devices", i});
    return createContext(std::move(properties), notify, userData);
  });
}

cl_context CL_API_CALL clCreateContextFromType(const cl_context_properties* list, cl_device_type type,
                                               ErrorCallback notify, void* userData, cl_int* errorOut) {
  return apiCreate(__func__, errorOut, [&] {
    std::vector<cl_context_properties> properties = readContextProperties(list);
    requireDeviceOfType(type);
    noteDeviceChosen(type);
    return createContext(std::move(properties), notify, userData);
  });
}

cl_int CL_API_CALL clRetainContext(cl_context handle) { return retainHandle<Context>(__func__, handle, "context"); }

cl_int CL_API_CALL clReleaseContext(cl_context handle) { return releaseHandle<Context>(__func__, handle, "context"); }

cl_int CL_API_CALL clGetContextInfo(cl_context handle, cl_context_info name, size_t size, void* value,
                                    size_t* sizeOut) {
  return apiCall(__func__, [&] { queryContext(*resolve<Context>(handle, "context"), name, {size, value, sizeOut}); });
}

cl_int CL_API_CALL clSetContextDestructorCallback(cl_context handle, void(CL_CALLBACK* notify)(cl_context, void*),
                                                  void* userData) {
  return apiCall(__func__, [&] {
    Ref<Context> context = resolve<Context>(handle, "context");
    require(notify != nullptr, CL_INVALID_VALUE, "pfn_notify is NULL");
    context->destructorCallbacks().add([=] { notify(handle, userData); });
  });
}

} // namespace

void addContextEntryPoints(cl_icd_dispatch& table) {
  table.clCreateContext = clCreateContext;
  table.clCreateContextFromType = clCreateContextFromType;
  table.clRetainContext = clRetainContext;
  table.clReleaseContext = clReleaseContext;
  table.clGetContextInfo = clGetContextInfo;
  table.clSetContextDestructorCallback = clSetContextDestructorCallback;
}

} // namespace clarify::api
