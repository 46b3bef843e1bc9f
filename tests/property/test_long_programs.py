"""Programs so long or wide that the transforms cut them, or stop following them, stay right."""

import re
import unittest

import numpy as np
from running import optimize, run
from test_cuda import compile_cuda, emulate, small_numbers

LINKS = 150
VIEW = r"(%\w+) = memref\.\w+(?:view|shape|cast|pose) (%\w+)"
CONSTANTS = "%c0 = arith.constant 0 : index\n%c1 = arith.constant 1 : index\n"


def function(arguments, lines, result="", result_type=""):
    arrow, colon = (f"-> ({result_type})", f": {result_type}") if result else ("", "")
    body = "\n".join(lines)
    return (
        f"func.func @main({arguments}) {arrow} {{\n{CONSTANTS}{body}\nreturn {result} {colon}\n}}\n"
    )


def schedule(steps):
    return f"""transform.sequence failures(propagate) {{
      ^bb0(%root: !transform.any_op):
      {steps.replace("!op", "!transform.any_op")}
    }}"""


def double(t):
    return f"""linalg.map outs(%x{LINKS} : {t}) (%old: i32) {{
        %new = arith.addi %old, %old : i32
        linalg.yield %new : i32
    }}"""


def count_steps(text, step):
    return compile_cuda(text, "--print-schedule").count(step)


class LongProgramTest(unittest.TestCase):
    def assert_is_cut(self, text):
        text += schedule("transform.gpu.prepare %root : !op")
        prepared, links = optimize(text, "--transform-interpreter"), {}
        for view, source in re.findall(VIEW, prepared):
            links[view] = links.get(source, 0) + 1
        self.assertLess(max(links.values()), LINKS / 2)

    def test_each_of_a_chain_of_subviews_is_written(self):
        # Each drops a row and turns the rest, so no two have the same offset and strides.
        expected = np.zeros((LINKS, LINKS), np.int32)
        view = expected

        def get_type():
            offset = (view.ctypes.data - expected.ctypes.data) // 4
            layout = f"strided<{[stride // 4 for stride in view.strides]}, offset: {offset}>"
            return f"memref<{view.shape[0]}x{view.shape[1]}xi32, {layout}>"

        arguments, lines = f"%x0: {get_type()}", []
        for i in range(LINKS):
            whole, view = get_type(), view[1:]
            rest, sizes, view = get_type(), list(view.shape), view.T
            view[0, 1] = i + 1
            lines.append(f"""%r{i} = memref.subview %x{i}[1, 0] {sizes} [1, 1] : {whole} to {rest}
              %x{i + 1} = memref.transpose %r{i} (i, j) -> (j, i) : {rest} to {get_type()}
              %v{i} = arith.constant {i + 1} : i32
              memref.store %v{i}, %x{i + 1}[%c0, %c1] : {get_type()}""")
        text = function(arguments, lines)
        self.assert_is_cut(text)
        outputs, _ = emulate(text, [np.zeros_like(expected)])
        np.testing.assert_array_equal(outputs["arg0"], expected)

    def test_a_chain_of_dynamic_reshapes_is_updated_in_place(self):
        matrix, flat = "tensor<?x?xi32>", "tensor<?xi32>"
        expected = given = small_numbers(0, (3, 5), np.int32)
        lines = [f"%n{i} = tensor.dim %x0, %c{i} : {matrix}" for i in (0, 1)]
        for i in range(LINKS):
            expected = expected.reshape(expected.shape[::-1]).copy()
            expected[1, 1] += expected[1, 0]
            lines.append(f"""%f{i} = tensor.collapse_shape %x{i} [[0, 1]] : {matrix} into {flat}
              %m{i} = tensor.expand_shape %f{i} [[0, 1]]
                  output_shape [%n{1 - i % 2}, %n{i % 2}] : {flat} into {matrix}
              %a{i} = tensor.extract %m{i}[%c1, %c0] : {matrix}
              %b{i} = tensor.extract %m{i}[%c1, %c1] : {matrix}
              %s{i} = arith.addi %a{i}, %b{i} : i32
              %x{i + 1} = tensor.insert %s{i} into %m{i}[%c1, %c1] : {matrix}""")
        text = function(f"%x0: {matrix}", lines, f"%x{LINKS}", matrix)
        self.assert_is_cut(text)
        outputs, _ = emulate(text, [given])
        np.testing.assert_array_equal(outputs["result0"], expected)

    def test_a_chain_of_dynamic_subviews_is_written(self):
        t = "memref<?xi32, strided<[1], offset: ?>>"
        lines = [f"%x0 = memref.cast %all : memref<?xi32> to {t}"]
        for i in range(LINKS):
            lines.append(f"""%n{i} = memref.dim %x{i}, %c0 : {t}
              %s{i} = arith.subi %n{i}, %k : index
              %x{i + 1} = memref.subview %x{i}[%k] [%s{i}] [1] : {t} to {t}
              %v{i} = arith.index_cast %n{i} : index to i32
              memref.store %v{i}, %x{i + 1}[%c0] : {t}""")
        text = function("%all: memref<?xi32>, %k: index", lines)
        self.assert_is_cut(text)
        expected = np.zeros(2 * LINKS + 1, np.int32)
        outputs, _ = emulate(text, [expected, np.int64(2)])
        expected[2::2] = range(2 * LINKS + 1, 1, -2)
        np.testing.assert_array_equal(outputs["arg0"], expected)

    def test_a_chain_of_subviews_with_dynamic_strides_stays_parallel(self):
        t = "memref<?x?xi32, strided<[?, ?], offset: ?>>"
        expected = np.zeros((LINKS + 9, 40), np.int32)
        view, lines = expected, [f"%x0 = memref.cast %all : memref<?x?xi32> to {t}"]
        for i in range(LINKS):
            skip, step = (1, 2) if i % 60 == 20 else (0, 1)
            view = view[1:, skip::step]
            lines.append(f"""%m{i} = arith.constant {view.shape[0]} : index
              %n{i} = arith.constant {view.shape[1]} : index
              %x{i + 1} = memref.subview %x{i}[%k, {skip}] [%m{i}, %n{i}] [%k, {step}] : {t} to {t}
              %v{i} = arith.constant {i} : i32""")
            if i % 30 == 29:
                view[...] = i
                lines.append(f"linalg.fill ins(%v{i} : i32) outs(%x{i + 1} : {t})")
        text = function("%all: memref<?x?xi32>, %k: index", lines)
        self.assert_is_cut(text)
        self.assertEqual(count_steps(text, "map_forall_to_blocks"), LINKS // 30)
        outputs, _ = emulate(text, [np.zeros_like(expected), np.int64(1)])
        np.testing.assert_array_equal(outputs["arg0"], expected)

    def test_a_stride_of_zero_shows_through_merged_subviews(self):
        t = "memref<?xi32, strided<[?], offset: ?>>"
        lines = [f"%x0 = memref.cast %all : memref<8xi32> to {t}"]
        for i in range(LINKS):
            step = "%c0" if i == 5 else "%k"
            lines.append(f"%x{i + 1} = memref.subview %x{i}[0] [%n] [{step}] : {t} to {t}")
        text = function("%all: memref<8xi32>, %n: index, %k: index", [*lines, double(t)])
        self.assert_is_cut(text)
        outputs, _ = emulate(text, [np.ones(8, np.int32), np.int64(8), np.int64(1)])
        np.testing.assert_array_equal(outputs["arg0"], [256] + [1] * 7)

    def test_branches_are_cut_unless_one_op_uses_two(self):
        t = "memref<4xi32, strided<[1], offset: ?>>"
        rest = "memref<?xi32, strided<[1], offset: ?>>"
        lines = [f"%x0 = memref.cast %all : memref<?xi32> to {rest}"]
        for i in range(LINKS):
            lines.append(f"""%h{i} = memref.subview %x{i}[0] [4] [1] : {rest} to {t}
              %n{i} = arith.constant {4 * (LINKS - i)} : index
              %x{i + 1} = memref.subview %x{i}[4] [%n{i}] [1] : {rest} to {rest}
              %v{i} = arith.constant {i} : i32
              memref.store %v{i}, %h{i}[%c1] : {t}""")
        text = function("%all: memref<?xi32>", lines)
        self.assert_is_cut(text)
        expected = np.zeros(4 * LINKS + 4, np.int32)
        outputs, _ = emulate(text, [expected])
        expected[1:-4:4] = range(LINKS)
        np.testing.assert_array_equal(outputs["arg0"], expected)

        # Only the chain shows that these two are apart.
        lines.append(f"memref.copy %h3, %h{LINKS - 1} : {t} to {t}")
        self.assertEqual(count_steps(function("%all: memref<?xi32>", lines), "tile_coalesced"), 2)

    def test_only_a_fill_that_is_near_joins_a_matmul(self):
        t = "memref<8x8xf32>"
        for distance, joins in ((1000, True), (1100, False)):
            lines = [
                f"%one = arith.constant 1.0 : f32\nlinalg.fill ins(%one : f32) outs(%c : {t})",
                *(f"%k{i} = arith.addi %c0, %c1 : index" for i in range(distance)),
                f"linalg.matmul ins(%a, %a : {t}, {t}) outs(%c : {t})",
            ]
            text = function(f"%a: {t}, %c: {t}", lines)
            self.assertEqual(count_steps(text, "split_contraction %op1 with %op0"), joins)
        given = small_numbers(2, (8, 8), np.float32)
        outputs, _ = emulate(text, [given, given])
        np.testing.assert_array_equal(outputs["arg1"], given @ given + 1)

    def test_a_generic_with_many_inits_reads_each_of_them(self):
        t, count = "tensor<3x3xi32>", 70
        inits = range(count)
        maps = [f"affine_map<(i, j) -> ({'j, i' if i % 2 else 'i, j'})>" for i in (0, *inits)]
        types = ", ".join([t] * count)

        def spell(pattern):
            return ", ".join(pattern.format(i) for i in inits)

        lines = [
            f"""%r:{count} = linalg.generic {{indexing_maps = [{", ".join(maps)}],
                iterator_types = ["parallel", "parallel"]}}
                ins(%a : {t}) outs({spell("%e{}")} : {types}) {{
              ^bb0(%x: i32, {spell("%o{}: i32")}):""",
            *(f"%s{i} = arith.addi %x, {f'%o{i}' if i % 3 else '%x'} : i32" for i in inits),
            f"linalg.yield {spell('%s{}')} : {', '.join(['i32'] * count)}\n}} -> ({types})",
        ]
        text = function(f"%a: {t}, {spell('%e{}: ' + t)}", lines, spell("%r#{}"), types)
        a, *olds = (small_numbers(i, (3, 3), np.int32) for i in range(count + 1))
        outputs, _ = emulate(text, [a, *olds])
        for i, old in enumerate(olds):
            turned = a.T if i % 2 else a
            np.testing.assert_array_equal(
                outputs[f"result{i}"], turned + (old if i % 3 else turned)
            )

    def test_rows_that_overlap_are_updated_in_order(self):
        rows, t = (f"memref<{shape}xi32, strided<[4, 1]>>" for shape in ("8x8", "?x?"))
        cast = """memref.reinterpret_cast %all to offset: [0], sizes: [8, 8], strides: [4, 1]
            : memref<36xi32> to"""
        chain = [
            f"%rows = {cast} {rows}",
            f"%x0 = memref.subview %rows[0, 0] [%n, %n] [1, 1] : {rows} to {t}",
            *(f"%x{i + 1} = memref.cast %x{i} : {t} to {t}" for i in range(LINKS)),
        ]
        # The type of the last view does not show it; then no type does; then only the run does.
        direct = f"%x{LINKS} = {cast} {t}"
        for views in (chain, [direct], [direct.replace("[8, 8]", "[%n, %n]")]):
            text = function("%all: memref<36xi32>, %n: index", [*views, double(t)])
            outputs, _ = emulate(text, [np.ones(36, np.int32), np.int64(8)])
            np.testing.assert_array_equal(outputs["arg0"], [2] * 4 + [4] * 28 + [2] * 4)

    def test_a_chain_with_a_negative_offset_stays_valid(self):
        t = "memref<4xi32, strided<[1], offset: -7>>"
        lines = [f"%x{i + 1} = memref.cast %x{i} : {t} to {t}" for i in range(LINKS)]
        text = function(f"%x0: {t}", [*lines, f"memref.copy %x0, %x{LINKS} : {t} to {t}"])
        text += schedule("transform.gpu.prepare %root : !op")
        self.assertNotIn("offset: [-7]", optimize(text, "--transform-interpreter"))

    def test_a_pad_finds_a_bound_that_lies_far_back(self):
        t = "tensor<?xi32>"
        lines = [
            f"""%n = tensor.dim %a, %c0 : {t}
            %few = affine.min affine_map<(n) -> (n, 6)>(%n)
            %x0 = tensor.extract_slice %a[0] [%few] [1] : {t} to {t}"""
        ]
        for i in range(LINKS):
            lines.append(f"""%n{i} = tensor.dim %x{i}, %c0 : {t}
              %e{i} = tensor.empty(%n{i}) : {t}
              %x{i + 1} = linalg.copy ins(%x{i} : {t}) outs(%e{i} : {t}) -> {t}""")
        text = function(f"%a: {t}", lines, f"%x{LINKS}", t)
        text += schedule("""
          %end = transform.structured.match ops{["func.return"]} in %root : (!op) -> !op
          %last = transform.get_producer_of_operand %end[0] : (!op) -> !op
          %padded:3 = transform.structured.pad %last {padding_dimensions = [0]}
              : (!op) -> (!op, !op, !op)""")
        padded = optimize(text, "--transform-interpreter")
        self.assertRegex(padded, r"linalg.copy .* -> tensor<6xi32>")
        given = small_numbers(1, 4, np.int32)
        np.testing.assert_array_equal(run(text, [given])["result0"], given)
