/// The builtin attributes, those of dialects, and the aliases and remembered text of all.
#include "Encodings.h"
#include "PrinterImpl.h"

#include "llvm/ADT/APFloat.h"

using namespace opsmith;

/// Longer text, such as that of a large constant, seldom comes twice.
constexpr size_t kLongestKeptSpelling = 1024;
/// Longer text inside another attribute is kept only when it comes again, as each level of a nest
/// would keep the text of those in it once more.
constexpr size_t kLongestInnerSpellingKeptAtOnce = 64;

void Printer::printAttribute(Attribute attr) {
  if (!attr) {
    out << "<<NULL ATTRIBUTE>>";
    return;
  }
  uint32_t id = attr.getStorage()->id;
  if (id < spellingOf.size() && spellingOf[id].length != 0) {
    out << StringRef(spellings.data() + spellingOf[id].offset, spellingOf[id].length);
    return;
  }

  size_t start = out.size();
  bool isInner = std::exchange(isSpelling, true);
  spell(attr);
  isSpelling = isInner;
  if (spellingOf.empty())
    return;
  if (Aliases *family = getAliasFamily(attr))
    replaceWithAlias(*family, start);
  StringRef text = out.since(start);
  if (text.size() > kLongestKeptSpelling || spellings.size() > UINT32_MAX)
    return;
  if (id >= spellingOf.size())
    spellingOf.resize(context.getNumAttributes());
  if (isInner && text.size() > kLongestInnerSpellingKeptAtOnce &&
      std::exchange(spellingOf[id].offset, 1) == 0)
    return;
  spellingOf[id] = {static_cast<uint32_t>(spellings.size()), static_cast<uint32_t>(text.size())};
  spellings.append(text.begin(), text.end());
}

Printer::Aliases *Printer::getAliasFamily(Attribute attr) {
  constexpr AttrKind kAliased[] = {AttrKind::AffineMap, AttrKind::IntegerSet, AttrKind::Location};
  const AttrKind *found = llvm::find(kAliased, attr.getKind());
  return found == std::end(kAliased) ? nullptr : &aliases[found - kAliased];
}

void Printer::replaceWithAlias(Aliases &family, size_t start) {
  auto printName = [&](Output &to) -> Output & {
    to << family.prefix;
    return family.count == 0 ? to : to << family.count;
  };
  Output definitions(family.definitions);
  printName(definitions) << " = " << out.since(start) << '\n';
  out.buffer.truncate(start);
  printName(out);
  ++family.count;
}

void Printer::printNumber(Attribute number) {
  if (auto real = number.as<FloatAttr>())
    printBits(real.getType(), real.getValue().bitcastToAPInt());
  else if (auto integer = number.as<IntegerAttr>())
    printBits(integer.getType(), integer.getValue());
  else
    printAttribute(number);
}

void Printer::printTersely(Attribute attr) {
  if (auto integer = attr.as<IntegerAttr>(); integer && integer.getType().isSignlessInteger(64)) {
    out << integer.getInt();
  } else if (auto real = attr.as<FloatAttr>(); real && real.getType().getWidth() == 64) {
    size_t start = out.size();
    printNumber(attr);
    // Hex digits alone would be read as an integer.
    if (out.since(start).starts_with("0x"))
      printOptionalType(real.getType());
  } else {
    printAttribute(attr);
  }
}

void Printer::printOptionalType(Type type) {
  if (!type)
    return;
  out << " : ";
  printAttribute(type);
}

void Printer::printEntries(MutableArrayRef<DictionaryEntry> entries) {
  auto isBefore = [](const auto &lhs, const auto &rhs) { return lhs.name < rhs.name; };
  if (!llvm::is_sorted(entries, isBefore))
    llvm::sort(entries, isBefore);
  out << '{';
  out.list(entries, [&](const DictionaryEntry &entry) {
    out.wordOrQuoted(entry.name);
    if (entry.value.is<UnitAttr>())
      return;
    out << " = ";
    printAttribute(entry.value);
  });
  out << '}';
}

void Printer::printDeclaredBody(Attribute attr) {
  if (!attr.getInfo()->print)
    return;
  FormatPrinter format(*this, attr);
  attr.getInfo()->print(format, attr);
}

void Printer::spellDeclared(Attribute attr) {
  StringRef name = attr.getInfo()->name;
  out << (attr.is<Type>() ? '!' : '#');
  size_t dot = out.size() + name.find('.');
  out << name;
  size_t body = out.size();
  printDeclaredBody(attr);
  StringRef text = out.since(body);
  if (text.empty() || (text.front() == '<' && text.back() == '>'))
    return;
  if (!StringRef(" <([").contains(text.front()))
    out.buffer.insert(out.buffer.begin() + body, ' ');
  out.buffer[dot] = '<';
  out << '>';
}

void Printer::printNestedLocation(Attribute location) {
  if (spellingOf.empty())
    spellLocation(location);
  else
    printAttribute(location);
}

void Printer::spellLocation(Attribute location) {
  if (out.size() > enough)
    return;
  ArrayRef<Attribute> children = location.getChildren();
  switch (static_cast<LocationKind>(location.getInts().front())) {
  case LocationKind::Unknown:
    out << "unknown";
    return;
  case LocationKind::File:
    out.quoted(location.getBytes());
    for (auto [index, number] : llvm::enumerate(location.getInts().drop_front()))
      out << (index == 2 ? " to " : ":") << number;
    return;
  case LocationKind::Name:
    out.quoted(location.getBytes());
    if (children.empty())
      return;
    out << '(';
    printNestedLocation(children[0]);
    out << ')';
    return;
  case LocationKind::CallSite:
    out << "callsite(";
    printNestedLocation(children[0]);
    out << " at ";
    printNestedLocation(children[1]);
    out << ')';
    return;
  case LocationKind::Fused:
    out << "fused";
    if (children[0]) {
      out << '<';
      printAttribute(children[0]);
      out << '>';
    }
    out << '[';
    out.list(children.drop_front(), [&](Attribute part) { printNestedLocation(part); });
    out << ']';
    return;
  }
}

void Printer::spell(Attribute attr) {
  if (out.size() > enough)
    return;
  switch (attr.getKind()) {
  case AttrKind::Unit:
    out << "unit";
    return;
  case AttrKind::Integer:
  case AttrKind::Float:
    printNumber(attr);
    if (!getAttrType(attr).isSignlessInteger(1))
      printOptionalType(getAttrType(attr));
    return;
  case AttrKind::String:
    out.quoted(attr.as<StringAttr>().getValue());
    return printOptionalType(attr.as<StringAttr>().getType());
  case AttrKind::Array:
    out << '[';
    out.list(attr.getChildren(), [&](Attribute element) { printTersely(element); });
    out << ']';
    return;
  case AttrKind::Dictionary: {
    SmallVector<DictionaryEntry, 4> entries;
    for (auto [name, value] : attr.as<DictionaryAttr>().getEntries())
      entries.push_back({name.getValue(), value});
    return printEntries(entries);
  }
  case AttrKind::DenseArray:
  case AttrKind::DenseElements:
  case AttrKind::SparseElements:
  case AttrKind::ResourceElements:
    return spellElements(attr);
  case AttrKind::SymbolRef:
    for (auto [index, name] : llvm::enumerate(attr.as<SymbolRefAttr>().getPath()))
      (out << (index == 0 ? "@" : "::@")).wordOrQuoted(name.getValue());
    return;
  case AttrKind::AffineExpr:
    return printAffineExpr(out, attr.as<AffineExpr>());
  case AttrKind::AffineMap:
    printAffineMap(out << "affine_map<", attr.as<AffineMap>());
    out << '>';
    return;
  case AttrKind::IntegerSet:
    printIntegerSet(out << "affine_set<", attr.as<IntegerSet>());
    out << '>';
    return;
  case AttrKind::StridedLayout: {
    auto layout = attr.as<StridedLayoutAttr>();
    out << "strided<[";
    out.list(layout.getStrides(), [&](int64_t stride) { printSize(out, stride); });
    out << ']';
    if (layout.getOffset() != 0)
      printSize(out << ", offset: ", layout.getOffset());
    out << '>';
    return;
  }
  case AttrKind::Distinct:
    out << "distinct[" << distinctNumbers.try_emplace(attr, distinctNumbers.size()).first->second
        << "]<";
    if (!attr.getChildren()[0].is<UnitAttr>())
      printAttribute(attr.getChildren()[0]);
    out << '>';
    return;
  case AttrKind::Location:
    out << "loc(";
    spellLocation(attr);
    out << ')';
    return;
  case AttrKind::Declared:
    return spellDeclared(attr);
  case AttrKind::Opaque:
    out << '#' << attr.as<OpaqueAttr>().getText();
    return printOptionalType(attr.as<OpaqueAttr>().getType());
  default:
    return spellType(attr.as<Type>());
  }
}

static std::string spellAtMost(Attribute attr, size_t length) {
  if (!attr)
    return "<<NULL ATTRIBUTE>>";
  SmallVector<char, 128> text;
  Printer printer(attr.getContext(), text);
  printer.enough = length;
  printer.printAttribute(attr);
  return std::string(text.data(), std::min(text.size(), length)) +
         (text.size() > length ? "..." : "");
}

std::string opsmith::toString(Attribute attr) { return spellAtMost(attr, SIZE_MAX); }

std::string opsmith::toShortString(Attribute attr) { return spellAtMost(attr, 4096); }

const PendingDiagnostic &opsmith::operator<<(const PendingDiagnostic &diagnostic, Attribute attr) {
  StringRef quote = attr.is<Type>() ? "'" : "";
  return diagnostic << quote << toShortString(attr) << quote;
}
