// Extended arithmetic: the second result is what does not fit in the first.

class Arith_ExtendedOp<string mnemonic, string first, string second, list<string> sameType,
                       TypeConstraint secondType, string exampleTypes>
    : Op<Arith_Dialect, mnemonic, [Pure, Commutative, AllTypesMatch<sameType>, Elementwise]> {
  let arguments = (ins SignlessIntegerOrIndexLike:$lhs, SignlessIntegerOrIndexLike:$rhs);
  let results = !dag(outs, [SignlessIntegerOrIndexLike, secondType], [first, second]);
  let resultNames = [ResultName<first, first>, ResultName<second, second>];
  let examples = [InFunction<"%x: i32, %y: i32",
      "%" # first # ", %" # second # " = arith." # mnemonic # " %x, %y : " # exampleTypes>.text];
}

def Arith_AddUIExtendedOp : Arith_ExtendedOp<"addui_extended", "sum", "overflow",
                                             ["lhs", "rhs", "sum"], BoolLike, "i32, i1"> {
  let summary = "Adds unsigned integers, with a carry bit";
  let description = "The sum wraps around, and `overflow` is true if it did.";
  let assemblyFormat = "$lhs `,` $rhs attr-dict `:` type($sum) `,` type($overflow)";
  let decomposition = (sequence
    (Arith_AddIOp:$total $lhs, $rhs),
    (replaceWithValue $total, (Arith_CmpIOp "CmpIPredicate.ult", $total, $lhs)));
}

// The high half of the unsigned product of two 64-bit integers, from their 32-bit halves.
def : DecompositionFunction<"createHighProduct64(a: value, b: value) -> value", (sequence
  "createConstant(a, 32)":$half,
  "createConstant(a, 4294967295)":$mask,
  (Arith_AndIOp:$aLow $a, $mask), (Arith_ShRUIOp:$aHigh $a, $half),
  (Arith_AndIOp:$bLow $b, $mask), (Arith_ShRUIOp:$bHigh $b, $half),
  (Arith_AddIOp:$first (Arith_MulIOp $aHigh, $bLow),
                       (Arith_ShRUIOp (Arith_MulIOp $aLow, $bLow), $half)),
  (Arith_AddIOp:$second (Arith_MulIOp $aLow, $bHigh), (Arith_AndIOp $first, $mask)),
  (Arith_AddIOp (Arith_MulIOp $aHigh, $bHigh),
                (Arith_AddIOp (Arith_ShRUIOp $first, $half), (Arith_ShRUIOp $second, $half))))>;

// The same for signed integers. Read as unsigned, a negative factor adds the other to that half.
def : DecompositionFunction<"createSignedHighProduct64(a: value, b: value) -> value", (sequence
  "createConstant(a, 63)":$signPosition,
  (Arith_SubIOp "createHighProduct64(a, b)",
                (Arith_AddIOp (Arith_AndIOp (Arith_ShRSIOp $a, $signPosition), $b),
                              (Arith_AndIOp (Arith_ShRSIOp $b, $signPosition), $a))))>;

// No back end has integers of more than 64 bits, so 64-bit factors take `highProduct64`.
class Arith_MulExtendedOp<string mnemonic, string sign, Op extension, string highProduct64>
    : Arith_ExtendedOp<mnemonic, "low", "high", ["lhs", "rhs", "low", "high"],
                       SignlessIntegerOrIndexLike, "i32"> {
  let summary = "Multiplies " # sign # " integers to twice their width";
  let description = "The results are the low and the high half of the exact product.";
  let assemblyFormat = "$lhs `,` $rhs attr-dict `:` type($lhs)";
  let decomposition = (replaceWithValue (Arith_MulIOp $lhs, $rhs), (choose
    "bitWidth(lhs) == 64", !strconcat(highProduct64, "(lhs, rhs)"),
    (sequence
      "integerType(bitWidth(lhs) <= 16 ? 32 : max(64, 2 * bitWidth(lhs)))":$wide,
      (Arith_MulIOp:$product (extension $lhs, (returnType $wide)),
                             (extension $rhs, (returnType $wide))),
      (Arith_TruncIOp (Arith_ShRUIOp $product, "createConstant(wide, bitWidth(lhs))")))));
}

def Arith_MulSIExtendedOp
    : Arith_MulExtendedOp<"mulsi_extended", "signed", Arith_ExtSIOp, "createSignedHighProduct64">;
def Arith_MulUIExtendedOp
    : Arith_MulExtendedOp<"mului_extended", "unsigned", Arith_ExtUIOp, "createHighProduct64">;
