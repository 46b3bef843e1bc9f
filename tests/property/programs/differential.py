"""Seeded programs whose results the interpreter and a CUDA back end must agree on.

A program is a private function. All take the same scalars and tables of edge values, and store to
their own row of one output buffer per type, so one `main` can call a whole batch. No program
divides by zero, reads out of bounds or depends on the bits of a NaN.
"""

import random
from contextlib import contextmanager
from dataclasses import dataclass, field

import numpy as np

INTEGER_WIDTHS = {"i1": 1, "i8": 8, "i16": 16, "i32": 32, "i64": 64, "index": 64}
FLOAT_WIDTHS = {"f16": 16, "bf16": 16, "f32": 32, "f64": 64}
WIDTHS = INTEGER_WIDTHS | FLOAT_WIDTHS
FRACTION_BITS = {"f16": 10, "bf16": 7, "f32": 23, "f64": 52}
DTYPES = {"i1": "?", "i8": "i1", "i16": "i2", "i32": "i4", "i64": "i8", "index": "i8"}
DTYPES |= {"f16": "f2", "bf16": "f4", "f32": "f4", "f64": "f8"}
INTEGERS, FLOATS, TYPES = list(INTEGER_WIDTHS), list(FLOAT_WIDTHS), list(WIDTHS)

TABLE_SIZE = 64
ROW_SIZE = 64
# The columns of a row from this one on hold results of inexact library functions.
FIRST_INEXACT_COLUMN = 48
THREAD_COUNT = 4

INTEGER_OPS = str.split("addi subi muli andi ori xori shli shrsi shrui maxsi minsi maxui minui")
SIGNED_QUOTIENTS = ["divsi", "ceildivsi", "floordivsi"]
DIVISIONS = [*SIGNED_QUOTIENTS, "divui", "ceildivui", "remsi", "remui"]
INTEGER_PREDICATES = str.split("eq ne slt sle sgt sge ult ule ugt uge")
FLOAT_OPS = str.split("addf subf mulf addf mulf divf remf maximumf minimumf maxnumf minnumf")
FLOAT_PREDICATES = str.split("false oeq ogt oge olt ole one ord ueq ugt uge ult ule une uno true")
EXACT_FUNCTIONS = str.split("absf ceil floor round roundeven trunc sqrt")
INEXACT_FUNCTIONS = str.split("""
acos acosh asin asinh atan atanh cbrt cos cosh erf erfc exp exp2 expm1 log
log10 log1p log2 rsqrt sin sinh tan tanh""")
# The element types of the inputs and of the accumulator, and a bound that keeps every sum exact.
CONTRACTIONS = [
    ("f16", "f16", 3),
    ("f16", "f32", 100),
    ("bf16", "f32", 100),
    ("f32", "f32", 100),
    ("f32", "f64", 2**20),
    ("f64", "f64", 2**20),
    ("i8", "i32", 127),
    ("i16", "i64", 2**15 - 1),
    ("i32", "i64", 2**31 - 1),
]


def choose_bits(rng, element):
    """Returns the bit pattern of an edge value or of a random one, as an unsigned number."""
    width = WIDTHS[element]
    if element in FLOAT_WIDTHS:
        fraction_bits = FRACTION_BITS[element]
        max_exponent = 2 ** (width - 1 - fraction_bits) - 1
        bias = max_exponent // 2
        scale = rng.choice([0, 0, 0, 1, 2, -1, -2, 7, 8, 15, 16, 31, 32, 63, 64, -14, -24, -126])
        exponent = rng.choice([bias + scale] * 12 + [0, 1, max_exponent - 1, max_exponent])
        # One bit, or one and the lowest, makes a tie or a near tie in a narrower type.
        tie = 1 << max(fraction_bits - rng.choice([1, 8, 11, 24]), 0)
        fractions = [0, 0, tie, tie | 1, 2**fraction_bits - 1]
        fraction = rng.choice([*fractions, *[rng.getrandbits(fraction_bits)] * 4])
        exponent = min(max(exponent, 0), max_exponent)
        return rng.getrandbits(1) << (width - 1) | exponent << fraction_bits | fraction
    top = rng.randrange(width)
    near_tie = (1 << top) + (1 << max(top - rng.choice([8, 11, 24, 53]), 0)) + rng.randint(-1, 1)
    edges = [0, 1, -1, -1, 2 ** (width - 1), 2 ** (width - 1) - 1, width - 1, width, 2**31, 2**32]
    others = [rng.randint(-9, 9), rng.randint(0, 70), near_tie, -near_tie, rng.getrandbits(width)]
    return rng.choice(edges + others * 2) % 2**width


def convert_bits(bits, element):
    """Returns the NumPy array that opsmith-run reads as these bit patterns."""
    if element == "bf16":
        return (np.array(bits, "u4") << np.uint32(16)).view("f4")
    return np.array(bits, f"u{np.dtype(DTYPES[element]).itemsize}").view(DTYPES[element])


def make_shared_arguments(row_count):
    """Returns the name, type and value of each argument that every program takes."""
    rng = random.Random(0)
    arguments = [("%zero", "i64", np.array(0, "i8"))]
    for element in TYPES:
        table = convert_bits([choose_bits(rng, element) for _ in range(TABLE_SIZE)], element)
        scalar = np.array(1 / 3 if element in FLOAT_WIDTHS else -77).astype(DTYPES[element])
        output = np.zeros(row_count * ROW_SIZE, DTYPES[element])
        arguments.append((f"%scalar_{element}", element, scalar))
        arguments.append((f"%table_{element}", f"memref<{TABLE_SIZE}x{element}>", table))
        arguments.append((f"%out_{element}", f"memref<?x{element}>", output))
    return arguments


@dataclass
class Program:
    seed: int
    body: str
    # The name, type and value of each argument that only this program takes.
    arguments: list = field(default_factory=list)
    result_type: str = ""


class Generator:
    def __init__(self, seed, row):
        self.seed, self.row, self.rng = seed, row, random.Random(seed)
        self.lines, self.name_count = [], 0
        # The name and type of each value in scope.
        self.values = []
        self.next_column = {}
        # The induction variable of the enclosing scf.forall, if there is one.
        self.thread = None
        self.may_load = True

    def make_name(self):
        self.name_count += 1
        return f"%v{self.name_count}"

    def emit(self, text):
        name = self.make_name()
        self.lines.append(f"{name} = {text}")
        return name

    def define(self, text, element):
        """Emits an op whose result later ops may use."""
        self.values.append((self.emit(text), element))
        return self.values[-1][0]

    @contextmanager
    def enter_region(self, head, arguments=(), tail="}"):
        outer_values = self.values
        self.values = [*outer_values, *arguments]
        self.lines.append(head)
        yield
        self.lines.append(tail)
        self.values = outer_values

    def emit_constant(self, value, element):
        if element in FLOAT_WIDTHS:
            return self.emit(f"arith.constant 0x{value:0{WIDTHS[element] // 4}X} : {element}")
        if element == "i1":
            return self.emit(f"arith.constant {'true' if value % 2 else 'false'}")
        half = 2 ** (WIDTHS[element] - 1)
        return self.emit(f"arith.constant {(value + half) % (2 * half) - half} : {element}")

    def apply(self, op, lhs, rhs, element):
        if isinstance(rhs, int):
            rhs = self.emit_constant(rhs, element)
        return self.emit(f"arith.{op} {lhs}, {rhs} : {element}")

    def emit_opaque(self, bits, element):
        """Emits a known value that no compiler can fold."""
        value = self.apply("xori", "%zero", bits, "i64")
        integer = f"i{WIDTHS[element]}"
        if integer != "i64":
            value = self.emit(f"arith.trunci {value} : i64 to {integer}")
        if element == integer:
            return value
        cast = "index_cast" if element == "index" else "bitcast"
        return self.emit(f"arith.{cast} {value} : {integer} to {element}")

    def emit_index(self, size):
        """Emits an index below `size`, a power of 2 of at most 64."""
        element = self.rng.choice(INTEGERS[1:])
        value = self.choose_value(element)
        form = self.rng.choice(["andi", "remui", "minui", "shrui", "mod"])
        if form != "mod":
            bounds = {"remui": size, "shrui": WIDTHS[element] - size.bit_length() + 1}
            value = self.apply(form, value, bounds.get(form, size - 1), element)
        if element != "index":
            cast = self.rng.choice(["index_cast", "index_castui"])
            value = self.emit(f"arith.{cast} {value} : {element} to index")
        if form == "mod":
            divisor = size - self.rng.randint(0, 1)
            value = self.emit(f"affine.apply affine_map<(i) -> (i mod {divisor})>({value})")
        return value

    def choose_value(self, element):
        """Returns a recent value of the type, or a new one."""
        candidates = [name for name, other in self.values if other == element]
        if candidates and self.rng.random() < 0.6:
            return self.rng.choice(candidates[-2:])
        bits, choice = choose_bits(self.rng, element), self.rng.random()
        if choice < 0.25:
            return self.emit_constant(bits, element)
        if choice < 0.35:
            return f"%scalar_{element}"
        if choice > (0.5 if self.thread else 0.9) and self.may_load:
            index = self.emit_constant(self.rng.randrange(TABLE_SIZE - THREAD_COUNT), "index")
            return self.emit_load(element, self.offset_by_thread(index))
        return self.emit_opaque(bits, element)

    def offset_by_thread(self, index):
        return self.apply("addi", index, self.thread, "index") if self.thread else index

    def emit_load(self, element, index):
        table = f"memref<{TABLE_SIZE}x{element}>"
        return self.define(f"memref.load %table_{element}[{index}] : {table}", element)

    def emit_store(self, value, element, is_exact=True):
        columns = (0, FIRST_INEXACT_COLUMN) if is_exact else (FIRST_INEXACT_COLUMN, ROW_SIZE)
        column = self.next_column.get((element, is_exact), columns[0])
        if column == columns[1]:
            return
        self.next_column[element, is_exact] = column + THREAD_COUNT
        index = self.offset_by_thread(self.emit_constant(self.row * ROW_SIZE + column, "index"))
        self.lines.append(f"memref.store {value}, %out_{element}[{index}] : memref<?x{element}>")

    def replace_nan(self, value, element):
        is_nan = self.emit(f"arith.cmpf uno, {value}, {value} : {element}")
        return self.emit(
            f"arith.select {is_nan}, {self.emit_constant(1, element)}, {value} : {element}"
        )

    def emit_cast(self, value, source):
        target = self.rng.choice(TYPES)
        signedness = self.rng.choice("su")
        is_wider = WIDTHS[target] > WIDTHS[source]
        if source == target or {source, target} == {"f16", "bf16"}:
            return
        if "index" in (source, target):
            op = self.rng.choice(["index_cast", "index_castui"])
            if source in FLOAT_WIDTHS or target in FLOAT_WIDTHS:
                return
        elif (source in FLOAT_WIDTHS) == (target in FLOAT_WIDTHS):
            ops = ("truncf", "extf") if source in FLOAT_WIDTHS else ("trunci", f"ext{signedness}i")
            op = ops[is_wider]
        elif WIDTHS[source] == WIDTHS[target] and self.rng.random() < 0.3:
            op = "bitcast"
            value = self.replace_nan(value, source) if source in FLOAT_WIDTHS else value
        else:
            op = f"fpto{signedness}i" if source in FLOAT_WIDTHS else f"{signedness}itofp"
        self.define(f"arith.{op} {value} : {source} to {target}", target)

    def emit_division(self, lhs, rhs, element):
        op = self.rng.choice(DIVISIONS[3:] if element == "i1" else DIVISIONS)
        is_undefined = self.apply("cmpi eq,", rhs, 0, element)
        if op in SIGNED_QUOTIENTS:
            is_min = self.apply("cmpi eq,", lhs, 2 ** (WIDTHS[element] - 1), element)
            overflows = self.apply("andi", is_min, self.apply("cmpi eq,", rhs, -1, element), "i1")
            is_undefined = self.apply("ori", is_undefined, overflows, "i1")
        one = self.emit_constant(1, element)
        divisor = self.emit(f"arith.select {is_undefined}, {one}, {rhs} : {element}")
        self.define(f"arith.{op} {lhs}, {divisor} : {element}", element)

    def emit_integer_op(self, lhs, rhs, element):
        choice = self.rng.random()
        if choice < 0.55:
            self.define(f"arith.{self.rng.choice(INTEGER_OPS)} {lhs}, {rhs} : {element}", element)
        elif choice < 0.75:
            self.emit_division(lhs, rhs, element)
        elif choice < 0.87 or element == "index":
            predicate = self.rng.choice(INTEGER_PREDICATES)
            self.define(f"arith.cmpi {predicate}, {lhs}, {rhs} : {element}", "i1")
        else:
            ops = [f"{op} {lhs}" for op in ["absi", "ctlz", "cttz", "ctpop"]]
            op = self.rng.choice([*ops, f"ipowi {lhs}, {rhs}"])
            self.define(f"math.{op} : {element}", element)

    def emit_float_op(self, lhs, rhs, element):
        choice = self.rng.random()
        if choice < 0.5:
            text = f"arith.{self.rng.choice(FLOAT_OPS)} {lhs}, {rhs}"
        elif choice < 0.6:
            # An FMA would give the rounding error of the product instead of 0.
            product = self.apply("mulf", lhs, rhs, element)
            rounded = self.emit(
                f"math.fma {lhs}, {rhs}, {self.emit_constant(0, element)} : {element}"
            )
            text = f"arith.subf {product}, {rounded}"
        elif choice < 0.7:
            text = f"math.fma {lhs}, {rhs}, {self.choose_value(element)}"
        elif choice < 0.82:
            text = f"math.{self.rng.choice(EXACT_FUNCTIONS)} {lhs}"
        elif choice < 0.85:
            text = f"arith.negf {lhs}"
        elif choice < 0.88:
            text = f"math.copysign {lhs}, {self.replace_nan(rhs, element)}"
        else:
            predicate = self.rng.choice(FLOAT_PREDICATES)
            self.define(f"arith.cmpf {predicate}, {lhs}, {rhs} : {element}", "i1")
            return
        self.define(f"{text} : {element}", element)

    def emit_chain(self, length):
        """Emits `length` ops, most of which use the result of the one before."""
        for _ in range(length):
            if not self.values or self.rng.random() < 0.1:
                element = self.rng.choice(TYPES)
                self.values.append((self.choose_value(element), element))
            (value, element), choice = self.values[-1], self.rng.random()
            if choice < 0.35:
                self.emit_cast(value, element)
                continue
            operands = [value, self.choose_value(element)]
            self.rng.shuffle(operands)
            if choice < 0.42:
                condition = self.choose_value("i1")
                self.define(f"arith.select {condition}, {', '.join(operands)} : {element}", element)
            elif element in FLOAT_WIDTHS:
                self.emit_float_op(*operands, element)
            else:
                self.emit_integer_op(*operands, element)

    def emit_bounded_indices(self):
        """Emits index arithmetic on values of known range, which may be computed in 32 bits."""
        values = [self.thread or self.emit_index(8)]
        for _ in range(self.rng.randint(2, 6)):
            lhs = self.rng.choice(values[-2:])
            constant = self.rng.choice([1, 2, 3, 4, 31, 32, 2**15, 2**30, 2**31 - 1, 2**31, 2**62])
            op = self.rng.choice(INTEGER_OPS + DIVISIONS + ["addi", "subi", "muli"] * 2)
            if op in DIVISIONS:
                divisors = [constant, -constant - 1, self.apply("addi", values[0], 1, "index")]
                rhs = self.rng.choice(divisors)
            else:
                rhs = self.rng.choice([constant, constant, -constant, self.rng.choice(values)])
            values.append(self.apply(op, lhs, rhs, "index"))
        predicate = self.rng.choice(INTEGER_PREDICATES)
        self.define(f"arith.cmpi {predicate}, {values[-1]}, {values[-2]} : index", "i1")
        self.values.append((values[-1], "index"))

    def emit_gather(self):
        self.emit_load(self.rng.choice(TYPES), self.emit_index(TABLE_SIZE))

    def emit_loop_bounds(self, element, is_unsigned):
        """Returns the bounds and the step of a loop of at most 8 iterations."""
        width, form = WIDTHS[element], self.rng.choice(["small", "anywhere", "last"])
        highest = 2 ** (width - (not is_unsigned)) - 1
        count = self.apply("andi", self.choose_value(element), 7, element)
        if form == "small":
            op = self.rng.choice(["andi", "ori", "xori", "shrui", "minsi"])
            end = self.apply(op, count, self.rng.randint(1, 6), element)
            return self.emit_constant(0, element), end, self.emit_constant(1, element)
        step = self.apply("andi", self.choose_value(element), highest, element)
        step = self.apply("ori", step, 1, element)
        if form == "last":
            end = self.emit_constant(highest, element)
            return self.apply("subi", end, count, element), end, step
        start = self.choose_value(element)
        distance = self.apply("muli", count, step, element)
        return start, self.apply("addi", start, distance, element), step

    def emit_yield(self, types):
        self.emit_chain(self.rng.randint(1, 3))
        values = ", ".join(self.choose_value(element) for element in types)
        self.lines.append(f"scf.yield {values} : {', '.join(types)}")

    def emit_for(self):
        element, is_unsigned = self.rng.choice(INTEGERS[1:]), self.rng.random() < 0.35
        start, end, step = self.emit_loop_bounds(element, is_unsigned)
        other = self.rng.choice(TYPES)
        types = [element, other, other]
        result, index, *carried = (self.make_name() for _ in range(5))
        inits = ", ".join(
            f"{a} = {self.choose_value(t)}" for a, t in zip(carried, types, strict=True)
        )
        head = f"{result}:3 = scf.for {'unsigned' * is_unsigned} {index} = {start} to {end}"
        head += f" step {step} iter_args({inits}) -> ({', '.join(types)}) : {element} {{"
        with self.enter_region(head, [*zip(carried, types, strict=True), (index, element)]):
            total = self.apply("addi", self.apply("muli", carried[0], 3, element), index, element)
            self.emit_chain(self.rng.randint(1, 3))
            last = self.choose_value(other)
            self.lines.append(f"scf.yield {total}, {last}, {carried[1]} : {', '.join(types)}")
        self.emit_store(f"{result}#0", element)
        self.values += [(f"{result}#1", other), (f"{result}#2", other)]

    def emit_while(self):
        element, other = self.rng.choice(INTEGERS[1:]), self.rng.choice(TYPES)
        result, count, value = (self.make_name() for _ in range(3))
        types = f"{element}, {other}"
        inits = f"{count} = {self.choose_value(element)}, {value} = {self.choose_value(other)}"
        with self.enter_region(f"{result}:2 = scf.while ({inits}) : ({types}) -> ({types}) {{"):
            continues = self.apply("cmpi ne,", self.apply("andi", count, 3, element), 0, element)
            self.lines.append(f"scf.condition({continues}) {count}, {value} : {types}")
        with self.enter_region(
            f"do {{ ^bb0({count}: {element}, {value}: {other}):", [(value, other)]
        ):
            self.emit_chain(2)
            remaining = self.apply("subi", count, 1, element)
            self.lines.append(f"scf.yield {remaining}, {self.choose_value(other)} : {types}")
        self.values += [(f"{result}#0", element), (f"{result}#1", other)]

    def emit_if(self):
        element, result = self.rng.choice(TYPES), self.make_name()
        for head in [f"{result} = scf.if {self.choose_value('i1')} -> {element} {{", "else {"]:
            with self.enter_region(head):
                self.emit_yield([element])
        self.values.append((result, element))

    def emit_vector_loop(self):
        """Emits a vector that a loop carries, so that its elements stay subscripts."""
        element = self.rng.choice(TYPES)
        vector_type = f"vector<2x{element}>"
        elements = f"{self.choose_value(element)}, {self.choose_value(element)}"
        initial = self.emit(f"vector.from_elements {elements} : {vector_type}")
        start, end, step = self.emit_loop_bounds("index", False)
        result, index, carried = (self.make_name() for _ in range(3))
        head = f"{result} = scf.for {index} = {start} to {end} step {step}"
        with self.enter_region(f"{head} iter_args({carried} = {initial}) -> {vector_type} {{"):
            op = self.rng.choice(FLOAT_OPS if element in FLOAT_WIDTHS else INTEGER_OPS)
            self.lines.append(
                f"scf.yield {self.apply(op, carried, initial, vector_type)} : {vector_type}"
            )
        position = self.rng.choice([0, 1, self.emit_index(2)])
        self.define(f"vector.extract {result}[{position}] : {element} from {vector_type}", element)

    def emit_inexact_function(self):
        element = self.rng.choice(FLOATS)
        x, y = self.choose_value(element), self.choose_value(element)
        exponent = self.emit_opaque(self.rng.randint(-3, 5), "i32")
        calls = [f"{name} {x} : {element}" for name in INEXACT_FUNCTIONS]
        calls += [
            f"{name} {self.replace_nan(x, element)}, {self.replace_nan(y, element)} : {element}"
            for name in ["atan2", "powf"]
        ]
        calls.append(f"fpowi {x}, {exponent} : {element}, i32")
        self.emit_store(self.emit(f"math.{self.rng.choice(calls)}"), element, is_exact=False)

    def emit_statements(self):
        statements = [self.emit_for, self.emit_for, self.emit_while, self.emit_if, self.emit_gather]
        statements += [self.emit_bounded_indices, self.emit_vector_loop, self.emit_inexact_function]
        for statement in self.rng.sample(statements, self.rng.randint(1, 2)):
            first = len(self.values)
            self.emit_chain(self.rng.randint(0, 3))
            statement()
            self.emit_chain(self.rng.randint(2, 6))
            # A value that is stored has a second use, and so is not inlined into its first.
            for value, element in self.values[first:]:
                if value == self.values[-1][0] or self.rng.random() < 0.4:
                    self.emit_store(value, element)

    def emit_kernel(self):
        self.emit_chain(self.rng.randint(0, 4))
        if self.rng.random() < 0.1:
            self.emit_vector_loop()
        self.thread = self.make_name()
        mapping = self.rng.choice(["", " {mapping = [#gpu.block<x>]}"])
        head = f"scf.forall ({self.thread}) in ({THREAD_COUNT}) {{"
        with self.enter_region(head, [(self.thread, "index")], "}" + mapping):
            self.emit_statements()

    def emit_contraction(self):
        """Returns a program of a square matmul, and an epilogue that reads the matmul's inputs."""
        source, accumulator, bound = self.rng.choice(CONTRACTIONS)
        size = self.rng.choice([8, 16, 17, 24, 32, 64])
        data = np.random.default_rng(self.seed).integers(-bound, bound + 1, (3, size, size))
        elements = [source, source, accumulator]
        types = [f"tensor<{size}x{size}x{element}>" for element in elements]
        names = [f"%{name}{self.seed}" for name in "abc"]
        arrays = [array.astype(DTYPES[e]) for array, e in zip(data, elements, strict=True)]
        product = self.emit(
            f"linalg.matmul ins({names[0]}, {names[1]} : {types[0]}, {types[1]})"
            f" outs({names[2]} : {types[2]}) -> {types[2]}"
        )
        self.may_load = False
        self.emit_chain(self.rng.randint(0, 2))
        read = self.rng.choices(range(3), k=self.rng.randint(1, 2))
        orders = ["i, j", *self.rng.choices(["i, j", "i, j", "j, i"], k=len(read)), "i, j"]
        maps = ", ".join(f"affine_map<(i, j) -> ({order})>" for order in orders)
        inputs = [(self.make_name(), elements[index]) for index in read]
        arguments = ", ".join(f"{name}: {element}" for name, element in inputs)
        head = f"""%result = linalg.generic {{indexing_maps = [{maps}],
              iterator_types = ["parallel", "parallel"]}}
            ins({", ".join([product, *(names[index] for index in read)])}
                : {", ".join([types[2], *(types[index] for index in read)])})
            outs({self.emit(f"tensor.empty() : {types[2]}")} : {types[2]}) {{
          ^bb0(%sum: {accumulator}, {arguments}, %old: {accumulator}):"""
        is_float = accumulator in FLOAT_WIDTHS
        with self.enter_region(head, inputs, f"}} -> {types[2]}"):
            # The sign of a zero sum is unspecified, and adding +0 removes it.
            total = self.apply("addf", "%sum", 0, accumulator) if is_float else "%sum"
            self.values.append((total, accumulator))
            self.emit_chain(self.rng.randint(0, 3))
            for value, element in [*inputs, (self.choose_value(accumulator), accumulator)]:
                if element != accumulator:
                    cast = "extf" if is_float else "extsi"
                    value = self.emit(f"arith.{cast} {value} : {element} to {accumulator}")
                op = self.rng.choice(["add", "sub", "mul"]) + ("f" if is_float else "i")
                total = self.apply(op, total, value, accumulator)
            self.lines.append(f"linalg.yield {total} : {accumulator}")
        self.lines.append(f"return %result : {types[2]}")
        operands = list(zip(names, types, arrays, strict=True))
        return Program(self.seed, "\n".join(self.lines), operands, types[2])


def generate_program(seed, row):
    generator = Generator(seed, row)
    if seed % 50 == 7:
        return generator.emit_contraction()
    if seed % 2:
        generator.emit_kernel()
    else:
        generator.emit_statements()
    return Program(seed, "\n".join([*generator.lines, "return"]))


def print_signature(arguments):
    return ", ".join(f"{name}: {type_name}" for name, type_name, _ in arguments)


def link_programs(programs):
    """Returns a module whose `main` calls each program, and the arguments of that."""
    shared = make_shared_arguments(len(programs))
    functions, calls, results = [], [], {}
    for program in programs:
        arguments, name = shared + program.arguments, f"@program{program.seed}"
        functions.append(
            f"func.func private {name}({print_signature(arguments)}) -> ({program.result_type})"
            f" {{\n{program.body}\n}}\n"
        )
        names, types, _ = zip(*arguments, strict=True)
        call = f"call {name}({', '.join(names)}) : ({', '.join(types)}) -> ({program.result_type})"
        if program.result_type:
            results[f"%result{program.seed}"] = program.result_type
            call = f"%result{program.seed} = {call}"
        calls.append(call + "\n")
    arguments = shared + [argument for program in programs for argument in program.arguments]
    result_types = ", ".join(results.values())
    returned = f"{', '.join(results)} : {result_types}" if results else ""
    main = f"func.func @main({print_signature(arguments)}) -> ({result_types}) {{\n"
    return f"{''.join(functions)}{main}{''.join(calls)}return {returned}\n}}\n", arguments
