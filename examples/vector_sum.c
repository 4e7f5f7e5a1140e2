/* Adds two vectors. The sum is right only when their length is a multiple of 64. */
#include "setup.h"

enum { LENGTH = 16 };

int main(void) {
  Setup setup = setUp("vector_sum.cl", "add");
  int sum[LENGTH], addend[LENGTH];
  for (int i = 0; i < LENGTH; i++) {
    sum[i] = i;
    addend[i] = 100;
  }
  cl_mem result = bufferArgument(&setup, 0, sum, sizeof sum);
  bufferArgument(&setup, 1, addend, sizeof addend);

  size_t global = LENGTH, local = 64;
  clEnqueueNDRangeKernel(setup.queue, setup.kernel, 1, NULL, &global, &local, 0, NULL, NULL);
  check(clEnqueueReadBuffer(setup.queue, result, CL_TRUE, 0, sizeof sum, sum, 0, NULL, NULL));
  printf("1 + 100 = %d\n", sum[1]);
}
