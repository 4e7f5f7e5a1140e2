#include "api/fixture.hpp"

namespace clarify::test {
namespace {

using Handles = ApiTest;

TEST_F(Handles, JunkReleasedAndMistypedHandlesAreRefused) {
  cl_mem released = clCreateBuffer(device.context(), 0, 4, nullptr, nullptr);
  clReleaseMemObject(released);
  std::vector<Memory> newer(2000);
  for (Memory& buffer : newer)
    buffer = device.allocate<int>(1);
  auto* inside = reinterpret_cast<cl_mem>(reinterpret_cast<char*>(newer[0].get()) + 8);

  int value = 0;
  for (cl_mem handle :
       {released, inside, reinterpret_cast<cl_mem>(0x1234), reinterpret_cast<cl_mem>(device.queue()), cl_mem{}})
    EXPECT_EQ(clEnqueueReadBuffer(device.queue(), handle, CL_TRUE, 0, 4, &value, 0, nullptr, nullptr),
              CL_INVALID_MEM_OBJECT);
  EXPECT_EQ(clReleaseMemObject(released), CL_INVALID_MEM_OBJECT);
  EXPECT_EQ(clEnqueueReadBuffer(device.queue(), Device().allocate<int>(1), CL_TRUE, 0, 4, &value, 0, nullptr, nullptr),
            CL_INVALID_CONTEXT);
}

TEST_F(Handles, ReleaseTooManyTakesNothingFromACommand) {
  int value = 42;
  cl_mem buffer = clCreateBuffer(device.context(), CL_MEM_COPY_HOST_PTR, sizeof value, &value, nullptr);
  Event gate = userEvent();
  cl_event gateHandle = gate;
  int read = 0;
  clEnqueueReadBuffer(device.queue(), buffer, CL_FALSE, 0, sizeof read, &read, 1, &gateHandle, nullptr);
  EXPECT_EQ(clReleaseMemObject(buffer), CL_SUCCESS);
  EXPECT_EQ(clReleaseMemObject(buffer), CL_INVALID_MEM_OBJECT);
  clSetUserEventStatus(gate, CL_COMPLETE);
  device.finish();
  EXPECT_EQ(read, 42);
}

TEST_F(Handles, ContextIsReachedThroughAnObjectAfterItsOwnRelease) {
  Memory buffer = Device().allocate<int>(1);
  auto* context = info<cl_context>(clGetMemObjectInfo, buffer, CL_MEM_CONTEXT);
  ASSERT_EQ(clRetainContext(context), CL_SUCCESS);
  buffer = {};
  EXPECT_EQ(info<cl_uint>(clGetContextInfo, context, CL_CONTEXT_REFERENCE_COUNT), 1U);
  EXPECT_EQ(clReleaseContext(context), CL_SUCCESS);
}

TEST_F(Handles, DeviceIsFoundByASignExtendedTypeAll) {
  cl_device_id found = nullptr;
  EXPECT_EQ(clGetDeviceIDs(device.platform(), ~cl_device_type{0}, 1, &found, nullptr), CL_SUCCESS);
  EXPECT_EQ(found, device.id());
  EXPECT_EQ(clGetDeviceIDs(device.platform(), 1 << 20, 1, &found, nullptr), CL_INVALID_DEVICE_TYPE);
}

TEST_F(Handles, ExtensionFunctionGivesTheSamePlatform) {
  auto* list = reinterpret_cast<decltype(&clGetPlatformIDs)>(
      clGetExtensionFunctionAddressForPlatform(device.platform(), "clIcdGetPlatformIDsKHR"));
  cl_platform_id platform = nullptr;
  ASSERT_NE(list, nullptr);
  EXPECT_EQ(list(1, &platform, nullptr), CL_SUCCESS);
  EXPECT_EQ(platform, device.platform());
}

TEST_F(Handles, OptionalFeaturesAreRefusedAsOpenCL30Says) {
  EXPECT_EQ(refusal(clCreatePipe, device.context(), 0, 4, 4, nullptr), CL_INVALID_OPERATION);
  EXPECT_EQ(refusal(clCreateProgramWithIL, device.context(), "spir", 4), CL_INVALID_OPERATION);
  const cl_queue_properties onDevice[] = {CL_QUEUE_PROPERTIES,
                                          CL_QUEUE_ON_DEVICE | CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, 0};
  EXPECT_EQ(refusal(clCreateCommandQueueWithProperties, device.context(), device.id(), onDevice),
            CL_INVALID_QUEUE_PROPERTIES);
}

} // namespace
} // namespace clarify::test
