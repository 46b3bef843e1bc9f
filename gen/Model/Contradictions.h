/// Finds the rules that no op can meet, given its constraints and the rules before them.
#pragma once

#include "Model/Model.h"
#include "Model/Source.h"

namespace opsmith::gen {

/// `check` is about to join the rules of `definition`. Reports at `source` if it cannot hold.
bool checkCanHold(const Check &check, const Definition &definition, const SourceText &source);

} // namespace opsmith::gen
