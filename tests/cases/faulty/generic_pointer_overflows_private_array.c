/* A hash comes out differently on each device. A function that takes generic pointers appends a
 * salt to a key, in a private array that has room for the key and only half of the salt.
 * expect: out-of-bounds */
#include "case.h"

enum { N = 8, KEY = 6, SALT = 4 };

int main(void) {
  Env env = open_env();
  cl_uint keys[N][KEY], salt[SALT] = {11, 22, 33, 44}, hashes[N], salt_words = SALT;
  for (int i = 0; i < N; i++)
    for (int j = 0; j < KEY; j++)
      keys[i][j] = 100 * i + j;
  cl_mem keys_mem = make_buffer(&env, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, sizeof keys, keys);
  cl_mem salt_mem = make_buffer(&env, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, sizeof salt, salt);
  cl_mem hashes_mem = make_buffer(&env, CL_MEM_WRITE_ONLY, sizeof hashes, NULL);
  cl_kernel hash_keys = build_kernel(&env, "hash_keys", "-cl-std=CL3.0");
  CHECK(clSetKernelArg(hash_keys, 0, sizeof keys_mem, &keys_mem));
  CHECK(clSetKernelArg(hash_keys, 1, sizeof salt_mem, &salt_mem));
  CHECK(clSetKernelArg(hash_keys, 2, sizeof salt_words, &salt_words));
  CHECK(clSetKernelArg(hash_keys, 3, sizeof hashes_mem, &hashes_mem));

  size_t global = N, local = 4;
  CHECK(clEnqueueNDRangeKernel(env.queue, hash_keys, 1, NULL, &global, &local, 0, NULL, NULL));
  CHECK(clEnqueueReadBuffer(env.queue, hashes_mem, CL_TRUE, 0, sizeof hashes, hashes, 0, NULL, NULL));

  size_t wrong = 0;
  for (int i = 0; i < N; i++) {
    cl_uint hash = 0;
    for (int j = 0; j < KEY + SALT; j++)
      hash = hash * 33 ^ (j < KEY ? keys[i][j] : salt[j - KEY]);
    wrong += hashes[i] != hash;
  }
  return outcome(wrong, N);
}
