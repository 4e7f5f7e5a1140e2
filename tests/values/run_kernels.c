/* Runs every kernel of the file argv[1] once, on 2 groups of 32 work-items, built with the options argv[2]. Each gets
 * fresh arguments that are chosen by their names, and `out` is read back. */
#include "case.h"

enum { N = 64, GROUP = 32, SIDE = 8, BYTES = 16 * N };

static Env env;

static cl_mem make_image(cl_channel_type type) {
  static char pixels[BYTES];
  cl_int status;
  cl_image_format format = {CL_RGBA, type};
  cl_image_desc shape = {.image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = SIDE, .image_height = SIDE};
  cl_mem image = clCreateImage(env.context, CL_MEM_COPY_HOST_PTR, &format, &shape, pixels, &status);
  CHECK(status);
  return image;
}

static cl_mem make_memory(const char* name, cl_mem previous) {
  static int counting[BYTES / sizeof(int)];
  for (size_t i = 0; i < BYTES / sizeof(int); i++)
    counting[i] = i;
  if (!strcmp(name, "null"))
    return NULL;
  if (!strcmp(name, "same")) {
    CHECK(clRetainMemObject(previous));
    return previous;
  }
  if (!strcmp(name, "picture") || !strcmp(name, "target"))
    return make_image(CL_UNORM_INT8);
  if (!strcmp(name, "counts"))
    return make_image(CL_UNSIGNED_INT8);
  if (!strcmp(name, "out") || !strcmp(name, "scratch"))
    return make_buffer(&env, CL_MEM_READ_WRITE, BYTES, NULL);
  cl_mem_flags access = !strcmp(name, "source") ? CL_MEM_READ_ONLY : !strcmp(name, "sink") ? CL_MEM_WRITE_ONLY : 0;
  return make_buffer(&env, access | CL_MEM_COPY_HOST_PTR, BYTES, counting);
}

static void run(cl_kernel kernel) {
  cl_uint count;
  cl_mem memory[8] = {0}, out = NULL;
  void* shared = clSVMAlloc(env.context, CL_MEM_READ_WRITE, N * sizeof(int), 0);
  CHECK(clGetKernelInfo(kernel, CL_KERNEL_NUM_ARGS, sizeof count, &count, NULL));
  for (cl_uint i = 0; i < count; i++) {
    char name[32];
    CHECK(clGetKernelArgInfo(kernel, i, CL_KERNEL_ARG_NAME, sizeof name, name, NULL));
    int number = !strcmp(name, "n") ? N : !strcmp(name, "zero") ? 0 : !strcmp(name, "billion") ? 1000000000 : -1;
    if (number >= 0) {
      CHECK(clSetKernelArg(kernel, i, sizeof number, &number));
    } else if (!strcmp(name, "tile")) {
      CHECK(clSetKernelArg(kernel, i, GROUP * sizeof(int), NULL));
    } else if (!strcmp(name, "shared")) {
      CHECK(clSetKernelArgSVMPointer(kernel, i, (int*)shared + 1));
    } else {
      memory[i] = make_memory(name, i > 0 ? memory[i - 1] : NULL);
      out = !strcmp(name, "out") ? memory[i] : out;
      CHECK(clSetKernelArg(kernel, i, sizeof(cl_mem), &memory[i]));
    }
  }

  static char results[BYTES];
  size_t global = N, local = GROUP;
  CHECK(clEnqueueNDRangeKernel(env.queue, kernel, 1, NULL, &global, &local, 0, NULL, NULL));
  if (out)
    CHECK(clEnqueueReadBuffer(env.queue, out, CL_TRUE, 0, BYTES, results, 0, NULL, NULL));
  CHECK(clFinish(env.queue));
  clSVMFree(env.context, shared);
  for (cl_uint i = 0; i < count; i++)
    if (memory[i])
      CHECK(clReleaseMemObject(memory[i]));
  CHECK(clReleaseKernel(kernel));
}

int main(int argc, char** argv) {
  static char text[1 << 16];
  FILE* file = argc == 3 ? fopen(argv[1], "rb") : NULL;
  if (!file)
    return 2;
  size_t size = fread(text, 1, sizeof text, file);
  const char* source = text;
  env = open_env();
  cl_program program = clCreateProgramWithSource(env.context, 1, &source, &size, NULL);
  if (clBuildProgram(program, 0, NULL, argv[2], NULL, NULL) != CL_SUCCESS) {
    clGetProgramBuildInfo(program, env.device, CL_PROGRAM_BUILD_LOG, sizeof text, text, NULL);
    fputs(text, stderr);
    return 2;
  }
  cl_kernel kernels[100];
  cl_uint count;
  CHECK(clCreateKernelsInProgram(program, 100, kernels, &count));
  for (cl_uint i = 0; i < count; i++)
    run(kernels[i]);
  return 0;
}
