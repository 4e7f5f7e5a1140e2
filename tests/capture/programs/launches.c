/* Adds 1 to a buffer's elements in the way that the argument names, and verifies the sum. */
#include "case.h"

#include <CL/cl_ext.h>

#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

enum { N = 64 };
static const size_t global = N;
static Env env;
static cl_kernel advance;
static cl_mem buffer;
static int data[N];

static void launch(cl_command_queue queue, cl_event wait, cl_event* event) {
  CHECK(clSetKernelArg(advance, 0, sizeof buffer, &buffer));
  CHECK(clEnqueueNDRangeKernel(queue, advance, 1, NULL, &global, NULL, wait != NULL, wait ? &wait : NULL, event));
}

static void build(const char* source, const char* options) {
  cl_program program = clCreateProgramWithSource(env.context, 1, &source, NULL, NULL);
  CHECK(clBuildProgram(program, 0, NULL, options, NULL, NULL));
  advance = clCreateKernel(program, "advance", NULL);
}

static int thrice(void) {
  for (int i = 0; i < 3; i++)
    launch(env.queue, NULL, NULL);
  return 3;
}

static void* set_soon(void* event) {
  usleep(20000);
  CHECK(clSetUserEventStatus(event, CL_COMPLETE));
  return NULL;
}

/* The data is supplied after the write is enqueued, and each queue waits for the other. */
static int behind_user_events(void) {
  static int late[N];
  cl_event first = clCreateUserEvent(env.context, NULL), second = clCreateUserEvent(env.context, NULL), done;
  cl_event waits[2] = {second};
  cl_command_queue other = clCreateCommandQueue(env.context, env.device, 0, NULL);
  launch(env.queue, first, &waits[1]);
  CHECK(clEnqueueWriteBuffer(other, buffer, CL_FALSE, 0, sizeof late, late, 2, waits, NULL));
  launch(other, NULL, &done);
  launch(env.queue, done, NULL);
  CHECK(clSetUserEventStatus(first, CL_COMPLETE));
  CHECK(clFlush(other));
  for (int i = 0; i < N; i++)
    late[i] = i + 10;
  pthread_t thread;
  pthread_create(&thread, NULL, set_soon, second);
  CHECK(clEnqueueReadBuffer(env.queue, buffer, CL_TRUE, 0, sizeof data, data, 0, NULL, NULL));
  pthread_join(thread, NULL);
  return 12;
}

static int overtaking(void) {
  cl_command_queue queue = clCreateCommandQueue(env.context, env.device, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, NULL);
  cl_event start = clCreateUserEvent(env.context, NULL);
  cl_mem other = make_buffer(&env, CL_MEM_COPY_HOST_PTR, sizeof data, data);
  launch(queue, start, NULL);
  CHECK(clEnqueueFillBuffer(queue, other, &data[1], sizeof(int), 0, sizeof data, 0, NULL, NULL));
  CHECK(clSetUserEventStatus(start, CL_COMPLETE));
  CHECK(clFinish(queue));
  return 1;
}

static sem_t called;

static void launch_again(cl_event event, cl_int status, void* unused) {
  launch(env.queue, NULL, NULL);
  sem_post(&called);
}

static int from_callback(void) {
  cl_event start = clCreateUserEvent(env.context, NULL), done;
  sem_init(&called, 0, 0);
  launch(env.queue, start, &done);
  CHECK(clSetEventCallback(done, CL_COMPLETE, launch_again, NULL));
  CHECK(clSetUserEventStatus(start, CL_COMPLETE));
  CHECK(clFlush(env.queue));
  sem_wait(&called);
  return 2;
}

static int with_headers(void) {
  build("#include STRING(FOLDER/outer.h)\n", "-I include -DFOLDER=kernels -DQUOTE(x)=#x -DSTRING(x)=QUOTE(x)");
  return thrice() * 5;
}

static int linked(void) {
  const char* sources[] = {"int next(int x);\n", "#include \"next.h\"\nint next(int x) { return x + 2; }\n",
                           "#include \"next.h\"\nkernel void advance(global int* d) {\n"
                           "  d[get_global_id(0)] = next(d[get_global_id(0)]);\n}\n"};
  const char* name = "next.h";
  cl_program parts[3];
  for (int i = 0; i < 3; i++) {
    parts[i] = clCreateProgramWithSource(env.context, 1, &sources[i], NULL, NULL);
    if (i > 0)
      CHECK(clCompileProgram(parts[i], 0, NULL, "", 1, parts, &name, NULL, NULL));
  }
  advance = clCreateKernel(clLinkProgram(env.context, 0, NULL, "", 2, parts + 1, NULL, NULL, NULL), "advance", NULL);
  return thrice() * 2;
}

/* PoCL defines this name, which no list of well-known macros has. */
static int with_vendor_macro(void) {
  build("kernel void advance(global int* d) {\n#if CLANG_MAJOR > 3\n  d[get_global_id(0)] += 4;\n#endif\n}\n", "");
  return thrice() * 4;
}

/* The driver's definition of this macro is more than a number. */
static int with_macro_of_the_language(void) {
  build("kernel void advance(global int* d) {\n#ifdef NAN\n  d[get_global_id(0)] += isnan(NAN);\n#endif\n}\n", "");
  return thrice();
}

static int through_binary(const char* path) {
  static unsigned char binary[1 << 22];
  unsigned char* binaries[] = {binary};
  size_t size;
  FILE* file = fopen(path, "rb");
  if (file) {
    size = fread(binary, 1, sizeof binary, file);
    cl_program program = clCreateProgramWithBinary(env.context, 1, &env.device, &size, (void*)binaries, NULL, NULL);
    CHECK(clBuildProgram(program, 0, NULL, "", NULL, NULL));
    advance = clCreateKernel(program, "advance", NULL);
    puts("loaded");
  } else {
    cl_program program;
    CHECK(clGetKernelInfo(advance, CL_KERNEL_PROGRAM, sizeof program, &program, NULL));
    CHECK(clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL));
    CHECK(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof binaries, binaries, NULL));
    fwrite(binary, 1, size, file = fopen(path, "wb"));
  }
  fclose(file);
  return thrice();
}

static int with_one_binary(void) { return through_binary("kernel.bin"); }

static int with_binary_cache(void) {
  char version[256];
  CHECK(clGetDeviceInfo(env.device, CL_DRIVER_VERSION, sizeof version, version, NULL));
  return through_binary(version);
}

static int in_svm(void) {
  int *shared = clSVMAlloc(env.context, CL_MEM_READ_WRITE, 2 * sizeof data, 0), zero = 0;
  CHECK(clEnqueueSVMMemFill(env.queue, shared, &zero, sizeof zero, 2 * sizeof data, 0, NULL, NULL));
  CHECK(clEnqueueSVMMap(env.queue, CL_TRUE, CL_MAP_WRITE, shared, sizeof data, 0, NULL, NULL));
  memcpy(shared, data, sizeof data);
  CHECK(clEnqueueSVMUnmap(env.queue, shared, 0, NULL, NULL));
  CHECK(clEnqueueSVMMemcpy(env.queue, CL_FALSE, shared + N, shared, sizeof data, 0, NULL, NULL));
  CHECK(clSetKernelArgSVMPointer(advance, 0, shared + N));
  CHECK(clEnqueueNDRangeKernel(env.queue, advance, 1, NULL, &global, NULL, 0, NULL, NULL));
  CHECK(clEnqueueSVMMemcpy(env.queue, CL_TRUE, data, shared + N, sizeof data, 0, NULL, NULL));
  CHECK(clEnqueueWriteBuffer(env.queue, buffer, CL_TRUE, 0, sizeof data, data, 0, NULL, NULL));
  clSVMFree(env.context, shared);
  return 1;
}

/* A CPU's driver allows larger groups than Clarify's device does on its own. */
static int in_large_group(void) {
  static int zeros[4096];
  size_t items = sizeof zeros / sizeof *zeros;
  cl_mem large = make_buffer(&env, CL_MEM_COPY_HOST_PTR, sizeof zeros, zeros);
  CHECK(clSetKernelArg(advance, 0, sizeof large, &large));
  CHECK(clEnqueueNDRangeKernel(env.queue, advance, 1, NULL, &items, &items, 0, NULL, NULL));
  return 0;
}

#define EXTENSION(name) ((name##_fn)clGetExtensionFunctionAddressForPlatform(env.platform, #name))

static int in_command_buffer(void) {
  cl_event before, done;
  cl_int status;
  launch(env.queue, NULL, &before);
  cl_command_buffer_khr commands = EXTENSION(clCreateCommandBufferKHR)(1, &env.queue, NULL, &status);
  CHECK(status);
  CHECK(
      EXTENSION(clCommandNDRangeKernelKHR)(commands, NULL, NULL, advance, 1, NULL, &global, NULL, 0, NULL, NULL, NULL));
  CHECK(EXTENSION(clFinalizeCommandBufferKHR)(commands));
  CHECK(EXTENSION(clEnqueueCommandBufferKHR)(0, NULL, commands, 1, &before, &done));
  launch(env.queue, done, NULL);
  return 3;
}

/* A file of the program's takes the number of the recorder's socket. */
static int after_closing_descriptors(void) {
  launch(env.queue, NULL, NULL);
  FILE* own = fopen("own.txt", "w");
  for (int descriptor = 3; descriptor < 64; descriptor++)
    dup2(fileno(own), descriptor);
  return 1 + thrice();
}

static int around_fork(void) {
  launch(env.queue, NULL, NULL);
  if (fork() == 0)
    _exit(0);
  wait(NULL);
  return 1 + thrice();
}

static int then_wait(void) {
  thrice();
  puts("waiting");
  fflush(stdout);
  return pause();
}

static void* crash_when_told(void* how) {
  while (access("crash-now", F_OK) != 0)
    usleep(1000);
  if (strstr(how, "abort"))
    abort();
  return memset((void*)8, 0, strlen(how) * 100);
}

static void on_abort(int signal) { fputs("the handler ran\n", stderr); }

/* The read leaves the page guard in charge of SIGSEGV. */
static int beside_a_crashing_thread(void) {
  pthread_t thread;
  if (strcmp(getenv("CRASH"), "guarded") == 0)
    CHECK(clEnqueueReadBuffer(env.queue, buffer, CL_FALSE, 0, sizeof data, data, 0, NULL, NULL));
  if (strstr(getenv("CRASH"), "handled"))
    signal(SIGABRT, on_abort);
  pthread_create(&thread, NULL, crash_when_told, getenv("CRASH"));
  return thrice();
}

static int with_a_handler_for_a_while(void) {
  struct sigaction own = {.sa_handler = on_abort}, former;
  sigaction(SIGABRT, &own, &former);
  thrice();
  sigaction(SIGABRT, &former, NULL);
  thrice();
  abort();
}

static int copying_out_of_bounds(void) {
  build("kernel void advance(global int* d) {\n  int x = d[get_global_id(0) + 1];\n"
        "  d[get_global_id(0) + 1] = x;\n}\n",
        "");
  return thrice() * 0;
}

static int with_ignored_fault(void) {
  /* clarify: ignore object-lifetime */
  clReleaseEvent((cl_event)data);
  return thrice();
}

#define WAY(name) {#name, name}
static const struct {
  const char* name;
  int (*run)(void);
} ways[] = {WAY(thrice),
            WAY(behind_user_events),
            WAY(from_callback),
            WAY(with_headers),
            WAY(linked),
            WAY(with_vendor_macro),
            WAY(with_one_binary),
            WAY(with_binary_cache),
            WAY(in_svm),
            WAY(in_large_group),
            WAY(in_command_buffer),
            WAY(after_closing_descriptors),
            WAY(around_fork),
            WAY(then_wait),
            WAY(overtaking),
            WAY(with_macro_of_the_language),
            WAY(beside_a_crashing_thread),
            WAY(with_a_handler_for_a_while),
            WAY(copying_out_of_bounds),
            WAY(with_ignored_fault)};

int main(int argc, char** argv) {
  env = open_env();
  for (int i = 0; i < N; i++)
    data[i] = i;
  buffer = make_buffer(&env, CL_MEM_COPY_HOST_PTR, sizeof data, data);
  advance = build_kernel(&env, "advance", "");
  size_t way = 0, wrong = 0;
  while (strcmp(ways[way].name, argv[1]) != 0)
    way++;
  int added = ways[way].run();
  CHECK(clEnqueueReadBuffer(env.queue, buffer, CL_TRUE, 0, sizeof data, data, 0, NULL, NULL));
  for (int i = 0; i < N; i++)
    wrong += data[i] != i + added;
  return outcome(wrong, N);
}
