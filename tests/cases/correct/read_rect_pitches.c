/* A 3D region is read from a buffer into a host array with other row and slice pitches. Every host
 * position inside the region must get its value, and every one outside must keep its own.
 * expect: none */
#include "case.h"

enum { DEVICE_X = 16, DEVICE_Y = 9, DEVICE_Z = 6, HOST_X = 11, HOST_Y = 7, HOST_Z = 5 };
enum { SIZE_X = 5, SIZE_Y = 4, SIZE_Z = 3, FROM_X = 7, FROM_Y = 3, FROM_Z = 2, TO_X = 2, TO_Y = 1, TO_Z = 1 };
static int volume[DEVICE_Z][DEVICE_Y][DEVICE_X], host[HOST_Z][HOST_Y][HOST_X];

static int device_value(int x, int y, int z) { return 1 + x + 100 * y + 10000 * z; }

int main(void) {
  Env env = open_env();
  for (int z = 0; z < DEVICE_Z; z++)
    for (int y = 0; y < DEVICE_Y; y++)
      for (int x = 0; x < DEVICE_X; x++)
        volume[z][y][x] = device_value(x, y, z);
  memset(host, 0xff, sizeof host);
  cl_mem volume_mem = make_buffer(&env, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, sizeof volume, volume);

  size_t from[3] = {FROM_X * sizeof(int), FROM_Y, FROM_Z}, to[3] = {TO_X * sizeof(int), TO_Y, TO_Z};
  size_t region[3] = {SIZE_X * sizeof(int), SIZE_Y, SIZE_Z};
  CHECK(clEnqueueReadBufferRect(env.queue, volume_mem, CL_TRUE, from, to, region, sizeof volume[0][0], sizeof volume[0],
                                sizeof host[0][0], sizeof host[0], host, 0, NULL, NULL));

  size_t wrong = 0;
  for (int z = 0; z < HOST_Z; z++)
    for (int y = 0; y < HOST_Y; y++)
      for (int x = 0; x < HOST_X; x++) {
        int dx = x - TO_X, dy = y - TO_Y, dz = z - TO_Z;
        int inside = dx >= 0 && dx < SIZE_X && dy >= 0 && dy < SIZE_Y && dz >= 0 && dz < SIZE_Z;
        wrong += host[z][y][x] != (inside ? device_value(FROM_X + dx, FROM_Y + dy, FROM_Z + dz) : -1);
      }
  return outcome(wrong, HOST_X * HOST_Y * HOST_Z);
}
