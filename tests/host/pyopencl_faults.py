"""Usage: pyopencl_faults.py CHECK faulty|correct"""

import sys

import numpy as np
import pyopencl as cl

check, faulty = sys.argv[1], sys.argv[2] == "faulty"
context = cl.Context(cl.get_platforms()[0].get_devices())
queue = cl.CommandQueue(context)
twice = cl.Program(context, "kernel void twice(global float *x) { x[get_global_id(0)] *= 2; }").build().twice
flags = cl.mem_flags
values = np.linspace(0, 1, 1000, dtype=np.float64 if faulty and check == "argument-mismatch" else np.float32)
result = np.zeros_like(values)

if check == "host-pointer":
    how = flags.USE_HOST_PTR if faulty else flags.COPY_HOST_PTR
    buffer = cl.Buffer(context, how, hostbuf=values)  # FAULT host-pointer
    values[:] = 3  # FAULT host-pointer
else:
    buffer = cl.Buffer(context, flags.COPY_HOST_PTR, hostbuf=values)

local_size = (7,) if faulty and check == "api-error" else None
twice(queue, values.shape, local_size, buffer)  # FAULT argument-mismatch api-error
read = cl.enqueue_copy(queue, result, buffer, is_blocking=False)  # FAULT transfer-in-flight
if not (faulty and check == "transfer-in-flight"):
    read.wait()
print(result[123])  # FAULT transfer-in-flight
