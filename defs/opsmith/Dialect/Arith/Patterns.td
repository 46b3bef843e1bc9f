// Identities of integer arithmetic. Those that rest on one constant operand are part of constant
// folding. There are none for floats: even x + 0 changes the sign of a zero.

class Arith_Gives<dag source> : Pat<source, (replaceWithValue $x)>;

// (x - y) + y  =>  x
def : Arith_Gives<(Arith_AddIOp (Arith_SubIOp $x, $y), $y)>;
def : Arith_Gives<(Arith_AddIOp $y, (Arith_SubIOp $x, $y))>;
// (x + y) - y  =>  x
def : Arith_Gives<(Arith_SubIOp (Arith_AddIOp $x, $y), $y)>;
def : Arith_Gives<(Arith_SubIOp (Arith_AddIOp $y, $x), $y)>;
// y - (y - x)  =>  x
def : Arith_Gives<(Arith_SubIOp $y, (Arith_SubIOp $y, $x))>;
// (x ^ y) ^ y  =>  x
foreach inner = [(Arith_XOrIOp $x, $y), (Arith_XOrIOp $y, $x)] in {
  def : Arith_Gives<(Arith_XOrIOp inner, $y)>;
  def : Arith_Gives<(Arith_XOrIOp $y, inner)>;
}

// x op x  =>  x
foreach op = [Arith_AndIOp, Arith_OrIOp, Arith_MaxSIOp, Arith_MaxUIOp, Arith_MinSIOp,
              Arith_MinUIOp] in
  def : Arith_Gives<(op $x, $x)>;
def : Arith_Gives<(Arith_SelectOp $_, $x, $x)>;
// x - x  =>  0;  x ^ x  =>  0
foreach op = [Arith_SubIOp, Arith_XOrIOp] in
  def : Pat<(op $x, $x), (Arith_ConstantOp "integerAttr(x, 0)")>;

// trunc(ext(x)) to the type of x  =>  x
foreach ext = [Arith_ExtSIOp, Arith_ExtUIOp] in
  def : Arith_Gives<(Arith_TruncIOp (ext $x))>;

// (x op a) op b  =>  x op c, for constants a and b. The new op promises nothing about overflow.
class Arith_MergeConstants<Op inner, Op outer, Op merged, string c>
    : Pat<(outer (inner $x, (Arith_ConstantOp $a)), (Arith_ConstantOp $b)),
          (merged $x, (Arith_ConstantOp !strconcat("integerAttr(x, ", c, ")"))),
          [c # " != dynamic"]>;
def : Arith_MergeConstants<Arith_AddIOp, Arith_AddIOp, Arith_AddIOp, "asInt(a) + asInt(b)">;
def : Arith_MergeConstants<Arith_AddIOp, Arith_SubIOp, Arith_AddIOp, "asInt(a) - asInt(b)">;
def : Arith_MergeConstants<Arith_SubIOp, Arith_AddIOp, Arith_AddIOp, "asInt(b) - asInt(a)">;
def : Arith_MergeConstants<Arith_SubIOp, Arith_SubIOp, Arith_AddIOp, "-asInt(a) - asInt(b)">;
def : Arith_MergeConstants<Arith_MulIOp, Arith_MulIOp, Arith_MulIOp, "asInt(a) * asInt(b)">;
