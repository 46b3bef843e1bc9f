"""A function around one structured op, on tensors or on views of buffers."""

from dataclasses import dataclass, field

from .text import (
    NOT_FOR_MLIR,
    Value,
    dims,
    function,
    join,
    program,
    random_swizzle,
    row_major,
    shaped,
    shuffled,
    strided,
    typed,
    types,
)

# The loops of each operand. Those that the init lacks are reductions.
CONTRACTIONS = {
    "matmul": [[0, 2], [2, 1], [0, 1]],
    "batch_matmul": [[0, 1, 3], [0, 3, 2], [0, 1, 2]],
    "matvec": [[0, 1], [1], [0]],
    "vecmat": [[1], [1, 0], [0]],
    "dot": [[0], [0], []],
    "batch_matvec": [[0, 1, 2], [0, 2], [0, 1]],
    "batch_reduce_matmul": [[0, 1, 3], [0, 3, 2], [1, 2]],
    "mmt4d": [[0, 2, 3, 5], [1, 2, 4, 5], [0, 1, 3, 4]],
    "contract": [[3, 1, 0], [2, 0, 3], [2, 1]],
}
# The same, where a pair is the loop over the windows and the loop within a window.
WINDOW_OPS = {
    "conv_1d_nwc_wcf": [[0, (1, 3), 4], [3, 4, 2], [0, 1, 2]],
    "conv_1d_ncw_fcw": [[0, 3, (2, 4)], [1, 3, 4], [0, 1, 2]],
    "depthwise_conv_2d_nchw_chw": [[0, 3, (1, 4), (2, 5)], [3, 4, 5], [0, 3, 1, 2]],
    "pooling_nwc_max": [[0, (1, 3), 2], [3], [0, 1, 2]],
    "pooling_ncw_sum": [[0, 1, (2, 3)], [3], [0, 1, 2]],
    "pooling_nhwc_min": [[0, (1, 4), (2, 5), 3], [4, 5], [0, 1, 2, 3]],
}
# Each makes %new of the term %t and the init %acc. The order of iterations matters to the last.
COMBINERS = {
    "i": ["addi %acc, %t"] * 4
    + ["maxsi %t, %acc", "minui %acc, %t", "muli %acc, %t", "andi %t, %acc", "subi %acc, %t"]
    + ["xori %t, %x", "subi %t, %acc"],
    "f": ["addf %acc, %t"] * 4
    + ["maximumf %acc, %t", "minnumf %t, %acc", "subf %acc, %t", "addf %t, %x"],
}
COPY_CONFIGS = ["derived_thread_config", "use_global_load_dma"]
TERMS = {
    "i": ["muli", "muli", "addi", "xori", "divsi", "minsi"],
    "f": ["mulf", "mulf", "addf", "subf", "maximumf"],
}


@dataclass
class Op:
    name: str
    ranges: list
    parallel: list
    # For each dimension of each operand: an index expression, and the extent that it needs.
    indices: list
    element: str
    num_inits: int = 1
    # The text before, and after, the operands.
    prefix: str = ""
    suffix: str = ""
    shows_results: bool = True
    # The operand that is a plain number, if one is.
    scalar: int = -1
    # Whether the function computes an index for the schedule to tile by.
    has_size: bool = False
    # Whether the op writes every element of its only init, and reads none.
    overwrites_init: bool = False

    def shape(self, operand):
        return [extent for _, extent in self.indices[operand]]

    def maps(self):
        loops = dims(range(len(self.ranges)))
        return join(f"affine_map<{loops} -> ({join(e for e, _ in o)})>" for o in self.indices)


def random_ranges(rng, rank):
    largest = [9, 9, 8, 7, 4, 3, 3][rank]
    return [0 if rng.random() < 0.02 else rng.randint(1, largest) for _ in range(rank)]


def plain(ranges, *operands):
    return [[(f"d{i}", ranges[i]) for i in loops] for loops in operands]


def odd_indices(rng, ranges, loops, odds):
    """Like `plain` for one operand, with windows, strides, reversals and repeats among them."""
    indices = []
    for i in loops:
        j = rng.randrange(len(ranges))
        n, m = ranges[i], ranges[j]
        choices = [
            (f"d{i} + d{j}", n + m - 1),
            (f"d{i} * 2 + 1", 2 * n),
            (f"d{i} * {m} + d{j}", n * m),
            (f"d{i} floordiv 2", (n + 1) // 2),
            (f"d{i} mod 2", 2),
            (f"{n - 1} - d{i}", n),
            (f"{2 * n} - d{i} * 2", 2 * n + 2),
            (f"d{i} - d{j} + {m - 1}", n + m - 1),
            ("1", 2),
            (f"d{j}", m),
        ]
        is_odd = rng.random() < odds and 0 not in ranges
        indices.append(rng.choice(choices) if is_odd else (f"d{i}", n))
    return indices


def random_body(rng, element, rank, num_inits=1):
    """The lines that turn %x, %y and the inits %acc and %other into the yielded values."""
    kind = "i" if element[0] == "i" else "f"
    lines, first = [], "%x"
    if rank and rng.random() < 0.35:
        number = element if kind == "i" else "i32"
        lines += [f"%i = linalg.index {rng.randrange(rank)} : index"]
        lines += [f"%n = arith.index_cast %i : index to {number}"]
        lines += [f"%f = arith.sitofp %n : i32 to {element}"] * (kind == "f")
        lines += [f"%u = arith.add{kind} %x, {'%n' if kind == 'i' else '%f'} : {element}"]
        first = "%u"
    lines.append(f"%t = arith.{rng.choice(TERMS[kind])} {first}, %y : {element}")
    lines.append(f"%new = arith.{rng.choice(COMBINERS[kind])} : {element}")
    if num_inits == 2:
        lines.append(
            f"%more = arith.add{kind} %other, {rng.choice(['%x'] * 4 + ['%acc'])} : {element}"
        )
    yielded = ["%new", "%more"][:num_inits]
    return "\n".join([*lines, f"linalg.yield {join(yielded)} : {join([element] * num_inits)}"])


def block_arguments(element, count):
    return join(f"{name}: {element}" for name in ["%x", "%y", "%acc", "%other"][:count])


def random_generic(rng, rank, element):
    ranges = random_ranges(rng, rank)
    parallel = [rng.random() < 0.75 for _ in ranges]
    kept = [i for i in shuffled(rng, rank) if parallel[i]]
    inits = [odd_indices(rng, ranges, kept, 0.04)]
    inits += plain(ranges, rng.sample(kept, len(kept))) * (rng.random() < 0.15)
    second = odd_indices(rng, ranges, shuffled(rng, rank)[: rng.randint(0, rank)], 0.2)
    indices = [*plain(ranges, shuffled(rng, rank)), second, *inits]
    op = Op("generic", ranges, parallel, indices, element, len(inits))
    op.scalar = 1 if not second and rng.random() < 0.5 else -1
    body = random_body(rng, element, rank, len(inits))
    if "%acc" not in body and (0 in ranges or inits[0] != plain(ranges, kept)[0]):
        body += f"\n{NOT_FOR_MLIR}it drops the elements of an unread init that are not written."
    else:
        op.overwrites_init = "%acc" not in body and len(inits) == 1
    op.suffix = f"{{\n^bb0({block_arguments(element, len(indices))}):\n{body}\n}}"
    return op


def random_contraction(rng, element):
    name = rng.choice(["matmul", "matmul", *CONTRACTIONS])
    operands = CONTRACTIONS[name]
    rank = max(map(max, operands[:2])) + 1
    is_transposed = name in ("matmul", "batch_matmul") and rng.random() < 0.25
    if is_transposed:
        operands = [[*operands[0][:-2], *operands[0][:-3:-1]], *operands[1:]]
    ranges = random_ranges(rng, rank)
    parallel = [i in operands[2] for i in range(rank)]
    op = Op(name, ranges, parallel, plain(ranges, *operands), element)
    op.prefix = f"indexing_maps = [{op.maps()}]" if is_transposed or name == "contract" else ""
    return op


def random_window_op(rng, element):
    name = rng.choice(list(WINDOW_OPS))
    image, window, init = WINDOW_OPS[name]
    ranges = [max(size, 1) for size in random_ranges(rng, len({*window, *init}))]
    indices, strides, dilations = [], [], []
    for loops in image:
        if isinstance(loops, int):
            indices.append((f"d{loops}", ranges[loops]))
            continue
        (start, tap), stride, dilation = loops, rng.randint(1, 3), rng.randint(1, 2)
        last = (ranges[start] - 1) * stride + (ranges[tap] - 1) * dilation
        indices.append((f"d{start} * {stride} + d{tap} * {dilation}", last + rng.randint(1, 2)))
        strides.append(stride)
        dilations.append(dilation)
    parallel = [i in init for i in range(len(ranges))]
    op = Op(name, ranges, parallel, [indices, *plain(ranges, window, init)], element)
    type_ = f"tensor<{len(strides)}xi64>"
    op.prefix = (
        f"{{strides = dense<{strides}> : {type_}, dilations = dense<{dilations}> : {type_}}}"
    )
    return op


def random_elementwise_op(rng, rank, element):
    ranges, loops = random_ranges(rng, rank), list(range(rank))
    kind = rng.choice(["add", "sub", "mul", "div"])
    op = Op(kind, ranges, [True] * rank, plain(ranges, loops, loops, loops), element)
    if rng.random() < 0.5:
        broadcast = shuffled(rng, rank)[: rng.randint(0, rank)]
        op.name, op.indices = "elementwise", plain(ranges, shuffled(rng, rank), broadcast, loops)
        op.prefix = f"kind=#linalg.elementwise_kind<{kind}> indexing_maps = [{op.maps()}]"
    op.overwrites_init = True
    return op


def random_op(rng):
    element = rng.choice(["i32"] * 5 + ["f32"] * 3 + ["i8", "i64", "f16", "bf16", "f64"])
    rank = rng.choice([0, 1, 1, 2, 2, 2, 3, 3, 3, 4, 5, 6])
    weights = {"generic": 10, "contraction": 6, "window": 3, "elementwise": 2, "transpose": 3}
    weights |= {"copy": 1, "broadcast": 1, "map": 1, "reduce": 1, "fill": 0.5}
    name = rng.choices(list(weights), list(weights.values()))[0]
    if name == "generic":
        return random_generic(rng, rank, element)
    if name == "contraction":
        return random_contraction(rng, element)
    if name == "window":
        return random_window_op(rng, element)
    if name == "elementwise":
        return random_elementwise_op(rng, rank, element)

    ranges, loops = random_ranges(rng, rank), list(range(rank))
    some = sorted(rng.sample(loops, rng.randint(0, rank)))
    rest = [i for i in loops if i not in some]
    op = Op(name, ranges, [True] * rank, [], element, shows_results=name in ("copy", "fill"))
    op.overwrites_init = name not in ("map", "reduce")
    operands = [loops, loops]
    if name == "transpose":
        order = shuffled(rng, rank)
        operands[0], op.suffix = [order.index(i) for i in loops], f"permutation = {order}"
    elif name == "broadcast":
        operands[0], op.suffix = rest, f"dimensions = {some}"
    elif name == "fill":
        operands[0], op.scalar = [], 0
    elif name == "map":
        operands.append(loops)
        op.suffix = f"({block_arguments(element, 3)}) {{\n{random_body(rng, element, rank)}\n}}"
    elif name == "reduce":
        operands[1], op.parallel = rest, [i in rest for i in loops]
        combiner = rng.choice(["addi", "maxsi"] if element[0] == "i" else ["addf", "minimumf"])
        op.prefix, op.suffix = f"{{ arith.{combiner} }}", f"dimensions = {some}"
    op.indices = plain(ranges, *operands)
    return op


def random_config(rng, num_operands):
    """Asks for copies of some operands, of which some are swizzled."""
    operands = sorted(rng.sample(range(num_operands), rng.randint(1, 2)))
    copies = [f"#iree_gpu.{rng.choice(COPY_CONFIGS)}" for _ in operands]
    kinds = join(
        f"#iree_gpu.swizzle_operand<copy_config = {copy}, swizzle = {random_swizzle(rng)}>"
        if rng.random() < 0.7
        else copy
        for copy in copies
    )
    entries = f"promote_operands = {operands}, promotion_types = [{kinds}]"
    return f"lowering_config = #iree_gpu.lowering_config<{{{entries}}}>"


@dataclass
class Payload:
    """Makes the operands of an op from the function's arguments."""

    rng: object
    op: Op
    kind: str
    # The odds that a size is dynamic.
    unknown: float
    arguments: list = field(default_factory=list)
    lines: list = field(default_factory=list)
    callees: list = field(default_factory=list)

    def define(self, text, type_):
        self.lines.append(f"%v{len(self.lines)} = {text}{type_}")
        return Value(f"%v{len(self.lines) - 1}", type_)

    def spell(self, shape, layout=""):
        return shaped(self.kind, shape, self.op.element, layout)

    def hide(self, count):
        return [self.rng.random() < self.unknown for _ in range(count)]

    def argument(self, shape, hidden=None):
        known = ["?" if hidden and hidden[i] else n for i, n in enumerate(shape)]
        self.arguments.append(
            Value(f"%a{len(self.arguments)}", self.spell(known), self.spell(shape))
        )
        return self.arguments[-1]

    def window(self, whole, whole_shape, shape, offsets, steps, dropped=0):
        """A slice of a static argument, less the first `dropped` dimensions."""
        where = f"{offsets} {[1] * dropped + shape} {steps}"
        if self.kind == "tensor":
            return self.define(
                f"tensor.extract_slice {whole}{where} : {whole.type} to ", self.spell(shape)
            )
        strides = row_major(whole_shape)
        offset = sum(o * s for o, s in zip(offsets, strides, strict=True))
        layout = strided([s * k for s, k in zip(strides, steps, strict=True)][dropped:], offset)
        return self.define(
            f"memref.subview {whole}{where} : {whole.type} to ", self.spell(shape, layout)
        )

    def sliced(self, shape):
        dropped = self.rng.randint(0, 1)
        sizes = [1] * dropped + shape
        offsets = [self.rng.randint(0, len(shape) < 4) for _ in sizes]
        steps = [self.rng.choice([1, 1, 2]) if len(shape) < 4 else 1 for _ in sizes]
        whole = [o + n * k for o, n, k in zip(offsets, sizes, steps, strict=True)]
        return self.window(self.argument(whole), whole, shape, offsets, steps, dropped)

    def transposed(self, shape):
        order = shuffled(self.rng, len(shape))
        before = [shape[order.index(i)] for i in range(len(shape))]
        source = self.argument(before)
        if self.kind == "memref":
            layout = strided([row_major(before)[i] for i in order])
            text = f"{source} {dims(range(len(shape)))} -> {dims(order)} : {source.type} to "
            return self.define(f"memref.transpose {text}", self.spell(shape, layout))
        empty = self.define("tensor.empty() : ", self.spell(shape))
        text = f"ins({typed([source])}) outs({typed([empty])}) permutation = {order}"
        return Value(self.define(f"linalg.transpose {text}", "").name, empty.type)

    def shared(self, first, second):
        """Two operands in one buffer: the same view, shifted ones, or ones that are apart."""
        shifts = [self.rng.choice([0, 0, 1, n]) if i == 0 else 0 for i, n in enumerate(first)]
        whole = [max(n, m + k) for n, m, k in zip(first, second, shifts, strict=True)]
        buffer, zeros, ones = self.argument(whole), [0] * len(whole), [1] * len(whole)
        return [
            self.window(buffer, whole, first, zeros, ones),
            self.window(buffer, whole, second, shifts, ones),
        ]

    def operands(self):
        op, rng = self.op, self.rng
        shapes = [op.shape(i) for i in range(len(op.indices))]
        # These ops need their operands' types to agree, even in which sizes are dynamic.
        if op.name in ("transpose", "broadcast", "map", "reduce") and self.unknown:
            hidden = self.hide(len(op.ranges))
            return [
                self.argument(shape, [hidden[int(index[1:])] for index, _ in indices])
                for shape, indices in zip(shapes, op.indices, strict=True)
            ]
        made = {}
        is_filled = all(0 not in shape for shape in shapes)
        if op.scalar >= 0:
            made[op.scalar] = Value("%number", op.element)
            self.arguments.append(made[op.scalar])
        if (
            is_filled
            and 0 not in made
            and len(shapes[0]) == len(shapes[-1])
            and rng.random() < 0.15
        ):
            made[0], made[len(shapes) - 1] = self.shared(shapes[0], shapes[-1])
        for i, shape in enumerate(shapes):
            choice = rng.random() if is_filled and shape else 1
            if i in made:
                continue
            if choice < 0.12:
                made[i] = self.sliced(shape)
            # A schedule finds its op by name, so there must be no other of that name.
            elif choice < 0.24 and (self.kind == "memref" or op.name != "transpose"):
                made[i] = self.transposed(shape)
            else:
                made[i] = self.argument(shape, self.hide(len(shape)))
        return [made[i] for i in range(len(shapes))]

    def apply(self, inputs, inits):
        op, prefix, attributes = self.op, self.op.prefix, []
        if op.name == "generic":
            kinds = join('"parallel"' if p else '"reduction"' for p in op.parallel)
            attributes += [f"indexing_maps = [{op.maps()}]", f"iterator_types = [{kinds}]"]
        if op.name in ("generic", *CONTRACTIONS) and self.rng.random() < 0.2:
            attributes.append(random_config(self.rng, len(op.indices)))
        prefix += f" {{{join(attributes)}}}" * bool(attributes)
        text = f"linalg.{op.name} {prefix} ins({typed(inputs)}) outs({typed(inits)}) {op.suffix}"
        if self.kind == "memref":
            self.lines.append(text)
            return []
        results = [Value(f"%r{i}", v.type, v.static) for i, v in enumerate(inits)]
        arrow = f" -> ({join(r.type for r in results)})" * op.shows_results
        self.lines.append(f"{join(results)} = {text}{arrow}")
        return results

    def repeat(self, inputs, inits):
        """The op inside a loop, which may be empty."""
        zero, one, count = (
            self.define(f"arith.constant {n} : ", "index")
            for n in (0, 1, self.rng.choice([0, 2, 2]))
        )
        loop = f"scf.for %round = {zero} to {count} step {one}"
        if self.kind == "memref":
            self.lines.append(loop + " {")
            self.apply(inputs, inits)
            self.lines.append("}")
            return []
        carried, results = (
            [Value(f"%{stem}{i}", v.type, v.static) for i, v in enumerate(inits)]
            for stem in ("carried", "last")
        )
        bound = join(f"{c} = {init}" for c, init in zip(carried, inits, strict=True))
        self.lines.append(
            f"{join(results)} = {loop} iter_args({bound}) -> ({join(r.type for r in results)}) {{"
        )
        self.lines.append(f"scf.yield {typed(self.apply(inputs, carried))}\n}}")
        return results

    def call(self, inputs, inits):
        """The op in a function of its own, where only the calls show how its operands overlap."""
        operands, caller_lines, self.lines = [*inputs, *inits], self.lines, []
        parameters = [Value(f"%p{i}", v.type, v.static) for i, v in enumerate(operands)]
        build = self.call if self.rng.random() < 0.3 else self.apply
        results = build(parameters[: len(inputs)], parameters[len(inputs) :])
        name = f"@callee{len(self.callees)}"
        self.callees.append(function(f"private {name}", parameters, self.lines, results))
        call = f"func.call {name}({join(operands)}) : ({types(operands)}) -> ({types(results)})"
        self.lines = [*caller_lines, f"{join(results)} = {call}" if results else call]
        return results

    def __str__(self):
        operands = self.operands()
        if self.op.has_size:
            self.arguments.append(Value("%wanted", "index"))
            self.lines.append("%size = arith.maxsi %wanted, %wanted {tile_size} : index")
        split = len(operands) - self.op.num_inits
        build = self.rng.choices([self.apply, self.repeat, self.call], [7, 1, 2])[0]
        if self.op.has_size and build == self.call:
            build = self.apply
        is_static_tensor = self.kind == "tensor" and "?" not in operands[-1].type
        may_be_empty = build == self.apply and self.op.overwrites_init and is_static_tensor
        if may_be_empty and self.rng.random() < 0.5:
            operands[-1] = self.define("tensor.empty() : ", operands[-1].type)
        results = build(operands[:split], operands[split:])
        return "".join(self.callees) + program(self.arguments, self.lines, results)


def random_payload(rng, op, kind):
    return str(Payload(rng, op, kind, unknown=rng.choice([0, 0, 0, 0.5, 1])))
