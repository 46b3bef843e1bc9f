/// Spells the model's names, types and text in C++.
#pragma once

#include "Model/Model.h"

#include "llvm/ADT/StringExtras.h"

namespace opsmith::gen {

/// Replaces each `${name}` in a template. A value of several lines is indented as the line that it
/// goes in, and a line that holds only an empty value is dropped. A line break that opens the
/// template is dropped too.
std::string fill(StringRef text, std::initializer_list<std::pair<StringRef, std::string>> values);

/// Joins what `write` gives for each item.
template <typename Range, typename Write>
std::string joinEach(Range &&items, StringRef separator, Write write) {
  return llvm::join(llvm::map_range(items, write), separator);
}

/// A string literal, and a `///` comment line, that hold `text` whatever is in it.
std::string quote(StringRef text);
std::string comment(StringRef text);
/// A number followed by what it stands for, as in `/*lhs*/ 0`.
std::string labelled(unsigned number, StringRef name);

/// An `if` statement, with an `else` unless `otherwise` is empty.
std::string writeIf(std::string condition, std::string then, std::string otherwise);
/// The function of `FormatParser` and `FormatPrinter` that handles a directive.
StringRef getRuntimeName(Element::Kind directive);

std::string cppType(Ty type);
/// The class, with its namespace.
std::string cppName(const Named &named);
std::string cppNumber(int64_t number);
std::string cppCase(StringRef symbol);
/// The classes that a dialect's code may name, its own and those of others.
SmallVector<StringRef> getClassNames(const Model &model);
/// Directives around code that declares or uses `names`. One that is spelled as macros are, such as
/// EINVAL or M_PI, may well be one.
std::string hideMacros(ArrayRef<StringRef> names);
std::string restoreMacros(ArrayRef<StringRef> names);
std::string cppDialectName(const Dialect &dialect);
std::string cppEnumInfoName(const Enum &enumDef);
/// The name of the builder parameter for a part.
std::string cppParameter(StringRef name);

/// The plain value of the attribute `attr`, and the attribute for the plain value `value`.
std::string readAttr(const Codec &codec, StringRef attr);
std::string makeAttr(const Codec &codec, StringRef context, StringRef value);

} // namespace opsmith::gen
