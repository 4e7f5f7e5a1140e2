#include "scenario.h"

static cl_program program_of(const char *source) { return clCreateProgramWithSource(env.context, 1, &source, NULL, NULL); }

FAULTY(failed_launch_whose_output_is_read) {
  cl_mem out = fresh();
  cl_kernel kernel = kernel_named("number");
  clSetKernelArg(kernel, 0, sizeof out, &out);
  size_t local = faulty ? 7 : 4;
  clEnqueueNDRangeKernel(env.queue, kernel, 1, NULL, &n, &local, 0, NULL, NULL); /* FAULT */
  download(out, CL_TRUE, host); /* FAULT */
}

FAULTY(failed_write_whose_buffer_a_kernel_reads) {
  cl_mem in = copied();
  clEnqueueWriteBuffer(env.queue, in, CL_TRUE, faulty, bytes, host, 0, NULL, NULL); /* FAULT */
  launch("twice", in, fresh()); /* FAULT */
}

FAULTY(failed_read_whose_array_is_used) {
  cl_mem buffer = copied();
  launch("increment", buffer, NULL);
  clEnqueueReadBuffer(env.queue, buffer, CL_TRUE, faulty, bytes, host, 0, NULL, NULL); /* FAULT */
  sink = sum(host); /* FAULT */
}

FAULTY(failed_build_whose_kernel_is_wanted) {
  cl_program program = program_of(faulty ? "kernel void k() { oops; }" : "kernel void k() {}");
  clBuildProgram(program, 0, NULL, "", NULL, NULL); /* FAULT */
  launch_kernel(env.queue, clCreateKernel(program, "k", NULL), 1); /* FAULT */
}

FAULTY(null_kernel_is_given_arguments) {
  cl_program program = program_of("kernel void k(int x) {}");
  clBuildProgram(program, 0, NULL, "", NULL, NULL);
  cl_kernel kernel = clCreateKernel(program, faulty ? "K" : "k", NULL); /* FAULT */
  clSetKernelArg(kernel, 0, sizeof faulty, &faulty); /* FAULT */
}

FAULTY(null_buffer_is_given_to_a_kernel) {
  cl_mem out = clCreateBuffer(env.context, faulty ? CL_MEM_COPY_HOST_PTR : 0, bytes, NULL, NULL); /* FAULT */
  cl_kernel kernel = kernel_named("number");
  clSetKernelArg(kernel, 0, sizeof out, &out); /* FAULT */
}

FAULTY(gives_up_with_a_status) {
  launch("number", fresh(), NULL);
  if (!clCreateBuffer(env.context, 0, faulty ? 0 : 4, NULL, NULL)) { /* FAULT */
    clReleaseCommandQueue(env.queue);
    exit(3);
  }
}

FAULTY(gives_up_by_aborting) {
  if (!clCreateBuffer(env.context, 0, faulty ? 0 : 4, NULL, NULL)) abort(); /* FAULT */
}

FAULTY(gives_up_with_status_zero_before_any_launch) {
  if (clBuildProgram(program_of(""), 0, NULL, faulty ? "-nonsense" : "", NULL, NULL)) exit(0); /* FAULT */
}

FAULTY(failed_launch_whose_output_is_mapped) {
  cl_mem values = copied();
  cl_kernel kernel = kernel_named("increment");
  clSetKernelArg(kernel, 0, sizeof values, &values);
  clEnqueueNDRangeKernel(env.queue, kernel, faulty ? 0 : 1, NULL, &n, NULL, 0, NULL, NULL); /* FAULT */
  map(values, CL_MAP_READ | CL_MAP_WRITE); /* FAULT */
}

CORRECT(local_size_doubled_until_it_fails) {
  cl_mem out = fresh();
  cl_kernel kernel = kernel_named("number");
  clSetKernelArg(kernel, 0, sizeof out, &out);
  for (size_t local = 4; !clEnqueueNDRangeKernel(env.queue, kernel, 1, NULL, &n, &local, 0, NULL, NULL);) local *= 2;
  CHECK(download(out, CL_TRUE, host));
}

CORRECT(probes) {
  char name[1];
  cl_device_id device;
  EXPECT(clGetDeviceInfo(env.device, CL_DEVICE_NAME, sizeof name, name, NULL) == CL_INVALID_VALUE);
  EXPECT(clGetDeviceIDs(env.platform, CL_DEVICE_TYPE_CUSTOM, 1, &device, NULL) == CL_DEVICE_NOT_FOUND);
  EXPECT(clReleaseMemObject(NULL) == CL_INVALID_MEM_OBJECT);
}

CORRECT(allocation_halved_until_it_fits) {
  cl_mem buffer = NULL;
  for (size_t size = (size_t)1 << 60; !buffer; size >>= 20) buffer = clCreateBuffer(env.context, 0, size, NULL, NULL);
  CHECK(launch("number", buffer, NULL));
}

CORRECT(optional_buffer_done_without) {
  cl_kernel kernel = kernel_named("number_if_given");
  cl_mem optional = clCreateBuffer(env.context, 0, (size_t)1 << 60, NULL, NULL);
  CHECK(clSetKernelArg(kernel, 0, sizeof optional, &optional));
  CHECK(launch_kernel(env.queue, kernel, n));
}

CORRECT(build_retried_with_other_options) {
  cl_program program = program_of("kernel void k(global T *p) {}");
  EXPECT(clBuildProgram(program, 0, NULL, "", NULL, NULL) == CL_BUILD_PROGRAM_FAILURE);
  CHECK(clBuildProgram(program, 0, NULL, "-DT=int", NULL, NULL));
  EXPECT(clCreateKernel(program, "k", NULL));
}

CORRECT(argument_retried_with_another_type) {
  cl_kernel kernel = kernel_named("scale");
  cl_mem values = make_buffer(&env, CL_MEM_COPY_HOST_PTR, bytes, calloc(1, bytes));
  CHECK(clSetKernelArg(kernel, 0, sizeof values, &values));
  if (clSetKernelArg(kernel, 1, sizeof(double), &(double){2})) CHECK(clSetKernelArg(kernel, 1, sizeof(float), &(float){2}));
  CHECK(launch_kernel(env.queue, kernel, n));
}

CORRECT(fallback_kernel_on_the_same_buffer) {
  cl_mem values = copied();
  cl_kernel fast = kernel_named("increment");
  clSetKernelArg(fast, 0, sizeof values, &values);
  EXPECT(clEnqueueNDRangeKernel(env.queue, fast, 1, NULL, &n, &(size_t){7}, 0, NULL, NULL) != CL_SUCCESS);
  CHECK(launch("increment_slowly", values, NULL));
  CHECK(download(values, CL_TRUE, host));
  EXPECT(sum(host) == 2 * n);
}
