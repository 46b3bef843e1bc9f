// The functions that every rule may call. Where a function wants a type, a value stands for its
// type. A function given something of the wrong kind, such as `rank` of `f32`, fails the rule.

class CoreFunction<string signature, string name>
    : NativeFunction<signature, "opsmith::fn::" # name>;

// Logic and numbers. `&&`, `||` and `? :` evaluate only what they need. `dynamic` is the size `?`:
// it equals itself, lies below every number, and makes a sum or product dynamic, as overflow does.

def : NativeFunction<"!(x: bool) -> bool", "!">;
foreach operator = ["==", "!="] in
  def : NativeFunction<operator # "(a: T, b: T) -> bool", operator>;
foreach operator = ["<", "<=", ">", ">="] in {
  def : NativeFunction<operator # "(a: int, b: int) -> bool", operator>;
  def : NativeFunction<operator # "(a: float, b: float) -> bool", operator>;
}
foreach operator = ["+", "-", "*", "/"] in
  def : NativeFunction<operator # "(a: float, b: float) -> float", operator>;
def : Function<"-(a: float) -> float", "a * -1.0">;
def : CoreFunction<"+(a: int, b: int) -> int", "add">;
def : CoreFunction<"*(a: int, b: int) -> int", "multiply">;
// Division rounds down. The divisor is positive.
def : CoreFunction<"/(a: int, b: int) -> int", "divide">;
def : Function<"-(a: int) -> int", "a * -1">;
def : Function<"-(a: int, b: int) -> int", "a + -b">;
def : Function<"%(a: int, b: int) -> int", "a - a / b * b">;
def : Function<"ceilDiv(a: int, b: int) -> int", "-(-a / b)">;
def : Function<"abs(a: int) -> int", "a < 0 ? -a : a">;
def : Function<"min(a: int, b: int) -> int", "a < b ? a : b">;
def : Function<"max(a: int, b: int) -> int", "a < b ? b : a">;
def : CoreFunction<"isPowerOfTwo(a: int) -> bool", "isPowerOfTwo">;
// Whether two sizes can be the same at run time.
def : Function<"canMatch(a: int, b: int) -> bool", "a == b || a == dynamic || b == dynamic">;
def : Function<"canMatch(a: list<int>, b: list<int>) -> bool",
               "size(a) == size(b) && all(canMatch(a[i], b[i]) for i in indices(a))">;

// Lists and strings.

def : CoreFunction<"size(xs: list<T>) -> int", "size">;
def : CoreFunction<"size(text: string) -> int", "length">;
def : CoreFunction<"[](xs: list<T>, i: int) -> T", "at">;
def : CoreFunction<"+(a: list<T>, b: list<T>) -> list<T>", "concat">;
// The elements from position `from` up to `to`, as far as the list goes.
def : CoreFunction<"slice(xs: list<T>, from: int, to: int) -> list<T>", "slice">;
// The first position of `x`, or -1.
def : CoreFunction<"indexOf(xs: list<T>, x: T) -> int", "indexOf">;
def : CoreFunction<"flatten(xs: list<list<T>>) -> list<T>", "flatten">;
// The earliest positions at which `whole` has the elements of `part`, in order, as far as it does.
def : CoreFunction<"subsequence(whole: list<T>, part: list<T>) -> list<int>", "subsequence">;
def : CoreFunction<"range(count: int) -> list<int>", "range">;
def : CoreFunction<"sum(xs: list<int>) -> int", "sum">;
def : CoreFunction<"product(xs: list<int>) -> int", "product">;
def : CoreFunction<"all(xs: list<bool>) -> bool", "all">;
def : CoreFunction<"any(xs: list<bool>) -> bool", "any">;
def : CoreFunction<"contains(text: string, part: string) -> bool", "containsText">;
def : Function<"indices(xs: list<T>) -> list<int>", "range(size(xs))">;
def : Function<"repeat(x: T, count: int) -> list<T>", "[x for i in range(count)]">;
def : Function<"contains(xs: list<T>, x: T) -> bool", "indexOf(xs, x) >= 0">;
def : Function<"count(xs: list<T>, x: T) -> int", "size([y for y in xs if y == x])">;
def : Function<"last(xs: list<T>) -> T", "xs[size(xs) - 1]">;
def : Function<"dropFront(xs: list<T>, count: int) -> list<T>", "slice(xs, count, size(xs))">;
def : Function<"allEqual(xs: list<T>) -> bool", "all(x == xs[0] for x in xs)">;
def : Function<"isDistinct(xs: list<T>) -> bool",
               "all(indexOf(xs, xs[i]) == i for i in indices(xs))">;
def : Function<"distinct(xs: list<T>) -> list<T>",
               "[xs[i] for i in indices(xs) if indexOf(xs, xs[i]) == i]">;
// The elements at `positions`; and those at all other positions.
def : Function<"gather(xs: list<T>, positions: list<int>) -> list<T>",
               "[xs[i] for i in positions]">;
def : Function<"without(xs: list<T>, positions: list<int>) -> list<T>",
               "[xs[i] for i in indices(xs) if !contains(positions, i)]">;

// Permutations mean what they mean in NumPy: result position i takes source position p[i].

def : CoreFunction<"isPermutation(p: list<int>) -> bool", "isPermutation">;
def : CoreFunction<"inverse(p: list<int>) -> list<int>", "inverse">;
def : CoreFunction<"permuted(xs: list<T>, p: list<int>) -> list<T>", "permuted">;
def : Function<"permuted(xs: list<T>, p: map) -> list<T>", "permuted(xs, dims(p))">;
// The type with its sizes permuted; for a strided memref, the view with its strides permuted too.
def : Function<"permuted(t: type, p: list<int>) -> type",
               "isMemRef(t)"
               " ? stridedView(t, permuted(shape(t), p), permuted(strides(t), p), offset(t))"
               " : isVector(t)"
               " ? vectorType(permuted(shape(t), p), permuted(scalableDims(t), p), elementType(t))"
               " : withShape(t, permuted(shape(t), p))">;
def : Function<"permuted(t: type, p: map) -> type", "permuted(t, dims(p))">;

// Types.

def : Function<"type(t: type) -> type", "t">;
def : Function<"type(ts: list<type>) -> list<type>", "ts">;
// The type of a number, of dense elements and the like.
def : CoreFunction<"type(a: attr) -> type", "typeOfAttr">;

foreach kind = ["Integer", "Index", "Float", "None", "Complex", "Tuple", "Function", "Shaped",
                "Vector", "UnrankedTensor", "MemRef", "UnrankedMemRef"] in
  def : CoreFunction<"is" # kind # "(t: type) -> bool", "is<opsmith::" # kind # "Type>">;
def : CoreFunction<"isRankedTensor(t: type) -> bool", "is<opsmith::TensorType>">;
foreach sign = ["Signless", "Signed", "Unsigned"] in
  def : CoreFunction<"is" # sign # "Integer(t: type) -> bool",
                     "isInteger<opsmith::Signedness::" # sign # ">">;
def : Function<"isTensor(t: type) -> bool", "isRankedTensor(t) || isUnrankedTensor(t)">;
def : Function<"isAnyMemRef(t: type) -> bool", "isMemRef(t) || isUnrankedMemRef(t)">;
def : Function<"hasRank(t: type) -> bool", "isVector(t) || isRankedTensor(t) || isMemRef(t)">;

def : CoreFunction<"integerType(width: int) -> type", "integerType">;
def : CoreFunction<"floatType(name: string) -> type", "floatType">;
def : CoreFunction<"indexType() -> type", "indexType">;
// The width of an integer or float; 64 for `index`.
def : CoreFunction<"bitWidth(t: type) -> int", "bitWidth">;
def : CoreFunction<"inputTypes(function: type) -> list<type>", "inputTypes">;
def : CoreFunction<"resultTypes(function: type) -> list<type>", "resultTypes">;
// Whether two types are equal but for how a layout is spelled.
def : CoreFunction<"equivalent(a: type, b: type) -> bool", "equivalent">;

// Shapes.

def : CoreFunction<"shape(t: type) -> list<int>", "shape">;
// The element type of a shaped type; any other type itself.
def : CoreFunction<"elementType(t: type) -> type", "elementType">;
def : CoreFunction<"withElementType(t: type, element: type) -> type", "withElementType">;
// The ranked type of the same kind with other sizes, and with no layout or scalable dimensions.
def : CoreFunction<"withShape(t: type, sizes: list<int>) -> type", "withShape">;
// For each dimension, whether it is a scalable one of a vector.
def : CoreFunction<"scalableDims(t: type) -> list<bool>", "scalableDims">;
def : CoreFunction<"vectorType(sizes: list<int>, scalable: list<bool>, element: type) -> type",
                   "vectorType">;
// A tensor's encoding; not present for other types.
def : CoreFunction<"encoding(t: type) -> attr", "encoding">;
def : Function<"rank(t: type) -> int", "size(shape(t))">;
def : Function<"dim(t: type, i: int) -> int", "shape(t)[i]">;
def : Function<"hasStaticShape(t: type) -> bool", "hasRank(t) && !contains(shape(t), dynamic)">;
// Whether both are scalars, or both are shaped and can have the same shape at run time.
def : Function<"canHaveSameShape(a: type, b: type) -> bool",
               "hasRank(a) && hasRank(b)"
               " ? canMatch(shape(a), shape(b)) && scalableDims(a) == scalableDims(b)"
               " : isShaped(a) == isShaped(b)">;

// Layouts. A memref with no layout has row-major strides and offset 0.

def : CoreFunction<"isStrided(t: type) -> bool", "isStrided">;
def : CoreFunction<"strides(t: type) -> list<int>", "strides">;
def : CoreFunction<"offset(t: type) -> int", "offset">;
// As written: each is not present if it is the default.
def : CoreFunction<"layout(t: type) -> attr", "layout">;
def : CoreFunction<"memorySpace(t: type) -> attr", "memorySpace">;
// A memref with the element type and memory space of `t`, and this layout.
def : CoreFunction<
    "stridedView(t: type, sizes: list<int>, strides: list<int>, offset: int) -> type",
    "stridedView">;

// Affine maps. `(i, j) -> (j, i + 1)` is a literal.

def : CoreFunction<"numDims(m: map) -> int", "numDims">;
def : CoreFunction<"numSymbols(m: map) -> int", "numSymbols">;
def : CoreFunction<"exprs(m: map) -> list<expr>", "exprs">;
// The dimension that an expression is, or -1 if it is anything else.
def : CoreFunction<"position(e: expr) -> int", "position">;
def : CoreFunction<"evaluate(e: expr, dims: list<int>) -> int", "evaluate">;
def : CoreFunction<"dimExpr(position: int) -> expr", "dimExpr">;
def : CoreFunction<"constantExpr(value: int) -> expr", "constantExpr">;
def : CoreFunction<"+(a: expr, b: expr) -> expr", "addExprs">;
def : CoreFunction<"*(a: expr, b: int) -> expr", "scaleExpr">;
def : CoreFunction<"affineMap(numDims: int, results: list<expr>) -> map", "affineMap">;
def : Function<"+(a: expr, b: int) -> expr", "a + constantExpr(b)">;
def : Function<"*(a: int, b: expr) -> expr", "b * a">;
def : Function<"-(a: expr, b: expr) -> expr", "a + b * -1">;
def : Function<"-(a: expr, b: int) -> expr", "a + -b">;
def : Function<"size(m: map) -> int", "size(exprs(m))">;
def : Function<"dims(m: map) -> list<int>", "[position(e) for e in exprs(m)]">;
def : Function<"projection(numDims: int, dims: list<int>) -> map",
               "affineMap(numDims, [dimExpr(i) for i in dims])">;
def : Function<"identityMap(numDims: int) -> map", "projection(numDims, range(numDims))">;
def : Function<"isPermutation(m: map) -> bool",
               "numSymbols(m) == 0 && size(exprs(m)) == numDims(m) && isPermutation(dims(m))">;

// Attributes.

foreach kind = ["Unit", "Integer", "Float", "String", "Array", "Dictionary", "DenseArray",
                "DenseElements", "SparseElements", "ResourceElements", "SymbolRef",
                "StridedLayout"] in
  def : CoreFunction<"is" # kind # "Attr(a: attr) -> bool", "is<opsmith::" # kind # "Attr>">;
def : CoreFunction<"isType(a: attr) -> bool", "is<opsmith::Type>">;
def : CoreFunction<"isMap(a: attr) -> bool", "is<opsmith::AffineMap>">;
def : CoreFunction<"asType(a: attr) -> type", "as<opsmith::Type>">;
def : CoreFunction<"asMap(a: attr) -> map", "as<opsmith::AffineMap>">;
def : CoreFunction<"asInt(a: attr) -> int", "asInt">;
// The value is cut down to the width of the type.
def : CoreFunction<"integerAttr(t: type, value: int) -> attr", "integerAttr">;
// The value is rounded to the nearest number of the type.
def : CoreFunction<"floatAttr(t: type, value: float) -> attr", "floatAttr">;
def : CoreFunction<"infinity() -> float", "infinity">;
// The smallest positive number of a float type that is not subnormal.
def : CoreFunction<"smallestNormal(t: type) -> float", "smallestNormal">;
def : CoreFunction<"arrayAttr(elements: list<attr>) -> attr", "arrayAttr">;
// An integer of any width, in decimal; and any attribute or type as the IR spells it.
def : CoreFunction<"digits(a: attr) -> string", "digits">;
def : CoreFunction<"spelling(a: attr) -> string", "spelling">;
def : CoreFunction<"asString(a: attr) -> string", "asString">;
// The values of a dense array, of an array of integers, or of dense elements that are integers.
def : CoreFunction<"asInts(a: attr) -> list<int>", "asInts">;
// The elements of an array, or the names in a reference to a symbol.
def : CoreFunction<"elements(a: attr) -> list<attr>", "elements">;
def : CoreFunction<"denseArrayType(a: attr) -> type", "denseArrayType">;
def : CoreFunction<"isSplat(a: attr) -> bool", "isSplat">;
def : CoreFunction<"keys(dictionary: attr) -> list<string>", "keys">;
// Not present if there is no such entry.
def : CoreFunction<"lookup(dictionary: attr, key: string) -> attr", "lookup">;

// Whether an optional operand or attribute is given, or a lookup found something.
foreach kind = ["attr", "value", "op", "block"] in
  def : CoreFunction<"present(x: " # kind # ") -> bool", "present">;

// Ops, regions and symbols.

def : CoreFunction<"name(o: op) -> string", "opName">;
def : CoreFunction<"operandsOf(o: op) -> list<value>", "operandsOf">;
def : CoreFunction<"resultsOf(o: op) -> list<value>", "resultsOf">;
// These six give something that is not present where there is nothing to give.
def : CoreFunction<"attribute(o: op, name: string) -> attr", "attribute">;
def : CoreFunction<"parent(o: op) -> op", "parent">;
def : CoreFunction<"definingOp(v: value) -> op", "definingOp">;
def : CoreFunction<"constantValue(v: value) -> attr", "constantValue">;
def : CoreFunction<"lookupSymbol(from: op, name: string) -> op", "lookupSymbol">;
def : CoreFunction<"lastOp(b: block) -> op", "lastOp">;
// The dictionary of the attributes that the op's definition does not name.
def : CoreFunction<"extraAttributes(o: op) -> attr", "extraAttributes">;
def : CoreFunction<"ancestors(o: op) -> list<op>", "ancestors">;
def : CoreFunction<"users(v: value) -> list<op>", "users">;
def : CoreFunction<"regionsOf(o: op) -> list<region>", "regionsOf">;
def : CoreFunction<"successorsOf(o: op) -> list<block>", "successorsOf">;
def : CoreFunction<"blocks(r: region) -> list<block>", "blocks">;
def : CoreFunction<"ops(b: block) -> list<op>", "ops">;
def : CoreFunction<"arguments(b: block) -> list<value>", "arguments">;
def : CoreFunction<"isSymbolTable(o: op) -> bool", "hasTrait<opsmith::trait::SymbolTable>">;
def : CoreFunction<"isTerminator(o: op) -> bool", "hasTrait<opsmith::trait::Terminator>">;
def : CoreFunction<"isAllocationScope(o: op) -> bool", "hasTrait<opsmith::trait::AllocationScope>">;
def : CoreFunction<"isUnregistered(o: op) -> bool", "hasTrait<opsmith::trait::Unregistered>">;
// The arguments of a region's entry block; none if the region is empty.
def : Function<"arguments(r: region) -> list<value>",
               "size(blocks(r)) == 0 ? [] : arguments(blocks(r)[0])">;
// The last op of a region's entry block, and that op's operands.
def : Function<"terminator(r: region) -> op", "lastOp(blocks(r)[0])">;
def : Function<"yielded(r: region) -> list<value>", "operandsOf(terminator(r))">;
