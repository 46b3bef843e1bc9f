#include "opsmith/Dialect/Arith/Constants.h"

#include "opsmith/Dialect/Arith/Arith.h"
#include "opsmith/Rewrite/MixedList.h"

namespace opsmith {

Value arith::materializeConstant(Builder &b, Attribute value, Type type) {
  return getAttrType(value) == type ? ConstantOp::create(b, value).getResult() : Value();
}

Value materialize(Builder &b, FoldResult index) {
  return index.getValue() ? index.getValue()
                          : arith::ConstantOp::create(b, index.getConstant()).getResult();
}

SmallVector<Value, 6> materialize(Builder &b, ArrayRef<FoldResult> indices) {
  SmallVector<Value, 6> values;
  for (FoldResult index : indices)
    values.push_back(materialize(b, index));
  return values;
}

Value makeIndexConstant(Builder &b, int64_t value) {
  return materialize(b, getIndex(b.getContext(), value));
}

} // namespace opsmith
