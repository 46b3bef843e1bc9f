"""Every shipped payload op is interpreted and compiles to CUDA, or is listed with a reason.

The ops come from the definitions. Each one's programs are its own examples, changed to return what
they compute, and the cases of op_programs.mlir that use it.
"""

import re
import subprocess
import unittest
from functools import cache
from pathlib import Path

import numpy as np
from batches import GENERIC, MARKER, OPSMITH
from batches import run as run_opt
from definitions import BIN, definitions
from generic_ir import Op, Value, format_types, parse
from running import ELEMENTS, RunError, run

NO_BRANCHES = "kernels and launchers are emitted from structured control flow only"
NOT_ON_INTERPRETER = {
    f"nvgpu.{name}": "only lowering for the GPU creates it, and the emulator runs the result"
    for name in [
        "ldmatrix",
        "mma.sync",
        "device_async_copy",
        "device_async_create_group",
        "device_async_wait",
    ]
}
NOT_IN_CUDA = {
    "cf.br": NO_BRANCHES,
    "cf.cond_br": NO_BRANCHES,
    "vector.print": "the threads of a kernel have no order in which to print",
}
# The size of each dynamic dimension, and the value of each integer, that a program is tried with.
INPUT_SETTINGS = [(2, 1), (1, 1), (4, 1), (8, 1)]
DTYPES = {element: dtype for dtype, element in ELEMENTS.items()}
DTYPES |= {"index": "int64", "ui32": "uint32"}


def split_type(type_text):
    """The kind, sizes and element type; the kind of a scalar is empty."""
    match = re.match(r"(tensor|memref|vector)<((?:[\d?*]+x)*)(\w+)", type_text)
    return (match[1], match[2].split("x")[:-1], match[3]) if match else ("", [], type_text)


def return_results(function):
    """Makes a function return the results of its ops, and take no vector: no launcher does."""
    block = function.regions[0][0]
    ops, returned = [], []
    for argument in block.arguments:
        kind, _, element = split_type(argument.type)
        if kind == "vector":
            vector = Value(argument.name, argument.type)
            argument.name, argument.type = f"{argument.name}_element", element
            ops.append(Op("vector.broadcast", [argument], [vector]))
    for op in block.ops[:-1]:
        ops.append(op)
        for result in op.results:
            kind, sizes, element = split_type(result.type)
            if kind == "vector":
                returned.append(Value(f"{result.name}_first", element))
                position = "array<i64" + ": " * bool(sizes) + ", ".join("0" * len(sizes)) + ">"
                extract = Op("vector.extract", [result], [returned[-1]])
                extract.properties["static_position"] = position
                ops.append(extract)
            elif "*" not in sizes:
                returned.append(result)
    block.ops = [*ops, Op("func.return", returned)]
    signature = f"{format_types(block.arguments)} -> {format_types(returned)}"
    function.properties = {"sym_name": '"main"', "function_type": signature}


def find_main(module):
    """The last function of a file."""
    return next((op for op in module.regions[0][0].ops[::-1] if op.name == "func.func"), None)


@cache
def collect_programs():
    """For each payload op, modules that use it and have a function @main."""
    names = [name for name in definitions() if not name.startswith("transform.")]
    examples = [(name, text) for name in names for text in definitions()[name].examples]
    programs = {name: [] for name in names}
    cases = Path(__file__).with_name("op_programs.mlir").read_text("utf-8").split(MARKER)
    for result in run_opt(OPSMITH, cases, GENERIC):
        assert result.output, result.errors
        for name in set(re.findall(r'"([\w.]+)"\(', result.output)):
            programs[name].append(parse(result.output))
    results = run_opt(OPSMITH, [text for _, text in examples], GENERIC)
    for (name, _), result in zip(examples, results, strict=True):
        module = parse(result.output)
        main = find_main(module)
        if main and len(main.regions[0]) == 1:
            return_results(main)
            programs[name].insert(0, module)
    return programs


def run_on_interpreter(module):
    """The error; empty if the program runs."""
    for dynamic_size, integer in INPUT_SETTINGS:
        inputs = []
        for argument in find_main(module).regions[0][0].arguments:
            _, sizes, element = split_type(argument.type)
            shape = [int(size) if size.isdigit() else dynamic_size for size in sizes]
            inputs.append(np.full(shape, integer, DTYPES.get(element, "float32")))
        try:
            run(str(module), inputs, "--max-steps=1000000")
            return ""
        except RunError as error:
            message = str(error)
    return message


def compile_to_cuda(module):
    """The error; empty if the program compiles."""
    command = [BIN / "opsmith-cuda", "-o", "/dev/null"]
    done = subprocess.run(command, input=str(module), text=True, capture_output=True, timeout=300)
    assert done.returncode in (0, 1), done.stderr
    return done.stderr if done.returncode else ""


class OpCoverageTest(unittest.TestCase):
    def check_ops(self, find_error, exceptions):
        programs = collect_programs()
        self.assertGreater(len(programs), 250)
        self.assertLessEqual(exceptions.keys(), programs.keys())
        find_error = cache(find_error)
        for name, modules in programs.items():
            with self.subTest(name):
                self.assertTrue(modules, "op_programs.mlir needs a case with this op")
                is_supported = any(not find_error(module) for module in modules)
                if name in exceptions:
                    self.assertFalse(is_supported, "the op needs no exception")
                else:
                    self.assertTrue(is_supported, find_error(modules[0]))

    def test_ops_run_on_the_interpreter(self):
        self.check_ops(run_on_interpreter, NOT_ON_INTERPRETER)

    def test_ops_compile_to_cuda(self):
        self.check_ops(compile_to_cuda, NOT_IN_CUDA)
