/* A tiled matrix product has scattered wrong elements. No barrier ends the loop body, so a fast
 * work-item loads the next tile while others still read the current one.
 * expect: data-race */
#include "case.h"

enum { N = 12, T = 4 };

int main(void) {
  Env env = open_env();
  int a[N][N], b[N][N], c[N][N], n = N;
  for (int y = 0; y < N; y++)
    for (int x = 0; x < N; x++)
      a[y][x] = x + 2 * y, b[y][x] = 3 * x - y;
  cl_mem a_mem = make_buffer(&env, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, sizeof a, a);
  cl_mem b_mem = make_buffer(&env, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, sizeof b, b);
  cl_mem c_mem = make_buffer(&env, CL_MEM_WRITE_ONLY, sizeof c, NULL);
  cl_kernel multiply = build_kernel(&env, "multiply", "");
  CHECK(clSetKernelArg(multiply, 0, sizeof a_mem, &a_mem));
  CHECK(clSetKernelArg(multiply, 1, sizeof b_mem, &b_mem));
  CHECK(clSetKernelArg(multiply, 2, sizeof c_mem, &c_mem));
  CHECK(clSetKernelArg(multiply, 3, sizeof n, &n));

  size_t global[] = {N, N}, local[] = {T, T};
  CHECK(clEnqueueNDRangeKernel(env.queue, multiply, 2, NULL, global, local, 0, NULL, NULL));
  CHECK(clEnqueueReadBuffer(env.queue, c_mem, CL_TRUE, 0, sizeof c, c, 0, NULL, NULL));

  size_t wrong = 0;
  for (int y = 0; y < N; y++)
    for (int x = 0; x < N; x++) {
      int sum = 0;
      for (int k = 0; k < N; k++)
        sum += a[y][k] * b[k][x];
      wrong += c[y][x] != sum;
    }
  return outcome(wrong, N * N);
}
