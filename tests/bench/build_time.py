#!/usr/bin/env python3
"""Times generating a dialect and compiling it with g++ -O2, with Opsmith and with MLIR 22.

Each side gives one object file with the op classes, enums, parsers, printers and verifiers.
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from dialects import MLIR_INCLUDES, OUR_INCLUDES, define_ops, with_includes

ROOT = Path(__file__).resolve().parents[2]
MLIR_ACTIONS = [f"{a}-{b}" for a in ["dialect", "enum", "op"] for b in ["decls", "defs"]]
MLIR_SOURCE = """
#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/OpImplementation.h"
#include "mlir/Interfaces/InferTypeOpInterface.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"
#include "dialect-decls.inc"
#include "enum-decls.inc"
#define GET_OP_CLASSES
#include "op-decls.inc"
#include "dialect-defs.inc"
#include "enum-defs.inc"
#define GET_OP_CLASSES
#include "op-defs.inc"
void bench::BenchDialect::initialize() {
  addOperations<
#define GET_OP_LIST
#include "op-defs.inc"
  >();
}
"""


def run_all(commands: list[list[str]], folder: Path) -> tuple[float, float, float]:
    """Wall seconds, CPU seconds, and the peak MiB of the largest process."""
    start, cpu, peak = time.perf_counter(), 0.0, 0.0
    for command in commands:
        child = subprocess.Popen(command, cwd=folder)
        _, status, usage = os.wait4(child.pid, 0)
        child.returncode = os.waitstatus_to_exitcode(status)
        if child.returncode != 0:
            sys.exit(f"error: failed: {' '.join(command)}")
        cpu += usage.ru_utime + usage.ru_stime
        peak = max(peak, usage.ru_maxrss / 1024)
    return time.perf_counter() - start, cpu, peak


def compare(title: str, definitions: str, tblgen: str, llvm: Path) -> None:
    compiler = ["g++", "-O2", "-DNDEBUG", "-w", "-c", "-isystem", str(llvm / "include")]
    ours = [
        [tblgen, "ours.td", "--gen-header", "-o", "ours.h"],
        [tblgen, "ours.td", "--gen-source", "-o", "ours.cpp"],
        [*compiler, "-std=c++23", "-fno-strict-aliasing", f"-I{ROOT / 'include'}", "ours.cpp"],
    ]
    generate = [str(llvm / "bin/mlir-tblgen"), "theirs.td", f"-I{llvm / 'include'}"]
    theirs = [[*generate, f"--gen-{action}", "-o", f"{action}.inc"] for action in MLIR_ACTIONS]
    theirs.append([*compiler, "-std=c++17", "theirs.cpp"])
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "ours.td").write_text(with_includes(OUR_INCLUDES, definitions))
        (folder / "theirs.td").write_text(with_includes(MLIR_INCLUDES, definitions))
        (folder / "theirs.cpp").write_text(MLIR_SOURCE)
        costs = [run_all(commands, folder) for commands in [ours, theirs]]
    print(title)
    for label, our, their in zip(
        ["wall time, s", "CPU time, s", "peak memory, MiB"], *costs, strict=True
    ):
        print(f"  {label:<18}{our:>10.2f}{their:>10.2f}{their / our:>9.1f}x", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, help="dialects named bench (default: ours)")
    parser.add_argument("--tblgen", type=Path, default=ROOT / "build/bin/opsmith-tblgen")
    parser.add_argument("--llvm", type=Path, default="/usr/lib/llvm-22", help="has MLIR too")
    args = parser.parse_args()
    cases = {f.name: re.sub(r"(?m)^include .*", "", f.read_text()) for f in args.files}
    print(f"{'':<20}{'Opsmith':>10}{'MLIR':>10}{'ratio':>10}")
    for title, text in (cases or {f"{n} ops": define_ops(n) for n in [20, 200]}).items():
        compare(title, text, str(args.tblgen.resolve()), args.llvm)


if __name__ == "__main__":
    main()
