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
                          "{me} % 8 * 4 + ({me} >> 3)", "({me} & -4) * 2 + ({me} & 3) + 4 * k", "{me} + ({me} & 5)",
                          "{me} + 63", "g * n + 3", "n + id", "id * n"]
CONDITIONS = ["1"] * 4 + ["id < 8", "id <= 8", "id == 0", "i == 21", "i < n", "id % 2 == 0", "i > n", "id > 3",
                          "g >= 2"]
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


# Loops and branches that the compiler cannot decide, since they depend on `n`, around accesses to local memory.
LOOPS = {"for (int k = 0; k < 3; ++k)": range(3), "for (int k = 1; k < 16; k *= 2)": [1, 2, 4, 8],
         "for (int k = 0; k < n / 5; ++k)": range(3)}
INNER_LOOPS = {"for (int j = 0; j < 1; ++j)": lambda id: [0],
               "for (int j = id; j < 20; j += 16)": lambda id: range(id, 20, 16),
               "for (int j = 0; j < 2 && j < n; ++j)": lambda id: range(2),
               "for (int j = 0; j < n / 8; ++j)": lambda id: range(2)}
LOCAL_INDICES = ["id"] * 4 + ["id ^ k", "id + k", "id + 16 * j", "id + 32 * k", "j + 64", "(id * 7 + k) % 16",
                              "2 * id + j % 2", "id + 16 * (k & 1)", "id + n"]
LOCAL_CONDITIONS = ["1"] * 3 + ["id < k", "id % 2 == 0", "(id ^ k) > id", "i < n + 5", "k == 2", "id == n - 1"]
BARRIER_CONDITIONS = ["1"] * 4 + ["k != 1", "n > 0", "n < 0", "k == n - 14"]


def has_local_race(loop, steps):
    places, interval = defaultdict(list), 0
    for k, (kind, index, condition, inner) in itertools.product(LOOPS[loop], steps):
        if kind == "barrier":
            interval += eval(condition, {"k": k, "n": N})
            continue
        for id in range(SIZE):
            for j in INNER_LOOPS[inner](id):
                names = {"i": id, "id": id, "j": j, "k": k, "n": N}
                if eval(condition, names):
                    places[interval, eval(index, names)].append((kind, id))
    return any(len({id for _, id in accesses}) > 1 and {kind for kind, _ in accesses} not in ({"read"}, {"atomic"})
               for accesses in places.values())


@pytest.mark.parametrize("seed", range(50, 90))
def test_a_race_across_the_iterations_of_a_loop_is_found_if_there_is_one(workspace, launcher, seed):
    chance = random.Random(seed)
    loop, steps = chance.choice(list(LOOPS)), []
    for _ in range(chance.randint(2, 3)):
        steps.append((chance.choice(["read", *FORMS]), chance.choice(LOCAL_INDICES), chance.choice(LOCAL_CONDITIONS),
                      chance.choice(list(INNER_LOOPS))))
        if chance.random() < 0.7:
            steps.append(("barrier", "", chance.choice(BARRIER_CONDITIONS), ""))
    lines = [f"if ({condition}) barrier(CLK_LOCAL_MEM_FENCE);" if kind == "barrier" else
             f"{inner} if ({condition}) {FORMS[kind].format(f'tile[{index}]')};"
             for kind, index, condition, inner in steps]
    source = workspace.folder / "random.cl"
    source.write_text("\n".join(["kernel void test(global int* a, global int* b, int n) {", "local int tile[1024];",
                                 "int i = get_global_id(0), id = get_local_id(0), sum = 0;", loop + " {", *lines, "}",
                                 "b[i] = sum;", "}"]))
    run = workspace.clarify("--checks", "out-of-bounds,data-race", launcher, source, "",
                            *map(str, [SIZE, 1, SIZE, 1, N]))
    assert run.stdout == "complete\n", run.stderr
    assert bool(run.faults) == has_local_race(loop, steps), f"{source.read_text()}\n{run.stderr}"


PLACES = ["y * n + x", "y * n + 3", "3 * n + x", "3 * n + 3", "y * n + x - 1", "(y + 8) * n + x", "y * n + x + 8",
          "x * n + y", "y * n + 2 * x", "y * n + 2 * x + 1"]
GUARDS = ["1", "x > 3", "x >= 3", "y > 3", "y >= 3", "x < 3", "y == 3"]


@pytest.mark.parametrize("seed", range(30))
def test_an_update_in_place_races_only_if_it_reads_what_another_writes(workspace, launcher, seed):
    chance = random.Random(seed)
    written, read = chance.choice(PLACES[:1] * 3 + PLACES[-2:]), chance.choice(PLACES)
    guards = chance.sample(GUARDS, 2)
    source = workspace.folder / "random.cl"
    source.write_text(f"""kernel void test(global int* a, global int* b, int n) {{
      int x = get_global_id(0), y = get_global_id(1);
      if ({" && ".join(guards)} && a[16 + {written}] <= a[16 + {read}] + 1000)
        a[16 + {written}] = x + y * n + 1;
    }}""")
    items = [{"x": x, "y": y, "n": N} for x in range(8) for y in range(8)]
    items = [item for item in items if all(eval(guard, item) for guard in guards)]
    races = any(eval(written, one) == eval(read, other) for one, other in itertools.permutations(items, 2))
    run = workspace.clarify("--checks", "out-of-bounds,data-race", launcher, source, "", *map(str, [8, 8, 4, 4, N]))
    assert run.stdout == "complete\n", run.stderr
    assert bool(run.faults) == races, f"{source.read_text()}\n{run.stderr}"
