"""A failed call says which rule it broke, with the values."""

import pytest

HOST = """
#include "case.h"
int main(void) {
  Env env = open_env();
  cl_mem buffer = make_buffer(&env, CL_MEM_READ_WRITE, 64, NULL);
  cl_kernel kernel = build_kernel(&env, "scale", "");
  char host[256] = {0};
  float factor = 2;
  CHECK(clSetKernelArg(kernel, 0, sizeof buffer, &buffer));
  CHECK(clSetKernelArg(kernel, 1, sizeof factor, &factor));
  %s;
  return 1;
}
"""
KERNEL = "kernel void scale(global float* data, float factor) { data[0] = factor; }"


def launch(dimensions, global_size, local_size):
    return (f"clEnqueueNDRangeKernel(env.queue, kernel, {dimensions}, NULL, (size_t[]){{{global_size}}}, "
            f"(size_t[]){{{local_size}}}, 0, NULL, NULL)")


@pytest.mark.parametrize("call, words", [
    ("clEnqueueReadBuffer(env.queue, buffer, CL_TRUE, 8, 64, host, 0, NULL, NULL)",
     ["64 bytes at offset 8 do not fit in buffer, which has 64 bytes"]),
    ("clSetKernelArg(kernel, 1, 8, host)",
     ["argument 1 (`float factor`) of kernel `scale`", "arg_size is 8", "4 bytes"]),
    ("clSetKernelArg(kernel, 2, 4, host)", ["arg_index is 2", "2 arguments"]),
    (launch(1, "1000", "64"), ["64", "does not divide the global size 1000", "would work: 50, 100, 40, 125", "1024"]),
    (launch(2, "64, 64", "64, 64"), ["4096 work-items", "would work: (32, 32)"]),
])
def test_sentence(workspace, call, words):
    run = workspace.clarify(workspace.compile_text(HOST % call, KERNEL))
    [finding] = run.findings("api-error")
    for part in words:
        assert part in finding["message"] + finding.get("advice", "")
