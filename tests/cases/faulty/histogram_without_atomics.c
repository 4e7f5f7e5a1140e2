/* The counts of a histogram add up to less than the number of samples, by a different amount each
 * run. Work-items increment shared bins with a plain read and write.
 * expect: data-race */
#include "case.h"

enum { N = 256, BINS = 16 };

int main(void) {
  Env env = open_env();
  cl_uchar samples[N];
  cl_uint bins[BINS] = {0}, wanted[BINS] = {0};
  for (int i = 0; i < N; i++)
    samples[i] = i * i % 251, wanted[samples[i] / 16]++;
  cl_mem samples_mem = make_buffer(&env, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, sizeof samples, samples);
  cl_mem bins_mem = make_buffer(&env, CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR, sizeof bins, bins);
  cl_kernel histogram = build_kernel(&env, "histogram", "");
  CHECK(clSetKernelArg(histogram, 0, sizeof samples_mem, &samples_mem));
  CHECK(clSetKernelArg(histogram, 1, sizeof bins_mem, &bins_mem));

  size_t global = N, local = 32;
  CHECK(clEnqueueNDRangeKernel(env.queue, histogram, 1, NULL, &global, &local, 0, NULL, NULL));
  CHECK(clEnqueueReadBuffer(env.queue, bins_mem, CL_TRUE, 0, sizeof bins, bins, 0, NULL, NULL));

  size_t wrong = 0;
  for (int i = 0; i < BINS; i++)
    wrong += bins[i] != wanted[i];
  return outcome(wrong, BINS);
}
