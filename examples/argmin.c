/* Finds the position of the smallest of eight numbers. The answer is right on most devices, but the kernel reads past
 * the end of a local array. */
#include "setup.h"

int main(void) {
  Setup setup = setUp("argmin.cl", "argmin");
  float values[8] = {5, 3, 8, 6, 2, 1, 7, 4};
  int position = -1;
  bufferArgument(&setup, 0, values, sizeof values);
  cl_mem result = bufferArgument(&setup, 1, &position, sizeof position);

  size_t size = 8;
  check(clEnqueueNDRangeKernel(setup.queue, setup.kernel, 1, NULL, &size, &size, 0, NULL, NULL));
  check(clEnqueueReadBuffer(setup.queue, result, CL_TRUE, 0, sizeof position, &position, 0, NULL, NULL));
  printf("the smallest value is at position %d\n", position);
}
