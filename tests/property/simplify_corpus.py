#!/usr/bin/env python3
"""simplify_corpus.py OPT FILE...

Checks that `--canonicalize --cse` keeps each case of the files valid, for OPT and for mlir-opt-22,
and keeps the results of each function that can be run. Cases are joined by `// -----` lines.
"""

import re
import sys
from collections import Counter
from pathlib import Path

from parts import MARKER, run_parts

FLAGS = ["--canonicalize", "--cse", "--check-rewrites", "--check-max-steps=5000000"]
FUNCTION = re.compile(r"(?m)^ *func\.func .*\{$")
BATCH = 200


def find_faults(opt, cases, counts, causes):
    """The errors of each case. Adds to `counts`, and to the `causes` of not running."""
    results = run_parts(cases, opt, *FLAGS)
    judged = run_parts([result.output for result in results], "mlir-opt-22")
    for result, verdict in zip(results, judged, strict=True):
        counts["functions"] += len(FUNCTION.findall(result.output))
        for (_, message, _), (_, cause, _) in zip(
            result.diagnostics, result.diagnostics[1:], strict=False
        ):
            if "are not checked" in message:
                causes[re.sub(r"^'\S+' op |\[.*|(?<= )'.*'|-?\d+", "_", cause).strip("_")] += 1
        yield result.errors() + [f"invalid for MLIR: {error}" for error in verdict.errors()]


def main(opt, files):
    counts, causes = Counter(), Counter()
    for file in files:
        cases, line = (Path(file).read_text() + "\n").split(MARKER), 1
        for start in range(0, len(cases), BATCH):
            batch = cases[start : start + BATCH]
            for case, faults in zip(batch, find_faults(opt, batch, counts, causes), strict=True):
                if faults:
                    print(f"{file}:{line}: {faults[0][:200]}")
                counts["failed" if faults else "passed"] += 1
                line += case.count("\n") + 1
    for cause, count in causes.most_common():
        print(f"{count:6} not run: {cause}")
    print(f"{counts['functions'] - causes.total()} of {counts['functions']} functions were run")
    print(f"{counts['passed']} cases passed, {counts['failed']} failed")
    return int(counts["failed"] > 0)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1], sys.argv[2:]) if len(sys.argv) > 2 else __doc__)
