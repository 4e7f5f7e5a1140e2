/* Stream compaction that takes output slots from atomic_inc. Which values are kept is fixed; the
 * order in which they land is up to the device, and may change between runs.
 * expect: none
 * driver: any latitude */
#include "case.h"

enum { N = 8192, GROUP = 64, PER_ITEM = 4 };

static int ascending(const void* a, const void* b) {
  cl_uint x = *(const cl_uint*)a, y = *(const cl_uint*)b;
  return (x > y) - (x < y);
}

int main(void) {
  Env env = open_env();
  static cl_uint values[N], kept[N], want[N];
  cl_uint count = 0, want_count = 0, size = N, limit = 1u << 30;
  for (cl_uint i = 0; i < N; i++) {
    values[i] = i * 2654435761u;
    if (values[i] < limit)
      want[want_count++] = values[i];
  }
  cl_mem values_mem = make_buffer(&env, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, sizeof values, values);
  cl_mem kept_mem = make_buffer(&env, CL_MEM_WRITE_ONLY, sizeof kept, NULL);
  cl_mem count_mem = make_buffer(&env, CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR, sizeof count, &count);
  cl_kernel kernel = build_kernel(&env, "keep_small", "");
  CHECK(clSetKernelArg(kernel, 0, sizeof values_mem, &values_mem));
  CHECK(clSetKernelArg(kernel, 1, sizeof kept_mem, &kept_mem));
  CHECK(clSetKernelArg(kernel, 2, sizeof count_mem, &count_mem));
  CHECK(clSetKernelArg(kernel, 3, sizeof size, &size));
  CHECK(clSetKernelArg(kernel, 4, sizeof limit, &limit));

  size_t global = N / PER_ITEM, local = GROUP;
  CHECK(clEnqueueNDRangeKernel(env.queue, kernel, 1, NULL, &global, &local, 0, NULL, NULL));
  CHECK(clEnqueueReadBuffer(env.queue, count_mem, CL_TRUE, 0, sizeof count, &count, 0, NULL, NULL));
  if (count != want_count)
    return outcome(want_count, want_count);
  CHECK(clEnqueueReadBuffer(env.queue, kept_mem, CL_TRUE, 0, count * sizeof *kept, kept, 0, NULL, NULL));

  cl_uint digest = 0;
  for (cl_uint i = 0; i < count; i++)
    digest = digest * 31 + kept[i];
  printf("order %08x\n", digest);

  qsort(kept, count, sizeof *kept, ascending);
  qsort(want, count, sizeof *want, ascending);
  size_t wrong = 0;
  for (cl_uint i = 0; i < count; i++)
    wrong += kept[i] != want[i];
  return outcome(wrong, count);
}
