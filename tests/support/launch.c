/* launch KERNEL.cl GLOBAL LOCAL [OPTIONS [TIMES]]
 * Runs `kernel void k(global T* in, global U* out)` over sizes such as "64" or "8,4"; a local size of 0 is left open.
 * The input's words count up from 0 and the output's are 0. Prints the output's first words, one for each work-item. */
static const char* kernel_path;
#define CASE_KERNEL kernel_path
#include "case.h"

enum { WORDS = 1 << 16 };

int main(int argc, char** argv) {
  kernel_path = argv[1];
  size_t global[3] = {1, 1, 1}, local[3] = {1, 1, 1};
  int dimensions = sscanf(argv[2], "%zu,%zu,%zu", &global[0], &global[1], &global[2]);
  sscanf(argv[3], "%zu,%zu,%zu", &local[0], &local[1], &local[2]);

  static int input[WORDS], output[WORDS];
  for (int i = 0; i < WORDS; ++i)
    input[i] = i;
  Env env = open_env();
  cl_kernel kernel = build_kernel(&env, "k", argc > 4 ? argv[4] : "");
  cl_mem in = make_buffer(&env, CL_MEM_COPY_HOST_PTR, sizeof input, input);
  cl_mem out = make_buffer(&env, CL_MEM_COPY_HOST_PTR, sizeof output, output);
  CHECK(clSetKernelArg(kernel, 0, sizeof in, &in));
  CHECK(clSetKernelArg(kernel, 1, sizeof out, &out));
  for (int times = argc > 5 ? atoi(argv[5]) : 1; times > 0; --times)
    CHECK(clEnqueueNDRangeKernel(env.queue, kernel, dimensions, NULL, global, local[0] ? local : NULL, 0, NULL, NULL));
  CHECK(clEnqueueReadBuffer(env.queue, out, CL_TRUE, 0, sizeof output, output, 0, NULL, NULL));
  for (size_t i = 0; i < global[0] * global[1] * global[2] && i < WORDS; ++i)
    printf("%d\n", output[i]);

  clReleaseMemObject(in);
  clReleaseMemObject(out);
  clReleaseKernel(kernel);
  clReleaseCommandQueue(env.queue);
  clReleaseContext(env.context);
}
