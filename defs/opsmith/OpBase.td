// The whole vocabulary for defining a dialect. docs/definition-language.md is its manual.

#ifndef OPSMITH_OPBASE_TD
#define OPSMITH_OPBASE_TD

include "opsmith/Base/Rules.td"
include "opsmith/Base/Dialect.td"
include "opsmith/Base/Functions.td"
include "opsmith/Base/Types.td"
include "opsmith/Base/Attributes.td"
include "opsmith/Base/Enums.td"
include "opsmith/Base/Ops.td"
include "opsmith/Base/Traits.td"
include "opsmith/Base/Patterns.td"
include "opsmith/Base/Decompositions.td"
include "opsmith/Base/Shorthands.td"
include "opsmith/Base/Parameters.td"

#endif
