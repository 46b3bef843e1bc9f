"""Compiles the bundle's kernels, checks them on the GPU, and times them against their rivals.

It prints a table and writes results.json. It fails if any result is wrong, never for a time.
"""

import argparse
import ctypes
import importlib.util
import json
import os
import shutil
import statistics
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

MAX_RANK = 8
RIVALS = {
    "copy": "device copy",
    "cublas": "cuBLAS",
    "eager": "PyTorch",
    "compiled": "torch.compile",
}


class BundleError(Exception):
    pass


def build(folder, arch, cases):
    """One library, with launch_<n> for case n."""
    nvcc = shutil.which("nvcc")
    if not nvcc:
        raise BundleError("nvcc is not on the path")
    output = folder / "build"
    output.mkdir(exist_ok=True)

    def call(*arguments):
        command = [nvcc, f"-arch={arch}", "-std=c++17", "-O3", "-Xcompiler=-fPIC", *arguments]
        done = subprocess.run(command, cwd=folder, text=True, capture_output=True)
        if done.returncode:
            raise BundleError(f"nvcc failed:\n{done.stdout}{done.stderr}")

    units = [["measure.cu"]]
    for i, case in enumerate(cases):
        name = case["launcher"].removeprefix("launch_")
        renames = [f"-D{entry}_{name}={entry}_{i}" for entry in ["launch", "enqueue", "get_sizes"]]
        units.append([case["file"], *renames])
    objects = [f"build/{i}.o" for i in range(len(units))]
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        list(pool.map(lambda unit, target: call("-c", *unit, "-o", target), units, objects))
    libraries = Path(nvcc).resolve().parents[1] / "lib64"
    call("-shared", *objects, "-lcublas", f"-Xlinker=-rpath={libraries}", "-o", "build/bundle.so")
    return output / "bundle.so"


class Gpu:
    """The functions of measure.cu."""

    def __init__(self, library):
        self.library = ctypes.CDLL(str(library))

    def call(self, name, *arguments):
        function = getattr(self.library, name)
        function.restype = ctypes.c_char_p
        if error := function(*arguments):
            raise BundleError(error.decode())

    def describe(self):
        text = ctypes.create_string_buffer(512)
        self.call("describe_gpu", text, ctypes.c_int64(len(text)))
        return text.value.decode()

    def run(self, number, case, is_timed):
        """The counts of wrong elements, and the milliseconds of Opsmith and its rival."""
        if "order" in case:
            padding = [0] * (MAX_RANK - len(case["shape"]))
            fields = [len(case["shape"]), *case["shape"], *padding, *case["order"], *padding]
            name, rival = "run_permutation", "copy"
        else:
            fields = [*case["sizes"], *(letter == "t" for letter in case["layout"])]
            name, rival = "run_matmul", "cublas"
        wrong, times = (ctypes.c_int64 * 3)(), (ctypes.c_float * 2)()
        launcher = getattr(self.library, f"launch_{number}")
        problem = (ctypes.c_int64 * len(fields))(*fields)
        self.call(
            name, launcher, case["type"].encode(), problem, wrong, times if is_timed else None
        )
        counts = {"aligned": wrong[0], "unaligned": wrong[1], rival: wrong[2]}
        return counts, {"opsmith": times[0], rival: times[1]} if is_timed else {}


def measure(gpu, cases, is_timed, deadline):
    """Gives each case its `ms`, and an `error` unless it passed."""
    for number, case in enumerate(cases):
        try:
            if time.monotonic() > deadline:
                raise BundleError("not run: the time is up")
            wrong, case["ms"] = gpu.run(number, case, is_timed)
            if any(wrong.values()):
                raise BundleError(f"wrong elements: {wrong}")
        except BundleError as error:
            case |= {"ms": {}, "error": str(error)}


def add_torch_times(folder, cases, seconds):
    """In a process of its own, which has its own CUDA libraries and can be stopped."""
    command = [sys.executable, folder / "time_torch.py", folder / "cases.json"]
    path = folder / "build/torch.jsonl"
    with path.open("w") as output:
        try:
            if subprocess.run(command, stdout=output, timeout=seconds).returncode:
                print("PyTorch failed, so some of its times are missing.")
        except subprocess.TimeoutExpired:
            print("The time is up, so some of PyTorch's times are missing.")
    for line in path.read_text().splitlines():
        if line.startswith("[") and line.endswith("]"):
            number, rival, ms = json.loads(line)
            cases[number]["ms"][rival] = ms


def compare(case):
    """Opsmith's speed as a multiple of each rival's."""
    ms = case["ms"]
    return {rival: ms[rival] / ms["opsmith"] for rival in RIVALS if rival in ms and "opsmith" in ms}


def report(cases):
    titles = "".join(f"{title:>15}" for title in RIVALS.values())
    lines = ["Speed as a multiple of the rival's", f"{'':44}{'ms':>9}{titles}"]
    for case in cases:
        ratios = compare(case)
        cells = "".join(f"{ratios[r]:15.2f}" if r in ratios else f"{'':15}" for r in RIVALS)
        outcome = f"{case['ms']['opsmith']:9.3f}{cells}" if ratios else case.get("error", "passed")
        lines.append(f"{case['name']:44}{outcome}".rstrip())
    lines.append("")
    for group in dict.fromkeys(case["group"] for case in cases):
        members = [compare(case) for case in cases if case["group"] == group]
        for rival, title in RIVALS.items():
            if ratios := [member[rival] for member in members if rival in member]:
                mean = statistics.geometric_mean(ratios)
                lines.append(
                    f"{group} against {title}: geometric mean {mean:.2f}, least {min(ratios):.2f}, "
                    f"over {len(ratios)} of {len(members)} cases"
                )
    failed = sum("error" in case for case in cases)
    return "\n".join([*lines, f"{len(cases) - failed} of {len(cases)} cases passed"])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check-only", action="store_true", help="take no times")
    parser.add_argument("--compile-only", action="store_true", help="needs no GPU")
    parser.add_argument("--seconds", type=float, default=450, help="start nothing after this")
    options = parser.parse_args()
    deadline = time.monotonic() + options.seconds
    folder = Path(__file__).resolve().parent
    bundle = json.loads((folder / "cases.json").read_text())
    cases = bundle["cases"]
    try:
        gpu = Gpu(build(folder, bundle["arch"], cases))
        if options.compile_only:
            return 0
        bundle["gpu"] = gpu.describe()
    except BundleError as error:
        sys.exit(f"error: {error}")
    print(f"{bundle['gpu']}, with kernels for {bundle['arch']}", flush=True)
    measure(gpu, cases, not options.check_only, deadline)
    if not options.check_only and importlib.util.find_spec("torch"):
        add_torch_times(folder, cases, max(deadline - time.monotonic(), 0))
    elif not options.check_only:
        print("PyTorch is not installed, so its times are missing.")
    print(report(cases))
    (folder / "results.json").write_text(json.dumps(bundle, indent=1))
    return any("error" in case for case in cases)


if __name__ == "__main__":
    sys.exit(main())
