#include "api/fixture.hpp"

#include <array>

namespace clarify::test {
namespace {

using testing::ElementsAre;

class Svm : public ApiTest {
protected:
  template <class T> T* allocate(std::size_t count) {
    return static_cast<T*>(clSVMAlloc(device.context(), CL_MEM_SVM_FINE_GRAIN_BUFFER, count * sizeof(T), 0));
  }
};

TEST_F(Svm, KernelFollowsPointersFromTheMiddleOfABlock) {
  auto* target = allocate<int>(2);
  auto* table = allocate<std::uintptr_t>(2);
  table[1] = reinterpret_cast<std::uintptr_t>(&target[1]);
  Kernel kernel = device.build("kernel void store(global ulong* p) { *(global int*)*p = 7; }").kernel("store");
  ASSERT_EQ(clSetKernelArgSVMPointer(kernel, 0, &table[1]), CL_SUCCESS);
  ASSERT_EQ(clSetKernelExecInfo(kernel, CL_KERNEL_EXEC_INFO_SVM_PTRS, sizeof(void*), &target), CL_SUCCESS);
  device.launch(kernel, {.global = {1}});
  device.finish();
  EXPECT_EQ(target[1], 7);

  clSVMFree(device.context(), table);
  EXPECT_EQ(clEnqueueTask(device.queue(), kernel, 0, nullptr, nullptr), CL_INVALID_KERNEL_ARGS);
  EXPECT_EQ(clSetKernelArgSVMPointer(kernel, 0, table), CL_INVALID_ARG_VALUE);
}

TEST_F(Svm, TransfersStayInsideTheBlockAndPrecedeItsFree) {
  void* block = allocate<short>(3);
  const short value = 5;
  std::array<short, 4> host{};
  EXPECT_EQ(clEnqueueSVMMemFill(device.queue(), block, &value, 2, 8, 0, nullptr, nullptr), CL_INVALID_VALUE);
  EXPECT_EQ(clEnqueueSVMMemFill(device.queue(), block, &value, 2, 6, 0, nullptr, nullptr), CL_SUCCESS);
  EXPECT_EQ(clEnqueueSVMMemcpy(device.queue(), CL_FALSE, block, block, 2, 0, nullptr, nullptr), CL_MEM_COPY_OVERLAP);
  EXPECT_EQ(clEnqueueSVMMemcpy(device.queue(), CL_FALSE, host.data(), block, 6, 0, nullptr, nullptr), CL_SUCCESS);
  EXPECT_EQ(clEnqueueSVMFree(device.queue(), 1, &block, nullptr, nullptr, 0, nullptr, nullptr), CL_SUCCESS);
  device.finish();
  EXPECT_THAT(host, ElementsAre(5, 5, 5, 0));
  EXPECT_EQ(clEnqueueSVMMap(device.queue(), CL_TRUE, CL_MAP_READ, block, 2, 0, nullptr, nullptr), CL_INVALID_VALUE);
}

TEST_F(Svm, BlocksHaveTheAlignmentAskedFor) {
  for (std::size_t size : {1, 3 << 20, 3 << 20}) {
    void* block = clSVMAlloc(device.context(), 0, size, 4096);
    EXPECT_TRUE(block && reinterpret_cast<std::uintptr_t>(block) % 4096 == 0);
  }
  EXPECT_EQ(clSVMAlloc(device.context(), 0, 8, 24), nullptr);
}

} // namespace
} // namespace clarify::test
