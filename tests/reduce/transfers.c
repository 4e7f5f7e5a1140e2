/* Makes the one transfer that its argument names, away from the origin of its objects. */
#include "case.h"

enum { WIDTH = 8, HEIGHT = 6, N = WIDTH * HEIGHT };

int main(int argc, char** argv) {
  Env env = open_env();
  cl_command_queue queue = env.queue;
  cl_uint first[N], second[N], host[N];
  for (int i = 0; i < N; i++)
    first[i] = i * 2654435761u, second[i] = ~first[i], host[i] = i * 40503u + 7;
  cl_int status;
  cl_image_format format = {CL_RGBA, CL_UNSIGNED_INT8};
  cl_image_desc shape = {.image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = WIDTH, .image_height = HEIGHT};
  cl_mem a = make_buffer(&env, CL_MEM_COPY_HOST_PTR, sizeof first, first);
  cl_mem b = make_buffer(&env, CL_MEM_COPY_HOST_PTR, sizeof second, second);
  cl_mem x = clCreateImage(env.context, CL_MEM_COPY_HOST_PTR, &format, &shape, first, &status);
  cl_mem y = clCreateImage(env.context, CL_MEM_COPY_HOST_PTR, &format, &shape, second, &status);
  size_t from[] = {4, 1, 0}, to[] = {1, 2, 0}, region[] = {3, 2, 1}, pitch;
  cl_uint4 pattern = {{1, 2, 3, 4}};
  void* mapped;

#define IF(name) if (argc > 1 && strcmp(argv[1], name) == 0)
#define EVENTS 0, NULL, NULL
  IF("ReadBuffer") CHECK(clEnqueueReadBuffer(queue, a, CL_TRUE, 16, 64, host, EVENTS));
  IF("WriteBuffer") CHECK(clEnqueueWriteBuffer(queue, a, CL_TRUE, 16, 64, host, EVENTS));
  IF("CopyBuffer") CHECK(clEnqueueCopyBuffer(queue, a, b, 16, 32, 64, EVENTS));
  IF("FillBuffer") CHECK(clEnqueueFillBuffer(queue, a, &pattern, sizeof pattern, 16, 64, EVENTS));
  IF("WriteBufferRect") CHECK(clEnqueueWriteBufferRect(queue, a, CL_TRUE, from, to, region, 16, 0, 8, 0, host, EVENTS));
  IF("CopyBufferRect") CHECK(clEnqueueCopyBufferRect(queue, a, b, from, to, region, 16, 0, 8, 0, EVENTS));
  IF("ReadImage") CHECK(clEnqueueReadImage(queue, x, CL_TRUE, from, region, 16, 0, host, EVENTS));
  IF("WriteImage") CHECK(clEnqueueWriteImage(queue, x, CL_TRUE, from, region, 16, 0, host, EVENTS));
  IF("CopyImage") CHECK(clEnqueueCopyImage(queue, x, y, from, to, region, EVENTS));
  IF("FillImage") CHECK(clEnqueueFillImage(queue, x, &pattern, from, region, EVENTS));
  IF("CopyImageToBuffer") CHECK(clEnqueueCopyImageToBuffer(queue, x, b, from, region, 8, EVENTS));
  IF("CopyBufferToImage") CHECK(clEnqueueCopyBufferToImage(queue, a, y, 8, to, region, EVENTS));
  IF("MapBuffer") {
    mapped = clEnqueueMapBuffer(queue, a, CL_TRUE, CL_MAP_READ, 16, 64, EVENTS, &status);
    CHECK(clEnqueueUnmapMemObject(queue, a, mapped, EVENTS));
  }
  IF("MapImage") {
    mapped = clEnqueueMapImage(queue, x, CL_TRUE, CL_MAP_READ, from, region, &pitch, NULL, EVENTS, &status);
    CHECK(clEnqueueUnmapMemObject(queue, x, mapped, EVENTS));
  }
  IF("UnmapMemObject") {
    mapped = clEnqueueMapBuffer(queue, a, CL_TRUE, CL_MAP_WRITE_INVALIDATE_REGION, 16, 64, EVENTS, &status);
    memcpy(mapped, host, 64);
    CHECK(clEnqueueUnmapMemObject(queue, a, mapped, EVENTS));
  }
  CHECK(status);
  CHECK(clFinish(queue));
  return 0;
}
