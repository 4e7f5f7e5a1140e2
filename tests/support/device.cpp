#include "support/device.hpp"

#include <stdexcept>

namespace clarify::test {
namespace {

const std::size_t* dataOrNull(const std::vector<std::size_t>& sizes) { return sizes.empty() ? nullptr : sizes.data(); }

} // namespace

void check(cl_int status, const char* call) {
  if (status != CL_SUCCESS)
    throw std::runtime_error(std::string(call) + " returned " + std::to_string(status));
}

Kernel Program::kernel(const std::string& name) const {
  cl_int status = CL_SUCCESS;
  Kernel kernel = clCreateKernel(get(), name.c_str(), &status);
  check(status, "clCreateKernel");
  return kernel;
}

std::string Program::buildLog() const {
  cl_device_id device = nullptr;
  check(clGetProgramInfo(get(), CL_PROGRAM_DEVICES, sizeof(cl_device_id), &device, nullptr), "clGetProgramInfo");
  std::size_t bytes = 0;
  check(clGetProgramBuildInfo(get(), device, CL_PROGRAM_BUILD_LOG, 0, nullptr, &bytes), "clGetProgramBuildInfo");
  std::vector<char> log(bytes + 1);
  check(clGetProgramBuildInfo(get(), device, CL_PROGRAM_BUILD_LOG, bytes, log.data(), nullptr),
        "clGetProgramBuildInfo");
  return log.data();
}

void setArgument(cl_kernel kernel, cl_uint index, Local local) {
  check(clSetKernelArg(kernel, index, local.bytes, nullptr), "clSetKernelArg");
}

Device::Device(cl_command_queue_properties queueProperties) {
  check(clGetPlatformIDs(1, &platform_, nullptr), "clGetPlatformIDs");
  check(clGetDeviceIDs(platform_, CL_DEVICE_TYPE_ALL, 1, &id_, nullptr), "clGetDeviceIDs");
  cl_int status = CL_SUCCESS;
  context_ = clCreateContext(nullptr, 1, &id_, nullptr, nullptr, &status);
  check(status, "clCreateContext");
  queue_ = clCreateCommandQueue(context_, id_, queueProperties, &status);
  check(status, "clCreateCommandQueue");
}

Program Device::build(const std::string& source, const std::string& options) const {
  const char* text = source.data();
  std::size_t length = source.size();
  cl_int status = CL_SUCCESS;
  Program program{clCreateProgramWithSource(context_, 1, &text, &length, &status)};
  check(status, "clCreateProgramWithSource");
  status = clBuildProgram(program, 1, &id_, options.c_str(), nullptr, nullptr);
  if (status != CL_SUCCESS)
    throw std::runtime_error("clBuildProgram returned " + std::to_string(status) + ":\n" + program.buildLog());
  return program;
}

void Device::finish() const { check(clFinish(queue_), "clFinish"); }

Memory Device::createBuffer(cl_mem_flags flags, std::size_t bytes, const void* values) const {
  cl_int status = CL_SUCCESS;
  Memory buffer = clCreateBuffer(context_, flags, bytes, const_cast<void*>(values), &status);
  check(status, "clCreateBuffer");
  return buffer;
}

void Device::readBytes(cl_mem buffer, std::size_t bytes, void* values) const {
  check(clEnqueueReadBuffer(queue_, buffer, CL_TRUE, 0, bytes, values, 0, nullptr, nullptr), "clEnqueueReadBuffer");
}

void Device::enqueue(cl_kernel kernel, const Range& range) const {
  check(clEnqueueNDRangeKernel(queue_, kernel, range.global.size(), dataOrNull(range.offset), range.global.data(),
                               dataOrNull(range.local), 0, nullptr, nullptr),
        "clEnqueueNDRangeKernel");
}

} // namespace clarify::test
