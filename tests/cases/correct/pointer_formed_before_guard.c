/* Pointers to the rows above and below are computed for every row, and so lie outside the buffer at
 * the edges. They are only dereferenced when they are inside it. C does not define such pointers,
 * but the idiom is common and harmless, and deserves a note at most.
 * expect: none */
#include "case.h"

enum { W = 8, H = 4, N = W * H };

int main(void) {
  Env env = open_env();
  int in[N], out[N];
  for (int i = 0; i < N; i++)
    in[i] = i * i;
  cl_mem in_mem = make_buffer(&env, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, sizeof in, in);
  cl_mem out_mem = make_buffer(&env, CL_MEM_WRITE_ONLY, sizeof out, NULL);
  cl_kernel add_rows = build_kernel(&env, "add_rows", "");
  CHECK(clSetKernelArg(add_rows, 0, sizeof in_mem, &in_mem));
  CHECK(clSetKernelArg(add_rows, 1, sizeof out_mem, &out_mem));

  size_t global[] = {W, H}, local[] = {4, 2};
  CHECK(clEnqueueNDRangeKernel(env.queue, add_rows, 2, NULL, global, local, 0, NULL, NULL));
  CHECK(clEnqueueReadBuffer(env.queue, out_mem, CL_TRUE, 0, sizeof out, out, 0, NULL, NULL));

  size_t wrong = 0;
  for (int i = 0; i < N; i++)
    wrong += out[i] != in[i] + (i >= W ? in[i - W] : 0) + (i + W < N ? in[i + W] : 0);
  return outcome(wrong, N);
}
