"""Loop nests around a `tensor.pad`, of the kinds that people write and tiling does not."""

from .text import Value, join, program, shaped, shuffled

SIDE = 12
ELEMENTWISE = """{indexing_maps = [affine_map<(i, j, k) -> (i, j, k)>],
    iterator_types = ["parallel", "parallel", "parallel"]}"""


def random_nest(rng):
    """The program, and the arguments of a `hoist_pad` for it.

    Loops may be empty, triangular or of dynamic length. The padded tile comes from an argument or
    from the tensor that the loops carry, and is added into a tile of that tensor.
    """
    depth, is_dynamic = rng.randint(1, 3), rng.random() < 0.3
    whole = shaped("tensor", ["?" if is_dynamic else SIDE] * 3)
    source, out = (Value(name, whole, shaped("tensor", [SIDE] * 3)) for name in ("%a", "%out"))
    lines = [f"%c{i} = arith.constant {i} : index" for i in range(9)]
    lines += ["%fill = arith.constant 7 : i32", f"%side = tensor.dim %a, %c0 : {whole}"]
    lines += ["%end = affine.apply affine_map<(n) -> (n - 5)>(%side)"]
    carried = "%out"
    for level in range(depth):
        outer = [f"%i{i}" for i in range(level)]
        lower = rng.choice(["%c0", "%c0", "%c1", *outer])
        upper = rng.choice(["%c5", "%c7", "%c8", "%end", "%end", *outer, *["%c0"] * (level == 0)])
        lines.append(
            f"%r{level} = scf.for %i{level} = {lower} to {upper} step %c{rng.randint(2, 4)} "
            f"iter_args(%t{level} = {carried}) -> ({whole}) {{"
        )
        carried = f"%t{level}"

    counters = [f"%i{i}" for i in range(depth)]
    sizes = [rng.randint(1, 3) for _ in range(3)]
    known = list(sizes)
    if rng.random() < 0.4:
        ragged = f"affine_map<(i) -> ({sizes[0]}, 8 - i)>({rng.choice(counters)})"
        lines.append(f"%size = affine.min {ragged}")
        sizes[0], known[0] = "%size", "?"

    def window():
        return f"[{join(rng.choice([0, 1, *counters]) for _ in sizes)}] [{join(sizes)}] [1, 1, 1]"

    low, high = ([rng.choice([0, 0, 1, 2]) for _ in sizes] for _ in range(2))
    tile = shaped("tensor", known)
    full = [n if n == "?" else a + n + b for a, n, b in zip(low, known, high, strict=True)]
    full = shaped("tensor", full)
    written, reads_carried = window(), rng.random() < 0.4
    read = written if reads_carried and rng.random() < 0.9 else window()
    lines += [
        f"%tile = tensor.extract_slice {carried if reads_carried else source}{read} "
        f": {whole} to {tile}",
        f"%full = tensor.pad %tile nofold low{low} high{high} {{",
        "^bb0(%p: index, %q: index, %s: index):\ntensor.yield %fill : i32",
        f"}} : {tile} to {full}",
        f"%mixed = linalg.generic {ELEMENTWISE} outs(%full : {full}) {{\n^bb0(%x: i32):",
        f"%counter = arith.index_cast {rng.choice(counters)} : index to i32",
        "%scaled = arith.muli %x, %fill : i32\n%y = arith.addi %scaled, %counter : i32",
        f"linalg.yield %y : i32\n}} -> {full}",
        f"%part = tensor.extract_slice %mixed{low if rng.random() < 0.8 else [0, 0, 0]} "
        f"[{join(sizes)}] [1, 1, 1] : {full} to {tile}",
    ]
    update = "%part"
    if not reads_carried:
        lines.append(f"%old = tensor.extract_slice {carried}{written} : {whole} to {tile}")
        lines.append(f"%sum = arith.addi %old, %part : {tile}")
        update = "%sum"
    lines.append(
        f"%r{depth} = tensor.insert_slice {update} into {carried}{written} : {tile} into {whole}"
    )
    lines += [f"scf.yield %r{level} : {whole}\n}}" for level in range(depth, 0, -1)]
    transpose = f", transpose by {shuffled(rng, 3)}" if rng.random() < 0.6 else ""
    text = program([source, out], lines, [Value("%r0", whole, out.static)])
    return text, f"by {rng.randint(1, depth + 1)} loops{transpose}"
