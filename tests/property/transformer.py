"""A transformer encoder as MLIR text, and the same model in NumPy."""

import numpy as np

TOKEN_COUNT, WIDTH = 32, 32
WEIGHTS_PER_LAYER = 6


def make_transformer(layer_count, element):
    """Each layer has layer norms, attention and an MLP, and computes in `element` throughout."""
    matrix, vector = f"tensor<{TOKEN_COUNT}x{WIDTH}x{element}>", f"tensor<{TOKEN_COUNT}x{element}>"
    maps = {matrix: "affine_map<(i, j) -> (i, j)>", vector: "affine_map<(i, j) -> (i)>"}
    scalars = {"zero": 0, "lowest": -60000, "epsilon": 2**-10, "width": WIDTH, "scale": 2**-2.5}
    lines = [f"%{name} = arith.constant {x:e} : {element}" for name, x in scalars.items()]
    types = {}

    def add_op(text, result_type):
        name = f"%v{len(lines)}"
        lines.append(f"{name} = {text}")
        types[name] = result_type
        return name

    def fill(scalar, result_type):
        empty = add_op(f"tensor.empty() : {result_type}", result_type)
        operands = f"ins({scalar} : {element}) outs({empty} : {result_type})"
        return add_op(f"linalg.fill {operands} -> {result_type}", result_type)

    def add_generic(inputs, init, iterator, statements):
        """The inputs are %a and %b, the init is %out, and each statement's result is %0, %1..."""
        input_types = [types.get(name, matrix) for name in inputs]
        indexing = ", ".join(maps[t] for t in [*input_types, types[init]])
        arguments = ", ".join(f"%{name}: {element}" for name in [*"ab"[: len(inputs)], "out"])
        body = "".join(f"%{i} = {text} : {element}\n" for i, text in enumerate(statements))
        return add_op(
            f"""linalg.generic {{indexing_maps = [{indexing}],
                iterator_types = ["parallel", "{iterator}"]}}
                ins({", ".join(inputs)} : {", ".join(input_types)}) outs({init} : {types[init]}) {{
            ^bb0({arguments}):
            {body} linalg.yield %{len(statements) - 1} : {element} }} -> {types[init]}""",
            types[init],
        )

    def map_elements(inputs, *statements):
        empty = add_op(f"tensor.empty() : {matrix}", matrix)
        return add_generic(inputs, empty, "parallel", statements)

    def reduce_rows(x, init, *statements):
        return add_generic([x], fill(init, vector), "reduction", statements)

    def multiply(lhs, rhs):
        operands = (
            f"ins({lhs}, {rhs} : {matrix}, {matrix}) outs({fill('%zero', matrix)} : {matrix})"
        )
        return add_op(f"linalg.matmul {operands} -> {matrix}", matrix)

    def transpose(x):
        empty = add_op(f"tensor.empty() : {matrix}", matrix)
        operands = f"ins({x} : {matrix}) outs({empty} : {matrix})"
        return add_op(f"linalg.transpose {operands} permutation = [1, 0]", matrix)

    def normalize(x):
        sums = reduce_rows(x, "%zero", "arith.addf %a, %out")
        centered = map_elements([x, sums], "arith.divf %b, %width", "arith.subf %a, %0")
        squares = reduce_rows(centered, "%zero", "arith.mulf %a, %a", "arith.addf %0, %out")
        statements = ["arith.divf %b, %width", "arith.addf %0, %epsilon", "math.rsqrt %1"]
        return map_elements([centered, squares], *statements, "arith.mulf %a, %2")

    def apply_softmax(x):
        maxima = reduce_rows(x, "%lowest", "arith.maximumf %a, %out")
        powers = map_elements([x, maxima], "arith.subf %a, %b", "math.exp %0")
        sums = reduce_rows(powers, "%zero", "arith.addf %a, %out")
        return map_elements([powers, sums], "arith.divf %a, %b")

    weights = [f"%w{i}" for i in range(layer_count * WEIGHTS_PER_LAYER)]
    x = "%x"
    for layer in range(layer_count):
        query, key, value, output, up, down = weights[layer * WEIGHTS_PER_LAYER :][:6]
        y = normalize(x)
        scores = multiply(multiply(y, query), transpose(multiply(y, key)))
        attention = apply_softmax(map_elements([scores], "arith.mulf %a, %scale"))
        y = multiply(multiply(attention, multiply(y, value)), output)
        x = map_elements([x, y], "arith.addf %a, %b")
        y = map_elements([multiply(normalize(x), up)], "arith.maximumf %a, %zero")
        x = map_elements([x, multiply(y, down)], "arith.addf %a, %b")
    arguments = ", ".join(f"{name}: {matrix}" for name in ["%x", *weights])
    body = "\n".join(lines)
    return f"func.func @main({arguments}) -> {matrix} {{\n{body}\nreturn {x} : {matrix}\n}}\n"


def make_inputs(layer_count, seed):
    """The model's input and weights, as float64."""
    random = np.random.default_rng(seed)
    weight_shape = (layer_count * WEIGHTS_PER_LAYER, WIDTH, WIDTH)
    return [random.normal(size=(TOKEN_COUNT, WIDTH)), *random.normal(0, WIDTH**-0.5, weight_shape)]


def evaluate_transformer(inputs, round_array):
    """Computes each operator in float64 and applies `round_array`, as a framework's kernels do."""

    def multiply(lhs, rhs):
        return round_array(lhs.astype(np.float64) @ rhs)

    def normalize(x):
        centered = x - x.mean(1, np.float64, keepdims=True)
        return round_array(centered / np.sqrt(centered.var(1, keepdims=True) + 2**-10))

    x, *weights = inputs
    for query, key, value, output, up, down in np.reshape(weights, (-1, 6, WIDTH, WIDTH)):
        y = normalize(x)
        scores = multiply(multiply(y, query), multiply(y, key).T).astype(np.float64) * 2**-2.5
        powers = np.exp(scores - scores.max(1, keepdims=True))
        attention = round_array(powers / powers.sum(1, keepdims=True))
        x = round_array(x + multiply(multiply(attention, multiply(y, value)), output))
        x = round_array(x + multiply(np.maximum(multiply(normalize(x), up), 0), down))
    return x
