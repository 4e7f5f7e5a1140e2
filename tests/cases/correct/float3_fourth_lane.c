/* A float3 is built one component at a time, passed through a buffer to a second kernel and
 * returned to the host. The hidden fourth lane is never written and never used.
 * expect: none */
#include "case.h"

enum { N = 16 };

int main(void) {
  Env env = open_env();
  cl_float3 out[N];
  cl_mem points_mem = make_buffer(&env, CL_MEM_READ_WRITE, sizeof out, NULL);
  cl_mem out_mem = make_buffer(&env, CL_MEM_WRITE_ONLY, sizeof out, NULL);
  cl_kernel place = build_kernel(&env, "place", "");
  CHECK(clSetKernelArg(place, 0, sizeof points_mem, &points_mem));
  cl_kernel mirror = build_kernel(&env, "mirror", "");
  CHECK(clSetKernelArg(mirror, 0, sizeof points_mem, &points_mem));
  CHECK(clSetKernelArg(mirror, 1, sizeof out_mem, &out_mem));

  size_t global = N, local = 8;
  CHECK(clEnqueueNDRangeKernel(env.queue, place, 1, NULL, &global, &local, 0, NULL, NULL));
  CHECK(clEnqueueNDRangeKernel(env.queue, mirror, 1, NULL, &global, &local, 0, NULL, NULL));
  CHECK(clEnqueueReadBuffer(env.queue, out_mem, CL_TRUE, 0, sizeof out, out, 0, NULL, NULL));

  size_t wrong = 0;
  for (int i = 0; i < N; i++)
    wrong += out[i].s[0] != -i || out[i].s[1] != -2 * i || out[i].s[2] != -1;
  return outcome(wrong, N);
}
