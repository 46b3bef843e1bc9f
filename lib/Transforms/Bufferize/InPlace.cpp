#include "InPlace.h"

#include "opsmith/Dialect/Bufferization/Bufferization.h"
#include "opsmith/Dialect/Func/Func.h"
#include "opsmith/Dialect/Linalg/Linalg.h"
#include "opsmith/Dialect/MemRef/MemRef.h"
#include "opsmith/Dialect/SCF/SCF.h"
#include "opsmith/Dialect/Tensor/Tensor.h"
#include "opsmith/IR/Effects.h"
#include "opsmith/Transforms/Overlap.h"
#include "opsmith/Transforms/Structured.h"

#include "llvm/ADT/SmallPtrSet.h"

#include <deque>

namespace opsmith::bufferizer {
namespace {

struct Buffer {
  /// The op that it is allocated for; null for an argument, which is never written.
  Operation *site;
  /// The tensors in it that may yet be read.
  SmallVector<Value, 4> tenants;
  bool isTouched = false;
};

/// Places in one buffer are taken to overlap. Equal slices of a place are one object.
struct Place {
  Buffer *buffer;
  const Place *parent;

  bool isWithin(const Place *outer) const {
    const Place *place = this;
    while (place && place != outer)
      place = place->parent;
    return place != nullptr;
  }
};

struct TensorState {
  const Place *place = nullptr;
  /// The first tensor in the chain of in-place updates that ends in this one.
  Value base;
  bool isUndefined = false;
};

/// An op whose region may run many times at once, with the places that one run has to itself.
struct ParallelScope {
  Operation *op;
  llvm::SmallPtrSet<const Place *, 2> owned;

  bool owns(const Place *place) const {
    while (place && !owned.contains(place))
      place = place->parent;
    return place != nullptr;
  }
};

struct Transfer {
  Use *source;
  const Place *target;
};

class Analysis {
public:
  Analysis(const Destinations &destinations, IndexNumbers &numbers, SymbolTables &symbols)
      : destinations(destinations), numbers(numbers), symbols(symbols) {}
  InPlacePlan run(Operation *function);

private:
  const Place *getPlace(Value tensor) const { return states.lookup(tensor).place; }
  const Place *makeBuffer(Operation *site);
  const Place *makeView(const Place *parent) {
    return &places.emplace_back(parent->buffer, parent);
  }
  const Place *getChild(const Place *parent, const SmallVector<unsigned, 12> &key);
  template <typename OpT> const Place *getWindow(OpT op, Value whole, const Place *place);
  template <typename OpT> const Place *getPart(OpT op, Value whole, const Place *place, Value part);
  void define(Value tensor, TensorState state);

  void findReads(Operation *function);
  bool reads(Use &use) const;
  bool areExclusive(Operation *first, Operation *second) const;
  bool spares(Use &write, const Place *written, Use &read);
  bool clobbers(Use &write, const Place *written);
  bool mayWrite(Use &write, const Place *written);
  TensorState update(Use &init, Value result, const Place *written = nullptr);
  void transfer(ArrayRef<Transfer> transfers);
  TensorState useDestination(Value result);

  void visit(Operation *op);
  void visitRegion(Region &region);
  void visitView(Value result, Value source);
  void visitInsertion(Use &source, Use &dest, function_ref<const Place *(const Place *)> select);
  void visitLoop(Operation *op);
  void visitWhileCondition(scf::WhileOp loop);
  void visitForall(scf::ForallOp forall);
  void visitIf(Operation *op);
  void visitToTensor(bufferization::ToTensorOp op);
  bool readsOnlyOwnSlices(Value sharedOut);

  const Destinations &destinations;
  IndexNumbers &numbers;
  SymbolTables &symbols;
  InPlacePlan plan;

  std::deque<Buffer> buffers;
  std::deque<Place> places;
  std::map<std::pair<const Place *, SmallVector<unsigned, 12>>, const Place *> children;
  llvm::DenseMap<Value, TensorState> states;
  llvm::DenseMap<Operation *, unsigned> positions;
  /// For each tensor that is read, the operands that do so, from the last to the first.
  llvm::DenseMap<Value, SmallVector<Use *, 1>> readers;
  /// The inits of structured ops whose old elements do not matter.
  llvm::SmallPtrSet<Use *, 4> overwritten;
  SmallVector<ParallelScope, 4> parallelScopes;
  /// The buffers that the op being visited already updates in place.
  llvm::SmallPtrSet<Buffer *, 4> claimed;
};

} // namespace

SmallVector<unsigned, 6> getKeptDims(ArrayRef<int64_t> staticSizes, ArrayRef<int64_t> shape) {
  SmallVector<unsigned, 6> kept;
  for (auto [dim, size] : llvm::enumerate(staticSizes))
    if (kept.size() < shape.size() && shape[kept.size()] == size)
      kept.push_back(dim);
  return kept;
}

// Places.

const Place *Analysis::makeBuffer(Operation *site) {
  return &places.emplace_back(&buffers.emplace_back(site), nullptr);
}

const Place *Analysis::getChild(const Place *parent, const SmallVector<unsigned, 12> &key) {
  const Place *&child = children[{parent, key}];
  return child = child ? child : makeView(parent);
}

/// The slice that `op` names, with all its dimensions, if `whole` lies in `place`.
template <typename OpT> const Place *Analysis::getWindow(OpT op, Value whole, const Place *place) {
  Slice slice = Slice::of(op);
  bool coversAll = slice.hasZeroOffsets() && slice.hasUnitStrides();
  SmallVector<unsigned, 12> key;
  for (auto [dim, size] : llvm::enumerate(slice.sizes)) {
    key.append(
        {numbers.get(slice.offsets[dim]), numbers.get(size), numbers.get(slice.strides[dim])});
    coversAll = coversAll && numbers.get(size) == numbers.getSize(whole, dim);
  }
  return coversAll ? place : getChild(place, key);
}

/// The same, with only the dimensions of `part`.
template <typename OpT>
const Place *Analysis::getPart(OpT op, Value whole, const Place *place, Value part) {
  const Place *window = getWindow(op, whole, place);
  SmallVector<unsigned, 12> kept(getKeptDims(op.getStaticSizes(), getShapedType(part).getShape()));
  // This key is shorter than that of any slice of the window.
  return kept.size() == op.getStaticSizes().size() ? window : getChild(window, kept);
}

void Analysis::define(Value tensor, TensorState state) {
  states[tensor] = state;
  if (!state.isUndefined && readers.contains(tensor))
    state.place->buffer->tenants.push_back(tensor);
}

// Reads.

/// The view that an operand is the source of; null if it is used in another way.
static Value getView(Use &use) {
  Value result = getAliasingResult(use);
  return result && getAliasedOperand(result).aliasing == Aliasing::View ? result : Value();
}

/// Whether a structured op gives every element of an init a value that ignores the old one.
static bool overwrites(linalg::StructuredOp op, Use &init, ArrayRef<int64_t> ranges) {
  auto loops = getIndexingMap(op, init.getIndex()).asProjection();
  if (!loops || op.getBody()->getArgument(init.getIndex()).hasUses())
    return false;
  // With no iterations along another loop, nothing is written.
  return llvm::all_of(llvm::enumerate(ranges), [&](auto range) {
    return range.value() > 0 || llvm::is_contained(*loops, static_cast<int64_t>(range.index()));
  });
}

bool Analysis::reads(Use &use) const {
  Operation *op = use.getOwner();
  if (Value view = getView(use))
    return readers.contains(view);
  // What the loop's iterations do not insert is out of their reach; see `mayWrite`.
  auto insert = op->as<tensor::ParallelInsertSliceOp>();
  if (op->is<tensor::DimOp>() || (insert && &use == &insert.getDestUse()))
    return false;
  uint8_t effects = getDeclaredEffects(use);
  if (op->is<linalg::StructuredOp>() && effects & effect::Write)
    return !overwritten.contains(&use);
  return effects == 0 || effects & effect::Read;
}

void Analysis::findReads(Operation *function) {
  SmallVector<Operation *, 0> ops;
  function->walk([&](Operation *op) {
    positions[op] = ops.size();
    ops.push_back(op);
    if (auto structured = op->as<linalg::StructuredOp>()) {
      SmallVector<int64_t, 6> ranges = getStaticLoopRanges(op);
      for (Use &init : op->getUses().drop_front(structured.getInputs().size()))
        if (overwrites(structured, init, ranges))
          overwritten.insert(&init);
    }
    return WalkResult::Advance;
  });
  for (Operation *op : llvm::reverse(ops))
    for (Use &use : op->getUses())
      if (isTensor(use.get()) && reads(use))
        readers[use.get()].push_back(&use);
}

// Conflicts.

/// The outermost op that may run `op` again while `tensor` keeps its value; null if there is none.
static Operation *getRepeater(Operation *op, Value tensor) {
  Operation *repeater = nullptr;
  for (Operation *parent = op->getParentOp(); parent && !parent->definesInside(tensor);
       parent = parent->getParentOp())
    if (!parent->is<scf::IfOp>())
      repeater = parent;
  return repeater;
}

/// Whether `first` is in the first branch of an `scf.if`, and `second` in the other.
bool Analysis::areExclusive(Operation *first, Operation *second) const {
  while (!second->getParentOp()->contains(first))
    second = second->getParentOp();
  Operation *common = second->getParentOp();
  return common != first && common->is<scf::IfOp>() &&
         positions.lookup(first) < positions.lookup(second->getBlock()->front());
}

/// Whether each iteration of a structured op reads `input` just where it writes `init`, and no
/// other iteration goes there.
static bool isElementwise(linalg::StructuredOp op, Use &input, Use &init) {
  AffineMap map = getIndexingMap(op, init.getIndex());
  return getIndexingMap(op, input.getIndex()) == map && map.asPermutation();
}

/// Whether a read by the writing op, or by one after it, is unharmed by the write.
bool Analysis::spares(Use &write, const Place *written, Use &read) {
  Operation *writer = write.getOwner();
  Operation *reader = read.getOwner();
  if (reader == writer) {
    // The source of an insertion is staged if need be, and a copy is taken before the op runs.
    if (&read == &write || plan.targets.lookup(&read) == Target::Copy ||
        writer->is<tensor::InsertSliceOp, bufferization::MaterializeInDestinationOp>())
      return true;
    auto structured = writer->as<linalg::StructuredOp>();
    return structured && getPlace(read.get()) == written && isElementwise(structured, read, write);
  }
  auto insert = reader->as<tensor::InsertSliceOp>();
  if (insert && &read == &insert.getDestUse() && !writer->contains(reader) &&
      written->isWithin(getWindow(insert, read.get(), getPlace(read.get()))))
    return true;
  return areExclusive(writer, reader);
}

/// Whether the write would destroy elements that are still to be read.
bool Analysis::clobbers(Use &write, const Place *written) {
  Operation *writer = write.getOwner();
  unsigned now = positions.lookup(writer);
  SmallVector<Value, 4> &tenants = written->buffer->tenants;
  for (size_t i = tenants.size(); i-- > 0;) {
    Operation *repeater = getRepeater(writer, tenants[i]);
    bool isLive = false;
    for (Use *read : readers.at(tenants[i])) {
      Operation *reader = read->getOwner();
      bool isRepeated = repeater && repeater != reader && repeater->contains(reader);
      if (!isRepeated && positions.lookup(reader) < now)
        break;
      if (isRepeated || !spares(write, written, *read))
        return true;
      isLive = true;
    }
    if (!isLive) {
      tenants[i] = tenants.back();
      tenants.pop_back();
    }
  }
  return false;
}

bool Analysis::mayWrite(Use &write, const Place *written) {
  Operation *site = written->buffer->site;
  if (!site || claimed.contains(written->buffer))
    return false;
  if (!parallelScopes.empty()) {
    const ParallelScope &scope = parallelScopes.back();
    bool isLocal = scope.op != site && scope.op->contains(site);
    if (!isLocal && !scope.owns(written))
      return false;
  }
  return !clobbers(write, written);
}

// Decisions.

/// Where `result` lies, which is `init` changed within `written`; by default, anywhere.
TensorState Analysis::update(Use &init, Value result, const Place *written) {
  TensorState state = states.lookup(init.get());
  if (mayWrite(init, written ? written : state.place)) {
    claimed.insert(state.place->buffer);
    return {state.place, state.base};
  }
  plan.targets[&init] = reads(init) && !state.isUndefined ? Target::Copy : Target::Fresh;
  return {makeBuffer(init.getOwner()), result};
}

/// Plans moves that all happen at once.
void Analysis::transfer(ArrayRef<Transfer> transfers) {
  llvm::SmallDenseSet<Buffer *> written;
  for (auto [source, target] : transfers) {
    TensorState state = states.lookup(source->get());
    if (state.isUndefined || state.place == target)
      plan.moves[source] = Move::None;
    else
      written.insert(target->buffer);
  }
  for (auto [source, target] : transfers)
    if (written.contains(getPlace(source->get())->buffer))
      plan.moves.try_emplace(source, Move::Staged);
}

TensorState Analysis::useDestination(Value result) {
  Value destination = destinations.lookup(result);
  getPlace(destination)->buffer->isTouched = true;
  return {getPlace(destination), destination};
}

void Analysis::visitRegion(Region &region) {
  for (Block *block : region)
    for (Operation *op : *block)
      visit(op);
}

void Analysis::visitView(Value result, Value source) {
  TensorState state = states.lookup(source);
  if (auto slice = result.getDefiningOp<tensor::ExtractSliceOp>())
    state.place = getPart(slice, source, state.place, result);
  else if (!result.getDefiningOp<tensor::CastOp>())
    state.place = makeView(state.place);
  state.base = result;
  define(result, state);
}

/// `select` gives the part of a place that the op puts `source` in.
void Analysis::visitInsertion(Use &source, Use &dest,
                              function_ref<const Place *(const Place *)> select) {
  Value result = getAliasingResult(dest);
  TensorState state = states.lookup(dest.get());
  if (const Place *written = select(state.place); getPlace(source.get()) != written)
    state = update(dest, result, written);
  transfer(Transfer{&source, select(state.place)});
  define(result, {state.place, state.base});
}

/// An `scf.for` or `scf.while` keeps each tensor that it carries in one place throughout.
void Analysis::visitLoop(Operation *op) {
  SmallVector<Carried, 2> carried = getCarried(op);
  SmallVector<TensorState, 2> homes;
  SmallVector<Transfer, 2> transfers;
  for (const Carried &tensor : carried) {
    homes.push_back(update(*tensor.init, tensor.argument));
    transfers.push_back({tensor.next, homes.back().place});
  }
  for (auto [tensor, home] : llvm::zip_equal(carried, homes))
    define(tensor.argument, home);
  visitRegion(op->getRegion());
  auto whileLoop = op->as<scf::WhileOp>();
  if (whileLoop) {
    visitWhileCondition(whileLoop);
    visitRegion(whileLoop.getAfter());
  }
  transfer(transfers);
  ValueRange arguments =
      whileLoop ? whileLoop.getAfterArguments() : op->as<scf::ForOp>().getIterArgs();
  for (Value result : llvm::make_filter_range(op->getResults(), isTensor))
    define(result, states.lookup(arguments[result.getIndex()]));
}

void Analysis::visitWhileCondition(scf::WhileOp loop) {
  for (Value result : llvm::make_filter_range(loop->getResults(), isTensor)) {
    Use &passed = getConditionUse(result);
    TensorState state = states.lookup(passed.get());
    bool isCarried =
        state.base.isBlockArgument() && state.base.getBlock() == loop.getBefore().front();
    if (isCarried || !loop->definesInside(state.base))
      plan.forwarded.insert(result);
    else
      state = useDestination(result);
    transfer(Transfer{&passed, state.place});
    define(loop.getAfter().front()->getArgument(result.getIndex()), state);
  }
}

/// Whether an iteration reads no more of a shared output than what it alone inserts.
bool Analysis::readsOnlyOwnSlices(Value sharedOut) {
  const Place *whole = makeBuffer(nullptr);
  llvm::SmallDenseSet<const Place *> owned;
  for (Use *use : sharedOut.getUses())
    if (auto insert = use->getOwner()->as<tensor::ParallelInsertSliceOp>(); insert && !reads(*use))
      owned.insert(getWindow(insert, sharedOut, whole));
  return llvm::all_of(sharedOut.getUses(), [&](Use *use) {
    auto slice = use->getOwner()->as<tensor::ExtractSliceOp>();
    return !reads(*use) || owned.contains(slice ? getWindow(slice, sharedOut, whole) : whole);
  });
}

void Analysis::visitForall(scf::ForallOp forall) {
  SmallVector<Carried, 2> carried = getCarried(forall);
  llvm::SmallDenseMap<Value, TensorState> homes;
  for (const Carried &tensor : carried) {
    if (readsOnlyOwnSlices(tensor.argument)) {
      homes[tensor.argument] = update(*tensor.init, tensor.argument);
    } else {
      plan.targets[tensor.init] = Target::CopyBesideReads;
      homes[tensor.argument] = {makeBuffer(forall), getAliasingResult(*tensor.init)};
    }
  }
  for (const Carried &tensor : carried) {
    bool readsInit = plan.targets.lookup(tensor.init) == Target::CopyBesideReads;
    define(tensor.argument, readsInit ? states.lookup(tensor.init->get()) : homes[tensor.argument]);
  }

  ParallelScope scope{forall};
  SmallVector<Transfer, 2> transfers;
  for (Operation *op : *getTerminator(forall)->getRegion().front()) {
    auto insert = op->as<tensor::ParallelInsertSliceOp>();
    const Place *home = homes[insert.getDest()].place;
    scope.owned.insert(getWindow(insert, insert.getDest(), home));
    transfers.push_back(
        {&insert.getSourceUse(), getPart(insert, insert.getDest(), home, insert.getSource())});
  }
  parallelScopes.push_back(scope);
  visitRegion(forall.getRegion());
  parallelScopes.pop_back();
  transfer(transfers);
  for (const Carried &tensor : carried)
    define(getAliasingResult(*tensor.init), homes[tensor.argument]);
}

void Analysis::visitIf(Operation *op) {
  for (Region &branch : op->getRegions())
    visitRegion(branch);
  for (Value result : llvm::make_filter_range(op->getResults(), isTensor)) {
    Use &first = getTerminator(op, 0)->getUses()[result.getIndex()];
    Use &second = getTerminator(op, 1)->getUses()[result.getIndex()];
    TensorState state = states.lookup(first.get());
    // A base that both branches see is defined outside them.
    if (state.base == states.lookup(second.get()).base)
      plan.forwarded.insert(result);
    else
      state = useDestination(result);
    transfer(Transfer{&first, state.place});
    transfer(Transfer{&second, state.place});
    define(result, {state.place, state.base});
  }
}

/// The tensor shares a memref that never changes, and is then read-only as an argument is.
void Analysis::visitToTensor(bufferization::ToTensorOp op) {
  Value buffer = op.getBuffer();
  auto reference = getViewRoot(buffer).getDefiningOp<memref::GetGlobalOp>();
  bool isConstant = reference && symbols.lookup(op, reference.getNameAttr().as<SymbolRefAttr>())
                                     ->as<memref::GlobalOp>()
                                     .getConstant();
  bool isShared = buffer.getType().as<MemRefType>().getStridedLayout() &&
                  (isConstant || !opsmith::mayWrite(op->getParentOfType<func::FuncOp>(), buffer));
  if (isShared)
    plan.unchangedBuffers.insert(op);
  define(op.getResult(), {makeBuffer(isShared ? nullptr : op.getOperation()), op.getResult()});
}

void Analysis::visit(Operation *op) {
  claimed.clear();
  auto materialize = op->as<bufferization::MaterializeInDestinationOp>();
  if (op->is<scf::ForOp, scf::WhileOp>()) {
    visitLoop(op);
  } else if (auto forall = op->as<scf::ForallOp>()) {
    visitForall(forall);
  } else if (op->is<scf::IfOp>()) {
    visitIf(op);
  } else if (auto insert = op->as<tensor::InsertSliceOp>()) {
    visitInsertion(insert.getSourceUse(), insert.getDestUse(), [&](const Place *place) {
      return getPart(insert, insert.getDest(), place, insert.getSource());
    });
  } else if (auto read = op->as<bufferization::ToTensorOp>()) {
    visitToTensor(read);
  } else if (materialize && materialize.getResult()) {
    visitInsertion(materialize.getSourceUse(), materialize.getDestUse(),
                   [](const Place *place) { return place; });
  } else if (!op->is<func::FuncOp>()) {
    SmallVector<std::pair<Value, TensorState>, 2> results;
    for (Value result : llvm::make_filter_range(op->getResults(), isTensor)) {
      AliasedOperand operand = getAliasedOperand(result);
      if (operand.aliasing == Aliasing::View)
        visitView(result, operand.use->get());
      else if (operand.aliasing == Aliasing::Update)
        results.emplace_back(result, update(*operand.use, result));
      else if (op->is<tensor::EmptyOp>())
        define(result, {makeBuffer(op), result, /*isUndefined=*/true});
      else
        results.emplace_back(result, useDestination(result));
    }
    parallelScopes.push_back({op});
    for (Region &region : op->getRegions())
      visitRegion(region);
    parallelScopes.pop_back();
    for (auto [result, state] : results)
      define(result, state);
  }

  for (Use &use : op->getUses()) {
    if (isTensor(use.get()) && !getView(use) && !op->is<tensor::DimOp>() &&
        plan.targets.lookup(&use) != Target::Fresh)
      getPlace(use.get())->buffer->isTouched = true;
  }
}

InPlacePlan Analysis::run(Operation *function) {
  numbers.add(function);
  findReads(function);
  for (Value argument : function->getRegion().front()->getArguments())
    if (isTensor(argument))
      define(argument, {makeBuffer(nullptr), argument});
  visitRegion(function->getRegion());
  for (const Buffer &buffer : buffers)
    if (buffer.site && buffer.site->is<tensor::EmptyOp>() && !buffer.isTouched)
      plan.untouched.insert(buffer.site->getResult());
  return std::move(plan);
}

InPlacePlan planInPlace(Operation *function, const Destinations &destinations,
                        IndexNumbers &numbers, SymbolTables &symbols) {
  return Analysis(destinations, numbers, symbols).run(function);
}

} // namespace opsmith::bufferizer
