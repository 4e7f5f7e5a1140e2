"""`--profile`."""

import random
import re

import pytest

from support.launching import launch


def counts(run):
    """By line, or "total", and then by heading."""
    lines = run.stderr.splitlines()
    start = next(index for index, line in enumerate(lines) if line.startswith("profile: "))
    headings = lines[start + 1].split()
    table = {}
    for line in lines[start + 2:]:
        if row := re.match(r"((?: +[\d.]+)+) +(?:(\d+) \||total)", line):
            cells = zip(headings, row[1].split(), strict=True)
            table[int(row[2]) if row[2] else "total"] = {name: int(cell) for name, cell in cells if cell != "."}
    return table


def test_each_measure_is_counted_on_its_line(workspace):
    source = """typedef struct { float4 a, b; } Pair;
    kernel void k(global float* in, global Pair* out) {
      local float tile[64];
      size_t i = get_global_id(0);
      float4 v = vload4(i, in) * 2.0f + 1.0f;
      tile[get_local_id(0)] = sqrt(v.x);
      barrier(CLK_LOCAL_MEM_FENCE);
      Pair pair = {v, tile[0]};
      out[i] = pair;
      if (i % 4 == 0)
        atomic_inc((global int*)in + 5000);
    }"""
    run = launch(workspace, ["--profile"], source, "256", "64", times=3)
    run.assert_clean()
    n = 3 * 256
    assert f"kernel `k`, 3 launches of {n} work-items" in run.stderr
    table = counts(run)
    assert table.pop("total")["global-write"] == 32 * n
    assert table == {5: {"float": 8 * n, "global-read": 16 * n}, 6: {"built-in": n, "local-write": 4 * n},
                     7: {"barrier": n}, 8: {"local-read": 4 * n}, 9: {"global-write": 32 * n}, 10: {"integer": 2 * n},
                     11: {"atomic": n // 4}}


@pytest.mark.parametrize("seed, env", enumerate([{}, {}, {"CLARIFY_GANG": "8x4"}, {"CLARIFY_GANG": "4x1"},
                                                 {"CLARIFY_PLAIN": "1"}, {"CLARIFY_CHECKS": "none"}]))
def test_counts_are_exact_however_the_work_items_diverge(workspace, seed, env):
    choose = random.Random(seed).randrange
    items, rounds, skip, stop, idle = choose(1000, 30000), choose(2, 40), choose(2, 5), choose(5, 30), choose(2, 9)
    source = f"""kernel void k(global int* in, global float* out) {{
      int i = get_global_id(0);
      if (i % {idle} == 0) return;
      float sum = 0;
      for (int j = 0; j < i % {rounds}; j++) {{
        if ((i + j) % {skip} == 0) continue;
        sum += in[j];
        if (j > {stop}) break;
        sum *= 0.5f;
      }}
      out[i] = sum;
    }}"""
    loads = halvings = 0
    working = [i for i in range(items) if i % idle]
    for i in working:
        for j in range(i % rounds):
            if (i + j) % skip:
                loads += 1
                if j > stop:
                    break
                halvings += 1
    table = counts(launch(workspace, ["--profile"], source, str(items), env=env))
    assert table[3] == {"integer": 2 * items}
    assert table[7] == {"float": loads, "global-read": 4 * loads}
    assert table[9] == {"float": halvings}
    assert table[11] == {"global-write": 4 * len(working)}


def test_generic_pointers_count_for_the_memory_that_they_point_into(workspace):
    source = """int first(int* p) { return *p; }
    kernel void k(global int* in, global int* out) {
      local int shared;
      int own = 1;
      shared = 2;
      out[get_global_id(0)] = first(in) + first(in) + first(&shared) + first(&own);
    }"""
    run = launch(workspace, ["--profile"], source, "10", "1", "-cl-std=CL2.0")
    assert counts(run)[1] == {"global-read": 80, "local-read": 40}
