"""Repeats a clean launch until it runs without shadow memory, then changes one thing that makes it race.

usage: repeated_launches.py KERNEL. Prints whether the repeats were given code of their own.
"""

import os
import sys
from pathlib import Path

import numpy as np
import pyopencl as cl

COUNT = 1 << 16
SOURCE = """
#define ID get_global_id(0)
#define SHUFFLED (ID * ID + ID) / 2 % 65536
#define KERNEL(name) kernel void name(global int* out, global int* table, int n, int step)
KERNEL(scalar) { out[SHUFFLED % n] = ID + step; }
KERNEL(contents) { out[table[ID]] = ID + step; }
KERNEL(branch) { out[SHUFFLED] = step; if (table[ID] != ID) out[0] = ID; }
KERNEL(loop) { int i = 0; while (i < table[ID] % 2) ++i; out[(SHUFFLED ^ i ^ (ID & 1))] = ID + step; }
KERNEL(private_array) { int own[4] = {0}; own[ID % 4] = table[ID]; out[own[(ID + n) % 4]] = ID + step; }
KERNEL(local_array) {
  local int shared[64];
  shared[get_local_id(0)] = table[ID];
  barrier(CLK_LOCAL_MEM_FENCE);
  out[shared[63 - get_local_id(0)]] = ID + step;
}
KERNEL(missing_barrier) {
  out[SHUFFLED] = ID;
  if (n == 65536) barrier(CLK_GLOBAL_MEM_FENCE);
  table[ID] = out[((ID ^ 1) * (ID ^ 1) + (ID ^ 1)) / 2 % 65536] + step;
}
KERNEL(written) { out[table[ID]] = ID + step; table[ID] += 0 * step; }
KERNEL(atomic) { out[atomic_add(table + ID, 0 * step)] = ID + step; }
KERNEL(kept_pointer) {
  local int slots[64];
  local int* local kept[64];
  slots[get_local_id(0)] = 0;
  kept[get_local_id(0)] = slots + get_local_id(0);
  atomic_add(kept[get_local_id(0)], table[ID]);
  out[slots[get_local_id(0)]] = ID + step;
}
"""


def main() -> None:
    context = cl.Context(cl.get_platforms()[0].get_devices())
    queue = cl.CommandQueue(context)
    kernel = cl.Kernel(cl.Program(context, SOURCE).build(cache_dir=False), sys.argv[1])
    values = np.arange(COUNT, dtype=np.int32)
    out, table = (cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=values) for _ in range(2))

    def launch(n: int, step: int) -> None:
        kernel(queue, (COUNT,), (64,), out, table, np.int32(n), np.int32(step)).wait()

    def cached() -> int:
        return sum(1 for _ in Path(os.environ["CLARIFY_CACHE_DIR"]).rglob("*"))

    launch(COUNT, 2)
    before = cached()
    for step in range(3, 200 if sys.argv[1] in ("written", "atomic", "kept_pointer") else 50000):
        launch(COUNT, step)
        if cached() > before:
            print("proved")
            break

    if sys.argv[1] in ("scalar", "missing_barrier"):
        launch(COUNT - 1, 2)
    else:
        values[7] = 6
        cl.enqueue_copy(queue, table, values)
        launch(COUNT, 2)


main()
