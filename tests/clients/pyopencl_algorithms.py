"""Holds PyOpenCL's arrays, reductions and scans against NumPy."""

import numpy as np
import pyopencl as cl
import pyopencl.array as cl_array
import pyopencl.clmath as cl_math
from pyopencl.algorithm import copy_if
from pyopencl.scan import InclusiveScanKernel

context = cl.create_some_context(interactive=False)
queue = cl.CommandQueue(context)
random = np.random.default_rng(1)
floats = random.random(100_003, dtype=np.float32)
integers = random.integers(0, 1000, 100_003, dtype=np.int32)
device_floats = cl_array.to_device(queue, floats)
device_integers = cl_array.to_device(queue, integers)

assert np.allclose((2 * device_floats + cl_math.sin(device_floats)).get(), 2 * floats + np.sin(floats))
assert np.isclose(cl_array.dot(device_floats, device_floats).get(), floats.astype(float) @ floats, rtol=1e-4)
assert cl_array.sum(device_integers).get() == integers.sum()
assert cl_array.max(device_floats).get() == floats.max()

totals = InclusiveScanKernel(context, np.int32, "a + b", neutral="0")(device_integers.copy())
assert (totals.get() == integers.cumsum()).all()

kept, count, _ = copy_if(device_integers, "ary[i] > 700")
assert (kept.get()[:count.get()] == integers[integers > 700]).all()

print("right on", context.devices[0].platform.name)
