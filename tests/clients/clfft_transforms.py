"""Holds clFFT's transforms, whose kernels it generates, against NumPy's."""

import numpy as np
import pyopencl as cl
import pyopencl.array as cl_array
from gpyfft.fft import FFT

context = cl.create_some_context(interactive=False)
queue = cl.CommandQueue(context)
random = np.random.default_rng(1)

for shape, dtype, tolerance in [((1024,), np.complex64, 1e-3), ((30, 16), np.complex128, 1e-11)]:
    signal = (random.random(shape) + 1j * random.random(shape)).astype(dtype)
    source = cl_array.to_device(queue, signal)
    spectrum = cl_array.empty_like(source)
    FFT(context, queue, source, spectrum, axes=tuple(reversed(range(len(shape))))).enqueue()[0].wait()
    assert np.allclose(spectrum.get(), np.fft.fftn(signal), rtol=0, atol=tolerance)

print("right on", context.devices[0].platform.name)
