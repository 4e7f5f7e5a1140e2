/* Only part of a local array is written. The other slots are loaded too, but select and ?: discard
 * them before they can affect anything.
 * expect: none */
#include "case.h"

enum { N = 16, USED = 11 };

int main(void) {
  Env env = open_env();
  int in[USED], out[N], used = USED;
  for (int i = 0; i < USED; i++)
    in[i] = 3 * i + 1;
  cl_mem in_mem = make_buffer(&env, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, sizeof in, in);
  cl_mem out_mem = make_buffer(&env, CL_MEM_WRITE_ONLY, sizeof out, NULL);
  cl_kernel add_next = build_kernel(&env, "add_next", "");
  CHECK(clSetKernelArg(add_next, 0, sizeof in_mem, &in_mem));
  CHECK(clSetKernelArg(add_next, 1, sizeof out_mem, &out_mem));
  CHECK(clSetKernelArg(add_next, 2, sizeof used, &used));

  size_t global = N, local = N;
  CHECK(clEnqueueNDRangeKernel(env.queue, add_next, 1, NULL, &global, &local, 0, NULL, NULL));
  CHECK(clEnqueueReadBuffer(env.queue, out_mem, CL_TRUE, 0, sizeof out, out, 0, NULL, NULL));

  size_t wrong = 0;
  for (int i = 0; i < N; i++)
    wrong += out[i] != (i < USED ? in[i] : 0) + (i + 1 < USED ? in[i + 1] : 0);
  return outcome(wrong, N);
}
