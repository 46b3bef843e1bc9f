#!/usr/bin/env python3
"""conformance_filter.py OPT SHARED FILE...

Runs SHARED/checks/conformance.py on the cases of the files, less those that use a transform op
which SHARED/op-set.txt lists and OPT does not define. Cases are joined by `// -----` lines.
"""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

from parts import MARKER, run_parts


def find_undefined_transform_ops(opt: str, op_set: Path) -> set[str]:
    line = re.search(r"(?m)^transform:(.*)", op_set.read_text(encoding="utf-8"))
    names = [f"transform.{name}" for name in line[1].split()]
    results = run_parts([f'"{name}"() : () -> ()\n' for name in names], opt)
    return {
        name
        for name, result in zip(names, results, strict=True)
        if any(re.search("unregistered|unknown op", error) for error in result.errors())
    }


def find_op_names(cases: list[str]) -> list[set[str]]:
    """The ops of each case. MLIR's generic form names those that the case abbreviates."""
    results = run_parts(cases, "mlir-opt-22", "--mlir-print-op-generic")
    return [set(re.findall(r'"([\w.]+)"\(', result.output)) for result in results]


def main(opt: str, shared: Path, files: list[Path]) -> int:
    undefined = find_undefined_transform_ops(opt, shared / "op-set.txt")
    skipped_count = 0
    with tempfile.TemporaryDirectory() as directory:
        filtered = [Path(directory) / file.name for file in files]
        for file, output in zip(files, filtered, strict=True):
            cases = file.read_text(encoding="utf-8").split(MARKER)
            kept = []
            for case, names in zip(cases, find_op_names(cases), strict=True):
                if not names & undefined:
                    kept.append(case)
                    continue
                skipped_count += 1
                if kept:
                    # Blank lines keep the line numbers of the cases that follow.
                    kept[-1] += "\n" * (case.count("\n") + 1)
            output.write_text(MARKER.join(kept), encoding="utf-8")
        print(f"{skipped_count} cases use one of {len(undefined)} undefined transform ops")
        sys.stdout.flush()
        check = [sys.executable, shared / "checks/conformance.py", opt, *filtered]
        return subprocess.run(check, check=False).returncode


if __name__ == "__main__":
    if len(sys.argv) < 4:
        sys.exit(__doc__)
    sys.exit(main(sys.argv[1], Path(sys.argv[2]), [Path(name) for name in sys.argv[3:]]))
