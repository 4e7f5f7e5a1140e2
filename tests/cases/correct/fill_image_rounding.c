/* Filling part of a CL_UNORM_INT8 image stores channels one step too low: the colour is truncated,
 * where the specification allows an error of at most 0.6 of a step.
 * expect: none
 * driver: pocl-3.1 wrong-transfer
 * driver: pocl-7.1 wrong-transfer */
#include "case.h"

#include <math.h>

enum { WIDTH = 8, HEIGHT = 6, N = 4 * WIDTH * HEIGHT };

int main(void) {
  Env env = open_env();
  cl_uchar pixels[HEIGHT][WIDTH][4] = {0};
  cl_int status;
  cl_image_format format = {CL_RGBA, CL_UNORM_INT8};
  cl_image_desc shape = {.image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = WIDTH, .image_height = HEIGHT};
  cl_mem image = clCreateImage(env.context, CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR, &format, &shape, pixels, &status);
  CHECK(status);

  cl_float colour[4] = {0.349f, 0.9999f, 0.047f, 1}; /* 88.995, 254.97, 11.985 and 255 steps */
  size_t corner[3] = {2, 1, 0}, patch[3] = {4, 3, 1};
  size_t origin[3] = {0, 0, 0}, whole[3] = {WIDTH, HEIGHT, 1};
  CHECK(clEnqueueFillImage(env.queue, image, colour, corner, patch, 0, NULL, NULL));
  CHECK(clEnqueueReadImage(env.queue, image, CL_TRUE, origin, whole, 0, 0, pixels, 0, NULL, NULL));

  size_t wrong = 0;
  for (int y = 0; y < HEIGHT; y++)
    for (int x = 0; x < WIDTH; x++)
      for (int c = 0; c < 4; c++) {
        int inside = x >= 2 && x < 6 && y >= 1 && y < 4;
        wrong += fabs(pixels[y][x][c] - (inside ? colour[c] * 255.0 : 0)) > 0.6;
      }
  return outcome(wrong, N);
}
