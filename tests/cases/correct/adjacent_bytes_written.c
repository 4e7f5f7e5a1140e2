/* Neighbouring bytes of local and global memory are written by different work-items, and groups of
 * three meet in the middle of a word. No byte has two writers.
 * expect: none */
#include "case.h"

enum { N = 30, GROUP = 3 };

int main(void) {
  Env env = open_env();
  cl_uchar text[N], wanted[N];
  for (int i = 0; i < N; i++)
    text[i] = 'a' + i % 26;
  for (int i = 0; i < N; i++)
    wanted[i] = text[i / GROUP * GROUP + (i + 1) % GROUP] - 32;
  cl_mem text_mem = make_buffer(&env, CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR, sizeof text, text);
  cl_kernel scramble = build_kernel(&env, "scramble", "");
  CHECK(clSetKernelArg(scramble, 0, sizeof text_mem, &text_mem));

  size_t global = N, local = GROUP;
  CHECK(clEnqueueNDRangeKernel(env.queue, scramble, 1, NULL, &global, &local, 0, NULL, NULL));
  CHECK(clEnqueueReadBuffer(env.queue, text_mem, CL_TRUE, 0, sizeof text, text, 0, NULL, NULL));

  size_t wrong = 0;
  for (int i = 0; i < N; i++)
    wrong += text[i] != wanted[i];
  return outcome(wrong, N);
}
