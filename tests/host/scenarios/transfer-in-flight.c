#include "scenario.h"
#include <fcntl.h>
#include <semaphore.h>

FAULTY_ANYWHERE(source_changed_in_the_middle) {
  upload(fresh(), !faulty, host); /* FAULT */
  host[n / 2 + 3] = 5; /* FAULT */
}

FAULTY_ANYWHERE(target_read_after_a_flush) {
  download(copied(), CL_FALSE, host); /* FAULT */
  (faulty ? clFlush : clFinish)(env.queue);
  sink = sum(host); /* FAULT */
}

FAULTY(only_the_interior_is_read) {
  download(copied(), !faulty, host); /* FAULT */
  for (size_t i = 2; i < n - 2; i++) sink = host[i]; /* FAULT */
}

FAULTY(waits_on_the_wrong_queue) {
  download(copied(), CL_FALSE, host); /* FAULT */
  clFinish(faulty ? another_queue(0) : env.queue);
  sink = host[0]; /* FAULT */
}

FAULTY(waits_for_an_earlier_event) {
  cl_event events[2];
  cl_mem buffer = copied();
  clEnqueueMarkerWithWaitList(env.queue, 0, NULL, &events[1]);
  clEnqueueReadBuffer(env.queue, buffer, CL_FALSE, 0, bytes, host, 0, NULL, &events[0]); /* FAULT */
  clWaitForEvents(1, &events[faulty]);
  sink = host[0]; /* FAULT */
}

FAULTY(map_used_before_it_arrives) {
  int *view = clEnqueueMapBuffer(env.queue, copied(), !faulty, CL_MAP_READ, 0, bytes, 0, NULL, NULL, NULL); /* FAULT */
  sink = view[0]; /* FAULT */
}

FAULTY(source_freed) {
  upload(fresh(), !faulty, host); /* FAULT */
  free(host); /* FAULT */
}

FAULTY(target_freed) {
  download(copied(), !faulty, host); /* FAULT */
  free(host); /* FAULT */
}

FAULTY(row_of_a_rectangle_changed) {
  size_t zero[3] = {0}, extent[3] = {8, n / 4, 1};
  clEnqueueWriteBufferRect(env.queue, fresh(), CL_FALSE, zero, zero, extent, 16, 0, 16, 0, host, 0, NULL, NULL); /* FAULT */
  host[faulty ? 5 : 6] = 2;
}

FAULTY(image_source_changed) {
  size_t zero[3] = {0}, extent[3] = {4, n / 4, 1};
  clEnqueueWriteImage(env.queue, image_of(0, NULL), !faulty, zero, extent, 0, 0, host, 0, NULL, NULL); /* FAULT */
  host[5] = 2;
}

FAULTY(svm_source_changed) {
  clEnqueueSVMMemcpy(env.queue, !faulty, clSVMAlloc(env.context, 0, bytes, 0), host, bytes, 0, NULL, NULL); /* FAULT */
  host[5] = 2;
}

FAULTY(relayed_to_another_queue_too_early) {
  download(copied(), !faulty, host); /* FAULT */
  clEnqueueWriteBuffer(another_queue(0), fresh(), CL_TRUE, 0, bytes, host, 0, NULL, NULL); /* FAULT */
}

static void upload_local_array(cl_mem buffer) {
  int values[1024] = {1, 2, 3};
  upload(buffer, !faulty, values);
}

FAULTY(source_out_of_scope) {
  upload_local_array(fresh()); /* FAULT */
  finish();
}

CORRECT_ANYWHERE(one_array_for_both_ways) {
  cl_mem values = fresh();
  upload(values, CL_FALSE, host);
  EXPECT(sum(host) == n);
  launch("increment", values, NULL);
  download(values, CL_FALSE, host);
  upload(values, CL_FALSE, host);
  launch("increment", values, NULL);
  download(values, CL_TRUE, host);
  EXPECT(sum(host) == 3 * n);
}

CORRECT(relayed_after_many_other_transfers) {
  cl_mem values = copied();
  int *others = malloc(100 * bytes);
  cl_event gate = clCreateUserEvent(env.context, NULL);
  clEnqueueBarrierWithWaitList(env.queue, 1, &gate, NULL);
  launch("increment", values, NULL);
  download(values, CL_FALSE, host);
  for (int i = 0; i < 100; i++) download(values, CL_FALSE, others + i * n);
  clSetUserEventStatus(gate, CL_COMPLETE);
  upload(fresh(), CL_FALSE, host);
}

CORRECT(same_value_stored_again) {
  upload(fresh(), CL_FALSE, host);
  host[0] = 1;
}

CORRECT(filled_before_its_user_event_is_set) {
  cl_event filled = clCreateUserEvent(env.context, NULL);
  clEnqueueWriteBuffer(env.queue, fresh(), CL_FALSE, 0, bytes, host, 1, &filled, NULL);
  set_all(host, 4);
  clSetUserEventStatus(filled, CL_COMPLETE);
}

static void CL_CALLBACK post(cl_event event, cl_int status, void *semaphore) {
  CHECK(status);
  CHECK(clReleaseEvent(event));
  sem_post(semaphore);
}

CORRECT(ended_by_a_callback) {
  sem_t arrived;
  sem_init(&arrived, 0, 0);
  cl_event event;
  clEnqueueReadBuffer(env.queue, copied(), CL_FALSE, 0, bytes, host, 0, NULL, &event);
  clSetEventCallback(event, CL_COMPLETE, post, &arrived);
  clFlush(env.queue);
  sem_wait(&arrived);
  EXPECT(sum(host) == n);
}

CORRECT(ended_by_a_dependent_command_of_another_queue) {
  cl_event event;
  clEnqueueReadBuffer(env.queue, copied(), CL_FALSE, 0, bytes, host, 0, NULL, &event);
  clFlush(env.queue);
  cl_command_queue other = another_queue(0);
  clEnqueueBarrierWithWaitList(other, 1, &event, NULL);
  clFinish(other);
  free(host);
}

FAULTY_ANYWHERE(one_byte_of_the_target_is_read) {
  download(copied(), !faulty, host); /* FAULT */
  printf("%s", "");
  sink = ((char *)host)[bytes / 3]; /* FAULT */
}

static void *look_at_an_element(void *unused) { return (void *)(long)host[n / 3]; }

FAULTY_ANYWHERE(read_by_a_new_thread) {
  download(copied(), !faulty, host); /* FAULT */
  on_another_thread(look_at_an_element);
}

static pthread_barrier_t meeting;
static void *look_after_the_meeting(void *unused) {
  sigset_t all;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, NULL);
  pthread_barrier_wait(&meeting);
  pthread_barrier_wait(&meeting);
  return look_at_an_element(unused);
}

FAULTY(read_by_an_older_thread_that_blocks_signals) {
  pthread_t thread;
  pthread_barrier_init(&meeting, NULL, 2);
  pthread_create(&thread, NULL, look_after_the_meeting, NULL);
  pthread_barrier_wait(&meeting);
  download(copied(), !faulty, host); /* FAULT */
  pthread_barrier_wait(&meeting);
  pthread_join(thread, NULL);
}

FAULTY_ANYWHERE(saved_to_a_file_too_early) {
  FILE *file = tmpfile();
  download(copied(), !faulty, host); /* FAULT */
  fwrite(host, 1, bytes, file); /* FAULT */
}

FAULTY(source_refilled_from_a_file) {
  int zeros = open("/dev/zero", O_RDONLY);
  upload(fresh(), !faulty, host); /* FAULT */
  EXPECT(read(zeros, host + 4, 4) == 4); /* FAULT */
}

FAULTY(read_after_other_commands_and_a_fork) {
  cl_mem values = copied();
  download(values, !faulty, host); /* FAULT */
  launch("increment", values, NULL);
  if (fork() == 0) _exit(0);
  sink = host[7]; /* FAULT */
}

FAULTY(read_after_a_busy_neighbour) { /* WATCHPOINT */
  struct { volatile int counter; int values[SMALL]; } record;
  download(copied(), !faulty, record.values); /* FAULT */
  for (record.counter = 0; record.counter < 100000; record.counter++) {}
  sink = record.values[0]; /* FAULT */
  finish();
}

FAULTY(one_byte_of_a_huge_source_changed_behind_a_callback) {
  cl_event never = clCreateUserEvent(env.context, NULL);
  clSetEventCallback(never, CL_COMPLETE, post, NULL);
  char *huge = calloc(1, bytes = 24 << 20);
  upload(fresh(), !faulty, huge); /* FAULT */
  huge[12345678] = 1;
}

CORRECT(gaps_of_a_rectangle_are_used) {
  size_t zero[3] = {0}, extent[3] = {8, n / 4, 1};
  clEnqueueReadBufferRect(env.queue, copied(), CL_FALSE, zero, zero, extent, 16, 0, 16, 0, host, 0, NULL, NULL);
  for (size_t i = 2; i < n; i += 4) host[i] += host[i + 1];
}

CORRECT(mapped_again_while_the_first_map_is_read) {
  cl_mem values = copied();
  int *first = map(values, CL_MAP_READ);
  clEnqueueMapBuffer(env.queue, values, CL_FALSE, CL_MAP_READ, 0, bytes, 0, NULL, NULL, NULL);
  EXPECT(sum(first) == n);
}

CORRECT_ANYWHERE(halves_are_double_buffered) {
  cl_mem values = copied();
  cl_event arrivals[2];
  for (int round = 0; round < 6; round++) {
    int half = round % 2;
    clEnqueueReadBuffer(env.queue, values, CL_FALSE, 0, bytes / 2, host + half * n / 2, 0, NULL, &arrivals[half]);
    if (round == 0) continue;
    clWaitForEvents(1, &arrivals[!half]);
    for (size_t i = 0; i < n / 2; i++) EXPECT(host[!half * n / 2 + i] == 1);
  }
}

FAULTY(hundreds_of_rows_are_read_back) {
  cl_mem values = copied();
  int *rows = calloc(300, bytes);
  for (int row = 0; row < 300; row++) download(values, CL_FALSE, rows + row * n); /* FAULT */
  if (!faulty) finish();
  for (int row = 0; row < 300; row++) sink = rows[row * n + 5]; /* FAULT */
}

static void upload_zero(cl_mem buffer) {
  int zero = 0;
  clEnqueueWriteBuffer(env.queue, buffer, !faulty, 0, sizeof zero, &zero, 0, NULL, NULL);
}

/* The arguments of the next call cover the variable's place, and need not change it. */
FAULTY(scalar_of_a_small_function_that_has_returned) {
  cl_mem values = copied();
  upload_zero(values); /* FAULT */
  clEnqueueReadBuffer(env.queue, values, CL_TRUE, 0, bytes, host, 0, NULL, NULL);
}

FAULTY(target_is_copied_into_a_new_buffer) {
  download(copied(), !faulty, host); /* FAULT */
  copied(); /* FAULT */
}

FAULTY(target_is_given_as_an_argument) {
  cl_kernel kernel = kernel_named("number_from");
  download(copied(), !faulty, host); /* FAULT */
  clSetKernelArg(kernel, 1, sizeof *host, host); /* FAULT */
}

FAULTY(target_is_given_as_the_global_size) {
  cl_kernel kernel = kernel_named("number");
  cl_mem out = fresh(), count = make_buffer(&env, CL_MEM_COPY_HOST_PTR, sizeof n, &n);
  static size_t items = 1;
  clSetKernelArg(kernel, 0, sizeof out, &out);
  clEnqueueReadBuffer(env.queue, count, !faulty, 0, sizeof items, &items, 0, NULL, NULL); /* FAULT */
  clEnqueueNDRangeKernel(env.queue, kernel, 1, NULL, &items, NULL, 0, NULL, NULL); /* FAULT */
}
