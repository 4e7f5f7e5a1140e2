/* Builds and runs a kernel on every platform in one process: Clarify first, or with an argument Clarify last. */
#include "case.h"

enum { N = 256, MOST_PLATFORMS = 8 };

static void run_on(cl_platform_id platform, const char* name) {
  Env env = {.platform = platform};
  cl_int status;
  CHECK(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &env.device, NULL));
  env.context = clCreateContext(NULL, 1, &env.device, NULL, NULL, &status);
  CHECK(status);
  env.queue = clCreateCommandQueue(env.context, env.device, 0, &status);
  CHECK(status);
  int roots[N];
  size_t global = N, wrong = 0;
  cl_mem buffer = make_buffer(&env, CL_MEM_WRITE_ONLY, sizeof roots, NULL);
  cl_kernel kernel = build_kernel(&env, "root_of_square", "");
  CHECK(clSetKernelArg(kernel, 0, sizeof buffer, &buffer));
  CHECK(clEnqueueNDRangeKernel(env.queue, kernel, 1, NULL, &global, NULL, 0, NULL, NULL));
  CHECK(clEnqueueReadBuffer(env.queue, buffer, CL_TRUE, 0, sizeof roots, roots, 0, NULL, NULL));
  for (int i = 0; i < N; i++)
    wrong += roots[i] != i;
  printf("%s: %zu wrong\n", name, wrong);
}

int main(int argc, char** argv) {
  cl_platform_id platforms[MOST_PLATFORMS];
  cl_uint count;
  CHECK(clGetPlatformIDs(MOST_PLATFORMS, platforms, &count));
  for (int turn = 0; turn < 2; turn++)
    for (cl_uint i = 0; i < count && i < MOST_PLATFORMS; i++) {
      char name[256];
      CHECK(clGetPlatformInfo(platforms[i], CL_PLATFORM_NAME, sizeof name, name, NULL));
      int is_clarify = strstr(name, "Clarify") != NULL;
      if (is_clarify == (turn == (argc > 1)))
        run_on(platforms[i], name);
    }
}
