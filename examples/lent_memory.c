/* Adds two vectors. The sum is right on a driver that copies the second at once, and wrong on one that does not. */
#include "setup.h"

#include <string.h>

enum { LENGTH = 16 };

int main(void) {
  Setup setup = setUp("vector_sum.cl", "add");
  int sum[LENGTH], addend[LENGTH];
  for (int i = 0; i < LENGTH; i++) {
    sum[i] = i;
    addend[i] = 100;
  }
  cl_mem result = bufferArgument(&setup, 0, sum, sizeof sum);
  cl_mem input = clCreateBuffer(setup.context, CL_MEM_USE_HOST_PTR, sizeof addend, addend, NULL);
  memset(addend, 0, sizeof addend);
  check(clSetKernelArg(setup.kernel, 1, sizeof input, &input));

  size_t global = LENGTH;
  check(clEnqueueNDRangeKernel(setup.queue, setup.kernel, 1, NULL, &global, NULL, 0, NULL, NULL));
  check(clEnqueueReadBuffer(setup.queue, result, CL_TRUE, 0, sizeof sum, sum, 0, NULL, NULL));
  printf("1 + 100 = %d\n", sum[1]);
}
