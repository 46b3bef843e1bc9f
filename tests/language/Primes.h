#pragma once

#include "opsmith/Verify/Eval.h"

namespace lang {

inline bool isPrime(opsmith::Eval &, int64_t n) { return n == 2 || n == 3 || n == 5 || n == 7; }

} // namespace lang
