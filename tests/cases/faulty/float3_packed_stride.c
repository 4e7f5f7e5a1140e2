/* Only the first point gives the right answer. The host packs three floats per point, but a float3
 * takes the room of four, so the kernel drifts and then runs off the end.
 * expect: out-of-bounds */
#include "case.h"

enum { N = 16 };

int main(void) {
  Env env = open_env();
  float points[N][3], out[N];
  for (int i = 0; i < N; i++)
    points[i][0] = i, points[i][1] = 2 * i, points[i][2] = 5;
  cl_mem points_mem = make_buffer(&env, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, sizeof points, points);
  cl_mem out_mem = make_buffer(&env, CL_MEM_WRITE_ONLY, sizeof out, NULL);
  cl_kernel weigh = build_kernel(&env, "weigh", "");
  CHECK(clSetKernelArg(weigh, 0, sizeof points_mem, &points_mem));
  CHECK(clSetKernelArg(weigh, 1, sizeof out_mem, &out_mem));

  size_t global = N, local = 8;
  CHECK(clEnqueueNDRangeKernel(env.queue, weigh, 1, NULL, &global, &local, 0, NULL, NULL));
  CHECK(clEnqueueReadBuffer(env.queue, out_mem, CL_TRUE, 0, sizeof out, out, 0, NULL, NULL));

  size_t wrong = 0;
  for (int i = 0; i < N; i++)
    wrong += out[i] != points[i][0] + 2 * points[i][1] + 4 * points[i][2];
  return outcome(wrong, N);
}
