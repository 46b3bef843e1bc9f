// Swizzles: reorderings of a buffer's elements that spread accesses over memory banks.
//
// A buffer is seen as rows of `row_width` elements, each cut into N chunks of `access_width`. A
// swizzle moves chunk j of a row to another place in the same row.

#ifndef OPSMITH_IREECODEGEN_TD
#define OPSMITH_IREECODEGEN_TD

include "opsmith/OpBase.td"

def IREECodegen_Dialect : Dialect {
  let name = "iree_codegen";
  let summary = "Swizzled buffers, in IREE's spelling";
  let cppNamespace = "::opsmith::iree_codegen";
  let header = "opsmith/Dialect/IREECodegen/IREECodegen.h";
}

defvar IREECodegen_Width = ConfinedAttr<I64Attr, [IntPositive]>;
defvar IREECodegen_WholeChunks = Rule<"row_width % access_width == 0",
    "the access width {access_width} must divide the row width {row_width}">;

def IREECodegen_XORShuffleAttr : AttrDef<IREECodegen_Dialect, "XORShuffle"> {
  let mnemonic = "xor_shuffle";
  let summary = "an XOR swizzle";
  let description = [{
    The element at offset o moves to chunk `j xor (o / row_stride / per_phase % N)`. `row_stride`
    is by default the row width, and `per_phase` 1.
  }];
  let parameters = (ins IREECodegen_Width:$row_width, IREECodegen_Width:$access_width,
                        OptionalAttr<IREECodegen_Width>:$row_stride,
                        OptionalAttr<IREECodegen_Width>:$per_phase);
  let rules = [
    IREECodegen_WholeChunks,
    Rule<"isPowerOfTwo(row_width / access_width)",
         "is no bijection: a row has {row_width / access_width} chunks, which is not a power of "
         "two">,
    Rule<"!present(row_stride) || row_stride * max(per_phase, 1) % row_width == 0",
         "is no bijection: its phase changes within a row">
  ];
  let assemblyFormat =
      "`<` $row_width `,` $access_width (`,` $row_stride^ (`,` $per_phase^)?)? `>`";
}

def IREECodegen_RotateRowsAttr : AttrDef<IREECodegen_Dialect, "RotateRows"> {
  let mnemonic = "rotate_rows";
  let summary = "a rotating swizzle";
  let description = "The element at offset o moves to chunk `(j + o / row_width) % N`.";
  let parameters = (ins IREECodegen_Width:$row_width, IREECodegen_Width:$access_width);
  let rules = [IREECodegen_WholeChunks];
}

def IREECodegen_SwizzleAttr : AnyAttrOf<[IREECodegen_XORShuffleAttr, IREECodegen_RotateRowsAttr]>;

def IREECodegen_SwizzleHintOp : Op<IREECodegen_Dialect, "swizzle_hint",
    [Pure, SameOperandsAndResultType, ViewOf<"result", "operand">]> {
  let summary = "Asks for a flat buffer to be stored swizzled";
  let description = "The result has the operand's elements. Only their places in memory change.";
  let arguments = (ins OfRank<TensorOrMemref, [1]>:$operand, IREECodegen_SwizzleAttr:$swizzle);
  let results = (outs TensorOrMemref:$result);
  let rules = [
    Let<"rowWidth", "XORShuffleAttr.is(swizzle) ? XORShuffleAttr.row_width(swizzle) "
        ": RotateRowsAttr.row_width(swizzle)">,
    Rule<"dim(operand, 0) != dynamic && dim(operand, 0) % rowWidth == 0",
         "is no bijection: {type(operand)} is not a whole number of rows of {rowWidth}">
  ];
  let assemblyFormat = "$operand `[` $swizzle attr-dict `]` `:` type($result)";
  let examples = [[{
    func.func @xor(%flat: memref<1024xf16>) {
      %r = iree_codegen.swizzle_hint %flat[#iree_codegen.xor_shuffle<64, 8>] : memref<1024xf16>
      return
    }
  }], [{
    func.func @rotate(%flat: tensor<96xf32>) {
      %r = iree_codegen.swizzle_hint %flat[#iree_codegen.rotate_rows<12, 4>] : tensor<96xf32>
      return
    }
  }]];
}

#endif
