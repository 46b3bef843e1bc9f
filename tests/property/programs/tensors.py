"""Functions of many ops on a few tensors, with nested control flow."""

import math
import re
from dataclasses import dataclass

import numpy as np

from .text import NOT_FOR_MLIR, function, join, program, shaped, typed, types

SHAPES = [(4, 4), (4, 4), (2, 4), (2, 2), (4,)]
MAPPINGS = ["", " {mapping = [#gpu.block<x>]}", " {mapping = [#gpu.thread<x>]}"]
RACY = NOT_FOR_MLIR + "it reads what other iterations insert."
PARALLEL = '"parallel"'


@dataclass(frozen=True)
class Tensor:
    name: str
    shape: tuple
    # Whether the type has `?` for every size.
    dynamic: bool = False

    @property
    def type(self):
        return shaped("tensor", "?" * len(self.shape) if self.dynamic else self.shape)

    @property
    def static(self):
        return shaped("tensor", self.shape)

    def __str__(self):
        return self.name


class Function:
    """Writes a function whose few shapes make its tensors share and compete for buffers."""

    def __init__(self, rng, name, callees=()):
        self.rng, self.name, self.callees = rng, name, callees
        self.lines = [f"%c{i} = arith.constant {i} : index" for i in range(25)]
        self.count = self.depth = 0
        self.arguments = [self.fresh(rng.choice(SHAPES), rng.random() < 0.2) for _ in range(3)]
        self.tensors, self.empties, self.bits = list(self.arguments), [], ["%c0", "%c1"]
        # Arguments are never updated in place, so most programs start from tensors that can be.
        for argument in self.arguments:
            if rng.random() < 0.8:
                self.define(self.like(argument), f"arith.addi {argument}, {typed([argument])}")
        first = len(self.tensors)
        self.grow(rng.randint(2, 9))
        # A result that nothing else uses would hide its mistakes.
        text = "\n".join(self.lines)
        unused = [t for t in self.tensors[first:] if len(re.findall(rf"{t}\b", text)) == 1]
        self.results = unused + [self.pick() for _ in range(rng.randint(1, 2))]

    def fresh(self, shape=(), dynamic=False):
        self.count += 1
        return Tensor(f"%v{self.count}", tuple(shape), dynamic and bool(shape))

    def like(self, tensor):
        return self.fresh(tensor.shape, tensor.dynamic)

    def scalar(self, text):
        name = self.fresh().name
        self.lines.append(f"{name} = {text}")
        return name

    def define(self, result, text):
        self.lines.append(f"{result} = {text}")
        self.tensors.append(result)
        return result

    def recent(self, items):
        return items[-1 - min(len(items) - 1, int(self.rng.expovariate(0.5)))]

    def pick(self, shape=None, dynamic=False):
        """A tensor of that type, or any. Recent ones are likelier."""
        fitting = [t for t in self.tensors if shape in (None, t.shape)]
        tensor = self.recent(fitting) if fitting else self.fill(self.empty(shape, dynamic))
        return tensor if shape is None else self.cast(tensor, dynamic)

    def pick_like(self, tensor):
        return self.pick(tensor.shape, tensor.dynamic)

    def cast(self, tensor, dynamic):
        result = self.fresh(tensor.shape, dynamic)
        if result.type == tensor.type:
            return tensor
        text = f"{result} = tensor.cast {tensor} : {tensor.type} to {result.type}"
        self.lines.append(text)
        return result

    def same_size(self, tensor, like):
        """`tensor`, in a way that shows a loop that it has the sizes of `like`."""
        if not like.dynamic:
            return tensor
        return self.define(
            self.like(like),
            f"linalg.copy ins({typed([tensor])}) outs({typed([like])}) -> {like.type}",
        )

    def empty(self, shape, dynamic=False):
        result = self.fresh(shape, dynamic)
        fitting = [e for e in self.empties if e.type == result.type and e.shape == result.shape]
        if fitting and self.rng.random() < 0.7:
            return self.rng.choice(fitting)
        sizes = join(f"%c{n}" for n in shape) if dynamic else ""
        self.lines.append(f"{result} = tensor.empty({sizes}) : {result.type}")
        self.empties.append(result)
        return result

    def init(self, shape, dynamic=False):
        return (self.empty if self.rng.random() < 0.4 else self.pick)(tuple(shape), dynamic)

    def indices(self, tensor):
        return join(self.rng.choice(self.bits) if n > 1 else "%c0" for n in tensor.shape)

    def number(self, tensor=None):
        if not tensor and self.rng.random() < 0.5:
            return self.scalar(f"arith.constant {self.rng.randint(-99, 99)} : i32")
        tensor = tensor or self.recent(self.tensors)
        return self.scalar(f"tensor.extract {tensor}[{self.indices(tensor)}] : {tensor.type}")

    def condition(self):
        return self.scalar(f"arith.cmpi slt, {self.number()}, {self.number()} : i32")

    def window(self, whole, first=None):
        """The text of a slice, and a tensor of its type. `first` fixes the row and its height."""
        offsets, sizes, strides = [], [], []
        for extent in whole.shape:
            size = self.rng.choice([n for n in (1, 2, 2, 4, extent) if n <= extent])
            stride = 2 if extent >= 2 * size and self.rng.random() < 0.15 else 1
            room = extent - (size - 1) * stride - 1
            choices = [0, room, *(self.bits[-2:] if room else [])]
            offsets.append(self.rng.choice(choices))
            sizes.append(size)
            strides.append(stride)
        if first:
            offsets[0], sizes[0], strides[0] = *first, 1
        dynamic = self.rng.random() < 0.2
        shape = [n for n in sizes if n > 1 or dynamic or self.rng.random() < 0.3]
        sizes = [f"%c{n}" for n in sizes] if dynamic else sizes
        return f"[{join(offsets)}] [{join(sizes)}] [{join(strides)}]", self.fresh(shape, dynamic)

    def grow(self, count):
        steps = [self.fill, self.generic, self.generic, self.generic, self.transpose, self.insert]
        steps += [self.extract_slice, self.insert_slice, self.update_slice, self.update_slice]
        steps += [self.pad, self.reshape, self.select, self.constant, self.materialize]
        steps += [self.elementwise, self.pack, self.swizzle, self.matmul]
        if self.depth < 3:
            steps += [self.loop, self.loop, self.forall, self.forall, self.branch, self.repeat]
        if self.callees:
            steps.append(self.call)
        for _ in range(count):
            self.rng.choice(steps)()

    def nested(self, arguments, finish, bit=None):
        """Writes a region's ops, and then has `finish` write its terminator."""
        outer = self.tensors, self.empties, self.bits
        self.tensors, self.empties = self.tensors + list(arguments), list(self.empties)
        self.bits = self.bits + ([bit] if bit else [])
        self.depth += 1
        self.grow(self.rng.choice([0, 0, 1, 2, 3]))
        finish()
        self.depth -= 1
        self.tensors, self.empties, self.bits = outer

    def fill(self, init=None):
        init = init or self.init(self.pick().shape, self.rng.random() < 0.2)
        text = f"linalg.fill ins({self.number()} : i32) outs({typed([init])}) -> {init.type}"
        return self.define(self.like(init), text)

    def generic(self, first=None, value=None):
        rng = self.rng
        first = first or self.pick()
        rank, reads = len(first.shape), rng.random() < 0.6
        choose = self.pick if reads else self.init
        inits = [first] + [choose(first.shape) for _ in range(rng.random() < 0.2)]
        inputs = [self.pick_like(first) for _ in range(rng.randint(1, 2))]
        loops = [f"d{i}" for i in range(rank)]
        maps = [loops] * len(inputs + inits)
        if first.shape == first.shape[::-1] and rng.random() < 0.4:
            maps[0] = loops[::-1]
        results = [self.like(init) for init in inits]
        names = [self.fresh().name for _ in maps]
        self.lines.append(
            f"{join(results)} = linalg.generic {{indexing_maps = "
            f"[{join(f'affine_map<({join(loops)}) -> ({join(m)})>' for m in maps)}], "
            f"iterator_types = [{join([PARALLEL] * rank)}]}} "
            f"ins({typed(inputs)}) outs({typed(inits)}) {{\n"
            f"^bb0({join(f'{name}: i32' for name in names)}):"
        )
        value = value or self.number()
        for name in names if reads else names[: len(inputs)]:
            tripled = self.scalar(
                f"arith.muli {value}, {self.scalar('arith.constant 3 : i32')} : i32"
            )
            value = self.scalar(f"arith.addi {tripled}, {name} : i32")
        yielded = [value, names[0]][: len(inits)]
        self.lines.append(f"linalg.yield {join(yielded)} : {join(['i32'] * len(inits))}")
        self.lines.append(f"}} -> ({types(results)})")
        self.tensors += results[::-1]
        return results[0]

    def transpose(self):
        source = self.pick()
        init = self.init(source.shape[::-1], source.dynamic)
        order = list(range(len(source.shape)))[::-1]
        text = (
            f"linalg.transpose ins({typed([source])}) outs({typed([init])}) permutation = {order}"
        )
        self.define(self.like(init), text)

    def matmul(self):
        a, b, c = (self.pick((4, 4)) for _ in range(3))
        self.define(
            self.like(c), f"linalg.matmul ins({typed([a, b])}) outs({typed([c])}) -> {c.type}"
        )

    def insert(self):
        dest = self.pick()
        text = f"tensor.insert {self.number()} into {dest}[{self.indices(dest)}] : {dest.type}"
        self.define(self.like(dest), text)

    def extract_slice(self, whole=None, window=None):
        whole = whole or self.pick()
        where, part = window or self.window(whole)
        text = f"tensor.extract_slice {whole}{where} : {whole.type} to {part.type}"
        return self.define(self.like(part), text)

    def insert_slice(self, whole=None, window=None):
        whole = whole or self.pick()
        where, part = window or self.window(whole)
        source = self.pick_like(part)
        text = f"tensor.insert_slice {source} into {whole}{where} : {part.type} into {whole.type}"
        self.define(self.like(whole), text)

    def update_slice(self):
        whole = self.pick()
        window = self.window(whole)
        self.generic(self.extract_slice(whole, window))
        self.grow(self.rng.random() < 0.4)
        self.insert_slice(whole, window)

    def pad(self):
        source = self.pick()
        low = [self.rng.randint(0, max(0, 4 - n)) for n in source.shape]
        high = [max(0, 4 - n - before) for n, before in zip(source.shape, low, strict=True)]
        result = self.fresh([max(4, n) for n in source.shape], source.dynamic)
        names = [self.fresh().name for _ in low]
        padding = self.number()
        self.lines.append(f"{result} = tensor.pad {source} low{low} high{high} {{")
        self.lines.append(f"^bb0({join(f'{name}: index' for name in names)}):")
        if names and self.rng.random() < 0.3:
            padding = self.scalar(f"arith.index_cast {names[-1]} : index to i32")
        self.lines.append(f"tensor.yield {padding} : i32\n}} : {source.type} to {result.type}")
        self.tensors.append(result)

    def reshape(self):
        source = self.pick()
        if len(source.shape) == 2:
            flat = self.fresh([math.prod(source.shape)], source.dynamic)
            self.define(
                flat, f"tensor.collapse_shape {source} [[0, 1]] : {source.type} into {flat.type}"
            )
        elif len(source.shape) == 1:
            rows = self.rng.choice([n for n in (1, 2, 4) if source.shape[0] % n == 0])
            self.expand(source, (rows, source.shape[0] // rows))

    def expand(self, source, shape):
        result = self.fresh(shape, source.dynamic)
        sizes = join(f"%c{n}" if source.dynamic else n for n in shape)
        text = f"{source} [[0, 1]] output_shape [{sizes}] : {source.type} into {result.type}"
        return self.define(result, f"tensor.expand_shape {text}")

    def swizzle(self):
        source, flat = self.pick((4, 4)), self.fresh((16,))
        hint = f"{self.empty((16,))}[#iree_codegen.xor_shuffle<4, 1>]"
        self.lines.append(f"{flat} = iree_codegen.swizzle_hint {hint} : {flat.type}")
        init = self.expand(flat, (4, 4))
        self.tensors.remove(init)
        self.define(
            self.like(init),
            f"linalg.copy ins({typed([source])}) outs({typed([init])}) -> {init.type}",
        )

    def select(self):
        first = self.pick()
        text = f"arith.select {self.condition()}, {first}, {self.pick_like(first)} : {first.type}"
        self.define(self.like(first), text)

    def elementwise(self):
        first = self.pick()
        self.define(self.like(first), f"arith.subi {first}, {self.pick_like(first)} : {first.type}")

    def constant(self):
        result = self.fresh(self.rng.choice(SHAPES))
        start = self.rng.randint(-99, 99)
        elements = np.arange(start, start + math.prod(result.shape)).reshape(result.shape).tolist()
        value = self.rng.choice([start, elements])
        self.define(result, f"arith.constant dense<{value}> : {result.type}")

    def materialize(self):
        source = self.pick()
        dest = self.init(source.shape, source.dynamic)
        text = f"{source} in {dest} : ({source.type}, {dest.type}) -> {dest.type}"
        self.define(self.like(dest), f"bufferization.materialize_in_destination {text}")

    def pack(self):
        source = self.pick(self.rng.choice(SHAPES[:4]))
        rows, columns = source.shape
        packed = self.fresh((math.ceil(columns / 3), rows // 2, 3, 2))
        layout = "outer_dims_perm = [1, 0] inner_dims_pos = [1, 0] inner_tiles = [3, 2]"
        self.lines.append(
            f"{packed} = linalg.pack {source} padding_value({self.number()} : i32) {layout} "
            f"into {self.empty(packed.shape)} : {source.type} -> {packed.type}"
        )
        # Unpacking to more columns shows the padding.
        dest = self.init((rows, self.rng.choice([columns, packed.shape[0] * 3])))
        text = f"linalg.unpack {packed} {layout} into {dest} : {packed.type} -> {dest.type}"
        self.define(self.like(dest), text)

    def call(self):
        callee = self.rng.choice(self.callees)
        operands = [self.pick_like(argument) for argument in callee.arguments]
        results = [self.like(result) for result in callee.results]
        signature = f"({types(operands)}) -> ({types(results)})"
        self.lines.append(
            f"{join(results)} = func.call @{callee.name}({join(operands)}) : {signature}"
        )
        self.tensors += results

    def carry(self):
        """The inits, arguments and results of a loop, and the text that binds the first two."""
        inits = [self.pick() for _ in range(self.rng.randint(1, 2))]
        inits += [self.pick_like(inits[0]) for _ in range(self.rng.randint(0, 1))]
        arguments, results = ([self.like(init) for init in inits] for _ in range(2))
        return (
            inits,
            arguments,
            results,
            join(f"{a} = {init}" for a, init in zip(arguments, inits, strict=True)),
        )

    def next_values(self, arguments):
        return [self.same_size(self.pick_like(a), a) for a in arguments]

    def loop(self):
        _, arguments, results, bound = self.carry()
        counter, trips = self.fresh().name, self.rng.choice([0, 2, 3, 3])
        self.lines.append(
            f"{join(results)} = scf.for {counter} = %c0 to %c{trips} step %c1 "
            f"iter_args({bound}) -> ({types(results)}) {{"
        )
        bit = self.scalar(f"affine.apply affine_map<(i) -> (i mod 2)>({counter})")
        self.nested(
            arguments,
            lambda: self.lines.append(f"scf.yield {typed(self.next_values(arguments))}\n}}"),
            bit,
        )
        self.tensors += results

    def repeat(self):
        inits, arguments, _, bound = self.carry()
        shapes = [self.rng.choice(arguments) for _ in range(self.rng.randint(1, 2))]
        passed, results = ([self.like(shape) for shape in shapes] for _ in range(2))
        counter, later, last = (self.fresh().name for _ in range(3))
        self.lines.append(
            f"{last}, {join(results)} = scf.while ({counter} = %c0, {bound}) : "
            f"(index, {types(arguments)}) -> (index, {types(results)}) {{"
        )

        def test():
            values = self.next_values(shapes)
            more = self.scalar(f"arith.cmpi ult, {counter}, %c{self.rng.randint(0, 2)} : index")
            self.lines.append(
                f"scf.condition({more}) {counter}, {join(values)} : index, {types(values)}"
            )

        def step():
            values = self.next_values(inits)
            following = self.scalar(f"arith.addi {later}, %c1 : index")
            self.lines.append(f"scf.yield {following}, {join(values)} : index, {types(values)}\n}}")

        self.nested(arguments, test)
        self.lines.append(
            f"}} do {{\n^bb0({later}: index, {join(f'{p}: {p.type}' for p in passed)}):"
        )
        self.nested(passed, step)
        self.tensors += results

    def branch(self):
        results = [self.like(self.pick()) for _ in range(self.rng.randint(1, 2))]
        self.lines.append(f"{join(results)} = scf.if {self.condition()} -> ({types(results)}) {{")
        for closing in ("} else {", "}"):
            self.nested(
                [],
                lambda: self.lines.append(
                    f"scf.yield {typed([self.pick_like(r) for r in results])}"
                ),
            )
            self.lines.append(closing)
        self.tensors += results

    def forall(self):
        inits = [
            self.pick(self.rng.choice(SHAPES), self.rng.random() < 0.2)
            for _ in range(self.rng.randint(1, 2))
        ]
        shared, results = ([self.like(init) for init in inits] for _ in range(2))
        counter = self.fresh().name
        bound = join(f"{out} = {init}" for out, init in zip(shared, inits, strict=True))
        self.lines.append(
            f"{join(results)} = scf.forall ({counter}) in (2) "
            f"shared_outs({bound}) -> ({types(results)}) {{"
        )
        outer, empties, windows = list(self.tensors), list(self.empties), []
        for out in shared:
            height = out.shape[0] // 2
            row = self.scalar(f"affine.apply affine_map<(i) -> (i * {height})>({counter})")
            windows.append(self.window(out, (row, height)))
            self.extract_slice(out, windows[-1])

        def finish():
            sources = [self.pick_like(part) for _, part in windows]
            self.lines.append("scf.forall.in_parallel {")
            for source, out, (where, _) in zip(sources, shared, windows, strict=True):
                text = f"{source} into {out}{where} : {source.type} into {out.type}"
                self.lines.append(f"tensor.parallel_insert_slice {text}")
            self.lines.append(f"}}\n}}{self.rng.choice(MAPPINGS)}")

        reads_one, sees_all = self.rng.random() < 0.3, self.rng.random() < 0.15
        self.lines += [RACY] * (reads_one or sees_all)
        if reads_one:
            self.generic(self.pick_like(windows[-1][1]), self.number(shared[-1]))
        self.nested(shared if sees_all else [], finish, counter)
        self.tensors, self.empties = outer + results, empties


def random_tensor_program(rng):
    callees = [Function(rng, "callee")] if rng.random() < 0.3 else []
    main = Function(rng, "main", callees)
    before = "".join(function("private @callee", f.arguments, f.lines, f.results) for f in callees)
    return before + program(main.arguments, main.lines, main.results)
