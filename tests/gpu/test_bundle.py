"""The GPU bundle and the PyTorch example, as far as they run without a GPU.

The unit tests run checks.cuh on the emulator. OPSMITH_FULL=1 compiles the whole bundle.
"""

import contextlib
import importlib.util
import io
import json
import math
import os
import runpy
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from unittest import mock

import make_bundle
import run

BIN = Path(os.environ["OPSMITH_BIN"])
FULL = os.environ.get("OPSMITH_FULL") == "1"
EXAMPLE = Path(__file__).parents[2] / "docs/examples/pytorch/linear.py"
NEEDS_NVCC = unittest.skipUnless(shutil.which("nvcc"), "needs nvcc")


def small_cases():
    permutation = {"name": "5x6x7xf16:1,2,0", "shape": [5, 6, 7], "order": [1, 2, 0], "type": "f16"}
    matmul = {"name": "product", "sizes": [20, 24, 30], "layout": "tn", "type": "bf16"}
    return [permutation | {"group": "permute"}, matmul | {"group": "matmul"}]


class BundleTest(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory(prefix="bundle é ")))

    def make(self, cases):
        make_bundle.make(BIN / "opsmith-cuda", self.folder, "sm_90", cases)
        return cases

    def test_it_holds_every_case(self):
        cases = self.make(list(make_bundle.list_cases()))
        self.assertEqual(sum(case["group"] == "permute f32" for case in cases), 57)
        for case in cases:
            source = (self.folder / case["file"]).read_text()
            self.assertIn(f'extern "C" cudaError_t {case["launcher"]}(', source)
            self.assertNotIn("opsmith::Workspace", source)

    def test_wrong_results_errors_and_lateness_fail_their_cases(self):
        cases = [case | {"name": f"case{i}"} for i, case in enumerate(small_cases()[:1] * 4)]
        gpu = mock.Mock()
        gpu.run.side_effect = [
            ({"aligned": 0}, {"opsmith": 2, "copy": 1}),
            ({"aligned": 0}, {"opsmith": 1, "copy": 2}),
            ({"aligned": 0, "unaligned": 3}, {"opsmith": 1, "copy": 9}),
            run.BundleError("out of memory"),
        ]
        run.measure(gpu, cases, True, math.inf)
        text = run.report(cases)
        self.assertIn("against device copy: geometric mean 1.00, least 0.50, over 2 of 4", text)
        self.assertRegex(text, r"case2 +wrong elements: .*'unaligned': 3")
        self.assertRegex(text, r"case3 +out of memory\n(.*\n)*2 of 4 cases passed")
        run.measure(gpu, cases, True, -math.inf)
        self.assertIn("0 of 4 cases passed", run.report(cases))

    def test_it_keeps_the_times_that_pytorch_had_when_it_is_stopped(self):
        (self.folder / "build").mkdir()
        cases = [{"ms": {"opsmith": 2}}]

        def stop(command, stdout, timeout):
            stdout.write('[0, "eager", 6]\n[0, "comp')
            raise subprocess.TimeoutExpired(command, timeout)

        with mock.patch("subprocess.run", stop), contextlib.redirect_stdout(io.StringIO()) as said:
            run.add_torch_times(self.folder, cases, 1)
        self.assertEqual(run.compare(cases[0]), {"eager": 3})
        self.assertIn("times are missing", said.getvalue())

    @NEEDS_NVCC
    def test_it_compiles_and_links(self):
        cases = self.make(list(make_bundle.list_cases()) if FULL else small_cases())
        command = [sys.executable, self.folder / "run.py", "--check-only"]
        done = subprocess.run(command, text=True, capture_output=True)
        gpu = run.Gpu(self.folder / "build/bundle.so")
        try:
            gpu.describe()
        except run.BundleError as error:
            # With no GPU, each call must get as far as CUDA, and bring back its complaint.
            self.assertEqual((done.returncode, done.stderr), (1, f"error: {error}\n"))
            run.measure(gpu, cases, True, math.inf)
            self.assertEqual({case["error"] for case in cases}, {str(error)})
        else:
            self.assertEqual(done.returncode, 0, done.stdout + done.stderr)

    @unittest.skipUnless(FULL and importlib.util.find_spec("torch"), "needs PyTorch")
    def test_pytorch_is_timed(self):
        self.make(small_cases())
        command = [sys.executable, self.folder / "time_torch.py", self.folder / "cases.json", "cpu"]
        lines = subprocess.run(command, text=True, capture_output=True, check=True).stdout
        rivals = [json.loads(line)[:2] for line in lines.splitlines()]
        self.assertEqual(rivals, [[0, "eager"], [0, "compiled"]])


class ExampleTest(unittest.TestCase):
    def test_it_is_one_kernel(self):
        command = [
            BIN / "opsmith-run",
            EXAMPLE.with_suffix(".mlir"),
            "--entry=linear",
            "--report=-",
        ]
        command += ["--backend=cuda-emulator", *["--check"] * FULL]
        done = subprocess.run(command, text=True, capture_output=True, check=True)
        self.assertEqual(json.loads(done.stdout)["kernel_launches"], 1)

    @NEEDS_NVCC
    @unittest.skipUnless(FULL, "is part of the full run")
    def test_its_launcher_gets_its_arguments(self):
        with mock.patch.dict(os.environ, PATH=f"{BIN}{os.pathsep}{os.environ['PATH']}"):
            launch = runpy.run_path(str(EXAMPLE))["build"]("sm_90")
        invalid_value = 1
        self.assertEqual(launch(None, None, None, None, 5, None), invalid_value)
        self.assertEqual(launch(1 << 30, 2 << 30, 3 << 30, 4 << 30, -1, None), invalid_value)
        self.assertEqual(launch(1 << 30, 2 << 30, 3 << 30, 1 << 30, 5, None), invalid_value)
