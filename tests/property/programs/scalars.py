"""Straight-line code for the folds: arithmetic, affine ops and chains of transposes."""

import math

from .text import Value, dims, function, join, row_major, shaped, shuffled, strided

FLOATS = {"f16": 16, "bf16": 16, "f32": 32, "f64": 64}


def returning(arguments, lines, names, type_):
    parameters = [Value(*argument) for argument in arguments.items()]
    return function("@main", parameters, lines, [Value(name, type_) for name in names])


class Code:
    """Ops on numbers of one type, each of which uses constants or recent values."""

    def __init__(self, rng, kind, constants):
        self.rng, self.kind, self.constants = rng, kind, constants
        self.lines, self.values = [], ["%a", "%b"]

    def define(self, text):
        self.lines.append(f"%v{len(self.lines)} = {text}")
        return f"%v{len(self.lines) - 1}"

    def constant(self, *choices):
        return self.define(f"arith.constant {self.rng.choice(choices)} : {self.kind}")

    def pick(self):
        if self.rng.random() < 0.4:
            return self.constant(*self.constants)
        return self.rng.choice(self.values[-4:])


def random_arithmetic(rng):
    kind = rng.choice(["i8", "i32", "i64"])
    code = Code(rng, kind, [0, 1, -1, 2, 7, -128, 127])
    define, constant, pick, values = code.define, code.constant, code.pick, code.values
    for _ in range(40):
        choice, lhs, rhs = rng.random(), pick(), pick()
        if choice < 0.55:
            name = rng.choice(
                [
                    "addi",
                    "addi",
                    "subi",
                    "subi",
                    "muli",
                    "andi",
                    "ori",
                    "xori",
                    "maxsi",
                    "maxui",
                    "minsi",
                    "minui",
                ]
            )
        elif choice < 0.75:
            name = rng.choice(
                ["divsi", "divui", "ceildivsi", "ceildivui", "floordivsi", "remsi", "remui"]
            )
            rhs = constant(1, 2, 3, -2, -7)
        elif choice < 0.85:
            name, rhs = rng.choice(["shli", "shrsi", "shrui"]), constant(0, 1, 7)
        else:
            predicate = rng.choice(
                ["eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"]
            )
            test = define(f"arith.cmpi {predicate}, {lhs}, {rhs} : {kind}")
            if choice < 0.9:
                values.append(
                    define(f"arith.{rng.choice(['extsi', 'extui'])} {test} : i1 to {kind}")
                )
                continue
            name, lhs = f"select {test},", pick()
        values.append(define(f"arith.{name} {lhs}, {rhs} : {kind}"))
    return returning({"%a": kind, "%b": kind}, code.lines, values, kind)


def random_expression(rng, depth):
    if depth == 0:
        return rng.choice(["d0", "d1", "s0", str(rng.randint(-8, 8))])
    lhs, number = random_expression(rng, depth - 1), rng.choice([2, 3, 4, 8])
    rhs = random_expression(rng, rng.randrange(depth))
    forms = [f"+ {rhs}", f"- {rhs}", f"* {number}", f"* -{number}"]
    forms += [f"{name} {number}" for name in ["floordiv", "ceildiv", "mod"]]
    return f"({lhs} {rng.choice(forms)})"


def random_affine(rng):
    lines = [f"%v{i} = arith.index_cast %{name} : i8 to index" for i, name in enumerate("ab")]
    lines.append(f"%v2 = arith.constant {rng.randint(-9, 9)} : index")
    for n in range(3, 12):
        name = rng.choice(["apply", "apply", "min", "max"])
        count = 1 if name == "apply" else rng.randint(1, 3)
        results = join(random_expression(rng, rng.randint(0, 3)) for _ in range(count))
        x, y, z = (f"%v{rng.randrange(n)}" for _ in range(3))
        mapping = f"affine_map<(d0, d1)[s0] -> ({results})>"
        lines.append(f"%v{n} = affine.{name} {mapping}({x}, {y})[{z}]")
    values = [f"%v{n}" for n in range(3, 12)]
    return returning({"%a": "i8", "%b": "i8"}, lines, values, "index")


def random_transposes(rng):
    """A chain of transposes of one kind, and one element of each link."""
    rank = rng.randint(1, 4)
    shape = [rng.randint(1, 4) for _ in range(rank)]
    kind = rng.choice(["tensor", "memref", "vector"])
    flat = [math.prod(shape)]
    argument = shaped("memref", flat) if kind == "vector" else shaped(kind, shape)
    lines = [f"%c{i} = arith.constant {i} : index" for i in range(4)]
    current = shaped(kind, shape)
    known, strides = shape, row_major(shape)
    if kind == "vector":
        lines.append(f"%flat = vector.load %a[%c0] : {argument}, {shaped(kind, flat)}")
        lines.append(f"%t0 = vector.shape_cast %flat : {shaped(kind, flat)} to {current}")
    else:
        if rng.random() < 0.5:
            known, strides = ["?"] * rank, ["?"] * (rank - 1) + [1]
            current = shaped(kind, known)
        lines.append(f"%t0 = {kind}.cast %a : {argument} to {current}")

    values = []
    for n in range(rng.randint(1, 3)):
        order = shuffled(rng, rank)
        shape, known, strides = ([items[i] for i in order] for items in (shape, known, strides))
        after = shaped(kind, known, layout=strided(strides) if kind == "memref" else "")
        point = [rng.randrange(size) for size in shape]
        indices = join(f"%c{i}" for i in point)
        if kind == "tensor":
            sizes = [f"%s{n}_{i}" for i in range(rank) if known[i] == "?"]
            pairs = zip(sizes, shape, strict=False)
            lines += [f"{name} = arith.constant {size} : index" for name, size in pairs]
            lines.append(f"%e{n} = tensor.empty({join(sizes)}) : {after}")
            step = f"linalg.transpose ins(%t{n} : {current}) outs(%e{n} : {after})"
            step += f" permutation = {order}"
            read = f"tensor.extract %t{n + 1}[{indices}] : {after}"
        elif kind == "memref":
            spelled = f"{dims(range(rank))} -> {dims(order)}"
            step = f"memref.transpose %t{n} {spelled} : {current} to {after}"
            read = f"memref.load %t{n + 1}[{indices}] : {after}"
        else:
            step = f"vector.transpose %t{n}, {order} : {current} to {after}"
            depth = rng.randrange(rank)
            part = shaped(kind, shape[depth:])
            step += f"\n%p{n} = vector.extract %t{n + 1}{point[:depth]} : {part} from {after}"
            read = f"vector.extract %p{n}{point[depth:]} : i32 from {part}"
        lines += [f"%t{n + 1} = {step}", f"%x{n} = {read}"]
        values.append(f"%x{n}")
        current = after
    return returning({"%a": argument}, lines, values, "i32")


def random_floats(rng):
    """Only ops that IEEE 754 defines to the bit."""
    kind = rng.choice(list(FLOATS))
    code = Code(rng, kind, [0.0, -0.0, 1.0, -1.0, 0.1, 2.5])
    define, constant, pick, values = code.define, code.constant, code.pick, code.values
    for _ in range(25):
        choice, lhs = rng.random(), pick()
        if choice < 0.5:
            name = rng.choice(
                ["addf", "subf", "mulf", "maximumf", "minimumf", "maxnumf", "minnumf"]
            )
            text = f"arith.{name} {lhs}, {pick()} : {kind}"
        elif choice < 0.6:
            text = (
                f"arith.{rng.choice(['divf', 'remf'])} {lhs}, {constant(1.0, -3.0, 0.7)} : {kind}"
            )
        elif choice < 0.75:
            name = rng.choice(["arith.negf", "math.absf", "math.floor", "math.ceil", "math.sqrt"])
            text = f"{name} {lhs} : {kind}"
        elif choice < 0.85:
            predicate = rng.choice(
                ["oeq", "ogt", "oge", "olt", "ole", "one", "ord", "ueq", "ugt", "ult", "une", "uno"]
            )
            test = define(f"arith.cmpf {predicate}, {lhs}, {pick()} : {kind}")
            text = f"arith.select {test}, {pick()}, {pick()} : {kind}"
        elif choice < 0.92:
            text = f"arith.{rng.choice(['sitofp', 'uitofp'])} %n : i8 to {kind}"
        else:
            other = rng.choice([name for name, width in FLOATS.items() if width != FLOATS[kind]])
            there, back = ["extf", "truncf"][:: 1 if FLOATS[other] > FLOATS[kind] else -1]
            moved = define(f"arith.{there} {lhs} : {kind} to {other}")
            text = f"arith.{back} {moved} : {other} to {kind}"
        values.append(define(text))
    return returning({"%a": kind, "%b": kind, "%n": "i8"}, code.lines, values, kind)
