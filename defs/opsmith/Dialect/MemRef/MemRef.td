// Buffers, and the views that give other sizes and strides to the same elements.

#ifndef OPSMITH_MEMREF_TD
#define OPSMITH_MEMREF_TD

include "opsmith/Dialect/Common/Slices.td"

def MemRef_Dialect : Dialect {
  let name = "memref";
  let summary = "Allocating, viewing and accessing buffers";
  let cppNamespace = "::opsmith::memref";
  let header = "opsmith/Dialect/MemRef/MemRef.h";
}

class MemRef_Op<string mnemonic, list<Trait> traits = []> : Op<MemRef_Dialect, mnemonic, traits>;

defvar MemRef_SameSpace = Rule<"memorySpace(source) == memorySpace(result)",
    "different memory spaces specified "
    "for source type {type(source)} and result type {type(result)}">;

// Allocation.

// Whether the layout, read as a map, sends each index to itself.
def : Function<"hasIdentityLayout(t: type) -> bool", [{
  !present(layout(t))
  || (isMap(layout(t)) ? exprs(asMap(layout(t))) == exprs(identityMap(rank(t)))
                       : strides(t) == [1] && offset(t) == 0)
}]>;

// The operands that a layout needs: one for each symbol of a map, or for each `?` of strides.
def : Function<"numLayoutSymbols(t: type) -> int", [{
  hasIdentityLayout(t) ? 0 : isMap(layout(t)) ? numSymbols(asMap(layout(t)))
                           : count(strides(t) + [offset(t)], dynamic)
}]>;

class MemRef_AllocBase<string mnemonic, list<Trait> traits = []>
    : MemRef_Op<mnemonic, [AttrSizedOperandSegments] # traits> {
  let arguments = (ins Variadic<Index>:$dynamicSizes, Variadic<Index>:$symbolOperands,
                       OptionalAttr<AlignmentAttr>:$alignment);
  let results = (outs Res<AnyMemRef, "", [MemAlloc]>:$memref);
  let rules = [
    SizesEachDynamicDim<"dynamicSizes", "memref">,
    Rule<"size(symbolOperands) == numLayoutSymbols(memref)",
         "has {size(symbolOperands)} symbol operands, but its layout needs "
         "{numLayoutSymbols(memref)}">
  ];
  let assemblyFormat =
      "`(` $dynamicSizes `)` (`` `[` $symbolOperands^ `]`)? attr-dict `:` type($memref)";
  let resultNames = [ResultName<"memref", mnemonic>];
  let hasCanonicalizeMethod = 1;
}

def MemRef_AllocOp : MemRef_AllocBase<"alloc"> {
  let summary = "Allocates a buffer on the heap";
  let description = "Its elements are uninitialized. It lasts until `memref.dealloc`.";
  let examples = [[{
    func.func @allocate(%n: index) {
      %rows = memref.alloc(%n) {alignment = 64} : memref<?x8xf32>
      return
    }
  }], [{
    func.func @with_layout(%offset: index) {
      %shifted = memref.alloc()[%offset] : memref<8xf32, strided<[1], offset: ?>>
      return
    }
  }]];
}

def MemRef_InAllocationScope : Trait<[
  Rule<"any(isAllocationScope(o) || isUnregistered(o) for o in ancestors(op))",
       "requires an ancestor op with AutomaticAllocationScope trait">
]>;

def MemRef_AllocaOp : MemRef_AllocBase<"alloca", [MemRef_InAllocationScope]> {
  let summary = "Allocates a buffer on the stack";
  let description = [{
    Its elements are uninitialized. It lasts to the end of the closest function, loop body or
    launch.
  }];
  let examples = [[{
    func.func @scratch() {
      %sums = memref.alloca() : memref<4x4xf32>
      return
    }
  }]];
}

def MemRef_DeallocOp : MemRef_Op<"dealloc"> {
  let summary = "Frees a buffer";
  let description = "The operand comes from `memref.alloc`. No view of it may be used afterwards.";
  let arguments = (ins Arg<AnyRankedOrUnrankedMemRef, "", [MemFree]>:$memref);
  let assemblyFormat = "$memref attr-dict `:` type($memref)";
  let hasCanonicalizeMethod = 1;
  let examples = [[{
    func.func @temporary() {
      %buffer = memref.alloc() : memref<8xf32>
      memref.dealloc %buffer : memref<8xf32>
      return
    }
  }]];
}

// Globals.

def MemRef_GlobalOp : MemRef_Op<"global", [Symbol]> {
  let summary = "Declares or defines a buffer that lasts as long as the program";
  let description = [{
    The initial value is an elements attribute, or `uninitialized`. With none, the global is defined
    elsewhere. A `constant` global must not be written.
  }];
  let arguments = (ins SymbolNameAttr:$sym_name, OptionalAttr<StrAttr>:$sym_visibility,
                       TypeAttrOf<AnyStaticShapeMemRef>:$type, OptionalAttr<AnyAttr>:$initial_value,
                       UnitAttr:$constant, OptionalAttr<AlignmentAttr>:$alignment);
  let rules = [
    When<"present(initial_value) && !isUnitAttr(initial_value)", [
      Rule<"ElementsAttr.is(initial_value)",
           "initial value must be a unit or elements attribute, but got {initial_value}">,
      Let<"valueType", "type(initial_value)">,
      Rule<"isRankedTensor(valueType) && !present(encoding(valueType)) "
           "&& shape(valueType) == shape(type) && elementType(valueType) == elementType(type)",
           "initial value has type {valueType}, but must be a tensor with the shape and element "
           "type of {type}">
    ]>
  ];
  let assemblyFormat = [{
    ($sym_visibility^)? (`constant` $constant^)? $sym_name `:` $type
    `` custom<InitialValue>(ref($type), $initial_value) attr-dict
  }];
  let examples = [[{
    memref.global "private" constant @primes : memref<4xi32> = dense<[2, 3, 5, 7]> {alignment = 16}
  }], [{
    memref.global @scratch : memref<8x8xf32> = uninitialized
  }]];
}

def MemRef_GetGlobalOp : MemRef_Op<"get_global", [Pure]> {
  let summary = "Gives the buffer of a global";
  let description = "The result has the type of the `memref.global`.";
  let arguments = (ins FlatSymbolRefAttr:$name);
  let results = (outs AnyStaticShapeMemRef:$result);
  let rules = [
    Let<"global", "lookupSymbol(op, name)">,
    Rule<"GlobalOp.is(global)", "'{name}' does not reference a 'memref.global'">,
    Rule<"type(result) == GlobalOp.type(global)",
         "has result type {type(result)}, but the global has type {GlobalOp.type(global)}">
  ];
  let assemblyFormat = "$name `:` type($result) attr-dict";
  let examples = [[{
    memref.global "private" constant @primes : memref<4xi32> = dense<[2, 3, 5, 7]>
    func.func @second_prime() -> i32 {
      %c1 = arith.constant 1 : index
      %table = memref.get_global @primes : memref<4xi32>
      %prime = memref.load %table[%c1] : memref<4xi32>
      return %prime : i32
    }
  }]];
}

// Access.

def MemRef_LoadOp : MemRef_Op<"load"> {
  let summary = "Reads one element of a buffer";
  let description = "The indices must be in bounds.";
  let arguments = !con((ins Arg<AnyMemRef, "", [MemRead]>:$memref, Variadic<Index>:$indices),
                       AccessHints);
  let results = (outs AnyType:$result);
  let rules = [Infer<"result", "elementType(memref)">, IndexesEach<"memref", "load">];
  let assemblyFormat = "$memref `[` $indices `]` attr-dict `:` type($memref)";
  let hasCanonicalizeMethod = 1;
  let examples = [[{
    func.func @read(%m: memref<4x?xf32>, %i: index, %j: index) {
      %x = memref.load %m[%i, %j] : memref<4x?xf32>
      return
    }
  }]];
}

def MemRef_StoreOp : MemRef_Op<"store"> {
  let summary = "Writes one element of a buffer";
  let description = "The indices must be in bounds.";
  let arguments = !con((ins AnyType:$value, Arg<AnyMemRef, "", [MemWrite]>:$memref,
                            Variadic<Index>:$indices), AccessHints);
  let rules = [
    Infer<"value", "elementType(memref)">,
    Rule<"size(indices) == rank(memref)", "store index operand count not equal to memref rank">
  ];
  let assemblyFormat = "$value `,` $memref `[` $indices `]` attr-dict `:` type($memref)";
  let hasCanonicalizeMethod = 1;
  let examples = [[{
    func.func @write(%x: f32, %m: memref<4x?xf32>, %i: index, %j: index) {
      memref.store %x, %m[%i, %j] : memref<4x?xf32>
      return
    }
  }]];
}

def MemRef_CopyOp : MemRef_Op<"copy", [SameOperandsElementType, SameOperandsShape]> {
  let summary = "Copies one buffer's elements into another";
  let description = [{
    The two have the same shape and any layouts, so a copy from a transposed view transposes.
  }];
  let arguments = (ins Arg<AnyRankedOrUnrankedMemRef, "", [MemRead]>:$source,
                       Arg<AnyRankedOrUnrankedMemRef, "", [MemWrite]>:$target);
  let assemblyFormat = "$source `,` $target attr-dict `:` type($source) `to` type($target)";
  let hasCanonicalizeMethod = 1;
  let examples = [[{
    func.func @gather(%in: memref<4xf32, strided<[8]>>, %out: memref<4xf32>) {
      memref.copy %in, %out : memref<4xf32, strided<[8]>> to memref<4xf32>
      return
    }
  }]];
}

def MemRef_DimOp : DimBase<MemRef_Dialect, AnyRankedOrUnrankedMemRef> {
  let summary = "Gives the size of a buffer's dimension";
  let examples = [[{
    func.func @columns(%m: memref<4x?xf32>) {
      %c1 = arith.constant 1 : index
      %n = memref.dim %m, %c1 : memref<4x?xf32>
      return
    }
  }]];
}

// Views.

def : Function<"canHaveSameLayout(a: type, b: type) -> bool", [{
  layout(a) == layout(b) || (isStrided(a) && isStrided(b) && canMatch(offset(a), offset(b))
    && all(canMatch(strides(a)[i], strides(b)[i]) || dim(a, i) == 1 || dim(b, i) == 1
      for i in range(rank(a))))
}]>;

def MemRef_CastOp : CastBase<MemRef_Dialect, AnyRankedOrUnrankedMemRef, [{
    memorySpace(source) == memorySpace(dest)
    && (hasRank(source) && hasRank(dest) ? canHaveSameLayout(source, dest)
                                         : hasRank(source) || hasRank(dest))
  }]> {
  let summary = "Changes which of a buffer's sizes and strides are known";
  let description = "Whatever becomes known must be what the buffer has.";
  let examples = [[{
    func.func @forget(%m: memref<4x8xf32>) {
      %any = memref.cast %m : memref<4x8xf32> to memref<?x8xf32, strided<[?, 1], offset: ?>>
      %unranked = memref.cast %m : memref<4x8xf32> to memref<*xf32>
      return
    }
  }]];
}

def MemRef_AssumeAlignmentOp : MemRef_Op<"assume_alignment",
    [Pure, SameOperandsAndResultType, ViewOf<"result", "memref">]> {
  let summary = "States the alignment of a buffer";
  let description = "The result is the operand, whose address is a multiple of `alignment` bytes.";
  let arguments = (ins AnyMemRef:$memref, ConfinedAttr<I32Attr, [IntPowerOf2]>:$alignment);
  let results = (outs AnyMemRef:$result);
  let assemblyFormat = "$memref `,` $alignment attr-dict `:` type($memref)";
  let resultNames = [ResultName<"result", "assume_align">];
  let decomposition = (replaceWithValue $memref);
  let examples = [InFunction<"%m: memref<4x8xf32>",
                             "%aligned = memref.assume_alignment %m, 16 : memref<4x8xf32>">.text];
}

def MemRef_TransposeOp : MemRef_Op<"transpose", [Pure, ViewOf<"result", "source">]> {
  let summary = "Permutes sizes and strides; no data moves";
  let description = [{
    Result dimension i is the source dimension that the map's result i names: a 2x3x4 buffer under
    `(i, j, k) -> (k, i, j)` has sizes 4x2x3 and strides [1, 12, 4]. `linalg.transpose` moves data.
  }];
  let arguments = (ins AnyStridedMemRef:$source, PermutationMapAttr:$permutation);
  let results = (outs AnyStridedMemRef:$result);
  let rules = [
    Rule<"numDims(permutation) == rank(source)",
         "expected a permutation map of same rank as the input">,
    Infer<"result", "permuted(type(source), permutation)",
          "output type {type(result)} does not match transposed input type {expected}">,
    Rule<"present(layout(result)) || !contains(strides(result), dynamic)",
         "output type {type(result)} needs a layout, as its strides are not all known">
  ];
  let assemblyFormat =
      "$source inline($permutation) attr-dict `:` type($source) `to` type($result)";
  let resultNames = [ResultName<"result", "transpose">];
  let hasCanonicalizeMethod = 1;
  let examples = [[{
    func.func @rotate(%m: memref<2x3x4xf32>) {
      %view = memref.transpose %m (i, j, k) -> (k, i, j)
          : memref<2x3x4xf32> to memref<4x2x3xf32, strided<[1, 12, 4]>>
      return
    }
  }]];
}

def : Function<"pairs(a: list<int>, b: list<int>) -> list<list<int>>",
               "[[a[i], b[i]] for i in indices(a)]">;

def MemRef_SubViewOp
    : MemRef_Op<"subview", [Pure, SliceOf<"source", "result">, ViewOf<"result", "source">]> {
  let summary = "Views a slice of a buffer";
  let description = [{
    In each dimension, takes `size` elements from `offset` on, `stride` apart. The result type may
    leave out dimensions of size 1.
  }];
  let arguments = !con((ins AnyStridedMemRef:$source), SliceArguments);
  let results = (outs AnyStridedMemRef:$result);
  let rules = [
    MemRef_SameSpace,
    Let<"outer", "strides(source)">,
    Let<"steps", "[outer[i] * static_strides[i] for i in indices(outer)]">,
    Let<"start", "offset(source) + sum(outer[i] * static_offsets[i] for i in indices(outer))">,
    Rule<"offset(result) == start && dropsOnlyUnitDims("
         "pairs(static_sizes, steps), pairs(shape(result), strides(result)), static_sizes)",
         "expected result type to be {stridedView(source, static_sizes, steps, start)} "
         "or a rank-reduced version. (mismatch of result layout)">
  ];
  let assemblyFormat =
      "$source" # !cast<string>(SliceFormat) # "`:` type($source) `to` type($result)";
  let resultNames = [ResultName<"result", "subview">];
  let hasCanonicalizeMethod = 1;
  let examples = [[{
    func.func @tile(%m: memref<8x16xf32>) {
      %tile = memref.subview %m[2, 4] [4, 4] [1, 2]
          : memref<8x16xf32> to memref<4x4xf32, strided<[16, 2], offset: 36>>
      return
    }
  }], [{
    func.func @row(%m: memref<8x16xf32>, %i: index, %n: index) {
      %row = memref.subview %m[%i, 0] [1, %n] [1, 1]
          : memref<8x16xf32> to memref<?xf32, strided<[1], offset: ?>>
      return
    }
  }]];
}

def MemRef_ViewOp : MemRef_Op<"view", [Pure, ViewOf<"result", "source">]> {
  let summary = "Views bytes as a buffer of another type";
  let description = "The view is row-major, and starts `byte_shift` bytes into the source.";
  let arguments = (ins MemRefRankOf<[I8], [1]>:$source, Index:$byte_shift, Variadic<Index>:$sizes);
  let results = (outs AnyMemRef:$result);
  let rules = [
    Rule<"hasIdentityLayout(source)", "unsupported map for base memref type {type(source)}">,
    Rule<"hasIdentityLayout(result)", "unsupported map for result memref type {type(result)}">,
    MemRef_SameSpace,
    SizesEachDynamicDim<"sizes", "result">
  ];
  let assemblyFormat = "$source `[` $byte_shift `]` `` `[` $sizes `]` attr-dict `:` type($source) "
      "`to` type($result)";
  let resultNames = [ResultName<"result", "view">];
  let examples = [[{
    func.func @carve(%bytes: memref<2048xi8>, %start: index, %n: index) {
      %floats = memref.view %bytes[%start][%n] : memref<2048xi8> to memref<?x4xf32>
      return
    }
  }]];
}

// The result of a reshape has no layout if the source's is the identity, and else these strides.
class MemRef_Reshaped<string strides, string what> : Checks<[
  Let<"expected",
      "!hasIdentityLayout(src) ? stridedView(src, shape(result), " # strides # ", offset(src))"
                     " : withShape(src, shape(result))">,
  Rule<"type(result) == expected",
       "expected " # what # " type to be {expected} but found {type(result)}">
]>;

// The stride of dimension `d` of a contiguous `group` whose last dimension has stride `inner`.
def : Function<"strideWithin(sizes: list<int>, group: list<int>, d: int, inner: int) -> int",
               "inner * product(slice(sizes, d + 1, last(group) + 1))">;

def MemRef_ExpandShapeOp : ExpandShapeBase<MemRef_Dialect, AnyStridedMemRef> {
  let summary = "Views a buffer with dimensions split";
  let description = [{
    Group i lists the result dimensions that source dimension i becomes, in row-major order.
  }];
  let rules = [
    Let<"dimGroups", "groups(reassociation)">,
    Rule<"rank(src) > 0 || hasStaticShape(result)",
         "rank 0 memrefs can only be expanded with ones">,
    ForEach<"i", "range(rank(result))",
            Rule<"dim(result, i) == dynamic || dim(result, i) == static_output_shape[i]",
            "output shape has {static_output_shape[i]} at position {i}, but the result type has "
            "{dim(result, i)}">>,
    MemRef_Reshaped<[{
      rank(src) == 0 ? repeat(1, rank(result))
      : [strideWithin(shape(result), dimGroups[g], d, strides(src)[g]) for g in indices(dimGroups)
        for d in dimGroups[g]]
    }], "expanded">
  ];
  let resultNames = [ResultName<"result", "expand_shape">];
  let examples = [[{
    func.func @split(%m: memref<?x12xf32>, %n: index) {
      %r = memref.expand_shape %m [[0], [1, 2]] output_shape [%n, 3, 4]
          : memref<?x12xf32> into memref<?x3x4xf32>
      return
    }
  }], [{
    func.func @split_strided(%m: memref<12xf32, strided<[2], offset: 5>>) {
      %r = memref.expand_shape %m [[0, 1]] output_shape [3, 4]
          : memref<12xf32, strided<[2], offset: 5>> into memref<3x4xf32, strided<[8, 2], offset: 5>>
      return
    }
  }]];
  let counterexamples = [[{
    func.func @from_scalar(%m: memref<f32>, %n: index) {
      %r = memref.expand_shape %m [] output_shape [%n] : memref<f32> into memref<?xf32>
      return
    }
  }]];
}

// A merged dimension has the stride of the last one in its group whose size is not 1. If that size
// may turn out to be 1, the stride is unknown.
def : Function<"mergedStride(t: type, group: list<int>) -> int",
               "strideOfUnlessUnit(t, group, last([group[0]] + [d for d in group "
               "if dim(t, d) != 1]))">;
def : Function<"strideOfUnlessUnit(t: type, group: list<int>, d: int) -> int",
               "dim(t, d) == dynamic && d != group[0] ? dynamic : strides(t)[d]">;

def MemRef_CollapseShapeOp : CollapseShapeBase<MemRef_Dialect, AnyStridedMemRef> {
  let summary = "Views a buffer with neighbouring dimensions merged";
  let description = [{
    Group i lists the source dimensions that become result dimension i. They must be contiguous.
  }];
  let rules = [
    Let<"dimGroups", "groups(reassociation)">,
    Rule<"rank(result) > 0 || hasStaticShape(src)",
         "rank 0 memrefs can only be collapsed from ones">,
    Rule<[{
      !present(layout(src)) || all(
        dim(src, d) == 1
          || canMatch(strides(src)[d], strideWithin(shape(src), group, d, mergedStride(src, group)))
        for group in dimGroups for d in group)
    }], "invalid source layout map or collapsing non-contiguous dims">,
    MemRef_Reshaped<"[mergedStride(src, group) for group in dimGroups]", "collapsed">
  ];
  let resultNames = [ResultName<"result", "collapse_shape">];
  let examples = [[{
    func.func @merge(%m: memref<2x3x4xf32>) {
      %r = memref.collapse_shape %m [[0, 1], [2]] : memref<2x3x4xf32> into memref<6x4xf32>
      return
    }
  }], [{
    func.func @merge_strided(%m: memref<2x3x4xf32, strided<[32, 4, 1]>>) {
      %r = memref.collapse_shape %m [[0], [1, 2]]
          : memref<2x3x4xf32, strided<[32, 4, 1]>> into memref<2x12xf32, strided<[32, 1]>>
      return
    }
  }]];
}

def MemRef_ExtractStridedMetadataOp : MemRef_Op<"extract_strided_metadata",
    [Pure, SameVariadicResultSize, ViewOf<"base_buffer", "source">]> {
  let summary = "Gives a buffer's base, offset, sizes and strides";
  let description = "`memref.reinterpret_cast` puts them together again.";
  let arguments = (ins AnyStridedMemRef:$source);
  let results = (outs AnyStridedMemRef:$base_buffer, Index:$offset, Variadic<Index>:$sizes,
                      Variadic<AnyType>:$strides);
  let rules = [
    Infer<"base_buffer", "withShape(source, [])">,
    Rule<"!present(layout(base_buffer))", "the base buffer must have no layout">,
    Infer<"sizes", "repeat(indexType(), rank(source))">,
    Infer<"strides", "repeat(indexType(), rank(source))">
  ];
  let assemblyFormat = "$source `:` type($source) `->` type(results) attr-dict";
  let resultNames = [ResultName<"base_buffer", "base_buffer">, ResultName<"offset", "offset">,
                     ResultName<"sizes", "sizes">, ResultName<"strides", "strides">];
  let examples = [[{
    func.func @describe(%m: memref<4x?xf32>) {
      %base, %offset, %sizes:2, %strides:2 = memref.extract_strided_metadata %m
          : memref<4x?xf32> -> memref<f32>, index, index, index, index, index
      return
    }
  }]];
}

// Whatever the result type knows is what the op's own list says.
class MemRef_KnownAs<string known, string given, string what>
    : ForEach<"i", "indices(" # given # ")",
    Rule<known # "[i] == dynamic || " # known # "[i] == " # given # "[i]",
         "expected result type with " # what # " = {" # given # "[i]} instead of {" # known
         # "[i]} in dim = {i}">>;

def MemRef_ExtractAlignedPointerAsIndexOp : MemRef_Op<"extract_aligned_pointer_as_index", [Pure]> {
  let summary = "Gives the address of a buffer";
  let description = "It is that of the base, before the view's offset.";
  let arguments = (ins AnyRankedOrUnrankedMemRef:$source);
  let results = (outs Index:$aligned_pointer);
  let assemblyFormat = "$source `:` type($source) `->` type(results) attr-dict";
  let resultNames = [ResultName<"aligned_pointer", "intptr">];
  let examples = [[{
    func.func @locate(%m: memref<4xf32>) {
      %intptr = memref.extract_aligned_pointer_as_index %m : memref<4xf32> -> index
      return
    }
  }]];
}

def MemRef_ReinterpretCastOp : MemRef_Op<"reinterpret_cast",
    [Pure, AttrSizedOperandSegments, ViewOf<"result", "source">]> {
  let summary = "Views a buffer with a new offset, sizes and strides";
  let description = [{
    They count from the base of the allocation: the source's own layout is ignored.
  }];
  let arguments = !con((ins AnyRankedOrUnrankedMemRef:$source), SliceArguments);
  let results = (outs AnyStridedMemRef:$result);
  let rules = [
    SliceLists<"1", "rank(result)">,
    MemRef_SameSpace,
    Rule<"elementType(source) == elementType(result)",
         "different element types specified "
         "for source type {type(source)} and result type {type(result)}">,
    MemRef_KnownAs<"shape(result)", "static_sizes", "size">,
    Rule<"offset(result) == dynamic || offset(result) == static_offsets[0]",
         "expected result type with offset = {static_offsets[0]} instead of {offset(result)}">,
    MemRef_KnownAs<"strides(result)", "static_strides", "stride">
  ];
  let assemblyFormat = [{
    $source `to` `offset` `` `:` `[` mixed($offsets, $static_offsets) `]` `,`
    `sizes` `` `:` `[` mixed($sizes, $static_sizes) `]` `,`
    `strides` `` `:` `[` mixed($strides, $static_strides) `]` attr-dict
    `:` type($source) `to` type($result)
  }];
  let resultNames = [ResultName<"result", "reinterpret_cast">];
  let examples = [[{
    func.func @as_matrix(%flat: memref<64xf32>, %n: index) {
      %m = memref.reinterpret_cast %flat to offset: [4], sizes: [%n, 6], strides: [8, 1]
          : memref<64xf32> to memref<?x6xf32, strided<[8, 1], offset: 4>>
      return
    }
  }]];
}

#endif
