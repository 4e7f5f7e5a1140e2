#pragma once

#include <CL/cl.h>

#include <cstddef>
#include <initializer_list>
#include <string>
#include <utility>
#include <vector>

/// A thin layer over the OpenCL C API for tests. A call that fails throws, which fails the test.
///
///   test::Device device;
///   auto data = device.upload<int>({1, 2, 3});
///   test::Program program = device.build("kernel void twice(global int* p) { p[get_global_id(0)] *= 2; }");
///   device.launch(program.kernel("twice"), {.global = {3}}, data);
///   EXPECT_EQ(device.read(data), (std::vector{2, 4, 6}));
namespace clarify::test {

/// Throws std::runtime_error unless `status` is CL_SUCCESS.
void check(cl_int status, const char* call);

/// Owns one reference to an OpenCL object, and converts to its handle.
template <class Handle, cl_int (*Release)(Handle)> class Owned {
public:
  Owned(Handle handle = nullptr) : handle_(handle) {}
  Owned(Owned&& other) noexcept : handle_(std::exchange(other.handle_, nullptr)) {}
  Owned& operator=(Owned&& other) noexcept {
    std::swap(handle_, other.handle_);
    return *this;
  }
  ~Owned() {
    if (handle_ != nullptr)
      Release(handle_);
  }

  Handle get() const { return handle_; }
  operator Handle() const { return handle_; }

private:
  Handle handle_;
};

using Context = Owned<cl_context, clReleaseContext>;
using Queue = Owned<cl_command_queue, clReleaseCommandQueue>;
using Memory = Owned<cl_mem, clReleaseMemObject>;
using Kernel = Owned<cl_kernel, clReleaseKernel>;
using Event = Owned<cl_event, clReleaseEvent>;
using Sampler = Owned<cl_sampler, clReleaseSampler>;

template <class T> struct Buffer : Memory {
  std::size_t count = 0;
};

/// A `local` argument.
struct Local {
  std::size_t bytes = 0;
};

struct Program : Owned<cl_program, clReleaseProgram> {
  Kernel kernel(const std::string& name) const;
  std::string buildLog() const;
};

/// An empty `local` or `offset` is passed as NULL.
struct Range {
  std::vector<std::size_t> global;
  std::vector<std::size_t> local;
  std::vector<std::size_t> offset;
};

void setArgument(cl_kernel kernel, cl_uint index, Local local);
template <class T> void setArgument(cl_kernel kernel, cl_uint index, const T& value) {
  if constexpr (requires { value.get(); })
    setArgument(kernel, index, value.get());
  else
    check(clSetKernelArg(kernel, index, sizeof(T), &value), "clSetKernelArg"); // NOLINT(bugprone-sizeof-expression)
}

/// The first device of the first platform, with a context and a queue.
class Device {
public:
  explicit Device(cl_command_queue_properties queueProperties = 0);

  cl_platform_id platform() const { return platform_; }
  cl_device_id id() const { return id_; }
  cl_context context() const { return context_; }
  cl_command_queue queue() const { return queue_; }

  /// A failure's message has the build log.
  Program build(const std::string& source, const std::string& options = "") const;

  /// A buffer that nothing has written.
  template <class T> Buffer<T> allocate(std::size_t count, cl_mem_flags flags = CL_MEM_READ_WRITE) const {
    return {createBuffer(flags, count * sizeof(T), nullptr), count};
  }
  template <class T> Buffer<T> upload(const std::vector<T>& values, cl_mem_flags flags = CL_MEM_READ_WRITE) const {
    return {createBuffer(flags | CL_MEM_COPY_HOST_PTR, values.size() * sizeof(T), values.data()), values.size()};
  }
  template <class T> std::vector<T> read(const Buffer<T>& buffer) const {
    std::vector<T> values(buffer.count);
    readBytes(buffer, values.size() * sizeof(T), values.data());
    return values;
  }

  /// Sets the arguments and enqueues the kernel, without waiting for it.
  template <class... Arguments> void launch(cl_kernel kernel, const Range& range, const Arguments&... arguments) const {
    [[maybe_unused]] cl_uint index = 0;
    (setArgument(kernel, index++, arguments), ...);
    enqueue(kernel, range);
  }
  void finish() const;

private:
  Memory createBuffer(cl_mem_flags flags, std::size_t bytes, const void* values) const;
  void readBytes(cl_mem buffer, std::size_t bytes, void* values) const;
  void enqueue(cl_kernel kernel, const Range& range) const;

  cl_platform_id platform_ = nullptr;
  cl_device_id id_ = nullptr;
  Context context_;
  Queue queue_;
};

} // namespace clarify::test
