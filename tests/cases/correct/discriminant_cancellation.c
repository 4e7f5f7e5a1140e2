/* The discriminant of quadratics whose two roots nearly coincide. Whether the compiler fuses a
 * product into the subtraction decides most of the bits of the result, sometimes its sign, and so
 * the number of roots. Every such outcome is allowed.
 * expect: none
 * driver: any latitude */
#include "case.h"

#include <float.h>
#include <math.h>

enum { N = 256 };

int main(void) {
  Env env = open_env();
  cl_float4 terms[N];
  for (int i = 0; i < N; i++) {
    float a = 1 + i / 97.0f, root = 300 + i / 7.0f;
    terms[i] = (cl_float4){{a, a * root, a * root * root, 0}};
  }
  cl_float discriminant[N];
  cl_int roots[N];
  cl_mem terms_mem = make_buffer(&env, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, sizeof terms, terms);
  cl_mem discriminant_mem = make_buffer(&env, CL_MEM_WRITE_ONLY, sizeof discriminant, NULL);
  cl_mem roots_mem = make_buffer(&env, CL_MEM_WRITE_ONLY, sizeof roots, NULL);
  cl_kernel kernel = build_kernel(&env, "count_roots", "");
  CHECK(clSetKernelArg(kernel, 0, sizeof terms_mem, &terms_mem));
  CHECK(clSetKernelArg(kernel, 1, sizeof discriminant_mem, &discriminant_mem));
  CHECK(clSetKernelArg(kernel, 2, sizeof roots_mem, &roots_mem));

  size_t global = N;
  CHECK(clEnqueueNDRangeKernel(env.queue, kernel, 1, NULL, &global, NULL, 0, NULL, NULL));
  CHECK(clEnqueueReadBuffer(env.queue, discriminant_mem, CL_TRUE, 0, sizeof discriminant, discriminant, 0, NULL, NULL));
  CHECK(clEnqueueReadBuffer(env.queue, roots_mem, CL_TRUE, 0, sizeof roots, roots, 0, NULL, NULL));

  size_t wrong = 0;
  int total = 0;
  for (int i = 0; i < N; i++) {
    /* The error is bounded by the size of the products, not by the size of their difference. */
    double square = (double)terms[i].s[1] * terms[i].s[1];
    double product = (double)terms[i].s[0] * terms[i].s[2];
    float d = discriminant[i];
    wrong += !(fabs(d - (square - product)) <= FLT_EPSILON * (square + product)) || roots[i] != (d > 0) + (d >= 0);
    total += roots[i];
  }
  printf("%d roots\n", total);
  return outcome(wrong, N);
}
