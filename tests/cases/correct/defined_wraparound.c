/* A hash relies on arithmetic that looks like overflow but is defined: unsigned wraparound, shift
 * counts taken modulo the width, narrow types promoted to int and saturating conversion.
 * expect: none */
#include "case.h"

enum { N = 32 };

static cl_uint scramble(cl_uint i) {
  cl_uint hash = (i - 5) * 2654435761u + 0xfffffff0u;
  hash ^= hash >> (i + 20) % 32;
  cl_uchar low = hash;
  low += 200;
  return -hash + low + (i * 20 > 255 ? 255 : i * 20);
}

int main(void) {
  Env env = open_env();
  cl_uint out[N];
  cl_mem out_mem = make_buffer(&env, CL_MEM_WRITE_ONLY, sizeof out, NULL);
  cl_kernel hash_ids = build_kernel(&env, "hash_ids", "");
  CHECK(clSetKernelArg(hash_ids, 0, sizeof out_mem, &out_mem));

  size_t global = N, local = 8;
  CHECK(clEnqueueNDRangeKernel(env.queue, hash_ids, 1, NULL, &global, &local, 0, NULL, NULL));
  CHECK(clEnqueueReadBuffer(env.queue, out_mem, CL_TRUE, 0, sizeof out, out, 0, NULL, NULL));

  size_t wrong = 0;
  for (int i = 0; i < N; i++)
    wrong += out[i] != scramble(i);
  return outcome(wrong, N);
}
