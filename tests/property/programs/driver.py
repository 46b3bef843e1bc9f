"""Runs many programs in one process, on the interpreter and under MLIR's JIT compiler."""

import math
import random
import re
import subprocess

import numpy as np
from running import run

from .text import Value, function, join, shaped, types

# The option `copy-before-write` of MLIR 22's bufferizer crashes or hangs at random.
LOWERING = [
    "convert-elementwise-to-linalg",
    "one-shot-bufferize{bufferize-function-boundaries allow-return-allocs-from-loops}",
    "convert-bufferization-to-memref",
    "scf-forall-to-for",
    "func.func(convert-linalg-to-loops,convert-vector-to-scf)",
    "expand-strided-metadata",
    "lower-affine",
    "arith-expand",
    "convert-scf-to-cf",
    "convert-vector-to-llvm",
    "convert-to-llvm",
    "reconcile-unrealized-casts",
]
TYPE = r"\w+<[^>]*>|\w+"
SCHEDULE = re.compile(r"(?ms)^  module attributes \{transform.*?^  \}\n")


def split_type(type_):
    """The container, shape and element of a static type. A scalar has no container."""
    kind, _, inside = type_.rpartition("<")
    *shape, element = re.split(r"(?<=\d)x", inside.rstrip(">"))
    return kind, [int(size) for size in shape], element


def make_argument(value, rng):
    kind, shape, element = split_type(value.type)
    numbers = [rng.choice([-1, 1]) * rng.randint(1, 99) for _ in range(math.prod(shape))]
    if "f" in element:
        numbers = [number / 16 for number in numbers]
    if not kind:
        return [f"{value} = arith.constant {numbers[0]} : {element}"]
    tensor = shaped("tensor", shape, element)
    data = (
        f"arith.constant dense<{np.reshape(numbers, shape).tolist() if numbers else ''}> : {tensor}"
    )
    if kind == "tensor":
        return [f"{value} = {data}"]
    return [
        f"{value}_data = {data}",
        f"{value} = memref.alloc() : {value.type}",
        f"bufferization.materialize_in_destination {value}_data in writable {value}"
        f" : ({tensor}, {value.type}) -> ()",
    ]


def record(value, start):
    """Stores the elements in %log from `start` on, as 64 bits each. Returns the end, too."""
    kind, shape, element = split_type(value.type)
    count = math.prod(shape)
    if count == 0:
        return [], start
    lines = [f"%n{start} = arith.constant {count} : index"]
    lines.append(f"scf.for %i = %c0 to %n{start} step %c1 {{")
    for dim, size in enumerate(shape):
        index = f"i floordiv {math.prod(shape[dim + 1 :])} mod {size}"
        lines.append(f"%i{dim} = affine.apply affine_map<(i) -> ({index})>(%i)")
    if kind:
        read = "tensor.extract" if kind == "tensor" else "memref.load"
        indices = join(f"%i{dim}" for dim in range(len(shape)))
        lines.append(f"%x = {read} {value}[{indices}] : {value.type}")
    number = "%x" if kind else value.name
    if element == "index":
        lines.append(f"%bits = arith.index_cast {number} : index to i64")
    elif element[0] == "i":
        lines.append(f"%bits = arith.{'bitcast' if element == 'i64' else 'extsi'} {number}")
        lines[-1] += f" : {element} to i64"
    else:
        lines.append(f"%wide = arith.{'bitcast' if element == 'f64' else 'extf'} {number}")
        lines[-1] += f" : {element} to f64"
        lines.append("%bits = arith.bitcast %wide : f64 to i64")
    lines.append(f"%at = affine.apply affine_map<(i) -> (i + {start})>(%i)")
    return [*lines, "memref.store %bits, %log[%at] : memref<?xi64>\n}"], start + count


class Batch:
    """Modules as opsmith-opt prints them, joined into one whose @main logs all their outputs."""

    def __init__(self, modules):
        self.aliases, self.functions, self.ends, self.is_float = [], [], [0], []
        for number, module in enumerate(modules):
            self.add(number, module)

    def add(self, number, module):
        module = re.sub(r", #gpu\.address_space<\w+>", "", SCHEDULE.sub("", module))
        module = re.sub(r"(@\w+|#map\d*)", rf"\1_{number}", module)
        aliases, _, body = module.partition("module {")
        signature = re.search(rf"@main_{number}\((.*?)\)(.*)\{{\n", body)
        inputs = re.findall(rf": ({TYPE})", signature[1])
        arguments = [Value(f"%a{i}", type_) for i, type_ in enumerate(inputs)]
        results = [Value(f"%r{i}", t) for i, t in enumerate(re.findall(TYPE, signature[2]))]

        rng = random.Random(number)
        lines = [f"%c{i} = arith.constant {i} : index" for i in range(2)]
        lines += [line for argument in arguments for line in make_argument(argument, rng)]
        call = (
            f"call @main_{number}({join(arguments)}) : ({types(arguments)}) -> ({types(results)})"
        )
        lines.append(f"{join(results)} = {call}" if results else call)
        for output in results + [a for a in arguments if a.type.startswith("memref")]:
            more, end = record(output, len(self.is_float))
            lines += more
            self.is_float += ["f" in split_type(output.type)[2]] * (end - len(self.is_float))
        self.ends.append(len(self.is_float))
        self.aliases.append(aliases)
        self.functions.append(body[: body.rindex("}")])
        self.functions.append(
            function(f"@drive_{number}", [Value("%log", "memref<?xi64>")], lines, [])
        )

    def text(self):
        calls = [
            f"call @drive_{number}(%log) : (memref<?xi64>) -> ()"
            for number in range(len(self.ends) - 1)
        ]
        main = function("@main", [Value("%log", "memref<?xi64>")], calls, [])
        return "".join([*self.aliases, *self.functions, main])

    def split(self, log):
        """The outputs of each module, with one NaN and one zero, as their signs mean nothing."""
        real = log.view(np.float64)
        same = np.where(np.isnan(real), np.nan, np.where(real == 0, 0.0, real)).view(np.int64)
        return np.split(np.where(self.is_float, same, log), self.ends[1:-1])

    def interpret(self):
        return self.split(run(self.text(), [np.zeros(self.ends[-1], np.int64)])["arg0"])

    def run_with_mlir(self):
        """Raises `CalledProcessError` if MLIR cannot lower or run the batch."""
        entry = f"""func.func @entry() {{
          %c0 = arith.constant 0 : index
          %c1 = arith.constant 1 : index
          %count = arith.constant {self.ends[-1]} : index
          %log = memref.alloc(%count) : memref<?xi64>
          call @main(%log) : (memref<?xi64>) -> ()
          scf.for %i = %c0 to %count step %c1 {{
            %bits = memref.load %log[%i] : memref<?xi64>
            vector.print %bits : i64
          }}
          return
        }}"""

        def pipe(text, *command):
            options = {"capture_output": True, "text": True, "check": True, "timeout": 1200}
            return subprocess.run(command, input=text, **options).stdout

        pipeline = f"--pass-pipeline=builtin.module({join(LOWERING)})"
        lowered = pipe(self.text() + entry, "mlir-opt-22", pipeline, "--mlir-disable-threading")
        library = pipe("", "llvm-config-22", "--libdir").strip() + "/libmlir_c_runner_utils.so"
        flags = ["-O0", "-e", "entry", "-entry-point-result=void", f"-shared-libs={library}"]
        return self.split(np.array(pipe(lowered, "mlir-runner-22", *flags).split(), np.int64))
