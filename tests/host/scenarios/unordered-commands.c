#include "scenario.h"

static cl_int fill(cl_command_queue queue, cl_mem buffer, size_t offset, size_t size, const cl_event *wait, cl_event *event) {
  return clEnqueueFillBuffer(queue, buffer, "", 1, offset, size, wait != NULL, wait, event);
}

FAULTY(read_on_another_queue) {
  cl_mem values = copied();
  launch("increment", values, NULL); /* FAULT */
  (faulty ? clFlush : clFinish)(env.queue);
  clEnqueueReadBuffer(another_queue(0), values, CL_TRUE, 0, bytes, host, 0, NULL, NULL); /* FAULT */
}

FAULTY(input_overwritten_while_a_kernel_reads_it) {
  cl_mem in = copied();
  launch("twice", in, fresh()); /* FAULT */
  fill(faulty ? another_queue(0) : env.queue, in, 0, bytes, NULL, NULL); /* FAULT */
}

FAULTY(marker_for_a_barrier) {
  env.queue = another_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  cl_mem values = fresh();
  launch("number", values, NULL); /* FAULT */
  (faulty ? clEnqueueMarkerWithWaitList : clEnqueueBarrierWithWaitList)(env.queue, 0, NULL, NULL);
  launch("increment", values, NULL); /* FAULT */
}

FAULTY(one_byte_in_common) {
  cl_mem buffer = fresh();
  fill(env.queue, buffer, 0, 8 + faulty, NULL, NULL); /* FAULT */
  fill(another_queue(0), buffer, 8, 8, NULL, NULL); /* FAULT */
}

FAULTY(overlapping_sub_buffers) {
  cl_mem whole = make_buffer(&env, 0, 1024, NULL);
  fill(env.queue, part_of(whole, 0, 512), 0, 512, NULL, NULL); /* FAULT */
  fill(another_queue(0), part_of(whole, faulty ? 384 : 512, 512), 0, 512, NULL, NULL); /* FAULT */
}

FAULTY(interleaved_rectangles) {
  cl_mem buffer = fresh();
  size_t zero[3] = {0}, right[3] = {faulty ? 4 : 8}, extent[3] = {8, n / 4, 1};
  clEnqueueWriteBufferRect(env.queue, buffer, CL_FALSE, zero, zero, extent, 16, 0, 0, 0, host, 0, NULL, NULL); /* FAULT */
  clEnqueueWriteBufferRect(another_queue(0), buffer, CL_TRUE, right, zero, extent, 16, 0, 0, 0, host, 0, NULL, NULL); /* FAULT */
}

FAULTY(image_read_on_another_queue) {
  cl_mem image = image_of(0, NULL);
  size_t zero[3] = {0}, extent[3] = {4, n / 4, 1};
  launch("paint", image, NULL); /* FAULT */
  clEnqueueReadImage(faulty ? another_queue(0) : env.queue, image, CL_TRUE, zero, extent, 0, 0, host, 0, NULL, NULL); /* FAULT */
}

FAULTY(svm_copied_on_another_queue) {
  void *block = clSVMAlloc(env.context, 0, bytes, 0);
  clEnqueueSVMMemFill(env.queue, block, "", 1, bytes, 0, NULL, NULL); /* FAULT */
  clEnqueueSVMMemcpy(faulty ? another_queue(0) : env.queue, CL_TRUE, host, block, bytes, 0, NULL, NULL); /* FAULT */
}

CORRECT(ordered_through_a_third_queue) {
  cl_mem buffer = fresh();
  cl_event first, second;
  fill(env.queue, buffer, 0, bytes, NULL, &first);
  clEnqueueMarkerWithWaitList(another_queue(0), 1, &first, &second);
  fill(another_queue(0), buffer, 0, bytes, &second, NULL);
}

CORRECT(ordered_by_the_host_through_a_user_event) {
  cl_mem buffer = fresh();
  cl_event gate = clCreateUserEvent(env.context, NULL);
  fill(env.queue, buffer, 0, bytes, NULL, NULL);
  fill(another_queue(0), buffer, 0, bytes, &gate, NULL);
  finish();
  clSetUserEventStatus(gate, CL_COMPLETE);
}

CORRECT(shared_input_that_is_not_const) {
  cl_mem in = copied();
  launch("twice", in, fresh());
  env.queue = another_queue(0);
  launch("twice", in, fresh());
}

CORRECT(halves_by_global_offset_and_by_argument) {
  cl_mem by_offset = fresh(), by_argument = fresh();
  cl_kernel number = kernel_named("number"), number_from = kernel_named("number_from");
  clSetKernelArg(number, 0, sizeof by_offset, &by_offset);
  clSetKernelArg(number_from, 0, sizeof by_argument, &by_argument);
  for (size_t half = n / 2, first = 0; first < n; first += half) {
    cl_command_queue queue = another_queue(0);
    CHECK(clEnqueueNDRangeKernel(queue, number, 1, &first, &half, NULL, 0, NULL, NULL));
    clSetKernelArg(number_from, 1, sizeof(int), &(int){first});
    clSetKernelArg(number_from, 2, sizeof(int), &(int){first + half});
    CHECK(launch_kernel(queue, number_from, n));
  }
}

CORRECT(many_independent_chains) {
  cl_command_queue queue = another_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  cl_mem buffer = make_buffer(&env, 0, 300, NULL);
  cl_event events[300];
  for (int i = 0; i < 300; i++) fill(queue, buffer, i, 1, NULL, &events[i]);
  for (int i = 0; i < 300; i++) fill(queue, buffer, i, 1, &events[i], NULL);
  clFinish(queue);
  fill(env.queue, buffer, 0, 300, NULL, NULL);
}

FAULTY_ANYWHERE(chunk_is_read_while_its_kernel_runs) {
  cl_mem values = copied();
  cl_kernel kernel = kernel_named("increment");
  size_t chunk = n / 4, offset = 2 * chunk, read = (faulty ? offset + chunk / 2 + 1 : offset + chunk) * sizeof(int);
  clSetKernelArg(kernel, 0, sizeof values, &values);
  clEnqueueNDRangeKernel(env.queue, kernel, 1, &offset, &chunk, NULL, 0, NULL, NULL); /* FAULT */
  clEnqueueReadBuffer(another_queue(0), values, CL_TRUE, read, sizeof(int), host, 0, NULL, NULL); /* FAULT */
}

FAULTY(two_loops_over_one_buffer) {
  cl_mem values = copied();
  cl_kernel kernel = kernel_named("increment_strided");
  clSetKernelArg(kernel, 0, sizeof values, &values);
  clSetKernelArg(kernel, 1, sizeof(int), &(int){n});
  launch_kernel(env.queue, kernel, 2); /* FAULT */
  launch_kernel(faulty ? another_queue(0) : env.queue, kernel, 4); /* FAULT */
}

FAULTY(halves_by_argument_overlap) {
  cl_mem out = fresh();
  cl_kernel kernel = kernel_named("number_from");
  clSetKernelArg(kernel, 0, sizeof out, &out);
  for (int half = 0; half < 2; half++) {
    clSetKernelArg(kernel, 1, sizeof(int), &(int){half * n / 2});
    clSetKernelArg(kernel, 2, sizeof(int), &(int){(half + 1) * n / 2 + faulty});
    launch_kernel(another_queue(0), kernel, n); /* FAULT */
  }
}

CORRECT_ANYWHERE(evens_and_odds_by_different_kernels) {
  cl_mem out = fresh();
  launch("number_evens", out, NULL);
  env.queue = another_queue(0);
  launch("number_odds", out, NULL);
}
