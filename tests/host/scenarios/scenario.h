/* A file of scenarios is a program:  PROGRAM NAME faulty|correct|crashing heap|stack|static ELEMENTS
 *
 * FAULTY scenarios must give a finding of the check that the file is named for, showing every line of theirs that says
 * FAULT, and must pass in silence when `faulty` is 0. CORRECT ones have no faulty form. Those marked _ANYWHERE are run
 * with `host` in each kind of memory, and only those marked WATCHPOINT may count on hardware watchpoints. */
#ifndef SCENARIO_H
#define SCENARIO_H

#define _GNU_SOURCE
#include "case.h"
#include <pthread.h>
#include <signal.h>
#include <unistd.h>

enum { SMALL = 16, LARGE = 1 << 18 };

static Env env;
static int faulty;
static int *host; /* n ones */
static size_t n, bytes;
static volatile int sink;

static struct { const char *name; void (*run)(void); } scenarios[64];
static int scenario_count;

#define FAULTY(scenario)                                                                                               \
  static void scenario(void);                                                                                          \
  __attribute__((constructor)) static void add_##scenario(void) {                                                      \
    scenarios[scenario_count].name = #scenario;                                                                        \
    scenarios[scenario_count++].run = scenario;                                                                        \
  }                                                                                                                    \
  static void scenario(void)
#define FAULTY_ANYWHERE FAULTY
#define CORRECT FAULTY
#define CORRECT_ANYWHERE FAULTY

#define EXPECT(condition) check_status(!(condition), #condition, __LINE__)

static inline cl_kernel kernel_named(const char *name) { return build_kernel(&env, name, ""); }
static inline cl_mem fresh(void) { return make_buffer(&env, CL_MEM_READ_WRITE, bytes, NULL); }
static inline cl_mem copied(void) { return make_buffer(&env, CL_MEM_COPY_HOST_PTR, bytes, host); }
static inline cl_mem lent(void) { return make_buffer(&env, CL_MEM_USE_HOST_PTR, bytes, host); }

static inline cl_mem part_of(cl_mem buffer, size_t offset, size_t size) {
  cl_buffer_region region = {offset, size};
  return clCreateSubBuffer(buffer, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, NULL);
}

/* An image of n ints, 4 to a row. */
static inline cl_mem image_of(cl_mem_flags flags, void *pixels) {
  cl_image_format format = {CL_R, CL_SIGNED_INT32};
  cl_image_desc shape = {CL_MEM_OBJECT_IMAGE2D, 4, n / 4};
  return clCreateImage(env.context, flags, &format, &shape, pixels, NULL);
}

static inline cl_command_queue another_queue(cl_command_queue_properties properties) {
  return clCreateCommandQueue(env.context, env.device, properties, NULL);
}

static inline cl_int launch_kernel(cl_command_queue queue, cl_kernel kernel, size_t items) {
  return clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &items, NULL, 0, NULL, NULL);
}

/* Runs a kernel of one or two buffers over n work-items. */
static inline cl_int launch(const char *name, cl_mem first, cl_mem second) {
  cl_kernel kernel = kernel_named(name);
  clSetKernelArg(kernel, 0, sizeof first, &first);
  if (second) clSetKernelArg(kernel, 1, sizeof second, &second);
  cl_int status = launch_kernel(env.queue, kernel, n);
  clReleaseKernel(kernel);
  return status;
}

static inline cl_int download(cl_mem buffer, cl_bool block, void *to) {
  return clEnqueueReadBuffer(env.queue, buffer, block, 0, bytes, to, 0, NULL, NULL);
}
static inline cl_int upload(cl_mem buffer, cl_bool block, const void *from) {
  return clEnqueueWriteBuffer(env.queue, buffer, block, 0, bytes, from, 0, NULL, NULL);
}
static inline int *map(cl_mem buffer, cl_map_flags flags) {
  return clEnqueueMapBuffer(env.queue, buffer, CL_TRUE, flags, 0, bytes, 0, NULL, NULL, NULL);
}
static inline void unmap(cl_mem buffer, void *view) {
  CHECK(clEnqueueUnmapMemObject(env.queue, buffer, view, 0, NULL, NULL));
}
static inline void finish(void) { CHECK(clFinish(env.queue)); }

static inline long sum(const int *values) {
  long total = 0;
  for (size_t i = 0; i < n; i++) total += values[i];
  return total;
}
static inline void set_all(int *values, int value) {
  for (size_t i = 0; i < n; i++) values[i] = value;
}

static inline void on_another_thread(void *(*body)(void *)) {
  pthread_t thread;
  EXPECT(pthread_create(&thread, NULL, body, NULL) == 0 && pthread_join(thread, NULL) == 0);
}

static int small_static[SMALL], large_static[LARGE];

int main(int argc, char **argv) {
  EXPECT(argc == 5);
  int small_stack[SMALL], large_stack[LARGE];
  faulty = !strcmp(argv[2], "faulty");
  if (getenv("NO_WATCHPOINTS")) signal(SIGURG, SIG_IGN);
  n = strtoul(argv[4], NULL, 10);
  bytes = n * sizeof(int);
  host = !strcmp(argv[3], "heap")    ? malloc(bytes)
         : !strcmp(argv[3], "stack") ? (n == SMALL ? small_stack : large_stack)
                                     : (n == SMALL ? small_static : large_static);
  set_all(host, 1);
  env = open_env();
  for (int i = 0; i < scenario_count; i++) {
    if (strcmp(scenarios[i].name, argv[1])) continue;
    scenarios[i].run();
    if (!strcmp(argv[2], "crashing")) *(volatile int *)8 = 1;
    clFinish(env.queue);
    sigset_t blocked;
    EXPECT(sigprocmask(SIG_BLOCK, NULL, &blocked) == 0 && sigisemptyset(&blocked));
    puts("done");
  }
  return 0;
}

#endif
