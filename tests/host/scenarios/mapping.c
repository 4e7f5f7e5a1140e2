#include "scenario.h"

FAULTY(kernel_reads_under_a_write_map) {
  cl_mem in = copied();
  map(in, faulty ? CL_MAP_WRITE : CL_MAP_READ); /* FAULT */
  launch("twice", in, fresh()); /* FAULT */
}

FAULTY(kernel_writes_a_sub_buffer_of_a_mapped_buffer) {
  cl_mem whole = copied();
  int *view = map(whole, CL_MAP_READ); /* FAULT */
  if (!faulty) unmap(whole, view);
  launch("increment", part_of(whole, 0, bytes), NULL); /* FAULT */
}

FAULTY(transfer_into_the_mapped_part) {
  cl_mem buffer = copied();
  clEnqueueMapBuffer(env.queue, buffer, CL_TRUE, CL_MAP_READ, 0, 8 + faulty, 0, NULL, NULL, NULL); /* FAULT */
  clEnqueueWriteBuffer(env.queue, buffer, CL_TRUE, 8, 8, host, 0, NULL, NULL); /* FAULT */
}

FAULTY(kernel_paints_a_mapped_image) {
  cl_mem image = image_of(CL_MEM_COPY_HOST_PTR, host);
  size_t zero[3] = {0}, extent[3] = {4, n / 4, 1}, pitch;
  void *view = clEnqueueMapImage(env.queue, image, CL_TRUE, CL_MAP_READ, zero, extent, &pitch, NULL, 0, NULL, NULL, NULL); /* FAULT */
  if (!faulty) unmap(image, view);
  launch("paint", image, NULL); /* FAULT */
}

FAULTY_ANYWHERE(write_through_a_read_map_of_lent_memory) {
  cl_mem buffer = lent();
  int *view = map(buffer, faulty ? CL_MAP_READ : CL_MAP_READ | CL_MAP_WRITE); /* FAULT */
  view[n / 2] = 3; /* FAULT */
  unmap(buffer, view);
}

FAULTY(used_after_the_unmap) {
  cl_mem buffer = copied();
  int *view = map(buffer, CL_MAP_READ);
  unmap(buffer, view); /* FAULT */
  finish();
  sink = sum(faulty ? view : map(buffer, CL_MAP_READ)); /* FAULT */
}

FAULTY(coarse_svm_filled_without_a_map) {
  int *block = clSVMAlloc(env.context, faulty ? 0 : CL_MEM_SVM_FINE_GRAIN_BUFFER, bytes, 0); /* FAULT */
  set_all(block, 1); /* FAULT */
}

FAULTY(coarse_svm_read_without_a_map) {
  int *block = clSVMAlloc(env.context, 0, bytes, 0);
  clEnqueueSVMMap(env.queue, CL_TRUE, CL_MAP_WRITE, block, bytes, 0, NULL, NULL);
  set_all(block, 1);
  clEnqueueSVMUnmap(env.queue, block, 0, NULL, NULL);
  cl_kernel kernel = kernel_named("increment");
  clSetKernelArgSVMPointer(kernel, 0, block);
  launch_kernel(env.queue, kernel, n);
  finish();
  if (!faulty) clEnqueueSVMMap(env.queue, CL_TRUE, CL_MAP_READ, block, bytes, 0, NULL, NULL);
  EXPECT(sum(block) == 2 * n); /* FAULT */
}

CORRECT(pinned_staging_memory) {
  int *staging = map(make_buffer(&env, CL_MEM_ALLOC_HOST_PTR, bytes, NULL), CL_MAP_READ | CL_MAP_WRITE);
  cl_mem values = fresh();
  set_all(staging, 1);
  upload(values, CL_FALSE, staging);
  launch("increment", values, NULL);
  download(values, CL_TRUE, staging);
  EXPECT(sum(staging) == 2 * n);
}

CORRECT(read_map_that_arrives_after_a_kernel) {
  cl_mem values = copied();
  launch("increment", values, NULL);
  int *view = clEnqueueMapBuffer(env.queue, values, CL_FALSE, CL_MAP_READ, 0, bytes, 0, NULL, NULL, NULL);
  finish();
  EXPECT(sum(view) == 2 * n);
  unmap(values, view);
}

CORRECT(memory_of_a_released_buffer_is_reused) {
  for (int round = 0; round < 8; round++) {
    cl_mem buffer = copied();
    unmap(buffer, map(buffer, CL_MAP_READ));
    clReleaseMemObject(buffer);
    finish();
    free(memset(malloc(bytes + 256), 0, bytes + 256));
  }
}

FAULTY_ANYWHERE(size_of_the_map_is_in_elements) {
  int *view = clEnqueueMapBuffer(env.queue, copied(), CL_TRUE, CL_MAP_READ, 0, faulty ? n : bytes, 0, NULL, NULL, NULL); /* FAULT */
  sink = view[n / 2]; /* FAULT */
}

FAULTY(kernel_writes_the_mapped_half) {
  cl_mem values = copied();
  cl_kernel kernel = kernel_named("increment");
  clEnqueueMapBuffer(env.queue, values, CL_TRUE, CL_MAP_READ, faulty ? 0 : bytes / 2, bytes / 2, 0, NULL, NULL, NULL); /* FAULT */
  clSetKernelArg(kernel, 0, sizeof values, &values);
  launch_kernel(env.queue, kernel, n / 2); /* FAULT */
}

FAULTY(one_element_written_after_the_unmap) {
  cl_mem buffer = fresh();
  int *view = map(buffer, CL_MAP_WRITE);
  if (faulty) unmap(buffer, view); /* FAULT */
  view[n / 3] = 1; /* FAULT */
}

CORRECT(halves_are_mapped_one_after_the_other) {
  cl_mem buffer = copied();
  int *halves[2];
  for (int i = 0; i < 2; i++)
    halves[i] = clEnqueueMapBuffer(env.queue, buffer, CL_TRUE, CL_MAP_WRITE, i * bytes / 2, bytes / 2, 0, NULL, NULL, NULL);
  for (int i = 0; i < 2; i++) {
    memset(halves[i], 0, bytes / 2);
    unmap(buffer, halves[i]);
  }
}

FAULTY(unmapped_pointer_is_given_to_a_transfer) {
  cl_mem pinned = make_buffer(&env, CL_MEM_ALLOC_HOST_PTR, bytes, NULL);
  int *view = map(pinned, CL_MAP_WRITE);
  set_all(view, 1);
  if (faulty) unmap(pinned, view); /* FAULT */
  upload(fresh(), CL_TRUE, view); /* FAULT */
}

/* The buffer's memory is likely to have been one of the program's blocks. */
FAULTY(unmapped_pointer_into_a_former_array_is_given_to_a_transfer) {
  void *volatile arrays[256];
  for (int i = 0; i < 256; i++) arrays[i] = malloc(200);
  void *volatile rest = malloc(100000);
  void *volatile fence = malloc(100000);
  for (int i = 0; i < 256; i++) free(arrays[i]);
  free(rest);
  cl_mem pinned = make_buffer(&env, CL_MEM_ALLOC_HOST_PTR, 16000, NULL);
  int *view = map(pinned, CL_MAP_WRITE);
  set_all(view, 1);
  if (faulty) unmap(pinned, view); /* FAULT */
  upload(fresh(), CL_TRUE, view); /* FAULT */
  free(fence);
}

FAULTY(read_through_a_map_that_discards) {
  int *view = map(copied(), faulty ? CL_MAP_WRITE_INVALIDATE_REGION : CL_MAP_WRITE); /* FAULT */
  sink = 2 * view[3]; /* FAULT */
}

CORRECT(map_that_discards_is_filled_by_a_transfer) {
  int *view = map(copied(), CL_MAP_WRITE_INVALIDATE_REGION);
  download(copied(), CL_TRUE, view);
  EXPECT(sum(view) == n);
}
