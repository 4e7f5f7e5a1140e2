/* Fills a new buffer in the way that argv[1] names, of argv[2] bytes, and has a kernel branch on every element. Without
 * -DFIXED the last element is left out. */
#include "case.h"

#ifdef FIXED
enum { MISSING = 0 };
#else
enum { MISSING = sizeof(int) };
#endif

static Env env;

static void launch(const char* name, cl_mem first, cl_mem second, size_t bytes) {
  size_t global = bytes / sizeof(int);
  cl_kernel kernel = build_kernel(&env, name, "");
  CHECK(clSetKernelArg(kernel, 0, sizeof first, &first));
  CHECK(clSetKernelArg(kernel, 1, sizeof second, &second));
  CHECK(clEnqueueNDRangeKernel(env.queue, kernel, 1, NULL, &global, NULL, 0, NULL, NULL));
}

static void fill(const char* way, cl_mem buffer, size_t size, void* zeros) {
  size_t bytes = size - MISSING, half = size / 2;
  cl_mem other = make_buffer(&env, CL_MEM_READ_WRITE, size, NULL);
  CHECK(clEnqueueWriteBuffer(env.queue, other, CL_TRUE, 0, bytes, zeros, 0, NULL, NULL));
  if (!strcmp(way, "writes")) {
    CHECK(clEnqueueWriteBuffer(env.queue, buffer, CL_TRUE, half, bytes - half, zeros, 0, NULL, NULL));
    CHECK(clEnqueueWriteBuffer(env.queue, buffer, CL_TRUE, 0, half, zeros, 0, NULL, NULL));
  } else if (!strcmp(way, "fill")) {
    CHECK(clEnqueueFillBuffer(env.queue, buffer, zeros, sizeof(int), 0, bytes, 0, NULL, NULL));
  } else if (!strcmp(way, "rectangle")) {
    size_t origin[3] = {0}, region[3] = {half - MISSING, 2, 1};
    CHECK(clEnqueueWriteBufferRect(env.queue, buffer, CL_TRUE, origin, origin, region, half, 0, 0, 0, zeros, 0, NULL,
                                   NULL));
  } else if (!strcmp(way, "map")) {
    void* mapped = clEnqueueMapBuffer(env.queue, buffer, CL_TRUE, CL_MAP_WRITE, 0, bytes, 0, NULL, NULL, NULL);
    CHECK(clEnqueueUnmapMemObject(env.queue, buffer, memset(mapped, 0, bytes), 0, NULL, NULL));
  } else if (!strcmp(way, "image")) {
    enum { WIDTH = 16, ROW = WIDTH * sizeof(int) };
    cl_image_format format = {CL_R, CL_SIGNED_INT32};
    cl_image_desc shape = {.image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = WIDTH, .image_height = size / ROW};
    cl_mem image = clCreateImage(env.context, CL_MEM_COPY_HOST_PTR, &format, &shape, zeros, NULL);
    size_t origin[3] = {0}, rows[3] = {WIDTH, size / ROW - 1, 1}, last[3] = {(ROW - MISSING) / sizeof(int), 1, 1};
    CHECK(clEnqueueCopyImageToBuffer(env.queue, image, buffer, origin, rows, 0, 0, NULL, NULL));
    CHECK(clEnqueueCopyImageToBuffer(env.queue, image, buffer, origin, last, size - ROW, 0, NULL, NULL));
  } else if (!strcmp(way, "sub-buffer")) {
    cl_buffer_region region = {half, bytes - half};
    cl_mem part = clCreateSubBuffer(buffer, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, NULL);
    launch("copy", other, part, region.size);
    launch("copy", other, buffer, half);
  } else if (!strcmp(way, "scatter") || !strcmp(way, "scatter_bytes")) {
    launch(way, other, buffer, bytes);
  } else if (!strcmp(way, "scatter_unset")) {
    launch(way, other, buffer, size);
  } else if (!strcmp(way, "odd-then-even")) {
    launch("scatter_odd", other, buffer, bytes);
    launch("copy_even", other, buffer, size);
  } else if (!strcmp(way, "even")) {
    launch("copy_even", other, buffer, size);
  } else if (!strcmp(way, "rows")) {
    size_t pitch = 7744, origin[3] = {0}, rows[3] = {pitch - 64, size / pitch, 1}, end = size / pitch * pitch;
    CHECK(clEnqueueWriteBufferRect(env.queue, buffer, CL_TRUE, origin, origin, rows, pitch, 0, 0, 0, zeros, 0, NULL,
                                   NULL));
    CHECK(clEnqueueWriteBuffer(env.queue, buffer, CL_TRUE, end, size - end, zeros, 0, NULL, NULL));
  } else if (!strcmp(way, "output")) {
    /* The first leaves its shadow's pages to the second. */
    launch("copy", make_buffer(&env, CL_MEM_COPY_HOST_PTR, size, zeros), make_buffer(&env, 0, size, NULL), size);
    launch("copy", other, buffer, bytes);
  } else {
    /* These two spoil a buffer that was complete. */
    CHECK(clEnqueueWriteBuffer(env.queue, buffer, CL_TRUE, 0, size, zeros, 0, NULL, NULL));
    if (!strcmp(way, "copy"))
      CHECK(clEnqueueCopyBuffer(env.queue, other, buffer, 0, 0, size, 0, NULL, NULL));
    else
      launch("copy", other, buffer, size);
  }
}

int main(int argc, char** argv) {
  size_t size = argc == 3 ? strtoul(argv[2], NULL, 10) : 0;
  void* zeros = calloc(1, size);
  env = open_env();
  cl_mem buffer = make_buffer(&env, CL_MEM_READ_WRITE, size, NULL);
  fill(argv[1], buffer, size, zeros);
  /* Bytes that were only copied may be read back. */
  CHECK(clEnqueueReadBuffer(env.queue, buffer, CL_TRUE, 0, size, zeros, 0, NULL, NULL));
  launch("decide", buffer, make_buffer(&env, CL_MEM_READ_WRITE, size, NULL), size);
  CHECK(clFinish(env.queue));
  return 0;
}
