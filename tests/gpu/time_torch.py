"""Times the bundle's permutations in PyTorch: time_torch.py cases.json [DEVICE].

Prints [case, rival, milliseconds] as each is known, all eager times first, since the caller may
stop it.
"""

import json
import statistics
import sys
import time
from pathlib import Path

import torch

TYPES = {"i8": torch.int8, "f16": torch.float16, "f32": torch.float32, "f64": torch.float64}
BATCHES, CALLS = 5, 20


def permute(x, order):
    return x.permute(order).contiguous()


def measure(function, x, order):
    """The median of the batches, after one that warms up."""
    times = []
    for _ in range(BATCHES + 1):
        start = time.perf_counter()
        for _ in range(CALLS):
            function(x, order)
        if x.is_cuda:
            torch.cuda.synchronize()
        times.append(time.perf_counter() - start)
    return statistics.median(times[1:]) / CALLS * 1000


def main(path, device="cuda"):
    cases = json.loads(Path(path).read_text())["cases"]
    for rival in ["eager", "compiled"]:
        for number, case in enumerate(cases):
            if "order" not in case:
                continue
            x = torch.randint(-100, 100, case["shape"], dtype=TYPES[case["type"]], device=device)
            function = permute
            if rival == "compiled":
                # Otherwise it stops compiling after a few shapes, and runs eagerly.
                torch.compiler.reset()
                function = torch.compile(permute, dynamic=False, fullgraph=True)
            print(json.dumps([number, rival, measure(function, x, case["order"])]), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
