/// What the supply holds, and searches in it. Variants.cpp makes new things from old.
#include "Values.h"

#include "Trial.h"

#include "opsmith/Asm/Parser.h"
#include "opsmith/Asm/Printer.h"

#include "llvm/ADT/StringExtras.h"

using namespace opsmith;
using namespace opsmith::suite;

/// Plain things come first, as a constraint's case uses the first that breaks it.
constexpr StringLiteral kStock = R"([
  i32, f32, index, i1, i64, f64, f16, bf16, i8, i16, i4, i128, f8E4M3FN, f8E5M2,
  si8, si16, si32, si64, ui8, ui16, ui32, ui64, complex<f32>,
  tensor<4xf32>, tensor<2x3xf32>, tensor<2x3x4xf32>, tensor<f32>, tensor<?xf32>, tensor<*xf32>,
  tensor<4xi32>, tensor<4xi1>, vector<4xf32>, vector<2x3xf32>, vector<4xi32>, vector<[4]xf32>,
  memref<4xf32>, memref<2x3xf32>, memref<f32>, memref<?xf32>, memref<*xf32>, memref<4xi8>,
  memref<4xf32, strided<[2], offset: 1>>, memref<4xf32, affine_map<(i) -> (i mod 2)>>,
  none, tuple<>, tuple<i32, f32>, () -> (), (i32) -> i32,
  1, "a", 0, -1, unit, true, false, 1 : i32, 1 : index, 1 : i16, 1 : i8, 1 : ui32, 1 : si32,
  1.0 : f32, 1.0 : f64, 1.0 : f16, @a, @a::@b, [], [0], [1, 0], [0 : i32], [true], ["a"], [f32],
  [[0]], [{}], [1.0 : f32], [@a], [affine_map<(i) -> (i)>], {}, {a = 1},
  array<i64>, array<i64: 0>, array<i64: 1, 0>, array<i64: 1, 2, 0>, array<i32: 0>, array<i16: 0>,
  array<i8: 0>, array<i1: true>, array<f32: 1.0>, array<f64: 1.0>,
  affine_map<(i) -> (i)>, affine_map<(i, j) -> (j, i)>, affine_map<() -> ()>,
  affine_set<(i) : (i >= 0)>, strided<[1]>,
  dense<1.0> : tensor<4xf32>, dense<[1, 2]> : tensor<2xi32>, dense<1.0> : vector<4xf32>,
  sparse<0, 1> : tensor<4xi32>
])";

/// How many variants a search for a constraint's sake tries.
constexpr unsigned kSearchLength = 150000;
/// Bounds on what is learned, as messages about mutants never run out of news.
constexpr size_t kMaxLearned = 96;
/// The most nodes in a type or attribute, and the longest list.
constexpr uint32_t kMaxWeight = 4096;
constexpr int64_t kMaxLength = 1024;

Values::Values(Context &context, Random &random, ArrayRef<std::string> samples)
    : context(context), random(random), eval(context) {
  SmallVector<Attribute, 0> stock(parse(kStock).getChildren());
  for (const std::string &sample : samples)
    stock.push_back(parse(sample));
  for (Attribute attr : stock) {
    writable[attr] = true;
    (attr.is<Type>() ? types : attributes).stock.insert(attr);
    if (attr.is<Type>() && !attr.is<ShapedType>())
      scalars.stock.insert(attr);
  }
}

Attribute Values::parse(StringRef text) {
  Operation *module = parseModule(context, fileHolding(text), "", {.allowUnregistered = true});
  return module && module->getExtraAttrs() ? module->getExtraAttrs().getEntries().front().value
                                           : Attribute();
}

/// A printer trusts the parameters of what it prints, so they are verified first.
static bool verifiesThroughout(Attribute attr) {
  return !attr ||
         (llvm::all_of(attr.getChildren(), verifiesThroughout) &&
          (!attr.getInfo() || !attr.getInfo()->verify || attr.getInfo()->verify(attr, {})));
}

bool Values::isWritable(Attribute attr) {
  if (!attr || attr.getStorage()->weight > kMaxWeight)
    return false;
  auto [entry, isNew] = writable.try_emplace(attr);
  if (isNew)
    entry->second = verifiesThroughout(attr) && parse(toString(attr)) == attr;
  return entry->second;
}

bool Values::meets(const Constraint *constraint, Attribute attr) {
  eval.start(nullptr);
  return attr && (!constraint || eval.meets(*constraint, attr));
}

void Values::learnNumber(int64_t number) {
  if (numbers.size() < kMaxLearned)
    numbers.insert(number);
}

void Values::learn(Attribute attr) {
  if (attr.is<AffineExpr>())
    return;
  Pool &pool = attr.is<Type>() ? types : attributes;
  if (pool.learned.size() >= kMaxLearned || !pool.learned.insert(attr))
    return;
  if (attr.is<Type>() && !attr.is<ShapedType>())
    scalars.learned.insert(attr);
  if (attr.is<StringAttr>())
    words.insert(attr.getBytes());
  if (attr.is<IntegerAttr>())
    learnNumber(attr.as<IntegerAttr>().getInt());
  for (int64_t number : getIntList(attr).value_or(Ints()))
    learnNumber(number);
}

void Values::learn(const Definition &definition) {
  learnFromText(definition.source->literals);
  if (definition.op)
    for (const InterfaceImpl &interface : definition.op->interfaces)
      learnFromText(interface.info->source.literals);
  numOwnNumbers = numbers.size();
  numOwnWords = words.size();
}

SmallVector<Attribute> Values::learnFromText(StringRef text) {
  SmallVector<Attribute> found;
  auto add = [&](Attribute attr) {
    if (attr) {
      learn(attr);
      found.push_back(attr);
    }
  };
  SmallVector<StringRef> pieces;
  text.split(pieces, '\'');
  for (size_t i = 1; i + 1 < pieces.size(); i += 2) {
    if (const OpInfo *op = context.lookupOp(pieces[i]))
      namedOps.insert(op);
    Type type = parse(pieces[i]).as<Type>();
    add(type ? Attribute(type) : StringAttr::get(context, pieces[i]));
  }

  Type i64 = IntegerType::get(context, 64);
  std::optional<Ints> list;
  for (StringRef rest = text; !rest.empty();) {
    StringRef start = rest;
    int64_t number = kDynamic;
    if (!rest.consume_front("?") && rest.consumeInteger(10, number)) {
      if (start.front() == ']' && list)
        add(DenseArrayAttr::get(i64, *list));
      if (start.front() == '[')
        list.emplace();
      else if (start.front() != ',' && start.front() != ' ')
        list.reset();
      rest = start.drop_front();
      continue;
    }
    if (list)
      list->push_back(number);
    double real = 0;
    if (rest.consume_front(".")) {
      rest = rest.drop_while(llvm::isDigit);
      if (!start.drop_back(rest.size()).getAsDouble(real))
        add(FloatAttr::get(FloatType::get(context, 64), real));
    }
    add(IntegerAttr::get(i64, number));
  }
  return found;
}

uint64_t Values::findLiterals(Attribute attr) const {
  if (!attr)
    return 0;
  uint64_t bits = 0;
  for (size_t i = 0; attr.is<StringAttr>() && i < numOwnWords; ++i)
    if (words[i] == attr.getBytes())
      bits |= uint64_t{1} << (i % 32);
  for (size_t i = 0; i < numOwnNumbers; ++i)
    if (llvm::is_contained(attr.getInts(), numbers[i]))
      bits |= uint64_t{1} << (32 + (i % 32));
  for (Attribute child : attr.getChildren())
    bits |= findLiterals(child);
  return bits;
}

Attribute Values::pick(const Pool &pool) {
  return random.pick(!pool.learned.empty() && random.oneIn(2) ? pool.learned : pool.stock);
}

int64_t Values::pickNumber() {
  static constexpr int64_t kUsual[] = {0, 0, 1, 1, 1, 2, 2, 3, 4, -1, -2, kDynamic, kDynamic};
  if (random.oneIn(12))
    return (int64_t{1} << random.below(random.oneIn(8) ? 63 : 13));
  if (numbers.empty() || random.oneIn(2))
    return random.pick(kUsual);
  // Rules compare with the numbers that they mention, so the neighbours matter as much.
  auto number = static_cast<uint64_t>(numbers[random.below(
      numOwnNumbers != 0 && random.oneIn(2) ? numOwnNumbers : numbers.size())]);
  return static_cast<int64_t>(random.oneIn(2) ? number : number + random.below(3) - 1);
}

size_t Values::pickLength() {
  int64_t number = random.oneIn(3) ? pickNumber() : -1;
  // Long lists are slow, and seldom wanted.
  bool fits = number >= 0 && number <= (random.oneIn(8) ? kMaxLength : 12);
  return fits ? number : random.below(5);
}

StringRef Values::pickWord() {
  static constexpr StringLiteral kUsual[] = {"a", "b", "", "suite.a", "private", "public"};
  if (numOwnWords != 0 && random.oneIn(2))
    return words[random.below(numOwnWords)];
  return words.empty() || random.oneIn(2) ? StringRef(random.pick(kUsual)) : random.pick(words);
}

Attribute Values::search(bool isType, SmallVector<Attribute> stones, const Constraint *base,
                         function_ref<bool(Attribute)> accepts) {
  auto tryOne = [&](Attribute attr) {
    if (!attr || (isType && !attr.is<Type>()) || attr.getStorage()->weight > kMaxWeight)
      return false;
    if (accepts(attr) && isWritable(attr))
      return true;
    // What meets all but the last link is a good place to go on from.
    if (base && meets(base, attr) && (stones.size() < 16 || random.oneIn(8)))
      (stones.size() < 16 ? stones.emplace_back() : stones[1 + random.below(15)]) = attr;
    return false;
  };
  for (const Pool *pool : {&attributes, &types})
    for (Attribute attr : llvm::concat<const Attribute>(pool->stock, pool->learned))
      if (tryOne(attr))
        return attr;
  for (unsigned i = 0; i < kSearchLength; ++i) {
    Attribute attr = stones.empty() || random.oneIn(3) ? invent(isType) : vary(random.pick(stones));
    if (random.oneIn(3))
      attr = vary(attr);
    if (tryOne(attr))
      return attr;
  }
  return {};
}

Attribute Values::pickWitness(const Constraint &constraint, bool isType) {
  // The entry is made first, as a type may have a parameter with this very constraint.
  if (witnesses.try_emplace(&constraint).second) {
    auto accepts = [&](Attribute attr) { return meets(&constraint, attr); };
    SmallVector<Attribute, 0> found;
    for (Attribute attr : llvm::concat<const Attribute>(types.stock, attributes.stock))
      if ((!isType || attr.is<Type>()) && accepts(attr))
        found.push_back(attr);
    // An array of some kind may be empty, but that says nothing of its elements.
    if (found.size() == 1 && found.front().is<ArrayAttr>())
      for (Attribute element : llvm::concat<const Attribute>(types.stock, attributes.stock))
        if (Attribute array = ArrayAttr::get(context, element); accepts(array))
          found.push_back(array);
    if (found.empty()) {
      SmallVector<Attribute> stones;
      if (Attribute stone = constraint.base ? pickWitness(*constraint.base, isType) : Attribute())
        stones.push_back(stone);
      found.push_back(search(isType, stones, constraint.base, accepts));
    }
    witnesses[&constraint] = std::move(found);
  }
  ArrayRef<Attribute> known = witnesses[&constraint];
  // The plainest, which are first, are likeliest to suit the rules.
  return known.empty() ? Attribute() : random.pick(known.take_front(random.oneIn(2) ? 3 : 64));
}

Attribute Values::findMeeting(const Constraint *constraint, bool isType, Attribute near) {
  if (constraint && (!near || random.oneIn(12))) {
    near = pickWitness(*constraint, isType);
    if (!near || random.oneIn(2))
      return near;
  }
  for (int i = 0; i < 8; ++i) {
    Attribute attr = !near || random.oneIn(8) ? invent(isType) : vary(near);
    if (attr != near && (!isType || attr.is<Type>()) && meets(constraint, attr) && isWritable(attr))
      return attr;
  }
  return near;
}

Attribute Values::findMeeting(const SlotInfo &slot, Attribute near) {
  if (slot.enumInfo && !slot.enumInfo->cases.empty()) {
    int64_t value = random.pick(slot.enumInfo->cases).value;
    if (!slot.enumInfo->separator.empty() && near.is<IntegerAttr>() && random.oneIn(2))
      value ^= near.as<IntegerAttr>().getInt();
    Attribute attr = IntegerAttr::get(IntegerType::get(context, slot.width), value);
    if (meets(slot.constraint, attr))
      return attr;
  }
  return findMeeting(slot.constraint, false, near);
}

Attribute Values::findFailing(const Constraint &constraint, const Constraint &link, bool isType) {
  SmallVector<Attribute> stones;
  if (Attribute stone = findMeeting(&constraint, isType))
    stones.push_back(stone);
  return search(isType, stones, link.base, [&](Attribute attr) {
    eval.start(nullptr);
    return eval.findFailure(constraint, attr) == &link;
  });
}
