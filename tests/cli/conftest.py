from pathlib import Path

import pytest

from support.command import Workspace

HOST = r"""#include "case.h"
int main(int argc, char **argv) { /* KERNEL:ITEMS... */
  Env env = open_env();
  cl_mem buffer = make_buffer(&env, CL_MEM_READ_WRITE, 8 * sizeof(int), NULL);
  for (int i = 1; i < argc; i++) {
    cl_kernel kernel = build_kernel(&env, strtok(argv[i], ":"), "");
    size_t items = atoi(strtok(NULL, ":"));
    CHECK(clSetKernelArg(kernel, 0, sizeof buffer, &buffer));
    CHECK(clEnqueueNDRangeKernel(env.queue, kernel, 1, NULL, &items, NULL, 0, NULL, NULL));
    CHECK(clFinish(env.queue));
    printf("ran %s\n", argv[i]);
  }
}
"""
KERNELS = """kernel void fill(global int *out) {
  out[get_global_id(0)] = 1;
}
kernel void bump(global int *out) {
  if (out[get_global_id(0)] == 1)
    out[get_global_id(0) % 8] = 2;
}
kernel void wrap(global int *out) {
  out[get_global_id(0)] = INT_MAX + (int)get_global_id(0);
}
"""


@pytest.fixture
def launcher(workspace: Workspace) -> Path:
    """Launches kernels of main.cl on a buffer of 8 elements. `fill:9` is an error, and `wrap:8` a warning."""
    return workspace.compile_text(HOST, KERNELS)
