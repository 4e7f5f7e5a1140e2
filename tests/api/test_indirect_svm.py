"""A kernel may reach the SVM blocks that clSetKernelExecInfo names, and no others."""

HOST = """
#include "case.h"
int main(void) {
  Env env = open_env();
  cl_kernel kernel = build_kernel(&env, "store", "");
  void** table = clSVMAlloc(env.context, CL_MEM_SVM_FINE_GRAIN_BUFFER, 3 * sizeof(void*), 0);
  for (int i = 0; i < 3; ++i)
    table[i] = clSVMAlloc(env.context, CL_MEM_SVM_FINE_GRAIN_BUFFER, sizeof(int), 0);
  CHECK(clSetKernelArgSVMPointer(kernel, 0, table));
  CHECK(clSetKernelExecInfo(kernel, CL_KERNEL_EXEC_INFO_SVM_PTRS, %d * sizeof(void*), table));
  CHECK(clEnqueueNDRangeKernel(env.queue, kernel, 1, NULL, (size_t[]){3}, NULL, 0, NULL, NULL));
  CHECK(clFinish(env.queue));
}
"""
KERNEL = """
typedef struct { global int* target; } Link;
kernel void store(global Link* table) { *table[get_global_id(0)].target = 1; }
"""


def test_named_blocks_are_reachable(workspace):
    workspace.clarify(workspace.compile_text(HOST % 3, KERNEL)).assert_clean()


def test_block_left_out_is_a_fault(workspace):
    [finding] = workspace.clarify(workspace.compile_text(HOST % 2, KERNEL)).faults
    assert (finding["check"], finding["count"]) == ("out-of-bounds", 1)
