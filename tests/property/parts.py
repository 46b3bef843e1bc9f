"""Runs an opt tool on many inputs in one process, and sorts what it says by input."""

import bisect
import itertools
import re
import subprocess
from dataclasses import dataclass, field

MARKER = "// -----\n"
DIAGNOSTIC = re.compile(r"(?m)^<stdin>:(\d+):\d+: (\w+): (.*)\n(.*)")


@dataclass
class Result:
    # Empty if the tool failed on this input, and then there is an error.
    output: str
    # The severity, the message and the source line of each.
    diagnostics: list = field(default_factory=list)

    def errors(self):
        return [message for severity, message, _ in self.diagnostics if severity == "error"]


def run_parts(texts, *command):
    """Each text ends in a line break. A crash is narrowed down to the inputs that cause it."""
    if not texts:
        return []
    done = subprocess.run(
        [*command, "--split-input-file", "--mlir-disable-threading"],
        input=MARKER.join(texts),
        capture_output=True,
        text=True,
        errors="replace",
        timeout=3000,
    )
    outputs = done.stdout.split(MARKER)
    if done.returncode not in (0, 1) or len(outputs) != len(texts):
        if len(texts) == 1:
            return [Result("", [("error", f"exit status {done.returncode}", "")])]
        half = len(texts) // 2
        return run_parts(texts[:half], *command) + run_parts(texts[half:], *command)

    results = [Result(output if output.strip() else "") for output in outputs]
    ends = list(itertools.accumulate(text.count("\n") + 1 for text in texts))
    for line, *diagnostic in DIAGNOSTIC.findall(done.stderr):
        results[bisect.bisect_left(ends, int(line))].diagnostics.append(diagnostic)
    for result in results:
        if not result.output and not result.errors():
            result.diagnostics.append(("error", "no output and no located error", ""))
    return results
