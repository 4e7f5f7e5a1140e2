#include "scenario.h"

FAULTY(buffer_used_after_its_release) {
  cl_mem buffer = copied(); /* FAULT */
  if (faulty) clReleaseMemObject(buffer); /* FAULT */
  EXPECT(download(buffer, CL_TRUE, host) == (faulty ? CL_INVALID_MEM_OBJECT : CL_SUCCESS)); /* FAULT */
}

FAULTY(released_event_in_a_wait_list) {
  cl_event event;
  clEnqueueMarkerWithWaitList(env.queue, 0, NULL, &event);
  if (faulty) clReleaseEvent(event); /* FAULT */
  EXPECT(clEnqueueBarrierWithWaitList(env.queue, 1, &event, NULL) == (faulty ? CL_INVALID_EVENT_WAIT_LIST : 0)); /* FAULT */
}

FAULTY(context_released_twice_while_a_queue_holds_it) {
  if (!faulty) clRetainContext(env.context);
  clReleaseContext(env.context); /* FAULT */
  clReleaseContext(env.context); /* FAULT */
}

FAULTY(context_used_after_its_release) {
  if (faulty) clReleaseContext(env.context); /* FAULT */
  fresh(); /* FAULT */
}

FAULTY(queue_for_a_buffer) {
  cl_mem buffer = faulty ? (cl_mem)env.queue : copied();
  EXPECT(download(buffer, CL_TRUE, host) == (faulty ? CL_INVALID_MEM_OBJECT : CL_SUCCESS)); /* FAULT */
}

FAULTY(junk_as_the_first_argument) {
  EXPECT(clFinish(faulty ? (cl_command_queue)0x1234 : env.queue) == (faulty ? CL_INVALID_COMMAND_QUEUE : 0)); /* FAULT */
}

FAULTY(host_pointer_for_a_buffer_argument) {
  cl_mem buffer = copied();
  clSetKernelArg(kernel_named("number"), 0, sizeof buffer, faulty ? (void *)&host : &buffer); /* FAULT */
}

FAULTY(svm_freed_under_a_launch) {
  int *block = clSVMAlloc(env.context, 0, bytes, 0);
  cl_kernel kernel = kernel_named("number");
  clSetKernelArgSVMPointer(kernel, 0, block);
  launch_kernel(env.queue, kernel, n); /* FAULT */
  if (faulty) clSVMFree(env.context, block); /* FAULT */
  else CHECK(clEnqueueSVMFree(env.queue, 1, (void **)&block, NULL, NULL, 0, NULL, NULL));
}

FAULTY(svm_freed_twice) {
  void *block = clSVMAlloc(env.context, 0, bytes, 0);
  if (faulty) clSVMFree(env.context, block);
  clSVMFree(env.context, block); /* FAULT */
}

static void *set_output(void *kernel) {
  cl_mem out = fresh();
  clSetKernelArg(kernel, 0, sizeof out, &out);
  return NULL;
}

FAULTY(two_threads_share_a_kernel) {
  cl_kernel kernel = kernel_named("number");
  pthread_t other;
  set_output(kernel); /* FAULT */
  pthread_create(&other, NULL, set_output, faulty ? kernel : clCloneKernel(kernel, NULL));
  pthread_join(other, NULL);
  launch_kernel(env.queue, kernel, n); /* FAULT */
}

CORRECT(released_objects_that_a_query_gives_back) {
  cl_kernel kernel = kernel_named("number");
  cl_program program;
  cl_context context;
  CHECK(clGetKernelInfo(kernel, CL_KERNEL_PROGRAM, sizeof program, &program, NULL));
  CHECK(clGetProgramInfo(program, CL_PROGRAM_CONTEXT, sizeof context, &context, NULL));
  EXPECT(context == env.context);
  CHECK(clRetainProgram(program));
  CHECK(clReleaseKernel(kernel));
  EXPECT(clCreateKernel(program, "twice", NULL));
  CHECK(clReleaseProgram(program));
}

CORRECT(sub_buffer_outlives_its_parent) {
  cl_mem whole = copied(), part = part_of(whole, 0, bytes);
  CHECK(clReleaseMemObject(whole));
  CHECK(launch("increment", part, NULL));
}

CORRECT(svm_freed_after_an_unmap) {
  void *block = clSVMAlloc(env.context, 0, bytes, 0);
  clEnqueueSVMMap(env.queue, CL_TRUE, CL_MAP_WRITE, block, bytes, 0, NULL, NULL);
  clEnqueueSVMUnmap(env.queue, block, 0, NULL, NULL);
  clSVMFree(env.context, block);
}
