"""Markdown tables, the plot, and putting both into docs/performance.md."""

import os
import platform
import re
from pathlib import Path

PAGE = Path(__file__).parents[2] / "docs/performance.md"
START, END = "<!-- tools/dev bench --update-docs writes from here -->", "<!-- to here -->"


class Report:
    """Prints its text as it grows."""

    def __init__(self) -> None:
        self.lines: list[str] = []
        self.speedups: dict[str, float] = {}

    def say(self, line: str) -> None:
        print(line, flush=True)
        self.lines.append(line)

    def start_table(self, title: str, columns: list[str]) -> None:
        self.say(f"\n### {title}\n")
        self.add_row(columns)
        self.say("|---|" + "--:|" * (len(columns) - 1))

    def add_row(self, cells: list[str]) -> None:
        self.say("| " + " | ".join(cells) + " |")

    def update_docs(self) -> None:
        before, rest = PAGE.read_text().split(START)
        _, after = rest.split(END)
        plot(self.speedups, PAGE.with_suffix(".svg"))
        PAGE.write_text("\n".join([before + START, *self.lines, "", END + after]))


def describe_machine() -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    name = model[1] if model else platform.machine()
    return f"{name}, {len(os.sched_getaffinity(0))} cores"


def plot(speedups: dict[str, float], path: Path) -> None:
    import matplotlib
    from matplotlib.figure import Figure

    matplotlib.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "opsmith"})
    figure = Figure(figsize=(8, 1 + 0.25 * len(speedups)), layout="constrained")
    axes = figure.subplots()
    labels = [label.replace("`", "") for label in speedups]
    axes.bar_label(axes.barh(labels, list(speedups.values())), fmt="%.1f", padding=2)
    axes.set(xscale="log", xlim=(1, 2 * max(speedups.values())), ylim=(len(labels), -1))
    axes.set_xticks([1, 2, 5, 10, 20, 50], ["1", "2", "5", "10", "20", "50"])
    axes.set_xlabel("Times as fast as mlir-opt 22, by wall time")
    axes.set_axisbelow(True)
    axes.grid(axis="x")
    figure.savefig(path, metadata={"Date": None, "Creator": None})
