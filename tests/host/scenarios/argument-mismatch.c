#include "scenario.h"

static cl_mem zeros(void) { return make_buffer(&env, CL_MEM_COPY_HOST_PTR, bytes, calloc(1, bytes)); }

static void launch_with(const char *name, cl_mem buffer, size_t size, const void *value) {
  cl_kernel kernel = kernel_named(name);
  CHECK(clSetKernelArg(kernel, 0, sizeof buffer, &buffer));
  CHECK(clSetKernelArg(kernel, 1, size, value));
  CHECK(launch_kernel(env.queue, kernel, n));
}

FAULTY(negative_int_for_a_float) {
  launch_with("scale", zeros(), 4, faulty ? (void *)&(int){-2} : &(float){-2}); /* FAULT */
}

FAULTY(long_for_a_double) {
  launch_with("scale_by_double", zeros(), 8, faulty ? (void *)&(long){1000000} : &(double){1e6}); /* FAULT */
}

FAULTY(float_for_an_int) {
  cl_kernel kernel = kernel_named("number_from");
  cl_mem out = fresh();
  clSetKernelArg(kernel, 0, sizeof out, &out);
  clSetKernelArg(kernel, 1, 4, &(int){0});
  clSetKernelArg(kernel, 2, 4, faulty ? (void *)&(float){16} : &(int){16}); /* FAULT */
  launch_kernel(env.queue, kernel, n);
}

FAULTY(handle_for_a_long) {
  cl_mem buffer = zeros();
  launch_with("add_long", buffer, 8, faulty ? (void *)&buffer : &(long){1L << 46}); /* FAULT */
}

static cl_mem multiples_of(double step) {
  double doubles[SMALL];
  float floats[SMALL];
  for (int i = 0; i < SMALL; i++) floats[i] = doubles[i] = i * step;
  cl_mem buffer = make_buffer(&env, 0, faulty ? sizeof doubles : sizeof floats, NULL);
  clEnqueueWriteBuffer(env.queue, buffer, CL_TRUE, 0, bytes << faulty, faulty ? (void *)doubles : floats, 0, NULL, NULL);
  return buffer;
}

FAULTY(doubles_for_floats) {
  launch_with("scale", multiples_of(0.1237), 4, &(float){2}); /* FAULT */
}

FAULTY(whole_doubles_for_floats) {
  launch_with("scale", multiples_of(1), 4, &(float){2}); /* FAULT */
}

FAULTY(packed_structs_for_padded) {
  cl_kernel kernel = kernel_named("sum_padded");
  cl_mem in = make_buffer(&env, CL_MEM_COPY_HOST_PTR, faulty ? 3 * 9 : 3 * 16, host), out = fresh(); /* FAULT */
  clSetKernelArg(kernel, 0, sizeof in, &in); /* FAULT */
  clSetKernelArg(kernel, 1, sizeof out, &out);
  launch_kernel(env.queue, kernel, 3);
}

CORRECT(structs_in_a_buffer_with_room_to_spare) {
  launch("sum_padded", make_buffer(&env, CL_MEM_COPY_HOST_PTR, 16 * n + 44, calloc(20, n)), fresh());
}

CORRECT(odd_but_plausible_values) {
  const float factors[] = {0, -0.0f, 1e-40f, 1e38f, __builtin_inff(), __builtin_nanf("")};
  for (int i = 0; i < 6; i++) launch_with("scale", zeros(), 4, &factors[i]);
}

CORRECT(ints_reinterpreted_as_floats) { launch_with("scale", copied(), 4, &(float){1}); }

CORRECT(imaginary_numbers) {
  float pairs[SMALL] = {0};
  for (int i = 1; i < SMALL; i += 2) pairs[i] = i;
  launch_with("scale", make_buffer(&env, CL_MEM_COPY_HOST_PTR, bytes, pairs), 4, &(float){2});
}

FAULTY(longs_for_ints) {
  long wide[SMALL];
  int narrow[2 * SMALL] = {0};
  for (int i = 0; i < SMALL; i++) wide[i] = narrow[i] = i;
  cl_mem in = make_buffer(&env, CL_MEM_COPY_HOST_PTR, sizeof wide, faulty ? (void *)wide : narrow); /* FAULT */
  launch("twice", in, fresh()); /* FAULT */
}

FAULTY(int_variable_for_a_float) {
  int whole = -1;
  float real = 1e-42f;
  launch_with("scale", zeros(), 4, faulty ? (void *)&whole : &real); /* FAULT */
}

FAULTY(half_of_a_double_for_a_float) {
  double wide = 2;
  float narrow = 2;
  launch_with("scale", zeros(), sizeof narrow, faulty ? (void *)&wide : &narrow); /* FAULT */
}

FAULTY(half_of_a_handle_for_a_float) {
  cl_mem buffer = zeros();
  launch_with("scale", buffer, 4, faulty ? (void *)&buffer : &(float){2}); /* FAULT */
}

FAULTY(doubles_through_a_map) {
  cl_mem buffer = fresh();
  void *view = map(buffer, CL_MAP_WRITE);
  for (int i = 0; i < n >> faulty; i++) faulty ? (((double *)view)[i] = i * 0.1237) : (((float *)view)[i] = i * 0.1237);
  unmap(buffer, view);
  launch_with("scale", buffer, 4, &(float){2}); /* FAULT */
}

FAULTY(floats_for_doubles) {
  double doubles[SMALL];
  float floats[SMALL];
  for (int i = 0; i < SMALL; i++) floats[i] = doubles[i] = i * 0.1237;
  cl_mem in = make_buffer(&env, CL_MEM_COPY_HOST_PTR, bytes << !faulty, faulty ? (void *)floats : doubles); /* FAULT */
  launch("truncate", in, fresh()); /* FAULT */
}

CORRECT(tiny_probabilities_beside_their_values) {
  float pairs[SMALL];
  for (int i = 0; i < SMALL; i++) pairs[i] = i % 2 ? 1 + i * 0.1f : 1e-12f * i;
  launch_with("scale", make_buffer(&env, CL_MEM_COPY_HOST_PTR, bytes, pairs), 4, &(float){2});
}
