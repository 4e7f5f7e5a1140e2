/* usage: launch FILE.cl OPTIONS GLOBAL_X GLOBAL_Y LOCAL_X LOCAL_Y N...
 *
 * Launches the file's `kernel void test(global int* a, global int* b, int n)` once for each N, on buffers of zeros.
 * With -DALIASED both are one buffer, and with -DIMAGE `b` is an image. Prints the status of each launch. */
#undef CASE_KERNEL
#define CASE_KERNEL kernel_path
static const char* kernel_path;

#include "case.h"

enum { SIDE = 256, COUNT = SIDE * SIDE };

int main(int argc, char** argv) {
  static cl_int zeros[COUNT];
  kernel_path = argv[1];
  const size_t global[] = {atoi(argv[3]), atoi(argv[4])}, local[] = {atoi(argv[5]), atoi(argv[6])};
  const cl_mem_flags flags = CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR;
  const cl_image_format format = {CL_R, CL_SIGNED_INT32};
  const cl_image_desc shape = {.image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = SIDE, .image_height = SIDE};
  Env env = open_env();
  cl_kernel kernel = build_kernel(&env, "test", argv[2]);

  for (int i = 7; i < argc; ++i) {
    const cl_int n = atoi(argv[i]);
    cl_mem a = make_buffer(&env, flags, sizeof zeros, zeros);
    cl_mem b = strstr(argv[2], "-DIMAGE") ? clCreateImage(env.context, flags, &format, &shape, zeros, NULL)
                                          : make_buffer(&env, flags, sizeof zeros, zeros);
    CHECK(clSetKernelArg(kernel, 0, sizeof a, &a));
    CHECK(clSetKernelArg(kernel, 1, sizeof b, strstr(argv[2], "-DALIASED") ? &a : &b));
    CHECK(clSetKernelArg(kernel, 2, sizeof n, &n));
    cl_event done;
    cl_int status;
    CHECK(clEnqueueNDRangeKernel(env.queue, kernel, global[1] > 1 ? 2 : 1, NULL, global, local, 0, NULL, &done));
    CHECK(clFinish(env.queue));
    CHECK(clGetEventInfo(done, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL));
    puts(status == CL_COMPLETE ? "complete" : "failed");
    CHECK(clReleaseEvent(done));
    CHECK(clReleaseMemObject(a));
    CHECK(clReleaseMemObject(b));
  }
  return 0;
}
