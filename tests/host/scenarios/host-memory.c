#include "scenario.h"
#include <malloc.h>
#include <sys/mman.h>

static cl_mem roomy_buffer(void) { return make_buffer(&env, CL_MEM_COPY_HOST_PTR, 4 * bytes, calloc(4, bytes)); }

FAULTY_ANYWHERE(read_one_element_too_many) {
  cl_int status = clEnqueueReadBuffer(env.queue, roomy_buffer(), CL_TRUE, 0, bytes + 4 * faulty, host, 0, NULL, NULL); /* FAULT */
  EXPECT((status != CL_SUCCESS) == faulty && sum(host) == faulty * n);
}

FAULTY_ANYWHERE(write_from_the_middle) {
  clEnqueueWriteBuffer(env.queue, fresh(), CL_TRUE, 0, bytes / 2 + faulty, host + n / 2, 0, NULL, NULL); /* FAULT */
}

FAULTY(rectangle_with_too_wide_a_pitch) {
  size_t zero[3] = {0}, extent[3] = {8, n / 4, 1};
  clEnqueueReadBufferRect(env.queue, copied(), CL_TRUE, zero, zero, extent, 16, 0, faulty ? 32 : 16, 0, host, 0, NULL, NULL); /* FAULT */
}

FAULTY(image_read_into_too_few_rows) {
  size_t zero[3] = {0}, extent[3] = {4, n / 4, 1};
  cl_mem image = image_of(CL_MEM_COPY_HOST_PTR, host);
  clEnqueueReadImage(env.queue, image, CL_TRUE, zero, extent, 0, 0, host + 4 * faulty, 0, NULL, NULL); /* FAULT */
}

FAULTY(image_made_from_too_few_rows) {
  image_of(CL_MEM_COPY_HOST_PTR, host + 4 * faulty); /* FAULT */
}

FAULTY(lending_more_than_there_is) {
  clCreateBuffer(env.context, CL_MEM_USE_HOST_PTR, bytes << faulty, host, NULL); /* FAULT */
}

FAULTY(svm_copy_past_the_block) {
  void *block = clSVMAlloc(env.context, CL_MEM_READ_WRITE, bytes - 4 * faulty, 0); /* FAULT */
  clEnqueueSVMMemcpy(env.queue, CL_TRUE, block, host, bytes, 0, NULL, NULL); /* FAULT */
}

FAULTY(address_of_the_pointer_for_the_pointer) {
  int *pointer = host;
  download(copied(), CL_TRUE, faulty ? (void *)&pointer : pointer); /* FAULT */
}

FAULTY(freed_before_the_transfer) {
  cl_mem buffer = copied();
  if (faulty) free(host); /* FAULT */
  download(buffer, CL_TRUE, host); /* FAULT */
}

FAULTY(large_array_freed_before_the_transfer) {
  bytes = 48 << 20;
  int *large = calloc(1, bytes);
  cl_mem buffer = fresh();
  if (faulty) free(large); /* FAULT */
  upload(buffer, CL_TRUE, large); /* FAULT */
}

FAULTY(wild_pointer) {
  upload(fresh(), CL_TRUE, faulty ? (void *)4096 : host); /* FAULT */
}

CORRECT(freed_and_allocated_again) {
  cl_mem buffer = copied();
  for (int round = 0; round < 100; round++) {
    int *array = malloc(bytes + round % 7 * 1000);
    array = realloc(array, bytes + round % 5 * 3000);
    CHECK(download(buffer, CL_TRUE, array + round % 5 * 4));
    free(array);
  }
}

CORRECT(small_arrays_in_the_calling_frame) {
  int first[2] = {1}, second[6], third[SMALL];
  size_t zero[3] = {0}, extent[3] = {sizeof second, 1, 1};
  cl_mem buffer = copied();
  CHECK(clEnqueueWriteBuffer(env.queue, buffer, CL_TRUE, 0, sizeof first, first, 0, NULL, NULL));
  CHECK(clEnqueueReadBufferRect(env.queue, buffer, CL_TRUE, zero, zero, extent, 0, 0, 0, 0, second, 0, NULL, NULL));
  CHECK(clEnqueueReadBuffer(env.queue, buffer, CL_TRUE, 0, sizeof third, third, 0, NULL, NULL));
}

CORRECT(usable_size_of_a_block) {
  char *block = malloc(bytes - 7);
  CHECK(clEnqueueReadBuffer(env.queue, roomy_buffer(), CL_TRUE, 0, malloc_usable_size(block), block, 0, NULL, NULL));
}

CORRECT(other_kinds_of_memory) {
  static __thread int per_thread[SMALL];
  int variable_length[n];
  cl_mem buffer = copied();
  CHECK(download(buffer, CL_TRUE, per_thread));
  CHECK(download(buffer, CL_TRUE, variable_length));
  CHECK(download(buffer, CL_TRUE, __builtin_alloca(bytes)));
  CHECK(download(buffer, CL_TRUE, valloc(bytes)));
  CHECK(download(buffer, CL_TRUE, map(fresh(), CL_MAP_WRITE)));
  CHECK(download(buffer, CL_TRUE, mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)));
  CHECK(upload(buffer, CL_TRUE, "a string literal that is at least as long as sixteen whole integers"));
}

FAULTY(middle_of_a_freed_array) {
  cl_mem buffer = fresh();
  int *rows = calloc(8, bytes);
  if (faulty) free(rows); /* FAULT */
  upload(buffer, CL_TRUE, rows + 3 * n); /* FAULT */
}

FAULTY(offset_in_bytes_added_to_a_typed_pointer) {
  size_t offset = bytes / 4;
  int *target = faulty ? host + offset : host + offset / sizeof *host;
  clEnqueueReadBuffer(env.queue, copied(), CL_TRUE, offset, offset, target, 0, NULL, NULL); /* FAULT */
}

FAULTY(pinned_memory_is_too_small) {
  size_t size = faulty ? n : bytes;
  cl_mem pinned = make_buffer(&env, CL_MEM_ALLOC_HOST_PTR, size, NULL);
  void *view = clEnqueueMapBuffer(env.queue, pinned, CL_TRUE, CL_MAP_WRITE, 0, size, 0, NULL, NULL, NULL); /* FAULT */
  download(copied(), CL_TRUE, view); /* FAULT */
}

FAULTY(copy_into_freed_svm) {
  void *block = clSVMAlloc(env.context, 0, bytes, 0);
  if (faulty) clSVMFree(env.context, block); /* FAULT */
  clEnqueueSVMMemcpy(env.queue, CL_TRUE, block, host, bytes, 0, NULL, NULL); /* FAULT */
}

FAULTY(int_variable_for_a_long_argument) {
  int narrow = 1;
  long wide = 1;
  clSetKernelArg(kernel_named("add_long"), 1, sizeof wide, faulty ? (void *)&narrow : &wide); /* FAULT */
}

FAULTY(value_for_the_address_of_an_argument) {
  clSetKernelArg(kernel_named("add_long"), 1, sizeof n, faulty ? (void *)n : &n); /* FAULT */
}

FAULTY(negative_value_for_the_address_of_an_argument) {
  long step = -1;
  clSetKernelArg(kernel_named("add_long"), 1, sizeof step, faulty ? (void *)step : &step); /* FAULT */
}

FAULTY(value_and_wrong_size_for_an_argument) {
  clSetKernelArg(kernel_named("add_long"), 1, faulty ? sizeof(int) : sizeof n, faulty ? (void *)n : &n); /* FAULT */
}

FAULTY(junk_for_the_address_of_a_buffer) {
  cl_mem buffer = fresh();
  clSetKernelArg(kernel_named("add_long"), 0, sizeof buffer, faulty ? (void *)n : &buffer); /* FAULT */
}

FAULTY(junk_for_the_address_of_a_sampler) {
  cl_sampler sampler = clCreateSampler(env.context, CL_FALSE, CL_ADDRESS_NONE, CL_FILTER_NEAREST, NULL);
  clSetKernelArg(kernel_named("sample_with"), 1, sizeof sampler, faulty ? (void *)n : &sampler); /* FAULT */
}
