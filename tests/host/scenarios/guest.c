/* Correct programs that do what a checker might trip over, while it is watching their memory. */
#include "scenario.h"
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <setjmp.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/uio.h>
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

CORRECT_ANYWHERE(has_its_own_segv_handler) {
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

/* The rest crowd one page: lent memory with results in it, and `beside` it what the program goes on using. */
static _Alignas(4096) struct {
  int lent[SMALL];
  char text[256];
  int ends[2];
  pthread_mutex_t mutex;
  pthread_cond_t changed;
  volatile int count;
} beside;

static cl_mem crowd_the_page(void) {
  set_all(host = beside.lent, 1);
  return start_work();
}

CORRECT(makes_system_calls_on_the_page) {
  cl_mem values = crowd_the_page();
  EXPECT(pipe(beside.ends) == 0 && getcwd(beside.text, sizeof beside.text) != NULL);
  struct iovec parts[] = {{beside.text, 1}, {"abc", 4}};
  EXPECT(writev(beside.ends[1], parts, 2) == 5 && read(beside.ends[0], beside.text + 8, 5) == 5);
  EXPECT(!strcmp(beside.text + 8, "/abc") && stat(strcpy(beside.text, "/"), (struct stat *)(beside.text + 64)) == 0);
  EXPECT(write(beside.ends[1], (void *)8, 1) == -1 && errno == EFAULT);
  end_work(values);
}

static void *read_into_the_page(void *unused) { return (void *)read(beside.ends[0], beside.text, 3); }
static void *sleep_a_little(void *unused) { return (void *)(long)usleep(100000); }
static void *poll_the_pipe(void *unused) { return (void *)(long)poll(&(struct pollfd){beside.ends[0], POLLHUP}, 1, -1); }

CORRECT(other_threads_are_asleep_in_system_calls) {
  void *(*bodies[])(void *) = {read_into_the_page, sleep_a_little, poll_the_pipe};
  void *wanted[] = {(void *)3, 0, (void *)1}, *result;
  pthread_t threads[3];
  EXPECT(pipe(beside.ends) == 0);
  for (int i = 0; i < 3; i++) pthread_create(&threads[i], NULL, bodies[i], NULL);
  usleep(10000);
  cl_mem values = crowd_the_page();
  EXPECT(write(beside.ends[1], "ab", 3) == 3 && close(beside.ends[1]) == 0);
  for (int i = 0; i < 3; i++) EXPECT(pthread_join(threads[i], &result) == 0 && result == wanted[i]);
  EXPECT(!strcmp(beside.text, "ab"));
  end_work(values);
}

static void *take_turns(void *parity) {
  pthread_mutex_lock(&beside.mutex);
  for (int round = 0; round < 50; round++) {
    while (beside.count % 2 != (long)parity) pthread_cond_wait(&beside.changed, &beside.mutex);
    beside.count++;
    pthread_cond_signal(&beside.changed);
  }
  pthread_mutex_unlock(&beside.mutex);
  return NULL;
}

CORRECT(threads_wait_for_each_other_on_the_page) {
  cl_mem values = crowd_the_page();
  pthread_t other;
  pthread_create(&other, NULL, take_turns, (void *)1);
  take_turns(0);
  EXPECT(pthread_join(other, NULL) == 0 && beside.count == 100);
  end_work(values);
}

static void count_clean_up(void *unused) { beside.count++; }
static void *wait_to_be_cancelled(void *unused) {
  pthread_cleanup_push(count_clean_up, NULL);
  pause();
  pthread_cleanup_pop(0);
  return NULL;
}

CORRECT(cancels_a_sleeping_thread) {
  cl_mem values = crowd_the_page();
  pthread_t thread;
  pthread_create(&thread, NULL, wait_to_be_cancelled, NULL);
  usleep(1000);
  EXPECT(pthread_cancel(thread) == 0 && pthread_join(thread, NULL) == 0 && beside.count == 1);
  EXPECT(setuid(getuid()) == 0);
  end_work(values);
}

static void count_and_write(int signal) { beside.count += write(beside.ends[1], beside.text, 1); }

CORRECT_ANYWHERE(takes_signals_in_handlers_that_block_all_others) {
  struct sigaction action = {.sa_handler = count_and_write, .sa_flags = SA_RESTART};
  sigfillset(&action.sa_mask);
  sigaction(SIGALRM, &action, NULL);
  EXPECT(pipe(beside.ends) == 0);
  cl_mem own = start_work(), crowded = make_buffer(&env, CL_MEM_USE_HOST_PTR, sizeof beside.lent, beside.lent);
  sigaction(SIGUSR1, &action, NULL);
  raise(SIGUSR1);
  ualarm(500, 500);
  for (int i = 0; i < 10; i++) EXPECT(read(beside.ends[0], beside.text + 1, 1) == 1);
  ualarm(0, 0);
  end_work(own);
}

CORRECT_ANYWHERE(installs_a_handler_while_memory_is_watched) {
  EXPECT(pipe(beside.ends) == 0);
  cl_mem values = start_work();
  signal(SIGUSR1, count_and_write);
  raise(SIGUSR1);
  EXPECT(beside.count == 1 && signal(SIGSEGV, recover) != SIG_ERR && signal(SIGSEGV, SIG_DFL) == recover);
  end_work(values);
}

static void open_the_page(int signal, siginfo_t *information, void *context) {
  beside.count += mprotect(information->si_addr, 4096, PROT_READ | PROT_WRITE) == 0;
}

CORRECT(protects_pages_itself) {
  static char small_stack[16 << 10];
  sigaltstack(&(stack_t){small_stack, 0, sizeof small_stack}, NULL);
  sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = open_the_page, .sa_flags = SA_SIGINFO | SA_ONSTACK}, NULL);
  cl_mem values = crowd_the_page();
  volatile char *page = mmap(NULL, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  *page = 1;
  EXPECT(beside.count == 1);
  end_work(values);
}

CORRECT(runs_a_shell) {
  cl_mem values = crowd_the_page();
  EXPECT(system(strcpy(beside.text, "exit 3")) == 3 << 8);
  end_work(values);
}

CORRECT(executes_another_program) {
  crowd_the_page();
  execlp("echo", "echo", strcpy(beside.text, "done"), NULL);
  EXPECT(!"reached");
}

static void *use_the_neighbours(void *unused) {
  char *volatile copy = strdup(beside.text);
  free(copy);
  return (void *)(long)__atomic_add_fetch(&beside.count, access("/", F_OK) == 0, __ATOMIC_RELAXED);
}

static void *start_threads(void *unused) {
  for (int i = 0; i < 100; i++) on_another_thread(use_the_neighbours);
  return NULL;
}

CORRECT(threads_come_and_go) {
  pthread_t starters[2];
  cl_mem values = copied();
  for (int i = 0; i < 2; i++) pthread_create(&starters[i], NULL, start_threads, NULL);
  while (beside.count != 200) {
    CHECK(download(values, CL_FALSE, beside.lent));
    sched_yield();
    finish();
  }
}
