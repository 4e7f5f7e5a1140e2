#include "scenario.h"
#include <sys/mman.h>

FAULTY_ANYWHERE(changed_in_the_middle) {
  cl_mem in = lent(); /* FAULT */
  int *view = faulty ? host : map(in, CL_MAP_WRITE);
  view[n / 2 + 3] = 5; /* FAULT */
  if (!faulty) unmap(in, view);
  launch("twice", in, fresh()); /* FAULT */
}

FAULTY_ANYWHERE(read_without_a_map) {
  cl_mem values = lent(); /* FAULT */
  launch("increment", values, NULL); /* FAULT */
  finish();
  if (!faulty) download(values, CL_TRUE, host);
  EXPECT(sum(host) == 2 * n); /* FAULT */
}

FAULTY(last_element_read_without_a_map) {
  cl_mem values = lent();
  launch("increment", values, NULL);
  finish();
  sink = (faulty ? host : map(values, CL_MAP_READ))[n - 1]; /* FAULT */
}

FAULTY(copied_out_without_a_map) {
  int *copy = malloc(bytes);
  cl_mem values = lent();
  launch("increment", values, NULL);
  finish();
  memcpy(copy, faulty ? host : map(values, CL_MAP_READ), bytes); /* FAULT */
}

FAULTY(changed_after_a_kernel_wrote_it) {
  cl_mem values = lent();
  launch("increment", values, NULL);
  finish();
  host[5] = 9;
  if (!faulty) upload(values, CL_TRUE, host);
  launch("increment", values, NULL); /* FAULT */
}

FAULTY(changed_under_a_sub_buffer) {
  cl_mem in = part_of(lent(), 0, bytes); /* FAULT */
  if (faulty) host[3] = 2;
  launch("twice", in, fresh()); /* FAULT */
}

FAULTY(changed_under_an_image) {
  cl_mem image = image_of(faulty ? CL_MEM_USE_HOST_PTR : CL_MEM_COPY_HOST_PTR, host); /* FAULT */
  host[6] = 2;
  launch("sample", image, fresh()); /* FAULT */
}

FAULTY(freed_with_a_launch_pending) {
  cl_mem values = lent(); /* FAULT */
  launch("increment", values, NULL); /* FAULT */
  clReleaseMemObject(values);
  if (!faulty) finish();
  free(host); /* FAULT */
}

FAULTY(reallocated_while_lent) {
  cl_mem in = faulty ? lent() : copied(); /* FAULT */
  host = realloc(host, 100 * bytes); /* FAULT */
  EXPECT(sum(host) == n);
  launch("twice", in, fresh());
}

FAULTY(unmapped_while_lent) {
  host = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  cl_mem in = faulty ? lent() : copied(), out = fresh();
  cl_kernel kernel = kernel_named("twice");
  clSetKernelArg(kernel, 0, sizeof in, &in);
  clSetKernelArg(kernel, 1, sizeof out, &out);
  munmap(host, bytes);
  launch_kernel(env.queue, kernel, n); /* FAULT */
}

static cl_mem buffer_of_local_array(void) {
  int ones[1024] = {1};
  return make_buffer(&env, faulty ? CL_MEM_USE_HOST_PTR : CL_MEM_COPY_HOST_PTR, sizeof ones, ones);
}

FAULTY(out_of_scope) {
  launch("increment", buffer_of_local_array(), NULL); /* FAULT */
}

FAULTY(lent_twice) {
  cl_mem in = lent(); /* FAULT */
  cl_mem out = faulty ? lent() : in; /* FAULT */
  launch("twice", in, out);
}

CORRECT_ANYWHERE(read_only_input_is_still_read_by_the_host) {
  launch("twice", lent(), fresh());
  EXPECT(sum(host) == n);
  finish();
  EXPECT(sum(host) == n);
}

CORRECT(lent_twice_but_only_read) {
  launch("twice", lent(), fresh());
  launch("twice", lent(), fresh());
}

CORRECT_ANYWHERE(filled_by_a_system_call_and_then_uploaded) {
  FILE *zeros = fopen("/dev/zero", "rb");
  cl_mem values = lent();
  for (int round = 0; round < 3; round++) {
    EXPECT(fread(host, 1, bytes, zeros) == bytes);
    upload(values, CL_FALSE, host);
    launch("increment", values, NULL);
    finish();
  }
  EXPECT(sum(map(values, CL_MAP_READ)) == n);
}

CORRECT(output_cleared_before_a_kernel_that_only_writes) {
  cl_mem out = lent();
  memset(host, 0, bytes);
  launch("number", out, NULL);
}

CORRECT(overwritten_with_the_same_values_and_uploaded) {
  cl_mem values = lent();
  launch("number", values, NULL);
  finish();
  set_all(host, 0);
  upload(values, CL_TRUE, host);
  EXPECT(sum(host) == 0);
}

CORRECT(freed_after_its_last_use_but_before_the_release) {
  cl_mem values = lent();
  launch("increment", values, NULL);
  unmap(values, map(values, CL_MAP_READ));
  free(host);
  clReleaseMemObject(values);
}

CORRECT(reused_after_the_release) {
  cl_mem values = lent();
  launch("increment", values, NULL);
  clReleaseMemObject(values);
  finish();
  set_all(host, 3);
  EXPECT(sum(host) == 3 * n);
  launch("increment", lent(), NULL);
}

CORRECT(neighbouring_string_is_measured) {
  static _Alignas(64) struct { char name[8]; int values[SMALL]; char after[8]; } record = {"name", {0}, "after"};
  host = record.values;
  launch("increment", lent(), NULL);
  finish();
  char *volatile names[] = {record.name, record.after};
  EXPECT(strlen(names[0]) + strlen(names[1]) == 9);
}

FAULTY_ANYWHERE(one_result_read_without_a_map) {
  cl_mem values = lent();
  launch("increment", values, NULL); /* FAULT */
  finish();
  sink = (faulty ? host : map(values, CL_MAP_READ))[n / 3]; /* FAULT */
}

FAULTY(read_before_the_kernel_has_finished) {
  cl_mem values = lent();
  launch("increment", values, NULL); /* FAULT */
  sink = (faulty ? host : map(values, CL_MAP_READ))[5]; /* FAULT */
}

FAULTY_ANYWHERE(read_after_many_steps) {
  cl_mem values = lent();
  cl_kernel kernel = kernel_named("increment");
  clSetKernelArg(kernel, 0, sizeof values, &values);
  for (int step = 0; step < 100; step++) launch_kernel(env.queue, kernel, n); /* FAULT */
  finish();
  sink = (faulty ? host : map(values, CL_MAP_READ))[5]; /* FAULT */
}

FAULTY(one_element_of_a_huge_array_changed_late) {
  host = calloc(1, bytes = 80 << 20);
  cl_mem in = lent(), out = make_buffer(&env, 0, n * sizeof(int), NULL);
  launch("twice", in, out);
  finish();
  if (faulty) host[7654321] = 1; /* FAULT */
  launch("twice", in, out); /* FAULT */
}

CORRECT(host_reads_beside_the_sub_buffer_that_is_written) {
  host = calloc(2, 4096);
  cl_mem whole = make_buffer(&env, CL_MEM_USE_HOST_PTR, 2 * 4096, host);
  launch("increment", part_of(whole, 4096, 4096), NULL);
  finish();
  EXPECT(sum(host) == 0);
}

CORRECT(constant_data_is_lent) {
  static const int table[SMALL] = {1, 2, 3};
  launch("twice", make_buffer(&env, CL_MEM_READ_ONLY | CL_MEM_USE_HOST_PTR, sizeof table, (void *)table), fresh());
  EXPECT(sum(table) == 6);
}

static void lend_a_local_array_for_ever(void) {
  int values[SMALL] = {0};
  launch("increment", make_buffer(&env, CL_MEM_USE_HOST_PTR, sizeof values, values), NULL);
  finish();
}

CORRECT(stack_is_reused_after_the_last_use) {
  lend_a_local_array_for_ever();
  char text[64];
  for (int i = 0; i < 20; i++) sink = snprintf(text, sizeof text, "%f %d", i * 0.1, i);
}

FAULTY_ANYWHERE(only_a_part_is_mapped) {
  cl_mem values = lent();
  launch("increment", values, NULL); /* FAULT */
  clEnqueueMapBuffer(env.queue, values, CL_TRUE, CL_MAP_READ, 0, faulty ? n : bytes, 0, NULL, NULL, NULL);
  sink = host[0] + host[n / 2]; /* FAULT */
}

FAULTY(image_read_without_a_map) {
  cl_mem image = image_of(CL_MEM_USE_HOST_PTR, host);
  size_t zero[3] = {0}, extent[3] = {4, n / 4, 1};
  launch("paint", image, NULL); /* FAULT */
  faulty ? finish() : CHECK(clEnqueueReadImage(env.queue, image, CL_TRUE, zero, extent, 0, 0, host, 0, NULL, NULL));
  sink = host[6]; /* FAULT */
}

CORRECT(halves_are_mapped_in_reverse) {
  cl_mem values = lent();
  launch("increment", values, NULL);
  for (int half = 1; half >= 0; half--)
    clEnqueueMapBuffer(env.queue, values, CL_TRUE, CL_MAP_READ, half * bytes / 2, bytes / 2, 0, NULL, NULL, NULL);
  EXPECT(sum(host) == 2 * n);
}

FAULTY_ANYWHERE(read_after_a_release_without_a_map) {
  cl_mem values = lent(); /* FAULT */
  launch("increment", values, NULL);
  faulty ? finish() : (void)download(values, CL_TRUE, host);
  clReleaseMemObject(values);
  sink = 2 * host[3]; /* FAULT */
}

CORRECT(filled_by_a_read_after_the_release) {
  cl_mem values = lent(), copy = fresh();
  launch("increment", values, NULL);
  clEnqueueCopyBuffer(env.queue, values, copy, 0, 0, bytes, 0, NULL, NULL);
  finish();
  clReleaseMemObject(values);
  download(copy, CL_TRUE, host);
  EXPECT(sum(host) == 2 * n);
}
