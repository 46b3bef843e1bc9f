/// Flattening: every memref becomes a flat one and a recipe for its indices.
///
///   %t = memref.transpose %a (i, j) -> (j, i) : memref<4x8xf32> to ...
///   %x = memref.load %t[%i, %j]
///
/// becomes
///
///   %x = memref.load %flat[%i + 8 * %j]
#include "Pipeline.h"
#include "opsmith/Asm/Printer.h"
#include "opsmith/Dialect/Arith/Arith.h"
#include "opsmith/Dialect/CF/CF.h"
#include "opsmith/Dialect/GPU/GPU.h"
#include "opsmith/Dialect/MemRef/MemRef.h"
#include "opsmith/Dialect/NVGPU/NVGPU.h"
#include "opsmith/Dialect/Vector/Vector.h"
#include "opsmith/IR/Effects.h"
#include "opsmith/IR/Parallel.h"
#include "opsmith/Transforms/Indexing.h"
#include "opsmith/Transforms/Loops.h"
#include "opsmith/Transforms/MapToGPU.h"
#include "opsmith/Transforms/RowMajor.h"
#include "opsmith/Transforms/StridedView.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/DenseSet.h"

namespace opsmith::cuda {
namespace {

using View = StridedView;

bool isMemRef(Value value) {
  return value.getType().is<MemRefType>() || value.getType().is<UnrankedMemRefType>();
}

MemRefType getFlatType(Type shaped, int64_t length = kDynamic) {
  return MemRefType::get({length}, shaped.getElementTypeOrSelf());
}

/// For shared memory, whose space the `nvgpu` ops ask for.
MemRefType getFlatTypeInSpace(MemRefType type, Attribute space, int64_t length = kDynamic) {
  return MemRefType::get({length}, type.getElementType(), Attribute(), space);
}

class Flattener {
public:
  explicit Flattener(func::FuncOp function)
      : function(function), context(function->getContext()), b(context) {}

  bool run(unsigned numInputs) {
    SmallVector<Operation *> ops = getChildren(function.getOperation());
    if (!flattenParameters(numInputs))
      return false;
    // What is built for an op goes before it, where the walk has been.
    auto visit = [&](Operation *op) {
      b.startAt(op);
      return flatten(op) ? WalkResult::Advance : WalkResult::Stop;
    };
    if (!llvm::all_of(ops, [&](Operation *op) { return op->walk(visit); }))
      return false;
    for (Operation *op : llvm::reverse(obsolete))
      b.eraseOp(op);
    for (auto [argument, type] : retyped)
      argument.setType(type);
    ValueRange parameters = function.getBody().front()->getArguments();
    function.setFunctionType(
        FunctionType::get(context, parameters.getTypes(),
                          function.getBody().front()->back()->getOperands().getTypes()));
    function.setArgAttrsAttr({});
    return true;
  }

private:
  FoldResult index(int64_t value) { return getIndex(context, value); }

  /// The view of a whole buffer. Strides that its type leaves open are the tightest there can be.
  View getWholeView(MemRefType type, ValueRange dynamicSizes) {
    StridedLayout layout = *type.getStridedLayout();
    View view{{},
              index(isDynamic(layout.offset) ? 0 : layout.offset),
              joinMixed(context, type.getShape(), dynamicSizes),
              getIndices(context, layout.strides)};
    if (!type.getLayout()) {
      view.strides = getRowMajorStrides(b, view.sizes);
      return view;
    }
    FoldResult next = index(1);
    for (auto [size, stride] : llvm::zip_equal(view.sizes, layout.strides))
      if (!isDynamic(stride))
        next = maxIndex(b, next, mulIndex(b, size, index(std::abs(stride))));
    for (size_t dim = type.getRank(); dim-- != 0;)
      if (isDynamic(layout.strides[dim]))
        view.strides[dim] = std::exchange(next, mulIndex(b, next, view.sizes[dim]));
    return view;
  }

  /// How many elements a buffer needs to hold the view of all of it.
  FoldResult getLength(const View &view, MemRefType type) {
    FoldResult count = index(1), last = view.offset;
    for (FoldResult size : view.sizes)
      count = mulIndex(b, count, size);
    if (!type.getLayout())
      return count;
    for (auto [size, stride] : llvm::zip_equal(view.sizes, view.strides))
      if (getConstantInt(stride).value_or(0) >= 0)
        last = addIndex(b, last, mulIndex(b, subIndex(b, size, index(1)), stride));
    return mulIndex(b, minIndex(b, count, index(1)), addIndex(b, last, index(1)));
  }

  /// The parameter, as a flat buffer that knows its length.
  Value measure(Value parameter, FoldResult length) {
    SplitList size = splitMixed(length);
    auto type = getFlatType(parameter.getType(), size.statics[0]);
    return makeRowMajorView(b, parameter, type, length);
  }

  bool checkLayout(Operation *op, MemRefType type) {
    return type.getStridedLayout() || op->emitError() << "cannot compile " << type
                                                      << " to CUDA: its layout has no strides";
  }

  bool flattenParameters(unsigned numInputs) {
    Block *entry = function.getBody().front();
    b.startAt(entry->front());
    b.setLocation(function->getLocation());
    for (Value parameter : function.getArguments().toVector()) {
      auto type = parameter.getType().as<MemRefType>();
      if (!type)
        continue;
      if (!checkLayout(function, type))
        return false;
      retyped[parameter] = getFlatType(type);
      if (parameter.getIndex() >= numInputs && !type.hasStaticShape()) {
        unmeasured.insert(parameter);
        views[parameter].base = parameter;
        continue;
      }
      SmallVector<Value> sizes;
      for (auto count = llvm::count(type.getShape(), kDynamic); count != 0; --count) {
        sizes.push_back(entry->addArgument(IndexType::get(context)));
        auto isValid = arith::CmpIOp::create(b, arith::CmpIPredicate::sge, sizes.back(),
                                             makeIndexConstant(b, 0));
        cf::AssertOp::create(b, isValid.getResult(), "a size is negative");
      }
      View view = getWholeView(type, sizes);
      view.base = measure(parameter, getLength(view, type));
      views[parameter] = view;
    }
    return true;
  }

  bool flattenAttributions(gpu::LaunchOp launch) {
    ValueRange shared = launch.getWorkgroupBuffers();
    for (Value buffer : launch.getBody().front()->getArguments()) {
      auto type = buffer.getType().as<MemRefType>();
      if (!type)
        continue;
      if (!type.hasStaticShape() || type.getLayout())
        return launch->emitError()
               << "a launch's buffer needs static sizes and no layout, but is " << type;
      View view = getWholeView(type, {});
      view.base = buffer;
      views[buffer] = view;
      bool isShared = !shared.empty() && buffer.getIndex() <= shared.back().getIndex();
      Attribute space = gpu::AddressSpaceAttr::get(context, gpu::AddressSpace::Workgroup);
      retyped[buffer] =
          getFlatTypeInSpace(type, isShared ? space : Attribute(), type.getNumElements());
    }
    return true;
  }

  bool flattenAllocation(Operation *op) {
    Value buffer = op->getResult();
    auto type = buffer.getType().as<MemRefType>();
    if (!checkLayout(op, type))
      return false;
    if (!op->getGroup(1).empty())
      return op->emitError() << "cannot compile an allocation whose layout has symbols to CUDA";
    View view = getWholeView(type, op->getGroup(0));
    FoldResult length = getLength(view, type);
    if (op->getParentOfType<gpu::LaunchOp>()) {
      std::optional<int64_t> most =
          type.getLayout() ? getUpperBound(length) : getMaxElements(buffer);
      if (!most)
        return op->emitError() << "cannot give each thread a buffer whose size has no bound";
      view.base = memref::AllocaOp::create(b, getFlatType(type, *most)).getMemref();
    } else {
      view.base = memref::AllocOp::create(b, getFlatType(type), materialize(b, length)).getMemref();
    }
    return define(op, view);
  }

  /// Gives each global one flat view at the start of the function, so that kernels capture it.
  bool flattenGlobal(memref::GetGlobalOp op) {
    auto type = op.getResult().getType().as<MemRefType>();
    if (type.getLayout())
      return op->emitOpError() << "cannot be compiled to CUDA: " << type << " has a layout";
    View view = getWholeView(type, {});
    Value &flat = flatGlobals[op.getNameAttr()];
    if (!flat) {
      b.setInsertionPointToStart(function.getBody().front());
      flat = measure(b.cloneWith(op, {}, type)->getResult(), index(type.getNumElements()));
    }
    view.base = flat;
    return define(op, view);
  }

  /// Records the view that `op` gives, with the constants that its type knows.
  bool define(Operation *op, View view) {
    if (auto type = op->getResult().getType().as<MemRefType>()) {
      if (!checkLayout(op, type))
        return false;
      if (type.getRank() != view.sizes.size())
        return op->emitError() << "cannot view a buffer of rank " << view.sizes.size() << " as "
                               << type;
      view.refine(type);
    }
    views[op->getResult()] = std::move(view);
    obsolete.push_back(op);
    return true;
  }

  View reinterpret(memref::ReinterpretCastOp op, const View &source) {
    View view = applyViewOp(b, op, source);
    if (unmeasured.contains(source.base))
      view.base = measure(source.base, getLength(view, op.getResult().getType().as<MemRefType>()));
    return view;
  }

  /// The memory space that a flat buffer has in the end.
  Attribute getFlatSpace(Value base) const {
    return retyped.lookup_or(base, base.getType()).as<MemRefType>().getMemorySpace();
  }

  View viewBytes(memref::ViewOp op, const View &source) {
    auto type = op.getResult().getType().as<MemRefType>();
    View view = getWholeView(type, op.getSizes());
    Value length = materialize(b, getLength(view, type));
    Type flat = getFlatTypeInSpace(type, getFlatSpace(source.base));
    view.base = memref::ViewOp::create(b, flat, source.base, op.getByteShift(), length).getResult();
    return view;
  }

  void replace(ValueRange values, ArrayRef<FoldResult> replacements) {
    for (auto [value, replacement] : llvm::zip_equal(values, replacements))
      b.replaceAllUsesWith(value, materialize(b, replacement));
  }

  /// `op` has `view` as its one memref operand.
  bool flattenUse(Operation *op, const View &view) {
    if (auto cast = op->as<memref::ReinterpretCastOp>())
      return define(op, reinterpret(cast, view));
    if (isStridedViewOp(op))
      return define(op, applyViewOp(b, op, view));
    if (auto bytes = op->as<memref::ViewOp>())
      return define(op, viewBytes(bytes, view));
    if (auto metadata = op->as<memref::ExtractStridedMetadataOp>()) {
      replace(metadata.getOffset(), view.offset);
      replace(metadata.getSizes(), view.sizes);
      replace(metadata.getStrides(), view.strides);
      return define(op, {view.base, index(0)});
    }

    if (auto load = op->as<memref::LoadOp>()) {
      Value position = materialize(b, view.locate(b, load.getIndices()));
      b.replaceOp(op, memref::LoadOp::create(b, view.base, position));
    } else if (auto store = op->as<memref::StoreOp>()) {
      Value position = materialize(b, view.locate(b, store.getIndices()));
      b.replaceOp(op, memref::StoreOp::create(b, store.getValue(), view.base, position));
    } else if (auto read = op->as<vector::LoadOp>()) {
      Value position = materialize(b, view.locate(b, read.getIndices()));
      b.replaceOp(op, vector::LoadOp::create(b, read.getResult().getType(), view.base, position, {},
                                             op->getAttr("alignment")));
    } else if (auto write = op->as<vector::StoreOp>()) {
      Value position = materialize(b, view.locate(b, write.getIndices()));
      b.replaceOp(op, vector::StoreOp::create(b, write.getValueToStore(), view.base, position, {},
                                              op->getAttr("alignment")));
    } else if (auto pieces = op->as<nvgpu::LdMatrixOp>()) {
      Value position = materialize(b, view.locate(b, pieces.getIndices()));
      b.replaceOp(op, nvgpu::LdMatrixOp::create(b, pieces.getRes().getType(), view.base, position,
                                                pieces.getTranspose(), pieces.getNumTiles()));
    } else if (op->is<memref::ExtractAlignedPointerAsIndexOp>()) {
      b.setOperand(op->getUses()[0], view.base);
    } else if (auto dim = op->as<memref::DimOp>()) {
      std::optional<int64_t> position = getConstantInt(dim.getIndex());
      if (!position || static_cast<size_t>(*position) >= view.sizes.size())
        return op->emitOpError() << "needs a constant index below the rank to be compiled to CUDA";
      b.replaceOp(op, materialize(b, view.sizes[*position]));
    } else if (op->is<memref::DeallocOp>()) {
      if (view.base.getDefiningOp<memref::AllocaOp>())
        b.eraseOp(op);
      else
        b.setOperand(op->getUses()[0], view.base);
    } else {
      return refuse(op);
    }
    return true;
  }

  bool flattenCopy(nvgpu::DeviceAsyncCopyOp op) {
    View to = views.lookup(op.getDst()), from = views.lookup(op.getSrc());
    if (!to.offset || !from.offset)
      return refuse(op);
    SmallVector<Value, 6> positions =
        materialize(b, {to.locate(b, op.getDstIndices()), from.locate(b, op.getSrcIndices())});
    b.replaceOp(op, nvgpu::DeviceAsyncCopyOp::create(b, to.base, positions[0], from.base,
                                                     positions[1], op.getDstElements(),
                                                     op.getSrcElements(), op.getBypassL1()));
    return true;
  }

  static bool refuse(Operation *op) {
    return op->emitOpError() << "cannot be compiled to CUDA when it takes or gives a memref";
  }

  bool flatten(Operation *op) {
    if (auto launch = op->as<gpu::LaunchOp>())
      return flattenAttributions(launch);
    if (op->is<memref::AllocOp, memref::AllocaOp>())
      return flattenAllocation(op);
    if (auto global = op->as<memref::GetGlobalOp>())
      return flattenGlobal(global);
    if (auto copy = op->as<nvgpu::DeviceAsyncCopyOp>())
      return flattenCopy(copy);
    bool givesMemRef = llvm::any_of(op->getResults(), isMemRef);
    auto used = llvm::to_vector<2>(llvm::make_filter_range(op->getOperands(), isMemRef));
    if (used.empty() && !givesMemRef)
      return true;
    if (used.size() != 1 || !views.contains(used[0]))
      return refuse(op);
    if (unmeasured.contains(used[0]) &&
        !op->is<memref::ReinterpretCastOp, memref::ExtractAlignedPointerAsIndexOp>())
      return op->emitError() << "cannot tell the sizes of an output from the arguments";
    return flattenUse(op, views.lookup(used[0]));
  }

  func::FuncOp function;
  Context &context;
  Rewriter b;
  llvm::DenseMap<Value, View> views;
  /// The outputs whose sizes the function works out itself.
  llvm::DenseSet<Value> unmeasured;
  /// By symbol.
  llvm::DenseMap<Attribute, Value> flatGlobals;
  /// Until the end, old ops and types stay for the analyses that bound sizes.
  std::vector<Operation *> obsolete;
  llvm::DenseMap<Value, Type> retyped;
};

} // namespace

bool flattenMemRefs(func::FuncOp function, unsigned numInputs) {
  return Flattener(function).run(numInputs);
}

} // namespace opsmith::cuda
