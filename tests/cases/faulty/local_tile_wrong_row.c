/* The last column of a gradient is wrong. The local tile has an extra row but no extra column, so
 * the right-hand neighbour comes from the start of the next row.
 * expect: out-of-bounds */
#include "case.h"

enum { T = 8 };

int main(void) {
  Env env = open_env();
  int in[T + 1][T + 1], out[T][T];
  for (int y = 0; y <= T; y++)
    for (int x = 0; x <= T; x++)
      in[y][x] = x * x + 3 * y * y;
  cl_mem in_mem = make_buffer(&env, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, sizeof in, in);
  cl_mem out_mem = make_buffer(&env, CL_MEM_WRITE_ONLY, sizeof out, NULL);
  cl_kernel gradient = build_kernel(&env, "gradient", "");
  CHECK(clSetKernelArg(gradient, 0, sizeof in_mem, &in_mem));
  CHECK(clSetKernelArg(gradient, 1, sizeof out_mem, &out_mem));

  size_t global[] = {T, T}, local[] = {T, T};
  CHECK(clEnqueueNDRangeKernel(env.queue, gradient, 2, NULL, global, local, 0, NULL, NULL));
  CHECK(clEnqueueReadBuffer(env.queue, out_mem, CL_TRUE, 0, sizeof out, out, 0, NULL, NULL));

  size_t wrong = 0;
  for (int y = 0; y < T; y++)
    for (int x = 0; x < T; x++)
      wrong += out[y][x] != in[y][x + 1] + in[y + 1][x] - 2 * in[y][x];
  return outcome(wrong, T * T);
}
