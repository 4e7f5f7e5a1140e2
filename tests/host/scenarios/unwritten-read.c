#include "scenario.h"

static cl_mem numbered_up_to(size_t count) {
  cl_mem out = fresh();
  cl_kernel kernel = kernel_named("number");
  clSetKernelArg(kernel, 0, sizeof out, &out);
  launch_kernel(env.queue, kernel, count);
  return out;
}

FAULTY_ANYWHERE(last_element_left_out) {
  download(numbered_up_to(n - faulty), CL_TRUE, host); /* FAULT */
  sink = sum(host); /* FAULT */
}

FAULTY(launch_forgotten) {
  cl_mem out = fresh(); /* FAULT */
  if (!faulty) launch("number", out, NULL);
  download(out, CL_FALSE, host); /* FAULT */
  finish();
  sink = sum(host); /* FAULT */
}

FAULTY(half_uploaded) {
  cl_mem buffer = fresh();
  clEnqueueWriteBuffer(env.queue, buffer, CL_TRUE, 0, bytes >> faulty, host, 0, NULL, NULL);
  download(buffer, CL_TRUE, host); /* FAULT */
  sink = sum(host); /* FAULT */
}

FAULTY(seen_through_a_map) {
  int *view = map(numbered_up_to(n >> faulty), CL_MAP_READ); /* FAULT */
  sink = sum(view); /* FAULT */
}

FAULTY(seen_through_a_rectangle) {
  size_t zero[3] = {0}, extent[3] = {8, n / 4, 1};
  clEnqueueReadBufferRect(env.queue, numbered_up_to(n >> faulty), CL_TRUE, zero, zero, extent, 16, 0, 0, 0, host, 0, NULL, NULL); /* FAULT */
  sink = sum(host); /* FAULT */
}

FAULTY(image_half_painted) {
  cl_mem image = image_of(0, NULL);
  size_t zero[3] = {0}, extent[3] = {4, n / 4, 1};
  cl_kernel kernel = kernel_named("paint");
  clSetKernelArg(kernel, 0, sizeof image, &image);
  launch_kernel(env.queue, kernel, n >> faulty);
  clEnqueueReadImage(env.queue, image, CL_TRUE, zero, extent, 0, 0, host, 0, NULL, NULL); /* FAULT */
  sink = sum(host); /* FAULT */
}

CORRECT_ANYWHERE(gap_is_saved_and_copied_but_not_used) {
  download(numbered_up_to(n / 2), CL_TRUE, host);
  EXPECT(fwrite(host, 1, bytes, tmpfile()) == bytes);
  sink = ((int *)memcpy(malloc(bytes), host, bytes))[0];
}

CORRECT(gap_is_copied_by_a_loop) {
  int *copy = malloc(bytes);
  download(numbered_up_to(n / 2), CL_TRUE, host);
  for (size_t i = 0; i < n; i++) copy[i] = host[i];
}

CORRECT(host_completes_the_tail) {
  download(numbered_up_to(n / 2), CL_TRUE, host);
  for (size_t i = n / 2; i < n; i++) host[i] = i;
  EXPECT(sum(host) == n * (n - 1) / 2);
}

CORRECT(second_kernel_completes_the_tail) {
  cl_mem out = numbered_up_to(n / 2);
  launch("number", out, NULL);
  download(out, CL_TRUE, host);
  EXPECT(sum(host) == n * (n - 1) / 2);
}

CORRECT(padding_of_structs) {
  cl_mem out = fresh();
  cl_kernel kernel = kernel_named("number_padded");
  clSetKernelArg(kernel, 0, sizeof out, &out);
  launch_kernel(env.queue, kernel, bytes / 16);
  download(out, CL_TRUE, host);
  sink = sum(host);
}

FAULTY_ANYWHERE(one_element_of_the_gap_is_used) {
  download(numbered_up_to(n >> faulty), CL_TRUE, host); /* FAULT */
  sink = host[n - 3] + 1; /* FAULT */
}

FAULTY(only_the_second_gap_is_used) {
  cl_mem buffer = fresh();
  clEnqueueWriteBuffer(env.queue, buffer, CL_TRUE, 16, faulty ? 16 : 48, host, 0, NULL, NULL);
  download(buffer, CL_TRUE, host); /* FAULT */
  sink = host[10] + 1; /* FAULT */
}

CORRECT_ANYWHERE(only_the_written_part_is_used) {
  download(numbered_up_to(n - 3), CL_TRUE, host);
  for (size_t i = 0; i < n - 3; i++) EXPECT(host[i] == i);
}

FAULTY(kernel_also_reads_what_it_has_written) {
  cl_mem out = fresh();
  cl_kernel kernel = kernel_named("accumulate");
  clSetKernelArg(kernel, 0, sizeof out, &out);
  launch_kernel(env.queue, kernel, n - faulty); /* FAULT */
  download(out, CL_TRUE, host);
  sink = sum(host); /* FAULT */
}

FAULTY(gap_is_copied_on_the_device) {
  cl_mem copy = fresh();
  clEnqueueCopyBuffer(env.queue, numbered_up_to(n >> faulty), copy, 0, 0, bytes, 0, NULL, NULL);
  download(copy, CL_TRUE, host); /* FAULT */
  sink = sum(host); /* FAULT */
}

FAULTY(svm_half_filled) {
  int *block = clSVMAlloc(env.context, 0, bytes, 0); /* FAULT */
  clEnqueueSVMMemFill(env.queue, block, "", 1, bytes >> faulty, 0, NULL, NULL);
  clEnqueueSVMMap(env.queue, CL_TRUE, CL_MAP_READ, block, bytes, 0, NULL, NULL);
  sink = sum(block); /* FAULT */
}
