/* Sampling outside a CL_R image with CLK_ADDRESS_CLAMP must give the border colour (0, 0, 0, 1),
 * since the format has no alpha. The border comes back with an alpha of 0.
 * expect: none
 * driver: pocl-3.1 wrong-result
 * driver: pocl-7.1 wrong-result */
#include "case.h"

enum { SIDE = 4, PADDED = SIDE + 2, N = PADDED * PADDED };

int main(void) {
  Env env = open_env();
  cl_float heights[SIDE][SIDE];
  for (int y = 0; y < SIDE; y++)
    for (int x = 0; x < SIDE; x++)
      heights[y][x] = y * SIDE + x + 1;
  cl_int status;
  cl_image_format format = {CL_R, CL_FLOAT};
  cl_image_desc shape = {.image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = SIDE, .image_height = SIDE};
  cl_mem image = clCreateImage(env.context, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, &format, &shape, heights, &status);
  CHECK(status);
  cl_float4 padded[PADDED][PADDED];
  cl_mem padded_mem = make_buffer(&env, CL_MEM_WRITE_ONLY, sizeof padded, NULL);
  cl_kernel kernel = build_kernel(&env, "pad", "");
  CHECK(clSetKernelArg(kernel, 0, sizeof image, &image));
  CHECK(clSetKernelArg(kernel, 1, sizeof padded_mem, &padded_mem));

  size_t global[2] = {PADDED, PADDED};
  CHECK(clEnqueueNDRangeKernel(env.queue, kernel, 2, NULL, global, NULL, 0, NULL, NULL));
  CHECK(clEnqueueReadBuffer(env.queue, padded_mem, CL_TRUE, 0, sizeof padded, padded, 0, NULL, NULL));

  size_t wrong = 0;
  for (int y = 0; y < PADDED; y++)
    for (int x = 0; x < PADDED; x++) {
      int inside = x >= 1 && x <= SIDE && y >= 1 && y <= SIDE;
      float want[4] = {inside ? heights[y - 1][x - 1] : 0, 0, 0, 1};
      for (int c = 0; c < 4; c++)
        wrong += padded[y][x].s[c] != want[c];
    }
  return outcome(wrong, 4 * N);
}
