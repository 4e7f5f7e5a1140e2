#include "scenario.h"
#include <sys/wait.h>

static cl_event gate_queue(void) {
  cl_event gate = clCreateUserEvent(env.context, NULL);
  clEnqueueBarrierWithWaitList(env.queue, 1, &gate, NULL);
  return gate;
}

FAULTY(finish_behind_a_user_event) {
  cl_event gate = gate_queue(); /* FAULT */
  if (!faulty) clSetUserEventStatus(gate, CL_COMPLETE);
  clFinish(env.queue); /* FAULT */
  if (faulty) CHECK(clSetUserEventStatus(gate, CL_COMPLETE));
}

static void *keep_waking(void *unused) {
  for (;;) usleep(1000);
  return unused;
}

FAULTY(user_event_released_unset_beside_a_busy_thread) {
  pthread_t thread;
  pthread_create(&thread, NULL, keep_waking, NULL);
  cl_event gate = gate_queue(); /* FAULT */
  if (!faulty) clSetUserEventStatus(gate, CL_COMPLETE);
  clReleaseEvent(gate);
  clFinish(env.queue); /* FAULT */
}

static void *wait_for(void *event) {
  clWaitForEvents(1, (cl_event *)&event);
  return NULL;
}

FAULTY(joins_the_waiting_thread_before_setting) {
  pthread_t thread;
  cl_event gate = gate_queue(); /* FAULT */
  pthread_create(&thread, NULL, wait_for, gate);
  if (!faulty) clSetUserEventStatus(gate, CL_COMPLETE);
  pthread_join(thread, NULL);
}

static cl_int status_of(cl_event event) {
  cl_int status;
  clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL);
  return status;
}

FAULTY(polls_without_a_flush) {
  cl_event event;
  clEnqueueFillBuffer(env.queue, fresh(), "", 1, 0, bytes, 0, NULL, &event); /* FAULT */
  if (!faulty) clFlush(env.queue);
  while (status_of(event) != CL_COMPLETE) usleep(100); /* FAULT */
}

CORRECT(looks_once_and_then_waits) {
  cl_event event;
  clEnqueueFillBuffer(env.queue, fresh(), "", 1, 0, bytes, 0, NULL, &event);
  if (status_of(event) != CL_COMPLETE) CHECK(clWaitForEvents(1, &event));
  EXPECT(status_of(event) == CL_COMPLETE);
}

static void *set_after_a_child_process(void *gate) {
  EXPECT(system("sleep 0.3") == 0);
  CHECK(clSetUserEventStatus(gate, CL_COMPLETE));
  return NULL;
}

CORRECT(set_by_a_thread_that_waits_for_another_process) {
  pthread_t thread;
  cl_event gate = gate_queue();
  pthread_create(&thread, NULL, set_after_a_child_process, gate);
  CHECK(clWaitForEvents(1, &gate));
}

FAULTY(polls_behind_a_user_event_that_is_gone) {
  cl_event gate = clCreateUserEvent(env.context, NULL), marker; /* FAULT */
  clEnqueueMarkerWithWaitList(env.queue, 1, &gate, &marker);
  clFlush(env.queue);
  if (!faulty) clSetUserEventStatus(gate, CL_COMPLETE);
  clReleaseEvent(gate);
  for (cl_int status = CL_QUEUED; status > CL_COMPLETE;)
    clGetEventInfo(marker, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL); /* FAULT */
}
