#include "runtime/sampler.hpp"

#include "api/entry_points.hpp"
#include "api/handles.hpp"
#include "api/info_writer.hpp"
#include "api/property_list.hpp"

namespace clarify::api {
namespace {

/// The values are as wide as a property list's.
runtime::SamplerModes readModes(cl_ulong normalized, cl_ulong addressing, cl_ulong filter) {
  require(normalized == CL_TRUE || normalized == CL_FALSE, CL_INVALID_VALUE,
          "normalized_coords is {}, not CL_TRUE or CL_FALSE", normalized);
  require(addressing >= CL_ADDRESS_NONE && addressing <= CL_ADDRESS_MIRRORED_REPEAT, CL_INVALID_VALUE,
          "addressing_mode {:#x} is not one of the CL_ADDRESS_* values", addressing);
  require(filter == CL_FILTER_NEAREST || filter == CL_FILTER_LINEAR, CL_INVALID_VALUE,
          "filter_mode {:#x} is neither CL_FILTER_NEAREST nor CL_FILTER_LINEAR", filter);
  return {normalized == CL_TRUE, static_cast<cl_addressing_mode>(addressing), static_cast<cl_filter_mode>(filter)};
}

void querySampler(const Sampler& sampler, cl_sampler_info name, InfoWriter out) {
  switch (name) {
  case CL_SAMPLER_REFERENCE_COUNT: return out.value<cl_uint>(HandleTable::applicationReferences(sampler));
  case CL_SAMPLER_CONTEXT: return out.value<cl_context>(handleOf(&sampler.context()));
  case CL_SAMPLER_NORMALIZED_COORDS: return out.value<cl_bool>(sampler.modes().normalized);
  case CL_SAMPLER_ADDRESSING_MODE: return out.value<cl_addressing_mode>(sampler.modes().addressing);
  case CL_SAMPLER_FILTER_MODE: return out.value<cl_filter_mode>(sampler.modes().filter);
  case CL_SAMPLER_PROPERTIES: return out.array<cl_sampler_properties>(sampler.properties());
  default: failUnknownQuery(name, "a sampler");
  }
}

cl_sampler CL_API_CALL clCreateSampler(cl_context contextHandle, cl_bool normalized, cl_addressing_mode addressing,
                                       cl_filter_mode filter, cl_int* errorOut) {
  return apiCreate(__func__, errorOut, [&] {
    Ref<Context> context = resolve<Context>(contextHandle, "context");
    return publish(
        makeRef<Sampler>(*context, readModes(normalized, addressing, filter), std::vector<cl_sampler_properties>()));
  });
}

cl_sampler CL_API_CALL clCreateSamplerWithProperties(cl_context contextHandle, const cl_sampler_properties* list,
                                                     cl_int* errorOut) {
  return apiCreate(__func__, errorOut, [&] {
    Ref<Context> context = resolve<Context>(contextHandle, "context");
    cl_ulong normalized = CL_TRUE;
    cl_ulong addressing = CL_ADDRESS_CLAMP;
    cl_ulong filter = CL_FILTER_NEAREST;
    auto properties =
        readProperties(list, CL_INVALID_VALUE, [&](cl_sampler_properties name, cl_sampler_properties value) {
          switch (name) {
          case CL_SAMPLER_NORMALIZED_COORDS: normalized = value; return true;
          case CL_SAMPLER_ADDRESSING_MODE: addressing = value; return true;
          case CL_SAMPLER_FILTER_MODE: filter = value; return true;
          default: return false;
          }
        });
    return publish(makeRef<Sampler>(*context, readModes(normalized, addressing, filter), std::move(properties)));
  });
}

cl_int CL_API_CALL clRetainSampler(cl_sampler handle) { return retainHandle<Sampler>(__func__, handle, "sampler"); }

cl_int CL_API_CALL clReleaseSampler(cl_sampler handle) { return releaseHandle<Sampler>(__func__, handle, "sampler"); }

cl_int CL_API_CALL clGetSamplerInfo(cl_sampler handle, cl_sampler_info name, size_t size, void* value,
                                    size_t* sizeOut) {
  return apiCall(__func__, [&] { querySampler(*resolve<Sampler>(handle, "sampler"), name, {size, value, sizeOut}); });
}

} // namespace

void addSamplerEntryPoints(cl_icd_dispatch& table) {
  table.clCreateSampler = clCreateSampler;
  table.clCreateSamplerWithProperties = clCreateSamplerWithProperties;
  table.clRetainSampler = clRetainSampler;
  table.clReleaseSampler = clReleaseSampler;
  table.clGetSamplerInfo = clGetSamplerInfo;
}

} // namespace clarify::api
