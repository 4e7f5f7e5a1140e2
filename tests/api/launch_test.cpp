#include "api/fixture.hpp"

#include <pthread.h>
#include <sys/wait.h>

#include <array>
#include <cfenv>

namespace clarify::test {
namespace {

using testing::ElementsAre;

class Launches : public ApiTest {
protected:
  cl_int enqueue(cl_kernel kernel, const Range& range) {
    return clEnqueueNDRangeKernel(device.queue(), kernel, range.global.size(),
                                  range.offset.empty() ? nullptr : range.offset.data(), range.global.data(),
                                  range.local.empty() ? nullptr : range.local.data(), 0, nullptr, nullptr);
  }

  Kernel store = device.build("kernel void store(global int* p, int i) { p[i] = i; }").kernel("store");
};

TEST_F(Launches, ArgumentsAreTakenAtTheEnqueueAndCopiedByAClone) {
  auto buffer = device.upload<int>({9, 9, 9, 9});
  Event gate = userEvent();
  cl_event gateHandle = gate;
  clEnqueueBarrierWithWaitList(device.queue(), 1, &gateHandle, nullptr);
  device.launch(store, {.global = {1}}, buffer, 1);
  setArgument(store, 1, 2);
  Kernel clone = clCloneKernel(store, nullptr);
  setArgument(store, 1, 3);
  device.launch(clone, {.global = {1}});
  clSetUserEventStatus(gate, CL_COMPLETE);
  EXPECT_THAT(device.read(buffer), ElementsAre(9, 1, 2, 9));
}

TEST_F(Launches, MissingRefusedOrReleasedArgumentStopsTheLaunch) {
  Memory buffer = device.allocate<int>(1);
  setArgument(store, 0, buffer);
  EXPECT_EQ(enqueue(store, {.global = {1}}), CL_INVALID_KERNEL_ARGS);
  setArgument(store, 1, 0);
  const cl_long wide = 0;
  EXPECT_EQ(clSetKernelArg(store, 1, sizeof wide, &wide), CL_INVALID_ARG_SIZE);
  EXPECT_EQ(enqueue(store, {.global = {1}}), CL_INVALID_KERNEL_ARGS);
  setArgument(store, 1, 0);
  EXPECT_EQ(enqueue(store, {.global = {1}}), CL_SUCCESS);
  device.finish();
  buffer = {};
  EXPECT_EQ(enqueue(store, {.global = {1}}), CL_INVALID_KERNEL_ARGS);
}

TEST_F(Launches, RangesAreValidated) {
  Kernel kernel = device.build("kernel void k(local int* scratch) {}").kernel("k");
  setArgument(kernel, 0, Local{4});
  EXPECT_EQ(enqueue(kernel, {.global = {0}, .local = {7}}), CL_SUCCESS);
  EXPECT_EQ(enqueue(kernel, {.global = {1, 1, 1, 1}}), CL_INVALID_WORK_DIMENSION);
  EXPECT_EQ(enqueue(kernel, {.global = {2}, .offset = {SIZE_MAX}}), CL_INVALID_GLOBAL_OFFSET);
  EXPECT_EQ(enqueue(kernel, {.global = {1UL << 40, 1UL << 40}}), CL_INVALID_GLOBAL_WORK_SIZE);
  EXPECT_EQ(enqueue(kernel, {.global = {10}, .local = {4}}), CL_INVALID_WORK_GROUP_SIZE);
  EXPECT_EQ(enqueue(kernel, {.global = {10}, .local = {0}}), CL_INVALID_WORK_GROUP_SIZE);
  EXPECT_EQ(enqueue(kernel, {.global = {64, 64}, .local = {64, 64}}), CL_INVALID_WORK_GROUP_SIZE);
  EXPECT_EQ(enqueue(kernel, {.global = {2048}, .local = {2048}}), CL_INVALID_WORK_ITEM_SIZE);
  setArgument(kernel, 0, Local{SIZE_MAX});
  EXPECT_EQ(enqueue(kernel, {.global = {1}}), CL_OUT_OF_RESOURCES);
}

TEST_F(Launches, LastGroupIsSmallerInOpenCLC3) {
  auto sizes = device.allocate<int>(5);
  Program program =
      device.build("kernel void k(global int* p) { p[get_global_id(0)] = get_local_size(0); }", "-cl-std=CL3.0");
  device.launch(program.kernel("k"), {.global = {5}, .local = {3}}, sizes);
  EXPECT_THAT(device.read(sizes), ElementsAre(3, 3, 3, 2, 2));
}

TEST_F(Launches, SubGroupQueriesAgreeWithTheKernel) {
  Kernel kernel =
      device
          .build("kernel void k(global int* p) { if (get_local_linear_id() == 0) *p = get_num_sub_groups(); }",
                 "-cl-std=CL3.0")
          .kernel("k");
  using Size2 = std::array<std::size_t, 2>;
  auto localSizeFor = [&](std::size_t count) {
    return info<Size2>(clGetKernelSubGroupInfo, kernel, nullptr, CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT, sizeof count,
                       &count);
  };
  EXPECT_THAT(localSizeFor(33), ElementsAre(0, 0));
  auto count = device.allocate<int>(1);
  for (Size2 local : {Size2{13, 5}, localSizeFor(3)}) {
    EXPECT_EQ(info<std::size_t>(clGetKernelSubGroupInfo, kernel, nullptr, CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE,
                                sizeof local, &local),
              3U);
    device.launch(kernel, {.global = {local[0], local[1]}, .local = {local[0], local[1]}}, count);
    EXPECT_EQ(device.read(count)[0], 3);
  }
}

TEST_F(Launches, KernelRoundsToNearestWhateverTheApplicationDoes) {
  Kernel kernel = device.build("kernel void k(global float* p) { p[0] += p[1]; }").kernel("k");
  for (int i = 0; i < 20; ++i) {
    auto values = device.upload<float>({1, 1e-20F});
    std::fesetround(FE_UPWARD);
    device.launch(kernel, {.global = {1}}, values);
    device.finish();
    volatile float tiny = 1e-20F;
    volatile float own = 1 + tiny;
    std::fesetround(FE_TONEAREST);
    EXPECT_GT(own, 1);
    EXPECT_EQ(device.read(values)[0], 1);
  }
}

TEST_F(Launches, ThreadWithASmallStackMayWaitForALargeKernel) {
  Kernel kernel = device
                      .build(R"(kernel void k(global int* p) {
    int large[50000];
    for (int i = 0; i < 50000; ++i) large[i] = i + p[0];
    p[0] = large[p[1]];
  })")
                      .kernel("k");
  auto values = device.upload<int>({1, 49999});
  std::function<void()> body = [&] {
    for (int i = 0; i < 10; ++i) {
      device.launch(kernel, {.global = {1}}, values);
      device.finish();
    }
  };
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, 64 << 10);
  pthread_t thread{};
  ASSERT_EQ(pthread_create(
                &thread, &attributes,
                [](void* call) -> void* { return (*static_cast<std::function<void()>*>(call))(), nullptr; }, &body),
            0);
  pthread_join(thread, nullptr);
  EXPECT_EQ(device.read(values)[0], 499991);
}

TEST_F(Launches, ChildOfAForkGoesOnWithTheQueue) {
  auto buffer = device.upload<int>({9, 9, 9});
  device.launch(store, {.global = {1}}, buffer, 0);
  device.finish();
  Event gate = userEvent();
  cl_event gateHandle = gate;
  clEnqueueBarrierWithWaitList(device.queue(), 1, &gateHandle, nullptr);
  device.launch(store, {.global = {1}}, buffer, 1);

  pid_t child = fork();
  clSetUserEventStatus(gate, CL_COMPLETE);
  if (child == 0) {
    device.launch(store, {.global = {1}}, buffer, 2);
    _exit(device.read(buffer) == std::vector{0, 1, 2} ? 0 : 1);
  }
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
  EXPECT_THAT(device.read(buffer), ElementsAre(0, 1, 9));
}

} // namespace
} // namespace clarify::test
