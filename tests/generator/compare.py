#!/usr/bin/env python3
"""Holds generated kernels, compiled in every gang shape, against the plain path.

A variant is `auto` (the cost model's shape) or LANESxROWS, then any of `+checks` and `@CPU`: `8x2+checks@x86-64-v2`.
`NAME=COMMAND-PREFIX` is a variant that runs on another platform. A finding on a generated kernel is a failure too,
except with --faults, where every variant must give the plain path's findings.
"""

import argparse
import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

BUILD = Path(os.environ.get("CLARIFY_TEST_BUILD", Path(__file__).resolve().parents[2] / "build"))
GENERATOR = str(BUILD / "tests/bin/generate-kernels")
CLARIFY = str(BUILD / "bin/clarify")
DEFAULT_VARIANTS = ["1x1", "4x1", "8x2", "16x4", "auto", "auto+checks"]
DIVERGENCE = "barrier-divergence"
SEEDS_PER_PROCESS = 50


@dataclass(frozen=True)
class Variant:
    name: str
    settings: tuple[str, ...] = ()  # CLARIFY_* variables
    prefix: tuple[str, ...] = ()  # for another platform

    def checked(self) -> "Variant":
        others = [setting for setting in self.settings if setting != "CLARIFY_CHECKS=none"]
        return replace(self, settings=(*others, "CLARIFY_CHECKS=all,+non-finite"))

    def plain_path(self) -> "Variant":
        """Inexact maths may differ between CPUs, so the reference is for the same one."""
        cpu = [setting for setting in self.settings if setting.startswith("CLARIFY_CPU=")]
        return Variant("plain", ("CLARIFY_PLAIN=1", "CLARIFY_CHECKS=none", *cpu))

    def command(self, report: Path) -> list[str]:
        return list(self.prefix) or ["env", *self.settings, CLARIFY, "--report", str(report), "--"]


@dataclass(frozen=True)
class Recipe:
    size: int
    dialect: str
    faults: bool
    omitted: tuple[int, ...] = ()

    def options(self) -> list[str]:
        omit = ["--omit", ",".join(map(str, self.omitted))] if self.omitted else []
        faults = ["--faults"] if self.faults else []
        return ["--size", str(self.size), "--dialect", self.dialect, *faults, *omit]

    def source(self, seed: int) -> str:
        return subprocess.check_output([GENERATOR, "print", str(seed), *self.options()], text=True)


@dataclass
class Outcome:
    outputs: str = ""
    problem: str = ""  # why there are no outputs, or the check that fired
    detail: str = ""
    findings: frozenset[str] = frozenset()


@dataclass
class Failure:
    seed: int
    variant: Variant
    symptom: str


def summary(finding: dict[str, Any]) -> str:
    """Which barrier a parted group is first seen at depends on the order in which its work-items run."""
    if finding["check"] == DIVERGENCE:
        return DIVERGENCE
    place = finding["locations"][0]
    return f"{finding['check']} {finding['count']} times at {place['line']}:{place['column']}"


def run_process(variant: Variant, recipe: Recipe, seeds: list[int], action: str) -> dict[int, Outcome]:
    """The outcomes up to and including that of the seed which ended the process, if one did."""
    with tempfile.TemporaryDirectory() as folder:
        report = Path(folder, "report.json")
        done = subprocess.run([*variant.command(report), GENERATOR, action, *map(str, seeds), *recipe.options()],
                              env={**os.environ, "CLARIFY_CACHE_DIR": folder, "XDG_CACHE_HOME": folder},
                              capture_output=True, text=True, errors="replace")
        findings = json.loads(report.read_text())["findings"] if report.exists() else []
    detail = done.stderr[-2000:]
    outcomes = {int(seed): Outcome(outputs) if status == "ok" else Outcome("", "failed to build or launch", detail)
                for seed, status, outputs in re.findall(r"^seed (\d+) (ok|failed)(.*)\n", done.stdout, re.M)}
    if len(outcomes) < len(seeds):
        outcomes[seeds[len(outcomes)]] = Outcome("", f"ended with status {done.returncode}", detail)
    for finding in findings:
        named = re.fullmatch(r"seed(\d+)", finding.get("kernel", ""))
        outcome = outcomes[int(named[1]) if named else max(outcomes)]
        if recipe.faults and named:
            outcome.findings |= {summary(finding)}
        elif not outcome.problem and (named or finding["severity"] != "note"):
            outcome.problem, outcome.detail = f"reported {finding['check']}", json.dumps(finding, indent=1)
    return outcomes


def run(variant: Variant, recipe: Recipe, seeds: list[int], action: str = "digest") -> dict[int, Outcome]:
    outcomes: dict[int, Outcome] = {}
    while len(outcomes) < len(seeds):
        outcomes |= run_process(variant, recipe, seeds[len(outcomes):], action)
    return outcomes


def symptom(expected: Outcome, actual: Outcome) -> str:
    if DIVERGENCE in expected.findings & actual.findings:
        return actual.problem
    if not actual.problem and actual.findings != expected.findings:
        return "reported other findings"
    return actual.problem or ("" if actual.outputs == expected.outputs else "gave other outputs")


def first_differences(expected: str, actual: str) -> str:
    lines = []
    for wanted_buffer, got_buffer in zip(expected.split(), actual.split()):
        name, _, wanted = wanted_buffer.partition("=")
        pairs = list(zip(wanted.split(","), got_buffer.partition("=")[2].split(",")))
        wrong = [f"[{index}] is 0x{got}, not 0x{want}" for index, (want, got) in enumerate(pairs) if want != got]
        if wrong:
            lines.append(f"{name}: {len(wrong)} of {len(pairs)} scalars differ: {'; '.join(wrong[:4])}")
    return "\n".join(lines)


@dataclass
class Comparison:
    recipe: Recipe
    variants: list[Variant]
    fixed_reference: Variant | None = None
    checks_seen: list[str] = field(default_factory=list)  # each once for each kernel in which it fired

    def reference(self, variant: Variant) -> Variant:
        plain = variant.plain_path()
        return self.fixed_reference or (plain.checked() if self.recipe.faults else plain)

    def failures(self, seeds: list[int]) -> list[Failure]:
        """At most one for each seed."""
        found: dict[int, Failure] = {}
        expected: dict[Variant, dict[int, Outcome]] = {}
        for variant in self.variants:
            reference = self.reference(variant)
            if reference not in expected:
                expected[reference] = run(reference, self.recipe, seeds)
                self.checks_seen += [check for outcome in expected[reference].values()
                                     for check in {finding.split()[0] for finding in outcome.findings}]
            for seed, outcome in expected[reference].items():
                if outcome.problem:
                    found.setdefault(seed, Failure(seed, reference, outcome.problem))
            for seed, outcome in run(variant, self.recipe, [seed for seed in seeds if seed not in found]).items():
                if problem := symptom(expected[reference][seed], outcome):
                    found[seed] = Failure(seed, variant, problem)
        return [found[seed] for seed in sorted(found)]

    def outcomes(self, failure: Failure, recipe: Recipe) -> tuple[Outcome, Outcome]:
        expected, actual = (run(variant, recipe, [failure.seed], "dump")[failure.seed]
                            for variant in (self.reference(failure.variant), failure.variant))
        return expected, actual

    def still_fails(self, failure: Failure, recipe: Recipe) -> bool:
        expected, actual = self.outcomes(failure, recipe)
        reference_is_sound = not expected.problem or failure.variant == self.reference(failure.variant)
        return reference_is_sound and symptom(expected, actual) == failure.symptom

    def reduce(self, failure: Failure) -> Recipe:
        """Leaves out statements and expressions for as long as the symptom stays."""
        recipe = self.recipe
        source = recipe.source(failure.seed)
        part_count = int(re.findall(r"(\d+) parts", source)[0])
        shrunk = True
        while shrunk:
            shrunk = False
            for part in range(part_count):
                trial = replace(recipe, omitted=(*recipe.omitted, part))
                smaller = trial.source(failure.seed)
                if len(smaller) < len(source) and self.still_fails(failure, trial):
                    recipe, source, shrunk = trial, smaller, True
        return recipe

    def explain(self, failure: Failure, recipe: Recipe) -> str:
        expected, actual = self.outcomes(failure, recipe)
        launcher = failure.variant.prefix or ("env", *failure.variant.settings, CLARIFY)
        command = shlex.join([*launcher, GENERATOR, "dump", str(failure.seed), *recipe.options()])
        evidence = actual.detail or first_differences(expected.outputs, actual.outputs)
        if actual.findings != expected.findings:
            evidence += f"\nfindings are {sorted(actual.findings)}, not {sorted(expected.findings)}"
        return f"{command}\n{evidence}\n{recipe.source(failure.seed)}"


def parse_variant(text: str) -> Variant:
    name, equals, prefix = text.partition("=")
    if equals:
        return Variant(name, prefix=("env", *shlex.split(prefix)))
    match = re.fullmatch(r"(?:auto|(\d+x\d+))(\+checks)?(?:@([\w-]+))?", text)
    if not match:
        raise argparse.ArgumentTypeError(f"{text!r} is not a variant such as auto, 8x2+checks or 4x1@x86-64-v2")
    values = {"GANG": match[1], "CHECKS": None if match[2] else "none", "CPU": match[3]}
    return Variant(text, tuple(f"CLARIFY_{key}={value}" for key, value in values.items() if value))


def parse_seeds(text: str) -> range:
    first, _, last = text.partition("..")
    return range(int(first), int(last or first) + 1)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    add = parser.add_argument
    add("variants", nargs="*", type=parse_variant, default=list(map(parse_variant, DEFAULT_VARIANTS)),
        help=f"default: {' '.join(DEFAULT_VARIANTS)}")
    add("--seeds", type=parse_seeds, default=range(1, 101), metavar="A..B", help="default: 1..100")
    add("--size", type=int, default=10, help="the most statements in a kernel (default: 10)")
    add("--dialect", choices=["1.2", "3.0", "clarify"], default="clarify",
        help="`clarify`, the default, has results that other platforms need not share")
    add("--faults", action="store_true", help="plant faults, and run every variant with checks")
    add("--reference", type=parse_variant, metavar="VARIANT", help="in place of the plain path")
    add("--show", type=int, default=3, metavar="N", help="print the N shortest failing kernels (default: 3)")
    add("--reduce", action="store_true", help="shrink those kernels first")
    add("--jobs", type=int, default=1, help="batches of seeds to run at once (default: 1)")
    return parser.parse_args()


def main() -> int:
    args = parse_arguments()
    variants = [variant.checked() if args.faults else variant for variant in args.variants]
    comparison = Comparison(Recipe(args.size, args.dialect, args.faults), variants, args.reference)
    seeds = list(args.seeds)
    batches = [seeds[start:start + SEEDS_PER_PROCESS] for start in range(0, len(seeds), SEEDS_PER_PROCESS)]
    failures = []
    with ThreadPoolExecutor(args.jobs) as pool:
        for batch_failures in pool.map(comparison.failures, batches):
            for failure in batch_failures:
                print(f"seed {failure.seed}: {failure.variant.name} {failure.symptom}", flush=True)
            failures += batch_failures
    for failure in sorted(failures, key=lambda failure: len(comparison.recipe.source(failure.seed)))[:args.show]:
        recipe = comparison.reduce(failure) if args.reduce else comparison.recipe
        print(f"\nseed {failure.seed}: {failure.variant.name} {failure.symptom}", flush=True)
        print(comparison.explain(failure, recipe), flush=True)
    for check, count in sorted(Counter(comparison.checks_seen).items()):
        print(f"{check} fired in {count} kernels")
    print(f"{len(args.seeds) - len(failures)} of {len(args.seeds)} kernels agree in {len(args.variants)} variants")
    return 1 if failures or not args.seeds else 0


if __name__ == "__main__":
    sys.exit(main())
