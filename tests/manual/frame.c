/* What docs/checks.md says that its examples run in. HOST_EXAMPLE names a file of statements; without it, the kernel is
 * the example. */
#include "case.h"

static cl_kernel kernel;
static size_t items = 64;

static void launch(cl_command_queue queue) {
  size_t group = 32;
  clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &items, &group, 0, NULL, NULL);
}

static void use(const int* data) {
  for (int i = 0; i < 64; i++)
    if (data[i] == -1)
      puts("found");
}

int main(void) {
  Env env = open_env();
  cl_context context = env.context;
  cl_command_queue queue = env.queue;
  int data[64];
  for (int i = 0; i < 64; i++)
    data[i] = i;
  cl_mem buffer = make_buffer(&env, CL_MEM_COPY_HOST_PTR, sizeof data, data);
  cl_mem in = make_buffer(&env, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, sizeof data, data);
#ifdef HOST_EXAMPLE
  cl_command_queue other = clCreateCommandQueue(context, env.device, 0, NULL);
  cl_float third = 2;
  kernel = build_kernel(&env, "scale", "");
#else
  cl_image_format format = {CL_RGBA, CL_UNSIGNED_INT8};
  cl_image_desc shape = {.image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = 64, .image_height = 1};
  cl_mem third = clCreateImage(context, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, &format, &shape, data, NULL);
  kernel = build_kernel(&env, "example", "");
#endif
  CHECK(clSetKernelArg(kernel, 0, sizeof buffer, &buffer));
  CHECK(clSetKernelArg(kernel, 1, sizeof in, &in));
  CHECK(clSetKernelArg(kernel, 2, sizeof third, &third));
#ifdef HOST_EXAMPLE
#include HOST_EXAMPLE
#else
  launch(queue);
  clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof data, data, 0, NULL, NULL);
#endif
  clFinish(queue);
}
