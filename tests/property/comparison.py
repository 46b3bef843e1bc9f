"""Holds opsmith-opt against mlir-opt on a list of files."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

from batches import GENERIC, MLIR, OPSMITH, Result, read_back, run
from definitions import ROOT, definitions

STRICTER = "rejects what MLIR accepts"
OTHER_LINE = "has no error on the line of MLIR's first"


@dataclass
class Verdict:
    text: str
    ours: Result
    theirs: Result
    # What is wrong; empty if nothing is.
    fault: str = ""


@cache
def own_ops() -> set[str]:
    """The ops that MLIR does not have."""
    names = list(definitions())
    results = run(MLIR, [f'"{name}"() : () -> ()\n' for name in names])
    return {n for n, r in zip(names, results, strict=True) if "unregistered" in r.message}


def table(heading: str) -> list[list[list[str]]]:
    """The table under a heading of the manual's page: for each cell, its words in backquotes."""
    page = (ROOT / "docs/mlir-compatibility.md").read_text(encoding="utf-8")
    section = page.split(f"# {heading}\n")[1].split("\n#")[0]
    rows = re.findall(r"^\|(.*)\|$", section, re.M)[2:]
    return [[re.findall(r"`(.*?)`", cell) for cell in row.split("|")] for row in rows]


@cache
def additions() -> re.Pattern:
    """What MLIR cannot judge: Opsmith's own ops, and its own attributes on MLIR's ops."""
    words = [*own_ops(), *(word for row in table("Additions") for word in row[1])]
    return re.compile("|".join(map(re.escape, words)))


def is_comparable(text: str) -> bool:
    return not additions().search(text)


def check_printing(verdicts: Sequence[Verdict]) -> None:
    """Both printed forms of a file that is accepted must mean what the file does."""
    custom = run(OPSMITH, [verdict.text for verdict in verdicts])
    generic = [verdict.ours for verdict in verdicts]
    again = read_back(OPSMITH, generic), read_back(OPSMITH, custom)
    meanings = read_back(MLIR, generic, GENERIC), read_back(MLIR, custom, GENERIC)
    changed = []
    for i, verdict in enumerate(verdicts):
        others = {form[i].output for form in meanings} - {verdict.theirs.output}
        if any(form[i] != custom[i] for form in again):
            verdict.fault = "reads its output back as another module"
        elif others and verdict.theirs.output and is_comparable(verdict.text):
            changed.append((verdict, others))
    # MLIR's own custom form changes a few things, such as which defaults are stored.
    printed = run(MLIR, [verdict.text for verdict, _ in changed])
    excuses = read_back(MLIR, printed, GENERIC)
    for (verdict, others), theirs, excuse in zip(changed, printed, excuses, strict=True):
        if others != {excuse.output} and not theirs.crashed:
            verdict.fault = "prints a form that means something else to MLIR"


def compare(texts: Sequence[str]) -> list[Verdict]:
    results = run(OPSMITH, texts, GENERIC), run(MLIR, texts, GENERIC)
    verdicts = [Verdict(*parts) for parts in zip(texts, *results, strict=True)]
    for verdict in verdicts:
        ours, theirs = verdict.ours, verdict.theirs
        if ours.crashed or bool(ours.output) == bool(ours.errors):
            verdict.fault = "crashes, or rejects without an error"
        elif theirs.crashed or not is_comparable(verdict.text):
            continue
        elif ours.output and not theirs.output:
            verdict.fault = "accepts what MLIR rejects"
        elif theirs.output and not ours.output:
            verdict.fault = STRICTER
        elif theirs.errors and theirs.errors[0][0] not in dict(ours.errors):
            verdict.fault = OTHER_LINE
    check_printing([verdict for verdict in verdicts if verdict.ours.output and not verdict.fault])
    return verdicts
