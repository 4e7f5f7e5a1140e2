/* Usage: launch KERNEL_FILE WORK_ITEMS BUFFER_BYTES
 * Runs `kernel void k(global int *out)`, and prints out[0]. After a failure it prints the build log, and gives up. */
#include "case.h"

int main(int argc, char** argv) {
  CHECK(argc != 4);
  static char text[64 << 20];
  const char* source = text;
  FILE* file = fopen(argv[1], "rb");
  size_t size = fread(text, 1, sizeof text, file), items = strtoull(argv[2], NULL, 0);
  Env env = open_env();
  cl_mem out = make_buffer(&env, CL_MEM_READ_WRITE, strtoull(argv[3], NULL, 0), NULL);
  cl_program program = clCreateProgramWithSource(env.context, 1, &source, &size, NULL);
  if (clBuildProgram(program, 0, NULL, "", NULL, NULL) != CL_SUCCESS) {
    clGetProgramBuildInfo(program, env.device, CL_PROGRAM_BUILD_LOG, sizeof text, text, NULL);
    fprintf(stderr, "%.2000s\n", text);
    return 1;
  }
  cl_kernel kernel = clCreateKernel(program, "k", NULL);
  int first = 0;
  CHECK(clSetKernelArg(kernel, 0, sizeof out, &out));
  CHECK(clEnqueueNDRangeKernel(env.queue, kernel, 2, NULL, (size_t[]){items, items}, NULL, 0, NULL, NULL));
  CHECK(clEnqueueReadBuffer(env.queue, out, CL_TRUE, 0, sizeof first, &first, 0, NULL, NULL));
  printf("%d\n", first);
  return 0;
}
