/* Correct programs that do what a checker might trip over, while it is watching their memory. */
#include "scenario.h"
#include <fcntl.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/wait.h>

/* Leaves lent memory with results in it, and a read in flight. */
static cl_mem start_work(void) {
  cl_mem values = lent();
  CHECK(launch("increment", values, NULL));
  CHECK(download(values, CL_FALSE, malloc(bytes)));
  return values;
}

static void end_work(cl_mem values) { EXPECT(sum(map(values, CL_MAP_READ)) == 2 * n); }

CORRECT_ANYWHERE(plain) { end_work(start_work()); }

CORRECT(releases_everything) {
  cl_mem values = lent();
  CHECK(launch("increment", values, NULL));
  CHECK(download(values, CL_FALSE, host));
  CHECK(clReleaseMemObject(values));
}

CORRECT(forks_and_executes) {
  cl_mem values = start_work();
  for (int executes = 0; executes < 2; executes++) {
    int status;
    pid_t child = fork();
    if (child == 0) {
      set_all(host, 9);
      free(host);
      if (executes) execlp("true", "true", NULL);
      exit(0);
    }
    EXPECT(waitpid(child, &status, 0) == child && status == 0);
  }
  end_work(values);
}

static sigjmp_buf recovery;
static void recover(int signal) { siglongjmp(recovery, signal); }

CORRECT(has_its_own_segv_handler) {
  cl_mem values = start_work();
  signal(SIGSEGV, recover);
  if (sigsetjmp(recovery, 1) != SIGSEGV) *(volatile int *)8 = 1;
  end_work(values);
}

static volatile int urgent_signals;
static void count_urgent(int signal) { urgent_signals += signal == SIGURG; }

CORRECT(has_its_own_urgent_handler) {
  signal(SIGURG, count_urgent);
  end_work(start_work());
  raise(SIGURG);
  EXPECT(urgent_signals == 1);
}

CORRECT(closes_every_descriptor) {
  cl_mem values = lent();
  CHECK(launch("increment", values, NULL));
  /* No driver can load or cache a kernel while its files are being closed. */
  CHECK(clFinish(env.queue));
  CHECK(download(values, CL_FALSE, malloc(bytes)));
  closefrom(3);
  int files[8];
  for (int i = 0; i < 8; i++) files[i] = open("/dev/null", O_WRONLY);
  end_work(values);
  for (int i = 0; i < 8; i++) EXPECT(write(files[i], "x", 1) == 1);
}

CORRECT(writes_the_neighbours_to_a_file) {
  char *block = calloc(3, 1 << 16);
  host = (int *)(block + (1 << 16) + 128);
  set_all(host, 1);
  cl_mem values = start_work();
  FILE *file = tmpfile();
  EXPECT(fwrite(block, 1, (1 << 16) + 128, file) == (1 << 16) + 128);
  rewind(file);
  EXPECT(fread(host + n, 1, 1 << 16, file) == 1 << 16);
  end_work(values);
}

static void *work_on_the_shared_queue(void *shared) {
  cl_kernel kernel = clCloneKernel(shared, NULL);
  for (int round = 0; round < 200; round++) {
    int *mine = calloc(1, bytes);
    cl_mem values = make_buffer(&env, round % 2 ? CL_MEM_USE_HOST_PTR : CL_MEM_COPY_HOST_PTR, bytes, mine);
    cl_event read;
    CHECK(clSetKernelArg(kernel, 0, sizeof values, &values));
    CHECK(upload(values, CL_FALSE, mine));
    CHECK(launch_kernel(env.queue, kernel, n));
    CHECK(clEnqueueReadBuffer(env.queue, values, CL_FALSE, 0, bytes, mine, 0, NULL, &read));
    CHECK(round % 3 ? clWaitForEvents(1, &read) : clFinish(env.queue));
    EXPECT(sum(mine) == n);
    CHECK(clReleaseEvent(read));
    CHECK(clReleaseMemObject(values));
    free(mine);
  }
  return NULL;
}

CORRECT(eight_threads_share_a_queue) {
  pthread_t threads[8];
  cl_kernel kernel = kernel_named("increment");
  for (int i = 0; i < 8; i++) pthread_create(&threads[i], NULL, work_on_the_shared_queue, kernel);
  for (int i = 0; i < 8; i++) pthread_join(threads[i], NULL);
}
