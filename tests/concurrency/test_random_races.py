"""Random kernels whose accesses are enumerated here, pair by pair. The proofs and the shadow must agree with that."""

import itertools
import random
from collections import defaultdict

import pytest

GROUPS, SIZE, N = 4, 16, 16
# Each is the same in Python and in OpenCL C. Most keep work-items apart, so that about half the kernels are correct.
INDICES = ["{me}"] * 4 + ["{me} + 64", "{me} + 1", "2 * {me}", "2 * {me} + 1", "63 - {me}", "{me} ^ 1", "{me} + 64 * k",
                          "2 * {me} + k", "{me} + k", "g * n + id", "id * 4 + g", "id + 8", "id", "g", "200",
                          "2 * {me} - ({me} & (n - 1))", "2 * {me} - {me} % n + n", "{me} % 8 * 8 + ({me} >> 3)",
                          "{me} % 8 * 4 + ({me} >> 3)", "({me} & -4) * 2 + ({me} & 3) + 4 * k", "{me} + ({me} & 5)"]
CONDITIONS = ["1"] * 4 + ["id < 8", "id <= 8", "id == 0", "i == 21", "i < n", "id % 2 == 0"]
FENCES = ["CLK_LOCAL_MEM_FENCE", "CLK_GLOBAL_MEM_FENCE", "CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE"]
FORMS = {"read": "sum += {}", "write": "{} = i", "update": "{} += 1", "atomic": "atomic_inc(&{})"}


def draw_steps(chance):
    array = chance.choice(["a", "tile"])
    indices = [index.format(me="i" if array == "a" else "id") for index in chance.sample(INDICES, 2)]
    steps = []
    for _ in range(chance.randint(2, 4)):
        steps.append((chance.choice(["read", *FORMS]), chance.choice(indices), chance.choice(CONDITIONS)))
        if chance.random() < 0.4:
            steps.append(("barrier", chance.choice(FENCES), ""))
    return array, steps


def source_of(array, steps):
    lines = [f"barrier({index});" if kind == "barrier" else
             f"for (int k = 0; k < 2; ++k) if ({condition}) {FORMS[kind].format(f'{array}[{index}]')};"
             for kind, index, condition in steps]
    return "\n".join(["kernel void test(global int* a, global int* b, int n) {", "local int tile[256];",
                      "int i = get_global_id(0), id = get_local_id(0), g = get_group_id(0), sum = 0;", *lines,
                      "b[i] = sum;", "}"])


def has_race(array, steps):
    places = defaultdict(list)
    for (step, (kind, index, condition)), i, k in itertools.product(enumerate(steps), range(GROUPS * SIZE), range(2)):
        names = {"i": i, "id": i % SIZE, "g": i // SIZE, "k": k, "n": N}
        if kind != "barrier" and eval(condition, names):
            places[eval(index, names), names["g"] if array == "tile" else 0].append((step, kind, i))

    def race(first, second):
        kinds = {first[1], second[1]}
        needed = "" if first[1] == "read" else "LOCAL" if array == "tile" else "GLOBAL"
        fenced = any(kind == "barrier" and needed in flags for kind, flags, _ in steps[first[0]:second[0]])
        return (kinds not in ({"read"}, {"atomic"}) and first[2] != second[2]
                and not (fenced and first[2] // SIZE == second[2] // SIZE))

    return any(race(*pair) for accesses in places.values() for pair in itertools.combinations(accesses, 2))


@pytest.mark.parametrize("seed", range(40))
def test_a_race_is_found_if_there_is_one(workspace, launcher, seed, path):
    array, steps = draw_steps(random.Random(seed))
    source = workspace.folder / "random.cl"
    source.write_text(source_of(array, steps))
    run = workspace.clarify("--checks", "out-of-bounds,data-race", launcher, source, "",
                            *map(str, [GROUPS * SIZE, 1, SIZE, 1, N]), env=path)
    assert run.stdout == "complete\n", run.stderr
    assert bool(run.faults) == has_race(array, steps), f"{source.read_text()}\n{run.stderr}"
