/* Gets results by the way that argv[1] names, of which the last is uninitialised, and prints element argv[2]. */
#include "case.h"

enum { N = 8, BYTES = N * sizeof(int) };

int main(int argc, char** argv) {
  static int copy[N];
  int* results = copy;
  size_t size = N;
  Env env = open_env();
  cl_kernel kernel = build_kernel(&env, "rotate", "");
  cl_mem out = make_buffer(&env, CL_MEM_READ_WRITE, BYTES, NULL);
  int* shared = clSVMAlloc(env.context, CL_MEM_READ_WRITE, BYTES, 0);
  int usesSvm = argc == 3 && !strcmp(argv[1], "svm");
  CHECK(usesSvm ? clSetKernelArgSVMPointer(kernel, 0, shared) : clSetKernelArg(kernel, 0, sizeof out, &out));
  CHECK(clEnqueueNDRangeKernel(env.queue, kernel, 1, NULL, &size, &size, 0, NULL, NULL));
  if (usesSvm)
    CHECK(clEnqueueSVMMap(env.queue, CL_TRUE, CL_MAP_READ, results = shared, BYTES, 0, NULL, NULL));
  else if (!strcmp(argv[1], "map"))
    results = clEnqueueMapBuffer(env.queue, out, CL_TRUE, CL_MAP_READ, 0, BYTES, 0, NULL, NULL, NULL);
  else
    CHECK(clEnqueueReadBuffer(env.queue, out, CL_FALSE, 0, BYTES, copy, 0, NULL, NULL));
  CHECK(clFinish(env.queue));
  printf("%d\n", results[atoi(argv[2])]);
  return 0;
}
