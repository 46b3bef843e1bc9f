/// Affine maps and integer sets.
#include "ParserImpl.h"

#include "opsmith/Asm/Limits.h"

#include "llvm/ADT/Twine.h"

using namespace opsmith;

namespace {

class AffineParser {
public:
  explicit AffineParser(TokenStream &stream) : stream(stream), context(stream.context) {}

  /// `(i, j)[n]`.
  bool parseInputs() {
    auto parseName = [&] { return parseInputName(); };
    if (!stream.parseList('(', ')', parseName))
      return false;
    numDims = inputs.size();
    return !stream.at('[') || stream.parseList('[', ']', parseName);
  }

  AffineMap makeMap(ArrayRef<AffineExpr> results) const {
    return AffineMap::get(context, numDims, inputs.size() - numDims, results);
  }

  bool parseSum(AffineExpr &sum) {
    if (!parseProduct(sum))
      return false;
    while (stream.at('+') || stream.at('-')) {
      Token sign = stream.token;
      stream.advance();
      AffineExpr term;
      if (!parseProduct(term))
        return false;
      sum = sign.mark == '+' ? sum + term : sum - term;
      if (!stream.admit(sum, sign.begin()))
        return false;
    }
    return true;
  }

private:
  bool parseInputName() {
    StringRef name = stream.token.text;
    if (!stream.at(TokenKind::Word))
      return stream.expected("bare identifier");
    if (llvm::is_contained(inputs, name))
      return stream.errorAt(name.begin()) << "redefinition of identifier '" << name << "'";
    if (inputs.size() == limits::kRank)
      return stream.errorAt(name.begin())
             << "an affine map may have at most " << limits::kRank << " inputs";
    inputs.push_back(name);
    stream.advance();
    return true;
  }

  std::optional<AffineKind> getProductKind() const {
    if (stream.at('*'))
      return AffineKind::Mul;
    if (stream.at("mod"))
      return AffineKind::Mod;
    if (stream.at("floordiv"))
      return AffineKind::FloorDiv;
    if (stream.at("ceildiv"))
      return AffineKind::CeilDiv;
    return std::nullopt;
  }

  bool parseProduct(AffineExpr &product) {
    if (!parseFactor(product))
      return false;
    while (std::optional<AffineKind> kind = getProductKind()) {
      Token op = stream.token;
      stream.advance();
      AffineExpr factor;
      if (!parseFactor(factor))
        return false;
      bool isMul = *kind == AffineKind::Mul;
      if (!factor.isSymbolic() && !(isMul && product.isSymbolic()))
        return stream.errorAt(op.begin())
               << "non-affine expression: " << (isMul ? "one operand" : "the right operand")
               << " of '" << op.text << "' has to be constant or symbolic";
      product = AffineExpr::binary(*kind, product, factor);
      if (!stream.admit(product, op.begin()))
        return false;
    }
    return true;
  }

  bool parseFactor(AffineExpr &factor) {
    if (stream.at(TokenKind::Word))
      return parseInputUse(factor);
    if (stream.consume('('))
      return stream.nested([&] { return parseSum(factor); }) && stream.expect(')');
    if (stream.consume('-')) {
      if (!stream.nested([&] { return parseFactor(factor); }))
        return false;
      factor = -factor;
      return true;
    }
    int64_t value = 0;
    if (!stream.at(TokenKind::Integer))
      return stream.expected("affine expression");
    if (!stream.parseInteger(value))
      return false;
    factor = AffineExpr::constant(context, value);
    return true;
  }

  bool parseInputUse(AffineExpr &input) {
    StringRef name = stream.token.text;
    auto position = static_cast<unsigned>(llvm::find(inputs, name) - inputs.begin());
    if (position == inputs.size())
      return stream.errorAt(name.begin()) << "use of undeclared identifier '" << name << "'";
    input = position < numDims ? AffineExpr::dim(context, position)
                               : AffineExpr::symbol(context, position - numDims);
    stream.advance();
    return true;
  }

  TokenStream &stream;
  Context &context;
  /// The dimensions' names, then the symbols'.
  SmallVector<StringRef, 8> inputs;
  unsigned numDims = 0;
};

} // namespace

bool opsmith::parseAffineMap(TokenStream &stream, Attribute &map) {
  AffineParser parser(stream);
  SmallVector<AffineExpr, 8> results;
  if (!parser.parseInputs() || !stream.expect("->") ||
      !stream.parseList('(', ')', [&] { return parser.parseSum(results.emplace_back()); }))
    return false;
  map = parser.makeMap(results);
  return true;
}

bool opsmith::parseIntegerSet(TokenStream &stream, Attribute &set) {
  AffineParser parser(stream);
  SmallVector<AffineExpr, 4> constraints;
  SmallVector<int64_t, 4> isEquality;
  auto parseConstraint = [&] {
    AffineExpr lhs;
    AffineExpr rhs;
    if (!parser.parseSum(lhs))
      return false;
    char relation = stream.token.mark;
    if (!(stream.consume('>') || stream.consume('<') || stream.consume('=')) ||
        !stream.consume('='))
      return stream.expected("'==', '>=' or '<=' in affine constraint");
    if (!parser.parseSum(rhs))
      return false;
    constraints.push_back(relation == '<' ? rhs - lhs : lhs - rhs);
    isEquality.push_back(relation == '=' ? 1 : 0);
    return true;
  };
  if (!parser.parseInputs() || !stream.expect(':') || !stream.parseList('(', ')', parseConstraint))
    return false;
  // With no constraints the set holds every point, which MLIR spells `0 == 0`.
  if (constraints.empty()) {
    constraints.push_back(AffineExpr::constant(stream.context, 0));
    isEquality.push_back(1);
  }
  set = IntegerSet::get(parser.makeMap(constraints), isEquality);
  return true;
}
