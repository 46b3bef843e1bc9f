"""Runs an opt tool on many small files at once, and tells their results apart."""

import os
import re
import resource
import subprocess
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise

from definitions import BIN

OPSMITH = str(BIN / "opsmith-opt")
MLIR = "mlir-opt-22"
MARKER = "// -----\n"
GENERIC = "--mlir-print-op-generic"
# Starting mlir-opt costs as much as a few hundred files do.
BATCH_SIZE = 512
ERROR = re.compile(r"^(?:within split at \S+:(\d+) offset |\S+):(\d+):\d+: error: (.*)", re.M)


@dataclass(frozen=True)
class Result:
    # Empty if the file was rejected.
    output: str = ""
    # Each error's line within the file, from 1, and its message.
    errors: tuple[tuple[int, str], ...] = ()
    crashed: bool = False

    @property
    def message(self) -> str:
        return self.errors[0][1] if self.errors else ""


def restrain() -> None:
    """Some malformed ops make MLIR allocate or loop without end. That should be a quick crash."""
    resource.setrlimit(resource.RLIMIT_DATA, (2**28, 2**28))
    resource.setrlimit(resource.RLIMIT_CPU, (2, 2))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))


def run_batch(command: Sequence[str], files: Sequence[str]) -> list[Result]:
    done = subprocess.run(
        command,
        input=MARKER.join(files),
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        timeout=300,
        preexec_fn=restrain if command[0] == MLIR else None,
        # Naming the frames of a crash takes MLIR seconds.
        env={**os.environ, "LLVM_DISABLE_SYMBOLIZATION": "1"},
    )
    starts = [0, *accumulate(file.count("\n") + 1 for file in files)]
    errors: list[list[tuple[int, str]]] = [[] for _ in files]
    for split, line, message in ERROR.findall(done.stderr):
        # MLIR counts from the line of the marker, which is the file's line 0.
        absolute = int(split or 1) + int(line) - 1
        index = min(max(bisect_right(starts, absolute - 1) - 1, 0), len(files) - 1)
        errors[index].append((absolute - starts[index], message))
    outputs = done.stdout.split(MARKER)
    if done.returncode in (0, 1) and len(outputs) == len(files):
        return [Result(o.strip(), tuple(found)) for o, found in zip(outputs, errors, strict=True)]
    if len(files) == 1:
        return [Result(crashed=True)]

    # Most files have errors, so the one that crashed likely follows the last that got one.
    suspect = max((i + 1 for i, found in enumerate(errors) if found), default=0)
    cuts = [suspect, suspect + 1] if 0 < suspect < len(files) else [min(len(files) // 2, 4)]
    parts = (files[start:end] for start, end in pairwise([0, *cuts, len(files)]))
    return [result for part in parts if part for result in run_batch(command, part)]


def run(tool: str, files: Sequence[str], *flags: str) -> list[Result]:
    """The result for each file. Files end in a newline."""
    command = [tool, "--split-input-file", "--mlir-disable-threading", *flags]
    return [
        result
        for start in range(0, len(files), BATCH_SIZE)
        for result in run_batch(command, files[start : start + BATCH_SIZE])
    ]


def read_back(tool: str, results: Sequence[Result], *flags: str) -> list[Result]:
    return run(tool, [result.output + "\n" for result in results], *flags)
