"""Random kernels in which each work-item may update its own element, and whole rows or columns read one place."""

import itertools
import random

import pytest

WIDTH, HEIGHT = 24, 10
# Each is the same in Python and in OpenCL C.
PLACES = ["y * n + 5", "3 * n + x", "77", "y * n", "x", "n + 1"]
READERS = ["1", "1", "x < n - 4", "y <= 3", "x > 4", "y >= 3", "x == 7", "x == 0", "x - 2 < n", "n - x < 9",
           "x % 3 == 2"]
WRITERS = ["x == 5", "x == 0", "y == 3", "y == 0", "y * n + x == 77", "x * y == 1", "x + y == 0", "x > 5", "y > 3",
           "x > 21"]
IDS = ["int x = get_global_id(0), y = get_global_id(1);",
       "int x = get_group_id(0) * get_local_size(0) + get_local_id(0), y = get_global_id(1);"]


def has_race(place, reader, writer):
    items = [{"x": x, "y": y, "n": WIDTH} for x, y in itertools.product(range(WIDTH), range(HEIGHT))]
    written = {item["y"] * WIDTH + item["x"] for item in items if eval(writer, item)}
    return any(eval(place, item) in written - {item["y"] * WIDTH + item["x"]} for item in items if eval(reader, item))


@pytest.mark.parametrize("seed", range(40))
def test_a_race_is_found_if_there_is_one(workspace, launcher, seed):
    chance = random.Random(seed)
    place, reader, writer, ids = map(chance.choice, [PLACES, READERS, WRITERS, IDS])
    source = workspace.folder / "random.cl"
    # What is read from `b` hides the writers from the compiler.
    source.write_text(f"""kernel void test(global int* a, global int* b, int n) {{
        {ids}
        int sum = a[y * n + x];
        if ({reader}) sum += a[{place}];
        if (({writer}) != b[0]) a[y * n + x] = sum + 1;
    }}""")
    run = workspace.clarify("--checks", "out-of-bounds,data-race", launcher, source, "",
                            *map(str, [WIDTH, HEIGHT, 8, 5, WIDTH]))
    assert run.stdout == "complete\n", run.stderr
    assert bool(run.faults) == has_race(place, reader, writer), f"{source.read_text()}\n{run.stderr}"
