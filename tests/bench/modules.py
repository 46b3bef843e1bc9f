"""Seeded generators of large modules. Each yields its text in pieces."""

import random
from collections.abc import Callable, Iterator


def shaped(kind: str, sizes: list[int]) -> str:
    return f"{kind}<{'x'.join(map(str, sizes))}xf32>"


def strip_copy(name: str, rng: random.Random) -> str:
    """Transposes a buffer one strip of columns at a time, through views."""
    height, width, strip = rng.randint(16, 600), rng.randint(40, 600), rng.choice([8, 16, 32])
    source, target = shaped("memref", [height, width]), shaped("memref", [width, height])
    columns = f"memref<{height}x?xf32, strided<[{width}, 1], offset: ?>>"
    turned = f"memref<?x{height}xf32, strided<[1, {width}], offset: ?>>"
    rows = f"memref<?x{height}xf32, strided<[{height}, 1], offset: ?>>"
    return f"""\
func.func @{name}(%from: {source}, %to: {target}) {{
  %zero = arith.constant 0 : index
  %strip = arith.constant {strip} : index
  %width = arith.constant {width} : index
  scf.for %x = %zero to %width step %strip {{
    %size = affine.min affine_map<(x) -> ({strip}, {width} - x)>(%x)
    %columns = memref.subview %from[0, %x] [{height}, %size] [1, 1] : {source} to {columns}
    %turned = memref.transpose %columns (y, x) -> (x, y) : {columns} to {turned}
    %rows = memref.subview %to[%x, 0] [%size, {height}] [1, 1] : {target} to {rows}
    memref.copy %turned, %rows : {turned} to {rows}
  }}
  return
}}
"""


def permute_and_map(name: str, rng: random.Random) -> str:
    """Permutes a tensor and applies a function to each element."""
    rank = rng.randint(2, 5)
    sizes = [rng.randint(2, 100) for _ in range(rank)]
    permutation = rng.sample(range(rank), rank)
    before, after = shaped("tensor", sizes), shaped("tensor", [sizes[i] for i in permutation])
    dims = ", ".join("ijklm"[:rank])
    maps = ", ".join([f"affine_map<({dims}) -> ({dims})>"] * 2)
    iterators = ", ".join(['"parallel"'] * rank)
    return f"""\
func.func @{name}(%input: {before}) -> {after} {{
  %bias = arith.constant {rng.uniform(-4, 4):.3f} : f32
  %empty = tensor.empty() : {after}
  %moved = linalg.transpose ins(%input : {before}) outs(%empty : {after})
      permutation = {permutation}
  %mapped = linalg.generic {{indexing_maps = [{maps}], iterator_types = [{iterators}]}}
      ins(%moved : {after}) outs(%empty : {after}) {{
  ^bb0(%element: f32, %unused: f32):
    %sum = arith.addf %element, %bias : f32
    %squashed = math.tanh %sum : f32
    linalg.yield %squashed : f32
  }} -> {after}
  return %mapped : {after}
}}
"""


def mixed(count: int, rng: random.Random) -> Iterator[str]:
    """`count` small functions, with many distinct types."""
    for i in range(count):
        yield rng.choice([strip_copy, permute_and_map])(f"kernel{i}", rng)


def flat(count: int, rng: random.Random) -> Iterator[str]:
    """One function of `count` scalar ops."""
    yield "func.func @chain(%x0: i64) -> i64 {\n"
    for i in range(1, count + 1):
        if rng.random() < 0.125:
            yield f"  %x{i} = arith.constant {rng.randint(-50, 50)} : i64\n"
        else:
            op = rng.choice(["addi", "subi", "muli", "andi", "ori"])
            yield f"  %x{i} = arith.{op} %x{i - 1}, %x{max(0, i - rng.randint(1, 16))} : i64\n"
    yield f"  return %x{count} : i64\n}}\n"


def matmul(name: str, kind: str, rng: random.Random) -> str:
    m, n, k = (rng.randint(40, 500) for _ in range(3))
    lhs, rhs, out = shaped(kind, [m, k]), shaped(kind, [k, n]), shaped(kind, [m, n])
    signature = f"func.func @{name}(%lhs: {lhs}, %rhs: {rhs}, %out: {out})"
    op = f"linalg.matmul ins(%lhs, %rhs : {lhs}, {rhs}) outs(%out : {out})"
    if kind == "memref":
        return f"{signature} {{\n  {op}\n  return\n}}\n"
    return f"{signature} -> {out} {{\n  %sum = {op} -> {out}\n  return %sum : {out}\n}}\n"


def tile_and(steps: str) -> str:
    """A schedule that tiles every matmul into `%tile`, and then takes `steps`."""
    return f"""\
!op = !transform.any_op
module attributes {{transform.with_named_sequence}} {{
  transform.named_sequence @__transform_main(%root: !op {{transform.readonly}}) {{
    %all = transform.structured.match ops{{["linalg.matmul"]}} in %root : (!op) -> !op
    %tile, %loops:3 = transform.structured.tile_using_for %all tile_sizes [16, 8, 4]
        : (!op) -> (!op, !op, !op, !op)
    {steps}
    transform.yield
  }}
}}
"""


PAD_AND_HOIST = tile_and("""\
%padded, %pads, %copy = transform.structured.pad %tile {
        padding_values = [0.0 : f32, 0.0 : f32, 0.0 : f32], padding_dimensions = [0, 1, 2],
        nofold_flags = [1, 1, 0], copy_back_op = "none"} : (!op) -> (!op, !op, !op)
    %pad = transform.get_producer_of_operand %padded[0] : (!op) -> !op
    %hoisted = transform.structured.hoist_pad %pad by 2 loops, transpose by [1, 0]
        : (!op) -> !op""")
PROMOTE = tile_and("""\
%promoted = transform.structured.promote %tile {
        operands_to_promote = [0, 1], mapping = [#gpu.memory_space<workgroup>]} : (!op) -> !op""")


def matmuls(count: int, rng: random.Random) -> Iterator[str]:
    """`count` functions of one matmul on tensors."""
    return (matmul(f"matmul{i}", "tensor", rng) for i in range(count))


def schedule(count: int, rng: random.Random) -> Iterator[str]:
    """`count` matmuls on tensors, and a schedule that tiles, pads and hoists them."""
    yield from matmuls(count, rng)
    yield PAD_AND_HOIST


def promote(count: int, rng: random.Random) -> Iterator[str]:
    """`count` matmuls on buffers, and a schedule that tiles and promotes them."""
    yield from (matmul(f"matmul{i}", "memref", rng) for i in range(count))
    yield PROMOTE


def product(rows: int, _: random.Random) -> Iterator[str]:
    """One matmul of `rows` x 256 x 256."""
    tall, square = shaped("tensor", [rows, 256]), shaped("tensor", [256, 256])
    yield f"""\
func.func @main(%lhs: {tall}, %rhs: {square}, %out: {tall}) -> {tall} {{
  %sum = linalg.matmul ins(%lhs, %rhs : {tall}, {square}) outs(%out : {tall}) -> {tall}
  return %sum : {tall}
}}
"""


def layers(count: int, _: random.Random) -> Iterator[str]:
    """One function of `count` matmuls, each of the transposed result of the one before."""
    t = shaped("tensor", [50, 50])
    yield f"func.func @main(%x0: {t}, %weights: {t}) -> {t} {{\n"
    yield "  %zero = arith.constant 0.0 : f32\n"
    for i in range(count):
        yield f"""\
  %empty{i} = tensor.empty() : {t}
  %turned{i} = linalg.transpose ins(%x{i} : {t}) outs(%empty{i} : {t}) permutation = [1, 0]
  %zeros{i} = linalg.fill ins(%zero : f32) outs(%empty{i} : {t}) -> {t}
  %x{i + 1} = linalg.matmul ins(%turned{i}, %weights : {t}, {t}) outs(%zeros{i} : {t}) -> {t}
"""
    yield f"  return %x{count} : {t}\n}}\n"


def scheduled_layers(count: int, rng: random.Random) -> Iterator[str]:
    """`layers`, and a schedule that tiles, pads and hoists them."""
    yield from layers(count, rng)
    yield PAD_AND_HOIST


def buffer_layers(count: int, _: random.Random) -> Iterator[str]:
    """One function of `count` matmuls on buffers, and a schedule that tiles and promotes them."""
    t = shaped("memref", [50, 50])
    yield f"func.func @main(%a: {t}, %b: {t}, %c: {t}) {{\n"
    yield f"  linalg.matmul ins(%a, %b : {t}, {t}) outs(%c : {t})\n" * count
    yield "  return\n}\n" + PROMOTE


def dynamic_layers(count: int, _: random.Random) -> Iterator[str]:
    """`count` matmuls, each sized by the one before, and a schedule that tiles them."""
    t = "tensor<?x?xf32>"
    yield f"func.func @main(%x0: {t}, %weights: {t}) -> {t} {{\n"
    yield "  %c0 = arith.constant 0 : index\n  %c1 = arith.constant 1 : index\n"
    yield "  %zero = arith.constant 0.0 : f32\n"
    for i in range(count):
        yield f"""\
  %rows{i} = tensor.dim %x{i}, %c0 : {t}
  %columns{i} = tensor.dim %x{i}, %c1 : {t}
  %empty{i} = tensor.empty(%rows{i}, %columns{i}) : {t}
  %zeros{i} = linalg.fill ins(%zero : f32) outs(%empty{i} : {t}) -> {t}
  %x{i + 1} = linalg.matmul ins(%x{i}, %weights : {t}, {t}) outs(%zeros{i} : {t}) -> {t}
"""
    yield f"  return %x{count} : {t}\n}}\n" + tile_and("")


def kernels(count: int, _: random.Random) -> Iterator[str]:
    """One function that fills `count` small buffers."""
    t = shaped("memref", [8])
    yield f"func.func @main(%x: f32{''.join(f', %a{i}: {t}' for i in range(count))}) {{\n"
    yield from (f"  linalg.fill ins(%x : f32) outs(%a{i} : {t})\n" for i in range(count))
    yield "  return\n}\n"


def views(count: int, _: random.Random) -> Iterator[str]:
    """A chain of `count` subviews, and a store to each."""

    def view(i: int) -> str:
        return f"memref<{count + 1 - i}xf32, strided<[1], offset: {i}>>"

    yield f"func.func @main(%v0: {view(0)}, %x: f32) {{\n  %c0 = arith.constant 0 : index\n"
    for i in range(count):
        yield f"""\
  %v{i + 1} = memref.subview %v{i}[1] [{count - i}] [1] : {view(i)} to {view(i + 1)}
  memref.store %x, %v{i + 1}[%c0] : {view(i + 1)}
"""
    yield "  return\n}\n"


def nests(count: int, rng: random.Random) -> Iterator[str]:
    """`count` loops, in nests 200 deep."""
    depth = 200
    for nest in range(count // depth):
        yield f"func.func @nest{nest}(%n: index, %v0: index) -> index {{\n"
        for i in range(depth):
            yield f"%step{i} = arith.constant {rng.randint(1, 9)} : index\n"
            yield f"%r{i} = scf.for %i{i} = %v0 to %n step %step{i}"
            yield f" iter_args(%a{i} = %v{i}) -> index {{\n"
            yield f"%v{i + 1} = arith.addi %a{i}, %i{i} : index\n"
        yield f"%r{depth} = arith.muli %v{depth}, %n : index\n"
        yield from (f"scf.yield %r{i} : index\n}}\n" for i in range(depth, 0, -1))
        yield "return %r0 : index\n}\n"


def types(count: int, rng: random.Random) -> Iterator[str]:
    """`count` declarations, in which hardly any type repeats."""
    for i in range(count):
        sizes = [rng.randint(1, 9999) for _ in range(3)]
        view = f"memref<{sizes[0]}x?xi{sizes[1]}, strided<[{sizes[2]}, 1], offset: {i}>, 3>"
        mapped = f"memref<8x{i + 1}xf16, affine_map<(i, j) -> (i * {sizes[0]} + j floordiv 4)>>"
        pair = f"tuple<{shaped('tensor', sizes)}, {shaped('vector', sizes[:2])}>"
        yield f"func.func @declared{i}(%a: {view}, %b: {mapped}, %c: {pair}) {{\n  return\n}}\n"


def weights(count: int, rng: random.Random) -> Iterator[str]:
    """A model of `count` linear layers, each with a `dense_resource` of 4 MiB."""
    t = shaped("tensor", [1024, 1024])
    yield f"func.func @main(%x0: {t}) -> {t} {{\n  %zeros = arith.constant dense<0.0> : {t}\n"
    for i in range(count):
        yield f"""\
  %w{i} = arith.constant dense_resource<w{i}> : {t}
  %y{i} = linalg.matmul ins(%x{i}, %w{i} : {t}, {t}) outs(%zeros : {t}) -> {t}
  %x{i + 1} = math.tanh %y{i} : {t}
"""
    yield f"  return %x{count} : {t}\n}}\n{{-# dialect_resources: {{ builtin: {{\n"
    for i in range(count):
        yield f'{"," if i else ""} w{i}: "0x04000000{rng.randbytes(4 << 20).hex()}"\n'
    yield "} } #-}\n"


def tables(count: int, length: int, element: str, spell: Callable[[], str]) -> Iterator[str]:
    t = f"tensor<{length}x{element}>"
    for i in range(count // length):
        yield f"func.func @table{i}() -> {t} {{\n  %0 = arith.constant dense<{spell()}> : {t}\n"
        yield f"  return %0 : {t}\n}}\n"


def decimals(count: int, rng: random.Random, length: int = 20_000) -> Iterator[str]:
    """`count` floats, in large constants."""

    def spell() -> str:
        return "[" + ", ".join(f"{rng.uniform(-9, 9):.6e}" for _ in range(length)) + "]"

    return tables(count, length, "f32", spell)


def short_decimals(count: int, rng: random.Random) -> Iterator[str]:
    """`count` floats, in constants so short that they are printed in decimal again."""
    return decimals(count, rng, 100)


def hexadecimals(count: int, rng: random.Random) -> Iterator[str]:
    """`count` integers, in large constants that are written as hex strings."""
    return tables(count, 100_000, "i32", lambda: f'"0x{rng.randbytes(400_000).hex()}"')


def blocks(count: int, rng: random.Random) -> Iterator[str]:
    """One function of `count` blocks, each of which goes on, or else back or to the end."""
    yield "func.func @branches(%n: i32) -> i32 {\n  cf.br ^b0(%n : i32)\n"
    for i in range(count):
        other = rng.choice([count, rng.randint(max(0, i - 50), i)])
        yield f"""\
^b{i}(%x{i}: i32):
  %y{i} = arith.muli %x{i}, %x{rng.randint(0, i)} : i32
  %c{i} = arith.cmpi slt, %y{i}, %n : i32
  cf.cond_br %c{i}, ^b{i + 1}(%y{i} : i32), ^b{other}(%x{i} : i32)
"""
    yield f"^b{count}(%result: i32):\n  return %result : i32\n}}\n"


def ladder(count: int, _: random.Random) -> Iterator[str]:
    """A row of `count` blocks that branch to both neighbours, and can be entered at either end."""
    yield f"func.func @ladder(%c: i1) {{\n  cf.cond_br %c, ^b0, ^b{count}\n"
    for i in range(count):
        yield f"^b{i}:\n  %x{i} = arith.xori %c, %c : i1\n"
        yield f"  cf.cond_br %c, ^b{i + 1}, ^b{max(i - 1, 0)}\n"
    yield f"^b{count}:\n  cf.cond_br %c, ^b{count - 1}, ^end\n^end:\n  return\n}}\n"


def escapes(count: int, rng: random.Random) -> Iterator[str]:
    """One string of `count` random bytes."""
    text = "\\" + rng.randbytes(count).hex("\\")
    yield f'module attributes {{file.data = "{text}"}} {{}}\n'


def keys(count: int, rng: random.Random) -> Iterator[str]:
    """One dictionary of `count` entries, in no order."""
    entries = ", ".join(f"file.key{i} = {i}" for i in rng.sample(range(count), count))
    yield f"module attributes {{{entries}}} {{}}\n"


def calls(count: int, rng: random.Random) -> Iterator[str]:
    """`count` functions that call one another."""
    for i in range(count):
        yield f"func.func @f{i}(%x: f32) -> f32 {{\n"
        yield f"  %y = call @f{rng.randrange(count)}(%x) : (f32) -> f32\n  return %y : f32\n}}\n"


def wide(count: int, _: random.Random) -> Iterator[str]:
    """One loop that carries `count` values."""
    all_types = ", ".join(["f32"] * count)
    carried = ", ".join(f"%a{i} = %x" for i in range(count))
    yield f"func.func @wide(%n: index, %step: index, %x: f32) -> ({all_types}) {{\n"
    yield f"  %r:{count} = scf.for %i = %step to %n step %step\n"
    yield f"      iter_args({carried}) -> ({all_types}) {{\n"
    yield from (f"    %b{i} = arith.mulf %a{i}, %x : f32\n" for i in range(count))
    yield f"    scf.yield {', '.join(f'%b{i}' for i in range(count))} : {all_types}\n  }}\n"
    yield f"  return {', '.join(f'%r#{i}' for i in range(count))} : {all_types}\n}}\n"


def wide_tensors(count: int, rng: random.Random) -> Iterator[str]:
    """`wide`, with tensors for its values."""
    return (text.replace("f32", shaped("tensor", [8])) for text in wide(count, rng))


def generic(count: int, rng: random.Random) -> Iterator[str]:
    """`count` ops in the generic form, with attributes and locations."""
    yield "func.func @generic(%x0: f32) -> f32 {\n"
    for i in range(count):
        attributes = f'{{name = "node{i}", cost = {rng.random():.4f} : f32, tags = [{i % 7}, "a"]}}'
        yield f'  %x{i + 1} = "arith.addf"(%x{i}, %x{i // 2})'
        yield " <{fastmath = #arith.fastmath<none>}>"
        yield f' {attributes} : (f32, f32) -> f32 loc("model.py":{i}:8)\n'
    yield f"  return %x{count} : f32\n}}\n"


def parts(count: int, rng: random.Random) -> Iterator[str]:
    """`count` modules of one function, for `--split-input-file`."""
    for i, function in enumerate(mixed(count, rng)):
        yield ("// -----\n" if i else "") + function
