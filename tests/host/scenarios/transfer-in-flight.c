#include "scenario.h"
#include <semaphore.h>

FAULTY_ANYWHERE(source_changed_in_the_middle) {
  upload(fresh(), !faulty, host); /* FAULT */
  host[n / 2 + 3] = 5;
}

FAULTY_ANYWHERE(target_read_after_a_flush) { /* TRIPWIRE */
  download(copied(), CL_FALSE, host); /* FAULT */
  (faulty ? clFlush : clFinish)(env.queue);
  sink = sum(host); /* FAULT */
}

FAULTY(only_the_interior_is_read) { /* TRIPWIRE */
  download(copied(), !faulty, host); /* FAULT */
  for (size_t i = 2; i < n - 2; i++) sink = host[i]; /* FAULT */
}

FAULTY(waits_on_the_wrong_queue) { /* TRIPWIRE */
  download(copied(), CL_FALSE, host); /* FAULT */
  clFinish(faulty ? another_queue(0) : env.queue);
  sink = host[0]; /* FAULT */
}

FAULTY(waits_for_an_earlier_event) { /* TRIPWIRE */
  cl_event events[2];
  cl_mem buffer = copied();
  clEnqueueMarkerWithWaitList(env.queue, 0, NULL, &events[1]);
  clEnqueueReadBuffer(env.queue, buffer, CL_FALSE, 0, bytes, host, 0, NULL, &events[0]); /* FAULT */
  clWaitForEvents(1, &events[faulty]);
  sink = host[0]; /* FAULT */
}

FAULTY(map_used_before_it_arrives) { /* TRIPWIRE */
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
