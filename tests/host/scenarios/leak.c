#include "scenario.h"

FAULTY(buffer_made_in_each_step) {
  for (int step = 0; step < 300; step++) {
    cl_mem buffer = copied(); /* FAULT */
    download(buffer, CL_TRUE, host);
    if (!faulty) clReleaseMemObject(buffer);
  }
}

CORRECT(many_buffers_set_up_once) {
  for (int i = 0; i < 500; i++) upload(fresh(), CL_TRUE, host);
}

CORRECT(events_kept_for_profiling) {
  static cl_event events[3000];
  for (int step = 0; step < 3000; step++) {
    clEnqueueMarkerWithWaitList(env.queue, 0, NULL, &events[step]);
    finish();
  }
  for (int step = 0; step < 3000; step++) CHECK(clReleaseEvent(events[step]));
}

FAULTY(svm_block_made_in_each_step) {
  cl_mem result = copied();
  for (int step = 0; step < 300; step++) {
    void *block = clSVMAlloc(env.context, 0, bytes, 0); /* FAULT */
    download(result, CL_TRUE, host);
    if (!faulty) clSVMFree(env.context, block);
  }
}
