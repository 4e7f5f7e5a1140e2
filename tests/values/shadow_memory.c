/* usage: shadow_memory BYTES new|filled|rows KERNEL...
 *
 * Launches the kernels on one input and one output, and prints the peak resident KiB during the last. */
#include "case.h"

static void forget_peak(void) {
  FILE* file = fopen("/proc/self/clear_refs", "w");
  if (!file || fputs("5", file) < 0 || fclose(file))
    exit(3);
}

static long read_kib(const char* path, const char* key) {
  char line[256];
  long value = 0;
  FILE* file = fopen(path, "r");
  if (!file)
    exit(3);
  while (fgets(line, sizeof line, file))
    if (!strncmp(line, key, strlen(key)))
      value = atol(line + strlen(key));
  fclose(file);
  return value;
}

/* A page that is mapped several times counts once. */
static void print_peak(void) {
  const long repeated = read_kib("/proc/self/status", "RssShmem:") - read_kib("/proc/self/smaps_rollup", "Pss_Shmem:");
  printf("%ld\n", read_kib("/proc/self/status", "VmHWM:") - repeated);
}

int main(int argc, char** argv) {
  const size_t size = strtoul(argv[1], NULL, 10), global = size / sizeof(int);
  const int zero = 0;
  Env env = open_env();
  cl_mem in = make_buffer(&env, CL_MEM_READ_WRITE, size, NULL), out = make_buffer(&env, CL_MEM_READ_WRITE, size, NULL);
  CHECK(clEnqueueFillBuffer(env.queue, in, &zero, sizeof zero, 0, size, 0, NULL, NULL));
  if (!strcmp(argv[2], "filled"))
    CHECK(clEnqueueFillBuffer(env.queue, out, &zero, sizeof zero, 0, size, 0, NULL, NULL));
  if (!strcmp(argv[2], "rows")) {
    const size_t pitch = 7744, origin[3] = {0}, rows[3] = {pitch - 64, size / pitch, 1};
    CHECK(clEnqueueCopyBufferRect(env.queue, in, out, origin, origin, rows, pitch, 0, pitch, 0, 0, NULL, NULL));
  }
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
