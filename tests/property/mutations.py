"""Small random changes to IR: to the types, sizes, attributes, operands and regions of one op."""

import copy
import itertools
import random
import re
from collections.abc import Callable

from definitions import definitions
from generic_ir import Block, Op, Value, split

DYNAMIC = str(-(2**63))
SIZES = ["0", "1", "1", "2", "3", "4", "8", "?", "?"]
SCALARS = [
    "i1", "i8", "i16", "i32", "i64", "si32", "ui8", "i0", "index", "index", "f8E5M2", "f16", "bf16",
    "f32", "f32", "f64", "tf32", "complex<f32>",
]  # fmt: skip
OTHER_TYPES = [
    "none", "tuple<i32>", "(i32) -> i32", "!gpu.async.token", "!transform.any_op",
    '!transform.op<"scf.for">', "!transform.any_value", "!transform.any_param",
    "!transform.param<i64>", "!transform.type", "!transform.affine_map",
]  # fmt: skip
SPACES = ["1", '"slow"', "#gpu.address_space<workgroup>", "#gpu.address_space<private>"]
MAPS = [
    "affine_map<() -> ()>", "affine_map<(i) -> (i)>", "affine_map<(i)[s] -> (i + s)>",
    "affine_map<(i, j) -> (j, i)>", "affine_map<(i, j) -> (i * 4 + j)>",
    "affine_map<(i, j) -> (i floordiv 2, j)>", "affine_map<(i, j, k) -> (i, k)>",
]  # fmt: skip
# Attributes to try, by a word in the summary of the constraint that they may meet.
ATTRIBUTES = {
    "unit": ["unit"],
    "bool": ["true", "false", "[true, false]", "array<i1: true>"],
    "integer": ["0", "1", "-1", "3", "64", "2 : i32", "[0, 1]", "[[1, 0]]", "[[0], [1, 2]]"],
    "index": ["0 : index", "32 : index"],
    "dense array": ["array<i64>", "array<i64: 1, 0>", "array<i64: 2, 4, 8>", "array<i32: 1, 2>"],
    "string": ['""', '"private"', '"nested"', '"none"', '["linalg.fill"]', '"text" : i32'],
    "symbol": ["@example", "@a::@b"],
    "type": ["f32", "[i32, f32]", "() -> ()"],
    "dictionary": ["{}", "{a}", "[{}]", "[{a.b = 1}, {}]", "[{a}]"],
    "map": [*MAPS, "[]", f"[{MAPS[1]}]"],
    "Mapping": [
        "[#gpu.thread<x>]", "[#gpu.block<y>, #gpu.block<x>]", "[#gpu.warp<x>, #gpu.warp<x>]",
        "[#gpu.lane<linear_dim_0>, #gpu.thread<x>]", "[#gpu.memory_space<private>]",
        "[#gpu.thread<linear_dim_0>, #gpu.mask<3>]", "[#gpu.thread<x>, #gpu.mask<1>]",
    ],
    "flags": ["#arith.fastmath<fast>", "#arith.fastmath<nnan,nsz>", "#arith.overflow<nuw>"],
    "convert": ["#linalg.type_fn<cast_unsigned>", "#linalg.type_fn<cast_signed>"],
    "elements": ["1.5 : f32", "dense<1> : tensor<2xi32>", "dense<[1.0, 2.0]> : vector<[2]xf32>"],
}  # fmt: skip
EXTRA_NAMES = [
    "note", "app.note", "linalg.note", "transform.note", "bufferization.note", "gpu.note",
    "transform.with_named_sequence", "transform.target_tag", "transform.readonly",
    "bufferization.writable", "bufferization.manual_deallocation", "gpu.container_module",
    "gpu.known_block_size", "sym_name",
]  # fmt: skip
TERMINATORS = ["func.return", "scf.yield", "linalg.yield", "transform.yield", "gpu.terminator"]
NUMBER = re.compile(r"(?<![\w.#-])-?\d+(?![\w.])")
SHAPED = re.compile(r"(tensor|memref|vector)<((?:(?:\d+|\[\d+\]|[?*])x)*)(.*)>")
SEGMENTS = "operandSegmentSizes"


def edit_list(rng: random.Random, items: list, make: Callable[[], object]) -> None:
    """Inserts, removes, repeats, swaps or replaces one item."""
    if not items or rng.random() < 0.15:
        items.insert(rng.randint(0, len(items)), make())
        return
    i, j = rng.randrange(len(items)), rng.randrange(len(items))
    match rng.randrange(6):
        case 0:
            del items[i]
        case 1:
            items.insert(i, items[j])
        case 2:
            items[i], items[j] = items[j], items[i]
        case _:
            items[i] = make()


def change_number(rng: random.Random, text: str) -> str:
    found = list(NUMBER.finditer(text))
    if not found:
        return text
    at = rng.choice(found)
    old = 4 if at[0] == DYNAMIC else int(at[0])
    unknown = "?" if "strided" in text else DYNAMIC if text.startswith("array<i64") else 0
    new = rng.choice([old + 1, old - 1, old * 2, 0, 1, 2, -1, unknown, unknown])
    return f"{text[: at.start()]}{new}{text[at.end() :]}"


def change_map(rng: random.Random, text: str) -> str:
    parts = re.fullmatch(r"affine_map<\((.*?)\)(.*?) -> \((.*)\)>", text)
    assert parts, text
    dims, symbols, results = split(parts[1]), parts[2], split(parts[3])

    def expression() -> str:
        a, b = rng.choices(dims or ["0"], k=2)
        return rng.choice([a, a, a, a, a, "0", "1", f"{a} + {b}", f"2 * {a}", f"3 - {a}",
                           f"{a} mod 2", f"{a} floordiv 2"])  # fmt: skip

    match rng.randrange(8):
        case 0:
            dims.append(f"x{len(dims)}")
        case 1:
            symbols = "[s0]"
        case _:
            edit_list(rng, results, expression)
    return f"affine_map<({', '.join(dims)}){symbols} -> ({', '.join(results)})>"


def random_layout(rng: random.Random, sizes: list[str]) -> str:
    strides, stride = [], "1"
    for size in reversed(sizes):
        strides.insert(0, rng.choice([stride, stride, stride, "?", "2"]))
        stride = str(int(stride) * int(size)) if (stride + size).isdigit() else "?"
    if rng.random() < 0.7:
        return f"strided<[{', '.join(strides)}], offset: {rng.choice('004?')}>"
    dims = ", ".join(f"d{i}" for i in range(len(sizes)))
    terms = [f"d{i} * {step.replace('?', 's0')}" for i, step in enumerate(strides)]
    linear = f"affine_map<({dims}){'[s0]' * ('?' in strides)} -> ({' + '.join(terms) or 0})>"
    return rng.choice([linear, change_map(rng, f"affine_map<({dims}) -> ({dims})>")])


def change_type(rng: random.Random, text: str) -> str:
    shaped = SHAPED.fullmatch(text)
    if rng.random() < (0.7 if text[0] == "!" else 0.04):
        return rng.choice(OTHER_TYPES)
    if not shaped:
        wrapper = rng.choice(["_"] * 6 + ["vector<4x_>", "vector<_>", "tensor<?x_>", "memref<4x_>"])
        return wrapper.replace("_", text if wrapper != "_" and text in SCALARS else
                               rng.choice(SCALARS))  # fmt: skip
    kind, sizes, (element, *rest) = shaped[1], shaped[2].split("x")[:-1], split(shaped[3])
    match rng.randrange(14):
        case 0:
            return element
        case 1:
            kind, rest = rng.choice(["tensor", "memref", "vector"]), []
        case 2 | 3:
            element = rng.choice([*SCALARS, "vector<4xf32>"])
        case 4:
            sizes, rest = ["*"], []
        case 5:
            rest = [*rest, rng.choice(SPACES)] if rng.randrange(2) else rest[:-1]
        case 6 | 7 | 8 if kind == "memref":
            layout = random_layout(rng, sizes)
            rest = split(change_number(rng, ", ".join(rest))) if rest else [layout]
        case _:
            choices = ["1", "2", "4", "8", "[1]", "[4]"] if kind == "vector" else SIZES
            edit_list(rng, sizes, lambda: rng.choice(choices))
    return f"{kind}<{''.join(size + 'x' for size in sizes)}{', '.join([element, *rest])}>"


def any_attribute(rng: random.Random, summary: str = "") -> str:
    fitting = [choices for word, choices in ATTRIBUTES.items() if word in summary]
    return rng.choice(rng.choice(fitting or list(ATTRIBUTES.values())))


def change_attribute(rng: random.Random, text: str) -> str:
    if text.startswith("affine_map"):
        return change_map(rng, text)
    if text.startswith("["):
        items = split(text[1:-1])
        if items and rng.randrange(2):
            i = rng.randrange(len(items))
            items[i] = change_attribute(rng, items[i])
        else:
            edit_list(rng, items, lambda: change_attribute(rng, rng.choice(items or ["0"])))
        return f"[{', '.join(items)}]"
    if (array := re.fullmatch(r"array<(\w+):?(.*)>", text)) and rng.randrange(2):
        items = split(array[2])
        edit_list(rng, items, lambda: "true" if array[1] == "i1" else str(rng.randrange(4)))
        return f"array<{array[1]}{': ' * bool(items)}{', '.join(items)}>"
    for a, b in [("parallel", "reduction"), ("<x>", "<linear_dim_0>"), ("readonly", "consumed")]:
        if a in text or b in text:
            return text.replace(a, b) if a in text else text.replace(b, a)
    typed = split(text, ":")
    if len(typed) == 2 and text[0] != "@" and rng.random() < 0.4:
        return f"{typed[0]} : {change_type(rng, typed[1])}"
    return change_number(rng, text) if NUMBER.search(text) else any_attribute(rng)


class Mutator:
    """Changes `op`, which is in `block`. Casts keep the ops around it well typed."""

    def __init__(self, rng: random.Random, module: Op, op: Op, block: Block):
        self.rng, self.module, self.op, self.block = rng, module, op, block
        self.names = (f"%m{rng.getrandbits(24)}_{i}" for i in itertools.count())

    def mutate(self) -> None:
        op, typed = self.op, bool(self.op.operands or self.op.results)
        weights = {
            self.retype_one: 5 * typed,
            self.retype_alike: 4 * typed,
            self.replace_throughout: 3,
            self.change_property: 6 * bool(op.properties),
            self.set_property: 2,
            self.add_extra_attribute: 0.5,
            self.change_operands: 2,
            self.change_results: 1,
            self.change_regions: 2 if op.regions else 0.2,
            self.change_block: 4 * bool(op.blocks()),
            self.change_successors: 3 if op.successors else 0.1,
            self.move: 1,
        }
        self.rng.choices(list(weights), list(weights.values()))[0]()

    def define(self, type_: str, name: str = "", ops: list[Op] | None = None) -> Value:
        """A value, defined before the op or else at the start of `ops`."""
        value = Value(name or next(self.names), type_)
        cast = Op("builtin.unrealized_conversion_cast", results=[value])
        # Only steps may stand in a schedule, so a handle comes from the block.
        if type_[0] == "!" and not name and self.block.arguments and self.add_block_argument(value):
            return copy.copy(value)
        if ops is None:
            self.block.ops.insert(self.block.ops.index(self.op), cast)
        else:
            ops.insert(0, cast)
        return copy.copy(value)

    def add_block_argument(self, value: Value) -> bool:
        owner = next((op for op, _ in self.module.walk() if self.block in op.blocks()), None)
        if not owner or "function_type" not in owner.properties:
            return False
        self.block.arguments.append(value)
        inputs = ", ".join(argument.type for argument in self.block.arguments)
        results = split(owner.properties["function_type"], "->")[-1]
        owner.properties["function_type"] = f"({inputs}) -> {results}"
        owner.properties.pop("arg_attrs", None)
        return True

    def release(self, value: Value, ops: list[Op] | None = None) -> None:
        """Gives the users of a result or block argument a stand-in, so that it can change."""
        if any(use.name == value.name for op, _ in self.module.walk() for use in op.operands):
            self.define(value.type, value.name, ops)
        value.name = next(self.names)

    def any_type(self) -> str:
        near = [value.type for value in self.op.operands + self.op.results]
        return self.rng.choice([*near, "index", "f32", "tensor<4xf32>"])

    def retype(self, values: list[Value], type_: str) -> None:
        for value in values:
            if value in self.op.results:
                self.release(value)
            else:
                value.name = self.define(type_).name
            value.type = type_

    def retype_one(self) -> None:
        value = self.rng.choice(self.op.operands + self.op.results)
        self.retype([value], change_type(self.rng, value.type))

    def retype_alike(self) -> None:
        values = self.op.operands + self.op.results
        old = self.rng.choice(values).type
        self.retype([value for value in values if value.type == old], change_type(self.rng, old))

    def replace_throughout(self) -> None:
        """Changes a size, an element type or a kind of container wherever the file has it."""
        words = re.findall(r"(?<=[<x])\d+(?=x)|[if]\d+\b|index\b|tensor<|memref<", str(self.op))
        old = self.rng.choice(words or ["index"])
        if old.isdigit():
            new = self.rng.choice(SIZES)
            changes = [
                (rf"(?<=[<x]){old}(?=x)", new),
                (rf"(?<= ){old}\b", new.replace("?", DYNAMIC)),
            ]
        elif old.endswith("<"):
            changes = [(old, self.rng.choice(["tensor<", "memref<", "vector<"]))]
        else:
            changes = [(rf"(?<!array<)(?<![su#]){old}\b(?! ?=)", self.rng.choice(SCALARS))]

        def change(text: str) -> str:
            for pattern, replacement in changes:
                text = re.sub(pattern, replacement, text)
            return text

        for op, _ in self.module.walk():
            for value in op.operands + op.results + [v for b in op.blocks() for v in b.arguments]:
                value.type = change(value.type)
            for name in op.properties.keys() - {SEGMENTS, "predicate", "dim"}:
                op.properties[name] = change(op.properties[name])

    def change_property(self) -> None:
        name = self.rng.choice(list(self.op.properties))
        if self.rng.random() < 0.1:
            del self.op.properties[name]
        else:
            self.op.properties[name] = change_attribute(self.rng, self.op.properties[name])

    def set_property(self) -> None:
        known = list(definitions()[self.op.name].attributes.items())
        name, summary = self.rng.choice(known * 10 + [("nmae", "")])
        where = self.op.attributes if name == "workgroup_attributions" else self.op.properties
        where[name] = any_attribute(self.rng, summary if self.rng.random() < 0.8 else "")

    def add_extra_attribute(self) -> None:
        value = any_attribute(self.rng, self.rng.choice(["unit", "bool", "string", ""]))
        self.op.attributes[self.rng.choice(EXTRA_NAMES)] = value

    def change_operands(self) -> None:
        op, before = self.op, len(self.op.operands)
        edit_list(self.rng, op.operands, lambda: self.define(self.any_type()))
        op.operands = list(map(copy.copy, op.operands))
        if sizes := re.fullmatch(r"array<i32: (.*)>", op.properties.get(SEGMENTS, "")):
            counts = list(map(int, split(sizes[1])))
            counts[self.rng.randrange(len(counts))] += len(op.operands) - before
            op.properties[SEGMENTS] = f"array<i32: {', '.join(map(str, counts))}>"

    def change_values(self, values: list[Value], ops: list[Op] | None = None) -> None:
        for value in values:
            self.release(value, ops)
        edit_list(self.rng, values, lambda: Value("", self.any_type()))
        values[:] = [Value(next(self.names), value.type) for value in values]

    def change_results(self) -> None:
        self.change_values(self.op.results)

    def new_block(self) -> Block:
        ops = [Op(self.rng.choice(TERMINATORS)) for _ in range(self.rng.randrange(3) > 0)]
        return Block(next(self.names).replace("%", "^"), ops=ops)

    def change_regions(self) -> None:
        regions = self.op.regions
        if regions and self.rng.randrange(3):
            edit_list(self.rng, self.rng.choice(regions), self.new_block)
        else:
            edit_list(self.rng, regions, lambda: [self.new_block()] * self.rng.randrange(2))

    def change_block(self) -> None:
        block = self.rng.choice(self.op.blocks())
        match self.rng.randrange(5):
            case 0:
                self.change_values(block.arguments, block.ops)
            case 1 if block.arguments:
                argument = self.rng.choice(block.arguments)
                self.release(argument, block.ops)
                argument.type = change_type(self.rng, argument.type)
            case 2 if block.ops:
                block.ops[-1].name = self.rng.choice([*TERMINATORS, "gpu.barrier"])
            case 3 if block.ops:
                Mutator(self.rng, self.module, self.rng.choice(block.ops), block).mutate()
            case _:
                edit_list(self.rng, block.ops, lambda: Op("gpu.barrier"))

    def change_successors(self) -> None:
        blocks = [block for op, _ in self.module.walk() for block in op.blocks()]
        edit_list(
            self.rng, self.op.successors, lambda: self.rng.choice([self.block, *blocks]).label
        )

    def move(self) -> None:
        """Moves the op to any place outside itself."""
        inside = [block for _, block in self.op.walk()]
        blocks = [block for _, block in self.module.walk() if block not in inside]
        self.block.ops.remove(self.op)
        self.block = self.rng.choice(blocks or [self.block])
        self.block.ops.insert(self.rng.randint(0, len(self.block.ops)), self.op)
        if self.rng.randrange(2):
            self.op.operands = [self.define(operand.type) for operand in self.op.operands]


def mutate_op(rng: random.Random, seed: Op, name: str) -> Op:
    """A copy of the module `seed` with a few changes to one of the ops called `name`."""
    module = copy.deepcopy(seed)
    for _ in range(rng.choice([1, 1, 1, 2, 2, 3])):
        if found := [pair for pair in module.walk() if pair[0].name == name]:
            Mutator(rng, module, *rng.choice(found)).mutate()
    return module
