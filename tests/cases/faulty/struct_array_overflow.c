/* Checksums are wrong for the longest words only. They overflow an array inside a private struct
 * and overwrite the next member, without ever leaving the struct.
 * expect: out-of-bounds */
#include "case.h"

enum { N = 20, STRIDE = 20 };

int main(void) {
  Env env = open_env();
  cl_uchar words[N][STRIDE];
  cl_uint lengths[N], sums[N];
  for (int i = 0; i < N; i++) {
    lengths[i] = i + 1;
    for (int j = 0; j < STRIDE; j++)
      words[i][j] = 'a' + (i + j) % 26;
  }
  cl_mem words_mem = make_buffer(&env, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, sizeof words, words);
  cl_mem lengths_mem = make_buffer(&env, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, sizeof lengths, lengths);
  cl_mem sums_mem = make_buffer(&env, CL_MEM_WRITE_ONLY, sizeof sums, NULL);
  cl_kernel checksum = build_kernel(&env, "checksum", "");
  CHECK(clSetKernelArg(checksum, 0, sizeof words_mem, &words_mem));
  CHECK(clSetKernelArg(checksum, 1, sizeof lengths_mem, &lengths_mem));
  CHECK(clSetKernelArg(checksum, 2, sizeof sums_mem, &sums_mem));

  size_t global = N, local = 4;
  CHECK(clEnqueueNDRangeKernel(env.queue, checksum, 1, NULL, &global, &local, 0, NULL, NULL));
  CHECK(clEnqueueReadBuffer(env.queue, sums_mem, CL_TRUE, 0, sizeof sums, sums, 0, NULL, NULL));

  size_t wrong = 0;
  for (int i = 0; i < N; i++) {
    cl_uint sum = 7;
    for (cl_uint j = 0; j < lengths[i]; j++)
      sum = sum * 31 + words[i][j];
    wrong += sums[i] != sum;
  }
  return outcome(wrong, N);
}
