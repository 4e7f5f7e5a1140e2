/* Replaces each number by the mean of itself and its two neighbours. The kernel breaks no rule, but leaves one out. */
#include "setup.h"

enum { COUNT = 8 };

int main(void) {
  Setup setup = setUp("smooth.cl", "smooth");
  float values[COUNT] = {1, 2, 3, 4, 5, 6, 7, 8};
  int count = COUNT;
  bufferArgument(&setup, 0, values, sizeof values);
  cl_mem result = bufferArgument(&setup, 1, values, sizeof values);
  check(clSetKernelArg(setup.kernel, 2, sizeof count, &count));

  size_t size = COUNT;
  check(clEnqueueNDRangeKernel(setup.queue, setup.kernel, 1, NULL, &size, NULL, 0, NULL, NULL));
  check(clEnqueueReadBuffer(setup.queue, result, CL_TRUE, 0, sizeof values, values, 0, NULL, NULL));
  printf("the mean of 3, 4 and 5 is %g\n", values[3]);
}
