#!/usr/bin/env python3
"""Times the tools: against mlir-opt 22, on their own, and on inputs ten times as large.

Exits with 1 if a module that opsmith-opt reads and prints changes its meaning to mlir-opt.
"""

import argparse
import random
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import dialects
import modules
from calls import TIMERS, compare_calls
from report import Report, describe_machine
from timing import Command, Cost, measure_in_turn, measure_time

ROOT = Path(__file__).parents[2]
RIVAL = "mlir-opt-22"
SPLIT = "--split-input-file"
SIMPLIFY = "--canonicalize --cse"
SCHEDULE = "--transform-interpreter"
WEIGHTS = "--weights"
NESTED = "--pass-pipeline=builtin.module(func.func(canonicalize,cse))"
# MLIR's flags, where they are not ours.
RIVAL_FLAGS = {"--bufferize": "--one-shot-bufferize=bufferize-function-boundaries"}


def dialect(count: int, _: random.Random) -> Iterator[str]:
    yield dialects.with_includes(dialects.OUR_INCLUDES, dialects.define_ops(count))


class Case(NamedTuple):
    generate: Callable[[int, random.Random], Iterator[str]]
    size: int
    flags: str = ""
    tool: str = "opsmith-opt"

    def __str__(self) -> str:
        tool = "" if self.tool == "opsmith-opt" else self.tool
        flags = self.flags.replace(NESTED, "--pass-pipeline")
        command = f"{tool} {flags}".strip()
        return f"{self.generate.__name__} {self.size:,}" + (f", `{command}`" if command else "")


RACES = [
    Case(modules.mixed, 20_000),
    Case(modules.flat, 500_000),
    Case(modules.mixed, 1),
    Case(modules.mixed, 20_000, SIMPLIFY),
    Case(modules.flat, 500_000, SIMPLIFY),
    Case(modules.schedule, 2_000, SCHEDULE),
    Case(modules.promote, 2_000, SCHEDULE),
    Case(modules.nests, 10_000),
    Case(modules.types, 20_000),
    Case(modules.decimals, 500_000),
    Case(modules.short_decimals, 100_000),
    Case(modules.hexadecimals, 4_000_000),
    Case(modules.escapes, 4_000_000),
    Case(modules.keys, 50_000),
    Case(modules.blocks, 20_000),
    Case(modules.ladder, 20_000),
    Case(modules.calls, 20_000),
    Case(modules.wide, 20_000),
    Case(modules.generic, 30_000, "--mlir-print-debuginfo"),
    Case(modules.parts, 300, SPLIT),
    Case(modules.nests, 10_000, SIMPLIFY),
    Case(modules.blocks, 20_000, SIMPLIFY),
    Case(modules.mixed, 4_000, NESTED),
    Case(modules.scheduled_layers, 500, f"{SCHEDULE} {SIMPLIFY}"),
    Case(modules.buffer_layers, 1_000, SCHEDULE),
    Case(modules.dynamic_layers, 1_000, SCHEDULE),
    Case(modules.layers, 500, "--bufferize"),
    Case(modules.nests, 10_000, "--loop-invariant-code-motion"),
    Case(modules.mixed, 4_000, "--expand-strided-metadata"),
    Case(modules.mixed, 4_000, "--linalg-specialize-generic-ops"),
]
ALONE = [
    Case(modules.product, 256, tool="opsmith-run"),
    Case(modules.layers, 1, tool="opsmith-cuda"),
    Case(modules.weights, 120, WEIGHTS, "opsmith-cuda"),
    Case(dialect, 2_000, "--gen-source", "opsmith-tblgen"),
]
EMBEDDED = [
    Case(modules.mixed, 1),
    Case(modules.mixed, 5_000),
    Case(modules.flat, 100_000),
    Case(modules.schedule, 1),
    Case(modules.schedule, 200),
]
GROWING = [
    Case(modules.mixed, 20_000),
    Case(modules.flat, 500_000),
    Case(modules.mixed, 20_000, SIMPLIFY),
    Case(modules.flat, 500_000, SIMPLIFY),
    Case(modules.schedule, 2_000, SCHEDULE),
    Case(modules.promote, 2_000, SCHEDULE),
    Case(modules.wide_tensors, 1_000, "--bufferize"),
    Case(modules.product, 256, tool="opsmith-run"),
    Case(modules.layers, 10, tool="opsmith-cuda"),
    Case(modules.kernels, 300, tool="opsmith-cuda"),
    Case(modules.views, 1_000, tool="opsmith-cuda"),
    Case(dialect, 2_000, "--gen-source", "opsmith-tblgen"),
]


def show(cost: Cost) -> list[str]:
    return [f"{value:,.1f}" if value < 10 else f"{value:,.0f}" for value in cost]


def show_ratios(larger: Cost, smaller: Cost) -> list[str]:
    return [f"{large / small:.1f}" for large, small in zip(larger, smaller, strict=True)]


def count_lines(path: Path) -> int:
    return path.read_bytes().count(b"\n")


class Benchmark:
    def __init__(self, tools: Path, runs: int, scratch: Path) -> None:
        self.tools, self.runs, self.scratch = tools, runs, scratch
        self.outputs = [scratch / "first.out", scratch / "second.out"]
        self.report = Report()
        self.is_faithful = True

    def make_input(self, case: Case) -> Path:
        path = self.scratch / f"{case.generate.__name__}-{case.size}"
        if not path.exists():
            with path.open("w") as file:
                file.writelines(case.generate(case.size, random.Random(1)))
        return path

    def make_command(self, case: Case) -> Command:
        weight_file = [self.scratch / "weights.safetensors"] if case.flags == WEIGHTS else []
        return [self.tools / case.tool, self.make_input(case), *case.flags.split(), *weight_file]

    def reprint(self, files: list[Path], flags: str) -> list[Path]:
        forms = [file.with_suffix(".again") for file in files]
        for file, form in zip(files, forms, strict=True):
            measure_time([RIVAL, SPLIT, *flags.split(), file], form)
        return forms

    def compare_outputs(self, source: Path, flags: str) -> str:
        if flags in ("", SPLIT):
            forms = self.reprint([*self.outputs, source], "--mlir-print-op-generic")
            parts = [form.read_bytes().split(b"// -----\n") for form in forms]
            # MLIR's printer folds constants into a few ops, where ours keeps what was written.
            is_same = all(ours in others for ours, *others in zip(*parts, strict=True))
            self.is_faithful &= is_same
            return "same" if is_same else "DIFFERS"
        # MLIR's transforms leave many repeated constants and sizes, which are no more work done.
        ours, theirs = self.reprint(self.outputs, SIMPLIFY) if flags == SCHEDULE else self.outputs
        return f"{count_lines(ours) / count_lines(theirs):.0%}"

    def race(self, title: str, source: Path, flags: str) -> None:
        commands: list[Command] = [
            [self.tools / "opsmith-opt", source, *flags.split()],
            [RIVAL, source, *RIVAL_FLAGS.get(flags, flags).split()],
        ]
        ours, theirs = measure_in_turn(commands, self.outputs, self.runs)
        work = self.compare_outputs(source, flags)
        self.report.speedups[title] = theirs.wall_ms / ours.wall_ms
        self.report.add_row([title, *show(ours), *show_ratios(theirs, ours), work])

    def run(self, corpus: list[Path], only: str) -> None:
        def select(cases: list[Case]) -> list[Case]:
            return [case for case in cases if only in str(case)]

        costs, ratios = ["Wall ms", "CPU ms", "MiB"], ["Wall ratio", "CPU ratio", "Memory ratio"]
        self.report.say(f"Measured on {describe_machine()}.")
        self.report.start_table("Against mlir-opt", ["Input", *costs, *ratios, "Output"])
        if corpus:
            joined = self.scratch / "corpus"
            joined.write_bytes(b"\n// -----\n".join(path.read_bytes() for path in corpus))
            title = f"corpus, {joined.stat().st_size / 2**20:.1f} MiB"
            self.race(title, joined, SPLIT)
        for case in select(RACES):
            self.race(str(case), self.make_input(case), case.flags)

        self.report.start_table("The other tools", ["Input", *costs])
        for case in select(ALONE):
            [cost] = measure_in_turn([self.make_command(case)], self.outputs[:1], self.runs)
            self.report.add_row([str(case), *show(cost)])

        self.report.start_table("The C++ API", ["Input", *(f"{call} ms" for call in TIMERS)])
        for case in select(EMBEDDED):
            cells = compare_calls(self.tools / "opsmith-bench-calls", RIVAL, self.make_input(case))
            self.report.add_row([str(case), *cells])

        self.report.start_table("Growth at ten times the size", ["Input", *ratios])
        for case in select(GROWING):
            commands = [self.make_command(case._replace(size=case.size * n)) for n in (1, 10)]
            small, large = measure_in_turn(commands, self.outputs, self.runs, first_repeats=10)
            self.report.add_row([str(case), *show_ratios(large, small)])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", nargs="*", type=Path, help=f"valid files, read with {SPLIT}")
    parser.add_argument("--tools", type=Path, default=ROOT / "build/bin", help="their folder")
    parser.add_argument("--runs", type=int, default=3, help="the fewest timed runs of each")
    parser.add_argument("--only", default="", help="skip the rows whose title lacks this")
    parser.add_argument("--update-docs", action="store_true", help="rewrite docs/performance.*")
    args = parser.parse_args()
    if args.runs < 1:
        parser.error("--runs must be at least 1")
    if args.only and args.update_docs:
        parser.error("--update-docs needs every row")
    for program in [args.tools / "opsmith-opt", args.tools / "opsmith-bench-calls", RIVAL, "time"]:
        if not shutil.which(program):
            parser.error(f"{program} was not found")

    with tempfile.TemporaryDirectory() as folder:
        benchmark = Benchmark(args.tools.resolve(), args.runs, Path(folder))
        benchmark.run(args.corpus, args.only)
    if args.update_docs and benchmark.is_faithful:
        benchmark.report.update_docs()
    return 0 if benchmark.is_faithful else 1


if __name__ == "__main__":
    sys.exit(main())
