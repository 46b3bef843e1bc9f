/// The dialects that ship with Opsmith.
#pragma once

#include "opsmith/IR/Context.h"

namespace opsmith {

DialectRegistry getShippedDialects();

} // namespace opsmith
