/* Running totals of 50 numbers in a work-group of 64. The spare work-items return before the barriers. */
#include "setup.h"

enum { COUNT = 50 };

int main(void) {
  Setup setup = setUp("prefix_sum.cl", "prefix_sum");
  int values[COUNT], count = COUNT;
  for (int i = 0; i < COUNT; i++)
    values[i] = i + 1;
  cl_mem buffer = bufferArgument(&setup, 0, values, sizeof values);
  check(clSetKernelArg(setup.kernel, 1, sizeof count, &count));

  size_t size = 64;
  check(clEnqueueNDRangeKernel(setup.queue, setup.kernel, 1, NULL, &size, &size, 0, NULL, NULL));
  check(clEnqueueReadBuffer(setup.queue, buffer, CL_TRUE, 0, sizeof values, values, 0, NULL, NULL));
  printf("1 + 2 + ... + %d = %d\n", COUNT, values[COUNT - 1]);
}
