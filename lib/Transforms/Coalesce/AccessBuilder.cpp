#include "AccessBuilder.h"

#include "../Staging.h"
#include "opsmith/Dialect/Arith/Arith.h"
#include "opsmith/Dialect/CF/CF.h"
#include "opsmith/Dialect/GPU/GPU.h"
#include "opsmith/Dialect/Linalg/Linalg.h"
#include "opsmith/Dialect/MemRef/MemRef.h"
#include "opsmith/Dialect/SCF/SCF.h"
#include "opsmith/Dialect/Vector/Vector.h"
#include "opsmith/Transforms/Indexing.h"
#include "opsmith/Transforms/Structured.h"
#include "opsmith/Transforms/Variants.h"

#include "llvm/ADT/Sequence.h"

namespace opsmith {

std::optional<Refusal> checkVectorBytes(Operation *op, int64_t bytes) {
  if (!llvm::is_contained({1, 2, 4, 8, 16}, bytes))
    return Refusal(op, "a vector has 1, 2, 4, 8 or 16 bytes");
  return std::nullopt;
}

IndexList delinearize(Builder &b, FoldResult index, ArrayRef<FoldResult> sizes) {
  IndexList digits;
  for (FoldResult size : sizes.drop_back()) {
    if (getConstantInt(size) == 1) {
      digits.push_back(getIndex(b.getContext(), 0));
      continue;
    }
    // Not affine ops, which every user would absorb and so compute again.
    SmallVector<Value, 6> pair = materialize(b, {index, size});
    digits.push_back(arith::RemSIOp::create(b, pair[0], pair[1]).getResult());
    index = arith::DivSIOp::create(b, pair[0], pair[1]).getResult();
  }
  digits.push_back(getConstantInt(sizes.back()) == 1 ? getIndex(b.getContext(), 0) : index);
  return digits;
}

Value conjoin(Builder &b, Value lhs, Value rhs) {
  if (!lhs || !rhs)
    return lhs ? lhs : rhs;
  return arith::AndIOp::create(b, lhs, rhs).getResult();
}

static Value enterForall(Builder &b, FoldResult count, Attribute mapping) {
  SplitList bound = splitMixed(count);
  auto forall = scf::ForallOp::create(b, {}, bound.values, {}, {0}, bound.statics, {1}, {},
                                      ArrayAttr::get(b.getContext(), mapping));
  Block *body = forall->getRegion().front();
  b.setInsertionPointToEnd(body);
  b.setInsertionPoint(scf::InParallelOp::create(b));
  return body->getArgument(0);
}

Value enterBlocks(Builder &b, FoldResult count) {
  return enterForall(b, count, gpu::BlockMappingAttr::get(b.getContext(), gpu::MappingId::x));
}

Value enterThreads(Builder &b, int64_t count) {
  return enterForall(b, getIndex(b.getContext(), count),
                     gpu::ThreadMappingAttr::get(b.getContext(), gpu::MappingId::x));
}

Value makeWorkgroupAlloc(Builder &b, Type element, int64_t size) {
  auto space = gpu::AddressSpaceAttr::get(b.getContext(), gpu::AddressSpace::Workgroup);
  return memref::AllocOp::create(b, MemRefType::get({size}, element, Attribute(), space))
      .getMemref();
}

static Attribute getAlignment(Type element, int64_t width) {
  return IntegerAttr::get(IntegerType::get(element.getContext(), 64),
                          width * int64_t(DenseElementsAttr::getElementBytes(element)));
}

/// A scalar if `width` is 1.
static Value loadPacked(Builder &b, Value memref, ArrayRef<FoldResult> indices, int64_t width) {
  Type element = memref.getType().getElementTypeOrSelf();
  SmallVector<Value, 6> at = materialize(b, indices);
  if (width == 1)
    return memref::LoadOp::create(b, memref, at).getResult();
  return vector::LoadOp::create(b, VectorType::get(width, element), memref, at, {},
                                getAlignment(element, width))
      .getResult();
}

/// A scalar is repeated.
static Values unpack(Builder &b, Value packed, int64_t width) {
  Values elements(width, packed);
  if (packed.getType().is<VectorType>())
    for (auto [position, element] : llvm::enumerate(elements))
      element = vector::ExtractOp::create(b, packed, {}, int64_t(position)).getResult();
  return elements;
}

Values loadRow(Builder &b, Value memref, FoldResult offset, int64_t width) {
  return unpack(b, loadPacked(b, memref, offset, width), width);
}

void storeRow(Builder &b, Value memref, FoldResult offset, ArrayRef<Value> elements) {
  Value at = materialize(b, offset);
  if (elements.size() == 1) {
    memref::StoreOp::create(b, elements.front(), memref, at);
    return;
  }
  Type element = elements.front().getType();
  auto width = static_cast<int64_t>(elements.size());
  auto packed = vector::FromElementsOp::create(b, VectorType::get(width, element), elements);
  vector::StoreOp::create(b, packed.getDest(), memref, at, {}, getAlignment(element, width));
}

static Value makeZero(Builder &b, Type type) {
  Type element = type.getElementTypeOrSelf();
  Value scalar = makeElementConstant(b, element, {});
  return type == element ? scalar : vector::BroadcastOp::create(b, type, scalar).getVector();
}

/// All that lies between the first and last elements of a memref, as one row.
static Value makeFlatView(Builder &b, Value memref, const Placement &placement) {
  Context &context = b.getContext();
  FoldResult one = getIndex(context, 1), length = one;
  for (auto [size, stride] : llvm::zip_equal(getSizes(b, memref), placement.strides))
    length = addIndex(b, length, mulIndex(b, subIndex(b, size, one), stride));
  Slice row{{placement.offset}, {maxIndex(b, length, getIndex(context, 0))}, {one}};
  auto type = memref.getType().as<MemRefType>();
  StridedLayout layout{{1}, splitMixed(row.offsets).statics.front()};
  auto flat = MemRefType::get(splitMixed(row.sizes).statics, type.getElementType(), layout,
                              type.getMemorySpace());
  return row.create<memref::ReinterpretCastOp>(b, flat, memref).getResult();
}

AccessBuilder::AccessBuilder(Builder &b, const LoopAccesses &loops, ArrayRef<Axis> axes)
    : loops(loops), axes(axes), ranges(getLoopRanges(b, loops.op)) {
  for (const Axis &axis : axes)
    sizes.push_back(loops.buildSize(b, axis));
  for (const LoopAccess &access : loops.accesses) {
    if (Operation *top = access.element ? access.element.getDefiningOp() : nullptr) {
      while (top->getParentOp() != loops.op)
        top = top->getParentOp();
      loads[top].push_back(access.element);
    }
    Placement placement(b, access.memref);
    Flat &flat =
        flats.emplace_back(Flat{makeFlatView(b, access.memref, placement), placement.strides});
    for (const Axis &axis : axes) {
      flat.loops.emplace_back();
      flat.sizes.emplace_back();
      for (LoopRun run : loops.getRuns(access, axis)) {
        flat.loops.back().push_back(run.back());
        flat.sizes.back().push_back(loops.buildSize(b, run));
      }
    }
  }
}

IndexList AccessBuilder::getInputs(Builder &b, const LoopAccess &access,
                                   ArrayRef<FoldResult> point) const {
  IndexList inputs(ranges.size(), getIndex(b.getContext(), 0));
  const Flat &flat = getFlat(access);
  for (auto [coordinate, runLoops, runSizes] : llvm::zip_equal(point, flat.loops, flat.sizes))
    for (auto [loop, index] : llvm::zip_equal(runLoops, delinearize(b, coordinate, runSizes)))
      inputs[loop] = index;
  llvm::append_range(inputs, loops.symbols);
  return inputs;
}

FoldResult AccessBuilder::locate(Builder &b, const LoopAccess &access,
                                 ArrayRef<FoldResult> inputs) const {
  IndexList operands(inputs);
  AffineExpr offset = AffineExpr::constant(b.getContext(), 0);
  for (auto [index, stride] : llvm::zip_equal(access.indices, getFlat(access).strides)) {
    offset = offset + index * AffineExpr::symbol(b.getContext(), operands.size());
    operands.push_back(stride);
  }
  return makeApply(b, offset, operands);
}

FoldResult AccessBuilder::getOffset(Builder &b, const LoopAccess &access,
                                    ArrayRef<FoldResult> point) const {
  return locate(b, access, getInputs(b, access, point));
}

Values AccessBuilder::load(Builder &b, const LoopAccess &access, const Span &span,
                           Value guard) const {
  IndexList inputs = getInputs(b, access, span.point);
  for (auto [index, limit] : access.bounds) {
    SmallVector<Value, 6> pair = materialize(b, {makeApply(b, index, inputs), limit});
    auto fits = arith::CmpIOp::create(b, arith::CmpIPredicate::ult, pair[0], pair[1]);
    guard = conjoin(b, guard, fits.getResult());
  }
  bool isVector =
      loops.getSpread(access, axes, span.axis, span.steps) == LoopAccesses::Spread::Vector;
  // The address stays outside the guard, so that a predicate can stand in for the branch.
  Value packed =
      loadPacked(b, getFlat(access).view, locate(b, access, inputs), isVector ? span.steps : 1);
  if (guard) {
    Branches branches = makeIf(b, guard, packed.getType());
    Builder inside = b;
    inside.setInsertionPointToEnd(branches.thenBlock);
    packed.getDefiningOp()->moveTo(branches.thenBlock);
    scf::YieldOp::create(inside, packed);
    inside.setInsertionPointToEnd(branches.elseBlock);
    scf::YieldOp::create(inside, makeZero(inside, packed.getType()));
    packed = branches.op->getResult();
  }
  return unpack(b, packed, span.steps);
}

void AccessBuilder::store(Builder &b, const LoopAccess &access, const Span &span,
                          ArrayRef<Value> values) const {
  storeRow(b, getFlat(access).view, getOffset(b, access, span.point), values);
}

Values AccessBuilder::buildBody(Builder &b, const Span &span, int64_t step, const Mapping &elements,
                                GatheredRows *gatheredRows) const {
  Block *body = loops.op->as<linalg::StructuredOp>().getBody();
  Mapping mapping = elements;
  for (auto [argument, operand] : llvm::zip(body->getArguments(), loops.op->getOperands()))
    if (!operand.getType().is<MemRefType>())
      mapping.map(argument, operand);
  IndexList indices(ranges.size(), getIndex(b.getContext(), 0));
  if (!getIndexOps(loops.op).empty())
    for (auto [number, axis] : llvm::enumerate(axes)) {
      IndexList bases;
      for (int64_t loop : llvm::reverse(axis))
        bases.push_back(ranges[loop]);
      FoldResult coordinate =
          addIndex(b, span.point[number], getIndex(b.getContext(), number == span.axis ? step : 0));
      for (auto [loop, index] : llvm::zip(llvm::reverse(axis), delinearize(b, coordinate, bases)))
        indices[loop] = index;
    }

  bool gathersVectors =
      gatheredRows && !loops.rowGathers.empty() && loops.rowGatherLoop == axes[span.axis].back();
  for (Operation *inner : *body) {
    if (auto index = inner->as<linalg::IndexOp>()) {
      mapping.map(index.getResult(), materialize(b, indices[index.getDim()]));
    } else if (gathersVectors && llvm::is_contained(loops.rowGathers, inner)) {
      Values &row = (*gatheredRows)[inner];
      if (step == 0) {
        IndexList start;
        for (Value index : inner->getOperands().dropFront(1))
          start.push_back(mapping.lookup(index));
        row = unpack(b, loadPacked(b, inner->getOperand(0), start, span.steps), span.steps);
      }
      mapping.map(inner->getResult(), row[step]);
    } else if (gathersVectors && step != 0 && inner->is<cf::AssertOp>()) {
      // Its condition is that of the first step.
      continue;
    } else if (inner != body->back()) {
      b.clone(inner, mapping);
    }
    // A load that was done beforehand may be copied with the guard that it stands in.
    for (Value element : loads.lookup(inner)) {
      Value copy = mapping.lookup(element), loaded = elements.lookup(element);
      copy.replaceAllUsesWith(loaded);
      copy.getDefiningOp()->erase();
      mapping.map(element, loaded);
    }
  }
  allowFusedMultiplyAdds(loops.op, mapping);
  Values yielded;
  for (Value value : body->back()->getOperands())
    yielded.push_back(mapping.lookup(value));
  return yielded;
}

} // namespace opsmith
