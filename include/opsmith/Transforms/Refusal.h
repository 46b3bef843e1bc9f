/// How a transform says no.
///
/// A transform gives the same results or refuses, and it refuses before it changes anything. So it
/// is an analysis that returns a plan or a refusal, and a function that applies the plan:
///
///   OrRefusal<Plan> plan = analyze(op);
///   if (!plan)
///     return plan.getRefusal();
///   return apply(rewriter, *plan);
///
/// A refusal is not yet a diagnostic. The schedule interpreter reports it at the step, with a note
/// at the payload op; other callers may try something else.
#pragma once

#include "opsmith/IR/Operation.h"

#include "llvm/ADT/Twine.h"

namespace opsmith {

struct Refusal {
  Refusal(Operation *op, const Twine &reason) : op(op), reason(reason.str()) {}

  /// The payload op that stands in the way.
  Operation *op;
  /// Such as "cannot tile dimension 2 in parallel: it is a reduction".
  std::string reason;
};

template <typename T> class [[nodiscard]] OrRefusal {
public:
  OrRefusal(T value) : value(std::move(value)) {}
  OrRefusal(Refusal refusal) : refusal(std::move(refusal)) {}

  explicit operator bool() const { return value.has_value(); }
  T &operator*() { return *value; }
  T *operator->() { return &*value; }
  const Refusal &getRefusal() const { return *refusal; }

private:
  std::optional<T> value;
  std::optional<Refusal> refusal;
};

} // namespace opsmith
