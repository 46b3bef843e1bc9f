"""Automatic schedules for sizes that an op's types hide, but that a cast or a constant gives."""

import itertools
import unittest

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from programs.text import row_major
from test_cuda import compile_cuda, emulate, matrices, small_numbers

# The subscripts of each op's operands, and the text before and after them.
OPS = {
    "matmul": (["mk", "kn", "mn"], "", ""),
    "batch_matmul": (["nmk", "nkm", "nmm"], "", ""),
    "matvec": (["mk", "k", "m"], "", ""),
    "reduce": (["mkn", "mn"], "{ arith.addf }", "dimensions = [1]"),
    "transpose": (["mkn", "knm"], "", "permutation = [1, 2, 0]"),
    "add": (["mk", "mk", "mk"], "", ""),
}
KINDS = ["memref.cast", "memref.subview", "tensor.cast", "tensor.extract_slice", "tensor.pad"]


def make_function(name, op, kind, sizes):
    """`op` on operands whose sizes are all dynamic, which `kind` makes of static arguments."""
    subscripts, prefix, suffix = OPS[op]
    container = kind.partition(".")[0]
    lines = [f"%{loop} = arith.constant {size} : index" for loop, size in sizes.items()]
    lines += ["%c0 = arith.constant 0 : index", "%zero = arith.constant 0.0 : f32"]
    arguments, types = [], []
    for index, loops in enumerate(subscripts):
        rank = len(loops)
        static = f"{container}<{''.join(f'{sizes[loop]}x' for loop in loops)}f32>"
        dynamic = f"{container}<{'?x' * rank}f32>"
        if kind.endswith("cast"):
            details = ""
        elif kind == "tensor.pad":
            indices = ", ".join(f"%i{dim}: index" for dim in range(rank))
            details = f" low{[0] * rank} high[{', '.join(['%c0'] * rank)}]"
            details += f" {{ ^bb0({indices}): tensor.yield %zero : f32 }}"
        else:
            zeros, extents = ", ".join(["%c0"] * rank), ", ".join(f"%{loop}" for loop in loops)
            details = f"[{zeros}] [{extents}] {[1] * rank}"
        if kind == "memref.subview":
            # The source is larger than the slice.
            static = f"memref<{'64x' * rank}f32>"
            dynamic = f"memref<{'?x' * rank}f32, strided<{row_major([64] * rank)}, offset: ?>>"
        arguments.append(f"%a{index}: {static}")
        types.append(dynamic)
        lines.append(f"%v{index} = {kind} %a{index}{details} : {static} to {dynamic}")
    inputs = ", ".join(f"%v{index}" for index in range(len(types) - 1))
    text = f"linalg.{op} {prefix} ins({inputs} : {', '.join(types[:-1])})"
    text += f" outs(%v{len(types) - 1} : {types[-1]}) {suffix}"
    result = f" -> {types[-1]}" if container == "tensor" else ""
    if result:
        lines += [f"%r = {text}{result if not suffix else ''}", f"return %r : {types[-1]}"]
    else:
        lines += [text, "return"]
    return "\n".join([f"func.func @{name}({', '.join(arguments)}){result} {{", *lines, "}\n"])


class HiddenSizesTest(unittest.TestCase):
    def test_empty_and_unit_sizes_compile(self):
        for op, kind in itertools.product(OPS, KINDS):
            for values in itertools.product([0, 1, 40], repeat=3):
                with self.subTest(op=op, kind=kind, sizes=values):
                    sizes = dict(zip("mnk", values, strict=True))
                    self.assertIn("launch_f", compile_cuda(make_function("f", op, kind, sizes)))

    def test_matmul_results(self):
        cases = [("memref.cast", 5, 6, 0), ("tensor.pad", 5, 6, 0), ("tensor.cast", 40, 1, 40)]
        for kind, m, n, k in [*cases, ("memref.cast", 1, 1, 40)]:
            a, b, c = matrices(m, n, k)
            text = make_function("main", "matmul", kind, {"m": m, "n": n, "k": k})
            outputs, _ = emulate(text, [a, b, c])
            np.testing.assert_array_equal(outputs.get("result0", outputs.get("arg2")), c + a @ b)

    def test_a_static_window_on_an_input_that_is_dynamic_or_larger(self):
        image, kernel = (small_numbers(0, shape, np.float32) for shape in [(300, 300), (3, 3)])
        init = small_numbers(1, (8, 40), np.float32)
        windows = sliding_window_view(image, kernel.shape)[:8, :40]
        for image_type, init_type in [("?x?", "8x?"), ("300x300", "8x40")]:
            a, b, c = (f"tensor<{shape}xf32>" for shape in [image_type, "3x3", init_type])
            text = f"""func.func @main(%a: {a}, %b: {b}, %c: {c}) -> {c} {{
              %r = linalg.conv_2d ins(%a, %b : {a}, {b}) outs(%c : {c}) -> {c}
              return %r : {c}
            }}"""
            outputs, _ = emulate(text, [image, kernel, init])
            expected = init + np.einsum("hwHW,HW->hw", windows, kernel)
            np.testing.assert_array_equal(outputs["result0"], expected)
