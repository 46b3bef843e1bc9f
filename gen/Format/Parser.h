/// Reads an `assemblyFormat`. docs/formats.md has the grammar.
#pragma once

#include "Model/Model.h"
#include "Rules/Checker.h"

namespace opsmith::gen {

/// Parses a format and resolves its names. `checker` sees attributes and the types of values.
std::optional<Format> parseFormat(const SourceText &source, const Definition &definition,
                                  Checker &checker);

/// Checks that a parsed format says all that a parser needs, once and unambiguously, and plans
/// how the parser works out the rest.
bool checkFormat(const SourceText &source, const Definition &definition, Format &format);
/// The part of `checkFormat` that looks for a token which could be read two ways.
bool checkUnambiguous(const SourceText &source, const Definition &definition, const Format &format);

/// What a message calls an element.
std::string describe(const Element &element);

} // namespace opsmith::gen
