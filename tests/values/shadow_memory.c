/* usage: shadow_memory BYTES new|filled KERNEL...
 *
 * Launches the kernels on one input and one output, and prints the peak resident KiB during the last. */
#include "case.h"

static void forget_peak(void) {
  FILE* file = fopen("/proc/self/clear_refs", "w");
  if (!file || fputs("5", file) < 0 || fclose(file))
    exit(3);
}

static void print_peak(void) {
  char line[256];
  FILE* file = fopen("/proc/self/status", "r");
  for (long peak; fgets(line, sizeof line, file);)
    if (sscanf(line, "VmHWM: %ld", &peak) == 1)
      printf("%ld\n", peak);
  fclose(file);
}

int main(int argc, char** argv) {
  const size_t size = strtoul(argv[1], NULL, 10), global = size / sizeof(int);
  const int zero = 0;
  Env env = open_env();
  cl_mem in = make_buffer(&env, CL_MEM_READ_WRITE, size, NULL), out = make_buffer(&env, CL_MEM_READ_WRITE, size, NULL);
  CHECK(clEnqueueFillBuffer(env.queue, in, &zero, sizeof zero, 0, size, 0, NULL, NULL));
  if (!strcmp(argv[2], "filled"))
    CHECK(clEnqueueFillBuffer(env.queue, out, &zero, sizeof zero, 0, size, 0, NULL, NULL));
  for (int i = 3; i < argc; ++i) {
    cl_kernel kernel = build_kernel(&env, argv[i], "");
    CHECK(clSetKernelArg(kernel, 0, sizeof in, &in));
    CHECK(clSetKernelArg(kernel, 1, sizeof out, &out));
    if (i > 3)
      forget_peak();
    CHECK(clEnqueueNDRangeKernel(env.queue, kernel, 1, NULL, &global, NULL, 0, NULL, NULL));
    CHECK(clFinish(env.queue));
  }
  print_peak();
  return 0;
}
