/* Every kind of transfer, on buffers, sub-buffers and images, without a kernel. */
#include "case.h"

enum { N = 100000, SIDE = 12 };
static Env env;
static size_t wrong, total;

static void expect(int actual, int wanted) {
  wrong += actual != wanted;
  total++;
}

static void* map(cl_mem buffer, cl_map_flags flags, size_t first, size_t count) {
  cl_int status;
  void* pointer = clEnqueueMapBuffer(env.queue, buffer, CL_TRUE, flags, first * sizeof(int), count * sizeof(int), 0,
                                     NULL, NULL, &status);
  CHECK(status);
  return pointer;
}

static void buffers(void) {
  static int data[N], back[N], lent[64];
  for (int i = 0; i < N; i++)
    data[i] = i;
  cl_mem a = make_buffer(&env, CL_MEM_COPY_HOST_PTR, sizeof data, data);
  cl_mem b = make_buffer(&env, CL_MEM_READ_WRITE, sizeof data, NULL);
  cl_mem hidden = make_buffer(&env, CL_MEM_HOST_NO_ACCESS, sizeof data, NULL);
  cl_mem borrowed = make_buffer(&env, CL_MEM_USE_HOST_PTR, sizeof lent, lent);
  cl_int status;
  int seven = 7;
  cl_buffer_region region = {40960 * sizeof(int), 1024 * sizeof(int)};
  cl_mem part = clCreateSubBuffer(b, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, &status);
  CHECK(status);

  CHECK(clEnqueueCopyBuffer(env.queue, a, hidden, 0, 0, sizeof data, 0, NULL, NULL));
  CHECK(clEnqueueCopyBuffer(env.queue, hidden, b, 0, 0, sizeof data, 0, NULL, NULL));
  CHECK(clEnqueueFillBuffer(env.queue, part, &seven, sizeof seven, 8, 8, 0, NULL, NULL));
  CHECK(clEnqueueWriteBuffer(env.queue, b, CL_FALSE, 4, 8, data + 50, 0, NULL, NULL));
  CHECK(clEnqueueReadBuffer(env.queue, b, CL_TRUE, 0, sizeof back, back, 0, NULL, NULL));
  expect(back[2], 51), expect(back[40963], 7), expect(back[N - 1], N - 1);

  size_t from[3] = {4, 1, 1}, to[3] = {8, 0, 2}, box[3] = {12, 2, 2};
  CHECK(clEnqueueWriteBufferRect(env.queue, b, CL_TRUE, to, from, box, 32, 128, 16, 64, data, 0, NULL, NULL));
  CHECK(clEnqueueCopyBufferRect(env.queue, b, a, to, from, box, 32, 128, 20, 80, 0, NULL, NULL));
  CHECK(clEnqueueReadBufferRect(env.queue, a, CL_TRUE, from, to, box, 20, 80, 24, 48, back, 0, NULL, NULL));
  expect(back[26], 21);

  // The sub-buffer keeps its parent alive.
  CHECK(clReleaseMemObject(b));
  int* mapped = map(part, CL_MAP_READ | CL_MAP_WRITE, 2, 4);
  mapped[1] += 1;
  CHECK(clEnqueueUnmapMemObject(env.queue, part, mapped, 0, NULL, NULL));
  CHECK(clEnqueueCopyBuffer(env.queue, part, borrowed, 0, 0, sizeof lent, 0, NULL, NULL));
  mapped = map(borrowed, CL_MAP_WRITE_INVALIDATE_REGION, 0, 1);
  mapped[0] = -1;
  CHECK(clEnqueueUnmapMemObject(env.queue, borrowed, mapped, 0, NULL, NULL));
  mapped = map(borrowed, CL_MAP_READ, 0, 8);
  expect(mapped[0], -1), expect(mapped[3], 8);
  CHECK(clEnqueueUnmapMemObject(env.queue, borrowed, mapped, 0, NULL, NULL));
  CHECK(clFinish(env.queue));
}

static void images(cl_mem_object_type type, size_t height, size_t depth) {
  static int pixels[SIDE * SIDE * SIDE], back[SIDE * SIDE * SIDE];
  for (int i = 0; i < SIDE * SIDE * SIDE; i++)
    pixels[i] = i;
  cl_int status;
  cl_image_format format = {CL_RGBA, CL_UNSIGNED_INT8};
  cl_image_desc shape = {type, SIDE, height, depth, SIDE};
  cl_mem a = clCreateImage(env.context, CL_MEM_COPY_HOST_PTR, &format, &shape, pixels, &status);
  CHECK(status);
  cl_mem b = clCreateImage(env.context, CL_MEM_READ_WRITE, &format, &shape, NULL, &status);
  CHECK(status);
  cl_mem buffer = make_buffer(&env, CL_MEM_READ_WRITE, sizeof pixels, NULL);
  size_t zero[3] = {0}, whole[3] = {SIDE, height, depth}, inside[3] = {1, height > 1, depth > 1};
  size_t box[3] = {3, 1 + (height > 1), 1 + (depth > 1)};
  cl_uint4 color = {{9, 0, 0, 0}};

  CHECK(clEnqueueFillImage(env.queue, b, &color, zero, whole, 0, NULL, NULL));
  CHECK(clEnqueueCopyImage(env.queue, a, b, zero, inside, box, 0, NULL, NULL));
  CHECK(clEnqueueCopyImageToBuffer(env.queue, b, buffer, inside, box, 16, 0, NULL, NULL));
  CHECK(clEnqueueCopyBufferToImage(env.queue, buffer, a, 16, inside, box, 0, NULL, NULL));
  CHECK(clEnqueueWriteImage(env.queue, b, CL_TRUE, zero, box, 0, 0, pixels + 100, 0, NULL, NULL));
  CHECK(clEnqueueReadImage(env.queue, b, CL_TRUE, zero, whole, 0, 0, back, 0, NULL, NULL));
  expect(back[1], 101), expect(back[SIDE - 1], 9);
  size_t row_pitch, slice_pitch;
  int* mapped = clEnqueueMapImage(env.queue, a, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, inside, box, &row_pitch,
                                  &slice_pitch, 0, NULL, NULL, &status);
  CHECK(status);
  expect(mapped[2]++, 2);
  CHECK(clEnqueueUnmapMemObject(env.queue, a, mapped, 0, NULL, NULL));
  CHECK(clFinish(env.queue));
}

int main(void) {
  env = open_env();
  buffers();
  images(CL_MEM_OBJECT_IMAGE1D, 1, 1);
  images(CL_MEM_OBJECT_IMAGE2D, SIDE, 1);
  images(CL_MEM_OBJECT_IMAGE2D_ARRAY, SIDE, SIDE);
  images(CL_MEM_OBJECT_IMAGE3D, SIDE, SIDE);
  return outcome(wrong, total);
}
