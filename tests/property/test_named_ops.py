"""Linalg's named ops against NumPy: as written, under each transform, and on the emulator.

The references read each op's layouts from its name, and share nothing with the definitions.
"""

import math
import re
import shutil
import subprocess
import unittest
from dataclasses import dataclass

import numpy as np
from definitions import definitions
from numpy.lib.stride_tricks import sliding_window_view
from programs.driver import SCHEDULE
from running import optimize, run, type_of

MLIR = "mlir-opt-22"
OP_NAMES = [name.removeprefix("linalg.") for name in definitions() if name.startswith("linalg.")]
# The types of the two inputs and of the init.
INTEGERS = (np.int8, np.int16, np.int32)
FLOATS = (np.float16, np.int8, np.float32)
ZERO_POINTS = (3, -2)
CONTRACTIONS = {
    "dot": "k,k->",
    "matvec": "mk,k->m",
    "vecmat": "k,kn->n",
    "matmul": "mk,kn->mn",
    "batch_matvec": "bmk,bk->bm",
    "batch_vecmat": "bk,bkn->bn",
    "batch_matmul": "bmk,bkn->bmn",
    "batch_reduce_matmul": "bmk,bkn->mn",
    "mmt4d": "MKmk,NKnk->MNmn",
    "batch_mmt4d": "bMKmk,bNKnk->bMNmn",
    "quantized_matmul": "mk,kn->mn",
    "quantized_batch_matmul": "bmk,bkn->bmn",
    "contract": "kmbK,nKk->nbm",
}


def to_unsigned(array):
    return array.view(f"u{array.itemsize}")


def apply_unsigned(function):
    return lambda a, b: function(to_unsigned(a), to_unsigned(b)).view(a.dtype)


FLOAT_FUNCTIONS = {
    "exp": np.exp,
    "log": np.log,
    "abs": np.abs,
    "ceil": np.ceil,
    "floor": np.floor,
    "negf": np.negative,
    "reciprocal": np.reciprocal,
    "round": lambda x: np.trunc(x + np.copysign(0.5, x)),
    "sqrt": np.sqrt,
    "rsqrt": lambda x: x**-0.5,
    "square": np.square,
    "tanh": np.tanh,
    "erf": np.vectorize(math.erf),
    "div": np.divide,
    "powf": np.power,
}
INTEGER_FUNCTIONS = {
    "div": lambda a, b: np.trunc(a / b),
    "div_unsigned": apply_unsigned(np.floor_divide),
    "max_unsigned": apply_unsigned(np.maximum),
    "min_unsigned": apply_unsigned(np.minimum),
}
COMMON_FUNCTIONS = {
    "add": np.add,
    "sub": np.subtract,
    "mul": np.multiply,
    "max_signed": np.maximum,
    "min_signed": np.minimum,
    "select": np.where,
}


@dataclass
class Case:
    name: str
    # The text between the op's name and its operands.
    attributes: str
    # The inputs and then the init. A Python integer is a scalar of type i32.
    operands: list
    expected: np.ndarray
    loop_count: int


def make_array(rng, shape, dtype):
    """Small integers, whose sums are exact in any order."""
    return rng.integers(-5, 6, shape).astype(dtype)


def make_maps(loops, subscripts):
    maps = [f"affine_map<({', '.join(loops)}) -> ({', '.join(text)})>" for text in subscripts]
    return f"indexing_maps = [{', '.join(maps)}]"


def sum_products(name, equation, a, b):
    """The sum, and the zero points if `name` is a quantized op."""
    zero_points = ZERO_POINTS if re.search("^quantized|_q$", name) else ()
    a_zero, b_zero = zero_points or (0, 0)
    return np.einsum(
        equation, a.astype(np.int64) - a_zero, b.astype(np.int64) - b_zero
    ), zero_points


def make_contraction(rng, name, dtypes):
    equation = CONTRACTIONS[name]
    subscripts = re.split(",|->", equation)
    sizes = {loop: rng.integers(2, 6) for loop in sorted(set("".join(subscripts)))}
    a, b, init = (
        make_array(rng, [sizes[loop] for loop in text], dtype)
        for text, dtype in zip(subscripts, dtypes, strict=True)
    )
    total, zero_points = sum_products(name, equation, a, b)
    attributes = make_maps(sizes, subscripts) if name == "contract" else ""
    return Case(name, attributes, [a, b, *zero_points, init], init + total, len(sizes))


def get_layouts(name):
    """The dimensions of the input, the filter and the result. Upper case is the window's."""
    if match := re.fullmatch(r"conv_(\d)d", name):
        spatial = "dhw"[-int(match[1]) :]
        return spatial, spatial.upper(), spatial
    if match := re.match(r"pooling_([a-z]+)", name):
        return match[1], re.sub("[nc]", "", match[1]).upper(), match[1]
    image, kernel = re.search(r"\dd_([a-z]+)_([a-z]+)", name).groups()
    result = image.replace("c", "f") if "f" in kernel else image + "m" * ("m" in kernel)
    return image, re.sub("[dhw]", lambda letter: letter[0].upper(), kernel), result


def make_window_op(rng, name, dtypes):
    if "unsigned" in name:
        dtypes = INTEGERS
    image_layout, kernel_layout, result_layout = get_layouts(name)
    spatial = [letter for letter in image_layout if letter in "dhw"]
    sizes = {loop: rng.integers(2, 4) for loop in sorted({*result_layout, *kernel_layout})}
    steps = {}
    for attribute in [] if re.fullmatch(r"conv_\dd", name) else ["strides", "dilations"]:
        if rng.random() < 0.85:
            steps[attribute] = (rng.permutation(3)[: len(spatial)] + 1).tolist()
    strides, dilations = (
        dict(zip(spatial, steps.get(attribute, [1] * 3), strict=False))
        for attribute in ["strides", "dilations"]
    )
    spans = {x: (sizes[x.upper()] - 1) * dilations[x] + 1 for x in spatial}
    # The input may be larger than the windows need.
    extents = {x: (sizes[x] - 1) * strides[x] + spans[x] + rng.integers(2) for x in spatial}
    image = make_array(rng, [(sizes | extents)[x] for x in image_layout], dtypes[0])
    kernel = make_array(rng, [sizes[x] for x in kernel_layout], dtypes[1])
    init = make_array(rng, [sizes[x] for x in result_layout], dtypes[2])

    axes = [image_layout.index(x) for x in spatial]
    starts = [slice(0, sizes[x] * strides.get(x, 1), strides.get(x, 1)) for x in image_layout]
    taps = [slice(None, None, dilations[x]) for x in spatial]
    windows = sliding_window_view(image, list(spans.values()), axes)[(*starts, *taps)]
    zero_points = ()
    if name.startswith("pooling"):
        combine = {"sum": np.add, "max": np.maximum, "min": np.minimum}[name.split("_")[2]]
        convert = to_unsigned if "unsigned" in name else np.asarray
        window_axes = tuple(range(-len(spatial), 0))
        expected = combine(convert(init), combine.reduce(convert(windows), window_axes))
    else:
        equation = f"{image_layout}{''.join(spatial).upper()},{kernel_layout}->{result_layout}"
        total, zero_points = sum_products(name, equation, windows, kernel)
        expected = init + total
    entries = [f"{key} = dense<{x}> : tensor<{len(x)}xi64>" for key, x in steps.items()]
    attributes = f"{{{', '.join(entries)}}}"
    return Case(name, attributes, [image, kernel, *zero_points, init], expected, len(sizes))


def make_elementwise_ops(rng, dtype):
    is_float = np.issubdtype(dtype, np.floating)
    functions = COMMON_FUNCTIONS | (FLOAT_FUNCTIONS if is_float else INTEGER_FUNCTIONS)
    for kind, function in functions.items():
        is_binary = kind in {*COMMON_FUNCTIONS, *INTEGER_FUNCTIONS, "powf"}
        signs = [1] if kind in ("log", "sqrt", "rsqrt", "powf") else [-1, 1]
        inputs = [
            (rng.integers(4, 19, (3, 5)) * rng.choice(signs, (3, 5)) / 4).astype(dtype)
            for _ in range(1 + is_binary)
        ]
        if kind == "select":
            inputs.insert(0, rng.random((3, 5)) < 0.5)
        init = make_array(rng, (3, 5), dtype)
        if (name := kind.removesuffix("_signed")) in OP_NAMES:
            operands = [*inputs[:-1], np.array(inputs[-1][0, 0])] if is_binary else inputs
            yield Case(name, "", [*operands, init], function(*operands), 2)
        # The first input is transposed, and the others are broadcast.
        maps = make_maps("ij", ["ji", *["j"] * (len(inputs) - 1), "ij"])
        rows = [x[0] for x in inputs[1:]]
        operands = [inputs[0].T.copy(), *rows, init]
        attributes = f"kind=#linalg.elementwise_kind<{kind}> {maps}"
        yield Case("elementwise", attributes, operands, function(inputs[0], *rows), 2)


def make_cases(seed, dtypes):
    rng = np.random.default_rng(seed)
    window_ops = [name for name in OP_NAMES if re.search("conv_|pooling_", name)]
    return [
        *(make_window_op(rng, name, dtypes) for name in window_ops),
        *(make_contraction(rng, name, dtypes) for name in CONTRACTIONS),
        *make_elementwise_ops(rng, dtypes[2]),
    ]


def get_arrays(cases):
    return [x for case in cases for x in case.operands if isinstance(x, np.ndarray)]


def make_module(cases, is_dynamic=False):
    """A function that returns the result of each case. Op number `i` has the attribute `op{i}`."""

    def get_type(array):
        return re.sub(r"\d+x", "?x", type_of(array)) if is_dynamic else type_of(array)

    arguments, lines = [], []
    for index, case in enumerate(cases):
        names = [f"%v{index}_{position}" for position in range(len(case.operands))]
        types = ["i32" if isinstance(x, int) else get_type(x) for x in case.operands]
        for name, type_, operand in zip(names, types, case.operands, strict=True):
            if isinstance(operand, int):
                lines.append(f"{name} = arith.constant {operand} : i32")
            else:
                arguments.append(f"{name}: {type_}")
        lines.append(
            f"%r{index} = linalg.{case.name} {case.attributes}"
            f" ins({', '.join(names[:-1])} : {', '.join(types[:-1])})"
            f" outs({names[-1]} : {types[-1]}) {{op{index}}} -> {types[-1]}"
        )
    types = ", ".join(get_type(case.operands[-1]) for case in cases)
    lines.append(f"return {', '.join(f'%r{index}' for index in range(len(cases)))} : {types}")
    return "\n".join([f"func.func @main({', '.join(arguments)}) -> ({types}) {{", *lines, "}\n"])


def make_schedule(cases, get_steps):
    """`get_steps(case)` gives pairs of a step on `%op` and its result count, applied in turn."""
    lines = []
    for index, case in enumerate(cases):
        handle = "%root"
        for step, result_count in [(f"match attributes{{op{index}}} in %op", 1), *get_steps(case)]:
            results = ", ".join(["!transform.any_op"] * result_count)
            lines.append(
                f"%h{len(lines)}:{result_count} = transform.structured."
                f"{step.replace('%op', handle)} : (!transform.any_op) -> ({results})"
            )
            handle = f"%h{len(lines) - 1}#0"
    header = "transform.named_sequence @__transform_main(%root: !transform.any_op) {"
    module = "module attributes {transform.with_named_sequence} {"
    return "\n".join([module, header, *lines, "transform.yield\n}\n}\n"])


def get_generalize_steps(_):
    return [("generalize %op", 1)]


def get_tile_steps(case):
    return [(f"tile_using_for %op tile_sizes {[2] * case.loop_count}", 1 + case.loop_count)]


def get_forall_steps(case):
    starts_with_reduction = case.name in ("dot", "batch_reduce_matmul", "contract")
    return [] if starts_with_reduction else [("tile_using_forall %op num_threads [2]", 2)]


def get_pad_steps(case):
    loops = list(range(case.loop_count))
    return [(f"pad %op pad_to_multiple_of {[2] * len(loops)} {{padding_dimensions = {loops}}}", 3)]


class NamedOpsTest(unittest.TestCase):
    def check_results(self, text, cases, *flags):
        outputs = run(text, get_arrays(cases), *flags)
        for index, case in enumerate(cases):
            with self.subTest(f"{case.name} {case.attributes}"):
                actual = outputs[f"result{index}"]
                tolerance = 1e-6 if actual.dtype.kind == "f" else 0
                np.testing.assert_allclose(actual, case.expected.astype(actual.dtype), tolerance)

    def test_every_op_with_a_fixed_body_has_a_case(self):
        others = "yield index generic map reduce pack unpack fill copy transpose broadcast softmax"
        tested = {case.name for dtypes in (INTEGERS, FLOATS) for case in make_cases(0, dtypes)}
        self.assertEqual(set(OP_NAMES) - set(others.split()), tested)

    def test_interpreter(self):
        for seed, dtypes in enumerate([INTEGERS, FLOATS, (np.int64, np.float64, np.int16)]):
            cases = make_cases(seed, dtypes)
            self.check_results(make_module(cases), cases)

    def test_transforms(self):
        schedules = [
            get_generalize_steps,
            get_tile_steps,
            get_pad_steps,
            lambda case: get_tile_steps(case) + get_pad_steps(case),
            get_forall_steps,
        ]
        for seed, get_steps in enumerate(schedules):
            for dtypes, is_dynamic in [(INTEGERS, seed % 2 == 0), (FLOATS, seed % 2 == 1)]:
                with self.subTest(seed=seed, is_dynamic=is_dynamic):
                    cases = make_cases(seed, dtypes)
                    text = make_module(cases, is_dynamic) + make_schedule(cases, get_steps)
                    self.check_results(text, cases)

    def test_emulator(self):
        # Compiling the kernels takes most of the time, so each run gets every other op.
        for dtypes, is_dynamic in [(INTEGERS, False), (FLOATS, True)]:
            cases = make_cases(7, dtypes)[is_dynamic::2]
            self.check_results(make_module(cases, is_dynamic), cases, "--backend=cuda-emulator")

    @unittest.skipUnless(shutil.which(MLIR), f"needs {MLIR}")
    def test_generalizing_gives_the_loops_and_bodies_of_mlir(self):
        def run_mlir(text):
            command = [MLIR, "--linalg-generalize-named-ops", "--mlir-print-local-scope"]
            done = subprocess.run(command, input=text, text=True, capture_output=True, check=True)
            return re.sub(r" attrs =  \{op\d+\}", "", done.stdout).splitlines()

        for dtypes in [INTEGERS, FLOATS]:
            cases = make_cases(1, dtypes)
            text, schedule = make_module(cases), make_schedule(cases, get_generalize_steps)
            generalized = optimize(text + schedule, "--transform-interpreter")
            self.assertEqual(run_mlir(SCHEDULE.sub("", generalized)), run_mlir(text))
