// Usage: bindings_faults CHECK faulty|correct

#define CL_HPP_TARGET_OPENCL_VERSION 300
#define CL_HPP_ENABLE_EXCEPTIONS
#include <CL/opencl.hpp>

#include <numeric>

int main(int, char** argv) {
  auto has = [&](const std::string& check) { return argv[1] == check && argv[2] == std::string("faulty"); };
  constexpr std::size_t count = 1000;
  constexpr std::size_t bytes = count * sizeof(float);
  cl::Program program("kernel void scale(global float* x, float k) { x[get_global_id(0)] *= k; }", true);
  cl::Kernel scale(program, "scale");
  cl::CommandQueue queue = cl::CommandQueue::getDefault();
  std::vector<float> values(count, 1);
  std::vector<float> result(has("host-memory") ? count / 2 : count);

  cl_mem_flags flags = has("host-pointer") ? CL_MEM_USE_HOST_PTR : CL_MEM_COPY_HOST_PTR;
  cl::Buffer buffer(flags, bytes, values.data()); // FAULT host-pointer
  values.resize(100 * count);                     // FAULT host-pointer
  scale.setArg(0, buffer);
  has("argument-mismatch") ? scale.setArg(1, 2) : scale.setArg(1, 2.0F); // FAULT argument-mismatch
  cl::NDRange local = has("api-error") ? 1 << 20 : 10;
  queue.enqueueNDRangeKernel(scale, cl::NullRange, count, local); // FAULT api-error
  cl_bool blocks = has("transfer-in-flight") ? CL_FALSE : CL_TRUE;
  queue.enqueueReadBuffer(buffer, blocks, 0, bytes, result.data());  // FAULT transfer-in-flight host-memory
  float total = std::accumulate(result.begin(), result.end(), 0.0F); // FAULT transfer-in-flight
  queue.finish();
  return total == 2 * count ? 0 : 1;
}
