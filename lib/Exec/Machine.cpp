#include "Compiler.h"

#include "opsmith/Dialect/Func/Func.h"

using namespace opsmith;
using namespace opsmith::exec;

constexpr uint64_t kMaxHeldBytes = 1 << 30;

Machine::Machine(const InterpreterOptions &options)
    : options(options), stepsLeft(options.maxSteps), progress("interpreter", options.maxSteps),
      nextProgressUpdate(stepsLeft) {
  if (options.rounding)
    rounding = std::make_unique<RoundingModel>(*options.rounding);
}

Machine::~Machine() = default;

bool Machine::reportStepLimit(Operation *op) const {
  return op->emitOpError() << "takes the interpreter past its limit of " << options.maxSteps
                           << " steps; raise " << options.maxStepsFlag << Cause{&kLimitExceeded};
}

void Machine::updateProgress() {
  nextProgressUpdate = stepsLeft - std::min<uint64_t>(stepsLeft, ProgressLine::kUpdateInterval);
  progress.update(options.maxSteps - stepsLeft);
}

bool Machine::canHold(Operation *op, ElementType element, ArrayRef<int64_t> shape,
                      uint64_t otherBytes) const {
  int64_t bytes = multiplySizes(multiplySizes(shape), element.bytes);
  if (!isDynamic(bytes) && otherBytes + bytes <= options.maxMemory)
    return true;
  return op->emitOpError() << "takes the interpreter past its limit of "
                           << (options.maxMemory >> 20) << " MiB, with an array of shape "
                           << formatIndex(shape)
                           << (options.maxMemoryFlag.empty() ? "" : "; raise ")
                           << options.maxMemoryFlag << Cause{&kLimitExceeded};
}

std::optional<Array> Machine::allocate(Operation *op, ElementType element, ArrayRef<int64_t> shape,
                                       Buffer::Contents contents) {
  if (llvm::any_of(shape, [](int64_t size) { return size < 0; })) {
    op->emitOpError() << "has a negative size in " << formatIndex(shape);
    return std::nullopt;
  }
  if (!canHold(op, element, shape, Buffer::getLiveBytes()) || !spend(op, multiplySizes(shape)))
    return std::nullopt;
  std::optional<Array> array = Array::create(element, shape, contents);
  if (!array)
    op->emitOpError() << "finds no memory for an array of shape " << formatIndex(shape);
  return array;
}

std::optional<Array> Machine::allocateMemRef(Operation *op, MemRefType type,
                                             ArrayRef<int64_t> shape) {
  constexpr auto kUninitialized = Buffer::Contents::Uninitialized;
  ElementType element = *ElementType::of(type);
  if (!type.getLayout() || llvm::any_of(shape, [](int64_t size) { return size <= 0; }))
    return allocate(op, element, shape, kUninitialized);
  StridedLayout layout = getArgumentLayout(type, shape);
  std::optional<Array> array = allocate(op, element, getExtent(shape, layout), kUninitialized);
  if (array) {
    array->shape = Shape(shape);
    array->layout = layout;
  }
  return array;
}

std::optional<Array> Machine::copy(Operation *op, const Array &array) {
  std::optional<Array> result = allocate(op, array.element, array.shape);
  if (result)
    result->assign(array);
  return result;
}

const Function &Machine::getFunction(Operation *function) {
  std::unique_ptr<Function> &compiled = functions[function];
  if (!compiled)
    compiled = std::make_unique<Function>(
        Compiler(*this).compileFunction(decomposedFunctions.decompose(function)));
  return *compiled;
}

Operation *Machine::lookupSymbol(Operation *user, Attribute reference) {
  return symbols.lookup(user, reference.as<SymbolRefAttr>());
}

Operation *Machine::findCallee(Operation *call) {
  Operation *callee = lookupSymbol(call, call->as<func::CallOp>().getCalleeAttr());
  return callee && callee->is<func::FuncOp>() && !callee->getRegion().empty() ? callee : nullptr;
}

Frame::Frame(Machine &machine, FrameSize size, const Frame *caller)
    : machine(machine), depthLeft(caller ? caller->depthLeft : machine.options.maxDepth),
      heldBytes(caller ? caller->heldBytes : 0), thread(caller ? caller->thread : nullptr),
      scalars(size.numScalars), arrays(size.numArrays) {}

bool Frame::hold(Operation *op, uint64_t bytes) {
  heldBytes += bytes;
  return heldBytes <= kMaxHeldBytes ||
         op->emitOpError() << "takes the interpreter past its limit of " << (kMaxHeldBytes >> 20)
                           << " MiB for the values of calls and threads";
}

Shape Frame::getInts(ArrayRef<Slot> slots) {
  Shape numbers;
  for (Slot slot : slots)
    numbers.push_back(getInt(slot));
  return numbers;
}

std::optional<Array> Frame::takeDestination(Operation *op, Slot slot, bool isMemRef) {
  Array destination = take(slot);
  if (!checkLive(op, destination))
    return std::nullopt;
  if (isMemRef || destination.buffer->UseCount() == 1)
    return destination;
  return machine.copy(op, destination);
}

bool Frame::set(Slot slot, std::optional<Array> value) {
  if (value)
    array(slot) = std::move(*value);
  return value.has_value();
}

void Frame::pass(ArrayRef<Slot> from, Frame &target, ArrayRef<Slot> to) {
  if (from.empty())
    return;
  SmallVector<Scalar, 4> heldScalars;
  SmallVector<Array, 2> heldArrays;
  for (Slot slot : from)
    slot.isArray ? heldArrays.push_back(take(slot)) : heldScalars.push_back(scalar(slot));
  for (Slot slot : llvm::reverse(to))
    if (slot.isArray)
      target.array(slot) = heldArrays.pop_back_val();
    else
      target.scalar(slot) = heldScalars.pop_back_val();
}

const Slots *Function::call(Frame &frame) const {
  const Slots *results = run(frame);
  for (auto &buffer : frame.stackBuffers)
    buffer->free();
  return results;
}

const Slots *Graph::run(Frame &frame) const {
  const Block *block = blocks.data();
  while (block->body.run(frame)) {
    if (block->successors.empty())
      return &block->body.yields;
    bool isFirst = block->successors.size() == 1 || frame.getInt(block->body.yields[0]);
    const auto &[next, operands] = block->successors[isFirst ? 0 : 1];
    block = &blocks[next];
    frame.pass(operands, block->body.arguments);
  }
  return nullptr;
}

bool exec::reportMissing(Operation *op, const Array &array) {
  return op->emitOpError() << (array.buffer->isFreed() ? "uses a buffer after it was freed"
                                                       : "is out of bounds of an empty buffer");
}

bool exec::reportOutOfBounds(Operation *op, const Array &array, ArrayRef<int64_t> index) {
  return op->emitOpError() << "is out of bounds: index " << formatIndex(index) << " of shape "
                           << formatIndex(array.shape);
}

bool exec::checkInitialized(Operation *op, const Array &array) {
  if (std::optional<Shape> index = array.findUninitialized())
    return op->emitOpError() << "reads uninitialized element " << formatIndex(*index);
  return true;
}

bool exec::checkSameShape(Operation *op, const Array &source, const Array &target) {
  if (source.shape != target.shape)
    return op->emitOpError() << "needs equal shapes, but has " << formatIndex(source.shape)
                             << " and " << formatIndex(target.shape);
  return true;
}

bool exec::isRunnable(Type type) {
  if (auto memref = type.as<MemRefType>();
      memref && memref.getLayout() && !memref.getStridedLayout())
    return false;
  if (auto vector = type.as<VectorType>(); vector && vector.isScalable())
    return false;
  return ElementType::of(type).has_value();
}

std::optional<std::vector<Array>> exec::interpret(Operation *function, ArrayRef<Array> arguments,
                                                  const InterpreterOptions &options) {
  if (function->getRegion().empty()) {
    function->emitOpError() << "has no body to run";
    return std::nullopt;
  }
  Machine machine(options);
  const Function &compiled = machine.getFunction(function);
  Frame frame(machine, compiled, nullptr);
  for (auto [slot, argument] : llvm::zip_equal(compiled.getArguments(), arguments))
    if (slot.isArray)
      frame.array(slot) = argument;
    else
      frame.scalar(slot) = argument.load();
  const Slots *returned = compiled.call(frame);
  if (!returned)
    return std::nullopt;

  std::vector<Array> results;
  auto type = function->getAttr("function_type").as<FunctionType>();
  for (auto [slot, resultType] : llvm::zip_equal(*returned, type.getResults())) {
    std::optional<Array> result =
        slot.isArray ? frame.array(slot)
                     : machine.allocate(function, *ElementType::of(resultType), {});
    if (!result)
      return std::nullopt;
    if (!slot.isArray)
      result->store({}, frame.scalar(slot));
    results.push_back(*result);
  }
  // With a stride of 0, a small buffer can stand for more elements than a caller could read.
  for (const Array &array : llvm::concat<const Array>(arguments, results)) {
    if (array.buffer->isFreed()) {
      function->emitOpError() << "leaves its caller a buffer that was freed";
      return std::nullopt;
    }
    if (!checkLive(function, array) || !machine.canHold(function, array.element, array.shape, 0))
      return std::nullopt;
  }
  if (options.stepCount)
    *options.stepCount = options.maxSteps - machine.stepsLeft;
  return results;
}
