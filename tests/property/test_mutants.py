"""Mutates valid IR, and holds opsmith-opt's verdicts against those of MLIR 22.

OPSMITH_MUTANTS is the least number of mutants to judge, and OPSMITH_SEED chooses which.
"""

import math
import os
import random
import re
import shutil
import sys
import unittest
from collections import Counter
from fnmatch import fnmatch
from functools import cache
from pathlib import Path

from batches import GENERIC, MARKER, MLIR, OPSMITH, run
from comparison import OTHER_LINE, STRICTER, Verdict, compare, is_comparable, table
from definitions import definitions
from generic_ir import parse
from mutations import mutate_op

COUNT = int(os.environ.get("OPSMITH_MUTANTS", 2500))
SEED = os.environ.get("OPSMITH_SEED", "0")
# The mutants of one round that are valid are mutated again in the next.
ROUNDS = 3
SEEDS = Path(__file__).parent / "seeds"


def read_cases(name: str = "*") -> list[str]:
    files = sorted(SEEDS.glob(f"{name}.mlir"))
    return [case for file in files for case in file.read_text(encoding="utf-8").split(MARKER)]


@cache
def strictness() -> list[tuple[list[str], str]]:
    """The manual's list: patterns of op names, and a piece of an error that they may get."""
    rows = table("Where Opsmith is stricter")
    return [(ops, words) for ops, errors, _ in rows for words in errors]


def entries_for(message: str) -> set[int]:
    op = message.split("'")[1] if "' op " in message else ""
    return {
        i
        for i, (patterns, words) in enumerate(strictness())
        if words in message and any(fnmatch(op, pattern) for pattern in patterns or ["*"])
    }


def is_listed(verdict: Verdict) -> bool:
    return verdict.fault == STRICTER and all(entries_for(m) for _, m in verdict.ours.errors)


def judge_mutants() -> list[tuple[str, Verdict]]:
    examples = [example for op in definitions().values() for example in op.examples]
    valid = [r.output for r in run(OPSMITH, examples + read_cases(), GENERIC) if r.output]
    seeds = {name: [text for text in valid if f'"{name}"(' in text] for name in definitions()}
    # The ops of arith and math share most of their rules, so each needs fewer mutants.
    weights = {name: 1 if name.startswith(("arith.", "math.")) else 4 for name in seeds}
    share = COUNT / ROUNDS / sum(weights.values())
    # Each op has its own generator, so that a new op leaves the others' mutants much as they were.
    rngs = {name: random.Random(f"{SEED} {name}") for name in seeds}
    trees = {
        name: [parse(text) for text in rngs[name].sample(texts, min(len(texts), 40))]
        for name, texts in seeds.items()
    }
    judged = []
    for _ in range(ROUNDS):
        mutants = [
            (name, mutate_op(rng, rng.choice(trees[name]), name))
            for name, rng in rngs.items()
            for _ in range(math.ceil(share * weights[name]))
        ]
        verdicts = compare([str(mutant) for _, mutant in mutants])
        for (name, mutant), verdict in zip(mutants, verdicts, strict=True):
            judged.append((name, verdict))
            if verdict.ours.output and not verdict.fault:
                trees[name].append(mutant)
    return judged


@unittest.skipUnless(shutil.which(MLIR), f"needs {MLIR}")
class MutantsTest(unittest.TestCase):
    def assert_none(self, verdicts: list[Verdict]):
        # The shortest file for each kind of disagreement.
        kinds = {
            (v.fault, re.sub(r"\d|<.*>", "", v.ours.message + v.theirs.message)): v
            for v in sorted(verdicts, key=lambda v: -len(v.text))
        }
        reports = [
            f"Opsmith {v.fault}:\n{v.text}ours: {v.ours.errors}\nMLIR's: {v.theirs.errors}"
            for v in kinds.values()
        ]
        if verdicts:
            self.fail(f"{len(verdicts)} disagreements\n\n" + "\n\n".join(reports))

    def test_written_cases_agree_down_to_the_line(self):
        self.assert_none([v for v in compare(read_cases()) if v.fault and not is_listed(v)])

    def test_each_listed_strictness_is_real(self):
        verdicts = [v for v in compare(read_cases("stricter")) if v.fault == STRICTER]
        seen = {i for v in verdicts for _, message in v.ours.errors for i in entries_for(message)}
        self.assertEqual([entry for i, entry in enumerate(strictness()) if i not in seen], [])

    def test_mutants(self):
        judged = judge_mutants()
        verdicts = [verdict for _, verdict in judged]
        compared = [v for v in verdicts if is_comparable(v.text) and not v.theirs.crashed]
        counts = Counter(
            v.fault or ("accepts as MLIR does" if v.ours.output else "rejects as MLIR does")
            for v in compared
        )
        print(f"\n{len(verdicts)} mutants of {len(definitions())} ops;", file=sys.stderr)
        print(f"of the {len(compared)} that MLIR judged, Opsmith {dict(counts)}", file=sys.stderr)
        self.assert_none(
            [v for v in verdicts if v.fault not in ("", OTHER_LINE) and not is_listed(v)]
        )
        # Mutants that nearly all fail to parse, or nearly all pass, would show little.
        self.assertGreater(counts["accepts as MLIR does"], len(compared) / 10)
        self.assertGreater(counts["rejects as MLIR does"], len(compared) / 2)
        self.assertLess(counts[OTHER_LINE], len(compared) / 50)
        self.assertEqual({name for name, _ in judged}, definitions().keys())
