"""Random programs keep their results under random schedules and passes, or a step is refused.

OPSMITH_CASES and OPSMITH_MLIR_CASES set how many are checked, and how many of those also run under
mlir-runner. OPSMITH_SEED is the first seed. `python3 test_random.py SEED` prints one case.
"""

import itertools
import os
import re
import shutil
import subprocess
import sys
import unittest
from collections import Counter, defaultdict
from dataclasses import dataclass, field

import numpy as np
from parts import run_parts
from programs.cases import Case, make_case
from programs.driver import Batch
from programs.text import NOT_FOR_MLIR
from running import RUN

FIRST = int(os.environ.get("OPSMITH_SEED", "0"))
CASES = int(os.environ.get("OPSMITH_CASES", "1000"))
MLIR_CASES = int(os.environ.get("OPSMITH_MLIR_CASES", "40"))
MLIR = "mlir-opt-22"
HAS_MLIR = all(map(shutil.which, [MLIR, "mlir-runner-22", "llvm-config-22"]))
# A private function is also checked alone, on sizes of 13. This skips it where that is slow.
MAX_STEPS = 30000
# MLIR lacks the first two, and its verifier crashes on a transpose of rank 0.
FOREIGN = r"iree_|gpu\.prepare|permutation = \[\]"
# It does not lower a pack for a CPU, and bufferizes a map as if it never read its init.
UNLOWERED = FOREIGN + r"|pack |= linalg\.map"


@dataclass
class Outcome:
    case: Case
    output: str
    refusal: str = ""
    faults: list = field(default_factory=list)


def judge(case, result):
    outcome, is_unchecked = Outcome(case, result.output), False
    for severity, message, source in result.diagnostics:
        is_step = "transform." in source and not message.startswith("step '")
        if severity == "note" and is_unchecked and f"limit of {MAX_STEPS} steps" in message:
            outcome.refusal = "the program is too long to check"
        elif severity == "note" and is_unchecked:
            outcome.faults.append(f"the program cannot be run: {message}")
        elif severity != "error":
            pass
        elif is_step or message.startswith("cannot bufferize") or "gives NaN or inf" in message:
            outcome.refusal = message
        else:
            outcome.faults.append(message)
        is_unchecked = "@main are not checked" in message
    return outcome


def apply(cases, passes):
    """The outcome of each case under its schedule and then `passes`."""
    command = [RUN.with_name("opsmith-opt"), "--check-rewrites", f"--check-max-steps={MAX_STEPS}"]
    command += [f"--{name}" for name in ["transform-interpreter", *passes]]
    return list(map(judge, cases, run_parts([case.text for case in cases], *command)))


def check_buffers(outcome):
    if "tensor<" in re.sub(r"(strides|dilations) = dense<.*?> : tensor<", "", outcome.output):
        outcome.faults.append("bufferization left a tensor")
    allocations, frees = map(outcome.output.count, ["memref.alloc(", "memref.dealloc"])
    if outcome.case.kind == "mixed" and allocations != frees:
        outcome.faults.append(f"{allocations} allocations, but {frees} are freed")


def check_valid_for_mlir(outcomes):
    known = [o for o in outcomes if o.output and not re.search(FOREIGN, o.output)]
    for outcome, result in zip(known, run_parts([o.output for o in known], MLIR), strict=True):
        outcome.faults += [f"invalid for MLIR: {error}" for error in result.errors()]


def check_seeds(seeds):
    groups = defaultdict(list)
    for case in map(make_case, seeds):
        groups[case.passes].append(case)
    outcomes = [o for passes, cases in groups.items() for o in apply(cases, passes)]
    for outcome in outcomes:
        if outcome.output and "bufferize" in outcome.case.passes:
            check_buffers(outcome)
    if HAS_MLIR:
        check_valid_for_mlir(outcomes)
    return outcomes


def is_for_mlir(outcome):
    is_lowered = outcome.output and not re.search(UNLOWERED, outcome.output)
    return is_lowered and NOT_FOR_MLIR not in outcome.case.text


def compare_with_mlir(outcomes):
    """Each outcome, and whether both ran it alike: None if MLIR could not run it."""
    batch = Batch([outcome.output for outcome in outcomes])
    try:
        theirs = batch.run_with_mlir()
    except subprocess.CalledProcessError:
        half = len(outcomes) // 2
        if half == 0:
            return [(outcomes[0], None)]
        return compare_with_mlir(outcomes[:half]) + compare_with_mlir(outcomes[half:])
    return list(zip(outcomes, map(np.array_equal, batch.interpret(), theirs), strict=True))


class RandomTest(unittest.TestCase):
    def test_rewrites_keep_results(self):
        refusals, faults = Counter(), []
        for start in range(0, CASES, 1000):
            for outcome in check_seeds(range(FIRST + start, FIRST + min(start + 1000, CASES))):
                faults += [f"seed {outcome.case.seed}: {fault}" for fault in outcome.faults]
                if outcome.refusal:
                    refusals[re.sub(r"-?\d[\d.e+]*", "N", outcome.refusal)] += 1
        applied = CASES - refusals.total()
        print(*(f"{count:6} refused: {why}" for why, count in refusals.most_common()), sep="\n")
        print(f"{CASES} cases, {applied} applied, {len(faults)} faults")
        self.assertFalse(faults, "\n" + "\n".join(faults[:50]))
        self.assertGreaterEqual(applied, 0.8 * CASES)

    @unittest.skipUnless(HAS_MLIR, "needs MLIR 22")
    def test_the_interpreter_agrees_with_mlir(self):
        """On the scheduled programs, less those with ops that MLIR does not lower for a CPU."""
        seeds, agreed, unrun = itertools.count(FIRST), 0, []
        while agreed < MLIR_CASES:
            count = min(50, MLIR_CASES - agreed)
            outcomes = apply([make_case(seed) for seed in itertools.islice(seeds, count)], ())
            runnable = list(filter(is_for_mlir, outcomes))
            for outcome, agrees in compare_with_mlir(runnable) if runnable else []:
                self.assertIsNot(agrees, False, f"seed {outcome.case.seed}")
                agreed += bool(agrees)
                unrun += [outcome.case.seed] * (agrees is None)
            self.assertLessEqual(len(unrun), 4 + MLIR_CASES // 10, f"MLIR cannot run {unrun}")
        print(f"{agreed} programs agree; MLIR cannot run seeds {unrun}")


if __name__ == "__main__":
    shown = make_case(int(sys.argv[1]))
    print(f"// --transform-interpreter {' '.join(f'--{p}' for p in shown.passes)}\n{shown.text}")
