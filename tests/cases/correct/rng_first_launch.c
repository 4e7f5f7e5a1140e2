/* Each work-item skips ahead in one multiply-with-carry sequence and draws ten floats from it. The
 * kernel keeps no state, so all four launches must match the host; a driver once got the first
 * launch wrong.
 * expect: none */
#include "case.h"

enum { ITEMS = 10, N = ITEMS * 10, LAUNCHES = 4 };

int main(void) {
  Env env = open_env();
  cl_uint multiplier = 4294883355u;
  cl_ulong seed = 0x123456789abcdefull, state = seed;
  float wanted[N], out[N];
  for (int i = 0; i < N; i++) {
    cl_uint x = state, carry = state >> 32;
    wanted[i] = ((x ^ carry) >> 8) * 0x1p-24f;
    state = (cl_ulong)multiplier * x + carry;
  }
  cl_kernel draw = build_kernel(&env, "draw", "");
  CHECK(clSetKernelArg(draw, 0, sizeof multiplier, &multiplier));
  CHECK(clSetKernelArg(draw, 1, sizeof seed, &seed));

  size_t global = ITEMS, wrong = 0;
  for (int launch = 0; launch < LAUNCHES; launch++) {
    memset(out, 0, sizeof out);
    cl_mem out_mem = make_buffer(&env, CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR, sizeof out, out);
    CHECK(clSetKernelArg(draw, 2, sizeof out_mem, &out_mem));
    CHECK(clEnqueueNDRangeKernel(env.queue, draw, 1, NULL, &global, NULL, 0, NULL, NULL));
    CHECK(clEnqueueReadBuffer(env.queue, out_mem, CL_TRUE, 0, sizeof out, out, 0, NULL, NULL));
    CHECK(clReleaseMemObject(out_mem));
    for (int i = 0; i < N; i++)
      wrong += out[i] != wanted[i];
  }
  return outcome(wrong, N * LAUNCHES);
}
