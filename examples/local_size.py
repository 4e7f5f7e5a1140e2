"""Doubles 1,000 numbers with PyOpenCL, in work-groups whose size does not divide 1,000."""

import numpy as np
import pyopencl as cl
import pyopencl.array

context = cl.create_some_context(interactive=False)
queue = cl.CommandQueue(context)
program = cl.Program(context, "kernel void twice(global float* x) { x[get_global_id(0)] *= 2; }").build()
values = pyopencl.array.to_device(queue, np.arange(1000, dtype=np.float32))
program.twice(queue, values.shape, (64,), values.data)
print(values.get()[-1])
