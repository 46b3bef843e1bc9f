#include "Emit/Cpp.h"

#include "llvm/Support/Format.h"
#include "llvm/Support/raw_ostream.h"

using namespace opsmith;
using namespace opsmith::gen;

std::string gen::fill(StringRef text,
                      std::initializer_list<std::pair<StringRef, std::string>> values) {
  std::string result;
  text.consume_front("\n");
  for (size_t start = text.find("${"); start != StringRef::npos; start = text.find("${")) {
    result += text.take_front(start);
    auto [name, rest] = text.drop_front(start + 2).split('}');
    text = rest;
    const auto *entry =
        llvm::find_if(values, [&, name = name](const auto &value) { return value.first == name; });
    assert(entry != values.end() && "the template names a value that it was not given");
    StringRef value = entry->second;

    size_t lineStart = result.rfind('\n') + 1;
    StringRef line = StringRef(result).substr(lineStart);
    std::string indent(line.size() - line.ltrim(' ').size(), ' ');
    if (line == indent && text.starts_with("\n")) {
      value = value.rtrim('\n');
      if (value.empty()) {
        result.resize(lineStart);
        text = text.drop_front();
        continue;
      }
    }
    SmallVector<StringRef> lines;
    value.split(lines, '\n');
    for (auto [index, piece] : llvm::enumerate(lines)) {
      if (index > 0)
        result += piece.empty() ? "\n" : "\n" + indent;
      result += piece;
    }
  }
  return result += text;
}

std::string gen::quote(StringRef text) {
  std::string result = "\"";
  llvm::raw_string_ostream os(result);
  for (char c : text) {
    // Two question marks could start a trigraph.
    if (c == '"' || c == '\\' || (c == '?' && result.back() == '?'))
      os << '\\' << c;
    else if (llvm::isPrint(c))
      os << c;
    else
      os << llvm::format("\\%03o", static_cast<unsigned char>(c));
  }
  return result + "\"";
}

std::string gen::comment(StringRef text) {
  SmallVector<StringRef> words;
  llvm::SplitString(text, words);
  // A backslash at the end, spelled either way, would take the next line into the comment.
  std::string line = llvm::join(words, " ");
  bool continues = line.ends_with("\\") || line.ends_with("?\?/");
  return line.empty() ? "" : "/// " + line + (continues ? " ." : "");
}

std::string gen::labelled(unsigned number, StringRef name) {
  return "/*" + name.str() + "*/ " + std::to_string(number);
}

std::string gen::writeIf(std::string condition, std::string then, std::string otherwise) {
  StringRef text = otherwise.empty()
                       ? "if (${condition}) {\n  ${then}\n}\n"
                       : "if (${condition}) {\n  ${then}\n} else {\n  ${otherwise}\n}\n";
  return fill(text, {{"condition", std::move(condition)},
                     {"then", std::move(then)},
                     {"otherwise", std::move(otherwise)}});
}

StringRef gen::getRuntimeName(Element::Kind directive) {
  static constexpr StringRef names[] = {
      "qualifiedAttr",  "attrDict",   "attrDictWithKeyword", "propDict",  "dict",
      "functionalType", "resultList", "resultList",          "inlineMap", "mapOperands",
      "mixed",          "bind",       "typedArguments",      "signature", "structOf"};
  static_assert(std::size(names) == Element::Struct - Element::Qualified + 1);
  return names[directive - Element::Qualified];
}

std::string gen::cppName(const Named &named) {
  return named.dialect->cppNamespace + "::" + named.name;
}

std::string gen::cppType(Ty type) {
  static constexpr StringRef names[] = {"bool",
                                        "int64_t",
                                        "double",
                                        "llvm::StringRef",
                                        "opsmith::Attribute",
                                        "opsmith::Type",
                                        "opsmith::AffineMap",
                                        "opsmith::AffineExpr",
                                        "opsmith::Value",
                                        "opsmith::Operation *",
                                        "opsmith::Block *",
                                        "opsmith::Region *"};
  static_assert(std::size(names) == std::size(kKindNames));
  if (type.isList())
    return "llvm::ArrayRef<" + cppType(type.element()) + ">";
  if (type.kind == Ty::Case)
    return "::" + cppName(*type.enumDef);
  if (type.kind == Ty::Generic || type.kind == Ty::Nothing)
    return type.kind == Ty::Generic ? "T" : "int64_t";
  return names[type.kind].str();
}

std::string gen::cppNumber(int64_t number) {
  return number == INT64_MIN ? "(-9223372036854775807 - 1)" : std::to_string(number);
}

std::string gen::cppCase(StringRef symbol) {
  return symbol.str() + (isReservedInCpp(symbol) ? "_" : "");
}

SmallVector<StringRef> gen::getClassNames(const Model &model) {
  SmallVector<StringRef> names;
  auto add = [&](const auto &all) {
    for (const Named &named : all)
      names.push_back(named.name);
  };
  add(model.storage.enums);
  add(model.storage.interfaces);
  add(model.storage.definitions);
  return names;
}

static std::string fillForMacros(StringRef text, ArrayRef<StringRef> names) {
  return joinEach(names, "", [&](StringRef name) {
    bool mayBeMacro = name.contains('_') || name.upper() == name || name.starts_with("PRI") ||
                      name.starts_with("SCN");
    return mayBeMacro ? fill(text, {{"name", name.str()}}) : "";
  });
}

std::string gen::hideMacros(ArrayRef<StringRef> names) {
  return fillForMacros("#pragma push_macro(\"${name}\")\n#undef ${name}\n", names);
}

std::string gen::restoreMacros(ArrayRef<StringRef> names) {
  return fillForMacros("#pragma pop_macro(\"${name}\")\n", names);
}

std::string gen::cppDialectName(const Dialect &dialect) {
  return llvm::convertToCamelFromSnakeCase(dialect.name) + "Dialect";
}

std::string gen::cppEnumInfoName(const Enum &enumDef) { return "k" + enumDef.name + "Info"; }

std::string gen::cppParameter(StringRef name) {
  std::string camel = llvm::convertToCamelFromSnakeCase(name);
  bool isTaken =
      isReservedInCpp(camel) || camel.ends_with("_") || llvm::isUpper(camel.front()) ||
      llvm::is_contained(
          {"builder", "context", "e", "info", "slots", "fn", "llvm", "opsmith", "targets"}, camel);
  return isTaken ? "the_" + name.str() + "_part" : camel;
}

std::string gen::readAttr(const Codec &codec, StringRef attr) {
  if (codec.isEnumAttr())
    return fill("::${class}::read(${attr})",
                {{"class", cppName(*codec.declared)}, {"attr", attr.str()}});
  if (codec.read == "readAttr")
    return attr.str();
  std::string value =
      fill("opsmith::codec::${read}(${attr})", {{"read", codec.read}, {"attr", attr.str()}});
  return codec.type.kind == Ty::Case ? "static_cast<" + cppType(codec.type) + ">(" + value + ")"
                                     : value;
}

std::string gen::makeAttr(const Codec &codec, StringRef context, StringRef value) {
  if (codec.make == "makeAttr" && !codec.isEnumAttr())
    return value.str();
  bool isEnum = codec.type.kind == Ty::Case;
  return fill(codec.isEnumAttr() ? "::${class}::get(${context}, ${value})"
              : isEnum
                  ? "opsmith::codec::${make}(${context}, static_cast<int64_t>(${value}), ${width})"
                  : "opsmith::codec::${make}(${context}, ${value}, ${width})",
              {{"class", codec.declared ? cppName(*codec.declared) : ""},
               {"make", codec.make},
               {"context", context.str()},
               {"value", value.str()},
               {"width", std::to_string(codec.width)}});
}
