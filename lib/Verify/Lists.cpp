#include "opsmith/Verify/Lists.h"

#include "opsmith/Asm/Printer.h"

#include "llvm/Support/FormatVariadic.h"

#include <array>
#include <numeric>

using namespace opsmith;

ArrayRef<int64_t> fn::inverse(Eval &e, ArrayRef<int64_t> p) {
  std::optional<Permutation> permutation = Permutation::get(p);
  return permutation ? copyOf<int64_t>(e, permutation->inverse().getIndices())
                     : e.undefined<ArrayRef<int64_t>>();
}

ArrayRef<int64_t> fn::range(Eval &e, int64_t count) {
  // Most loops in rules run over dimensions or operands.
  static constexpr auto small = [] {
    std::array<int64_t, 64> numbers{};
    std::iota(numbers.begin(), numbers.end(), 0);
    return numbers;
  }();
  constexpr int64_t kMaxCount = 1 << 24;
  if (count < 0 || count > kMaxCount)
    return e.undefined<ArrayRef<int64_t>>();
  if (count <= std::ssize(small))
    return ArrayRef(small).take_front(count);
  MutableArrayRef<int64_t> numbers = e.allocate<int64_t>(count);
  std::iota(numbers.begin(), numbers.end(), 0);
  return numbers;
}

int64_t fn::sum(Eval &, ArrayRef<int64_t> xs) {
  return std::accumulate(xs.begin(), xs.end(), int64_t{0}, addSizes);
}

bool fn::all(Eval &, ArrayRef<bool> xs) { return !llvm::is_contained(xs, false); }
bool fn::any(Eval &, ArrayRef<bool> xs) { return llvm::is_contained(xs, true); }

StringRef fn::text(Eval &e, ArrayRef<StringRef> pieces) {
  size_t total = 0;
  for (StringRef piece : pieces)
    total += piece.size();
  char *start = e.allocate<char>(total).data();
  char *end = start;
  for (StringRef piece : pieces)
    end = llvm::copy(piece, end);
  return {start, total};
}

StringRef fn::show(Eval &, bool x) { return x ? "true" : "false"; }

StringRef fn::show(Eval &e, int64_t x) { return isDynamic(x) ? "?" : text(e, {std::to_string(x)}); }

StringRef fn::show(Eval &e, double x) { return text(e, {llvm::formatv("{0:e6}", x).str()}); }

StringRef fn::show(Eval &e, Attribute x) {
  if (!x)
    return "nothing";
  StringRef quote = x.is<Type>() ? "'" : "";
  return text(e, {quote, toShortString(x), quote});
}

StringRef fn::show(Eval &e, Value x) { return show(e, x ? x.getType() : Type()); }

StringRef fn::show(Eval &e, Operation *x) {
  return x ? text(e, {"'", x->getName(), "'"}) : "nothing";
}
