"""Runs a function through opsmith-run, on NumPy arrays."""

import os
import re
import subprocess
import tempfile
from pathlib import Path

import numpy as np

RUN = Path(os.environ["OPSMITH_BIN"]) / "opsmith-run"
ELEMENTS = {
    "bool": "i1",
    "int8": "i8",
    "int16": "i16",
    "int32": "i32",
    "int64": "i64",
    "float16": "f16",
    "float32": "f32",
    "float64": "f64",
}


class RunError(Exception):
    """opsmith-run refused, with exit status 1."""


def type_of(array, kind="tensor"):
    return f"{kind}<{''.join(f'{n}x' for n in array.shape)}{ELEMENTS[array.dtype.name]}>"


def run(text, inputs=(), *flags, tool=RUN):
    """The output files by stem. An input is an array, or the bytes of a file."""
    with tempfile.TemporaryDirectory(prefix="opsmith é ") as name:
        folder = Path(name)
        command = [tool, "-", "--output-dir", folder / "out", *flags]
        for i, data in enumerate(inputs):
            path = folder / f"{i}.npy"
            if isinstance(data, bytes):
                path.write_bytes(data)
            else:
                np.save(path, data)
            command += ["--input", path]
        done = subprocess.run(command, input=text, text=True, capture_output=True, timeout=300)
        if done.returncode == 1:
            raise RunError(done.stderr)
        assert done.returncode == 0, done.stderr
        return {path.stem: np.load(path) for path in (folder / "out").iterdir()}


def optimize(text, *flags, remarks=None):
    """What opsmith-opt prints. It must succeed, with no remark but those that `remarks` matches."""
    command = [RUN.with_name("opsmith-opt"), *flags]
    done = subprocess.run(command, input=text, text=True, capture_output=True, timeout=300)
    assert done.returncode == 0, done.stderr
    for remark in re.findall(": remark: (.*)", done.stderr):
        assert remarks and re.match(remarks, remark), done.stderr
    return done.stdout


def evaluate(body, inputs, expected, *flags):
    """Runs `body` on %a0, %a1 ... and returns %r0, %r1 ..., typed as `expected` are."""
    arguments = ", ".join(f"%a{i}: {type_of(a)}" for i, a in enumerate(inputs))
    types = ", ".join(type_of(e) for e in expected)
    values = ", ".join(f"%r{i}" for i in range(len(expected)))
    text = f"func.func @main({arguments}) -> ({types}) {{\n{body}\nreturn {values} : {types}\n}}"
    outputs = run(text, inputs, *flags)
    return [outputs[f"result{i}"] for i in range(len(expected))]
