// The ops that make, read, write and free arrays.
#include "Views.h"

#include "opsmith/Asm/Parser.h"
#include "opsmith/Dialect/Arith/Arith.h"
#include "opsmith/Dialect/Bufferization/Bufferization.h"
#include "opsmith/Dialect/MemRef/MemRef.h"
#include "opsmith/Dialect/Tensor/Tensor.h"
#include "opsmith/Dialect/Vector/Vector.h"
#include "opsmith/IR/Context.h"
#include "opsmith/IR/Effects.h"

#include "llvm/ADT/APFloat.h"
#include "llvm/ADT/StringExtras.h"

using namespace opsmith;
using namespace opsmith::exec;

namespace {

ArrayRef<int64_t> getShape(Value value) { return value.getType().as<ShapedType>().getShape(); }

//===-- Making and freeing --------------------------------------------------------------------===//

Scalar toScalar(Attribute number, ElementType type) {
  if (auto real = number.as<FloatAttr>())
    return {real.getValue().bitcastToAPInt().getZExtValue()};
  return {type.signExtend(number.as<IntegerAttr>().getInt())};
}

/// Fills a row-major array from little-endian elements with no gaps, or from just one.
bool unpack(StringRef data, const Array &array) {
  ElementType type = array.element;
  size_t bytes = (type.width + 7) / 8, count = array.getNumElements();
  if (data.size() != bytes && data.size() != bytes * count)
    return false;
  for (size_t i = 0; i != count; ++i) {
    std::array<char, 8> word{};
    llvm::copy(data.substr(data.size() == bytes ? 0 : i * bytes, bytes), word.begin());
    array.buffer->store(i * type.bytes, type, {llvm::support::endian::read64le(word.data())});
  }
  return true;
}

bool readElements(Attribute elements, const Array &array) {
  if (auto dense = elements.as<DenseElementsAttr>())
    return unpack(dense.getData(), array);
  if (auto resource = elements.as<ResourceElementsAttr>()) {
    std::string data(getResourceSize(resource).value_or(0), '\0');
    decodeResource(resource, data.data());
    return unpack(data, array);
  }
  auto sparse = elements.as<SparseElementsAttr>();
  if (!sparse)
    return false;
  Shape index(array.shape.size());
  // Backwards, since the first value of a repeated index counts.
  for (int64_t i = sparse.getValues().getType().getNumElements(); i-- != 0;) {
    int64_t next = i * std::ssize(index);
    for (auto [position, size] : llvm::zip_equal(index, array.shape))
      if (position = sparse.getIndices().getElement(next++).as<IntegerAttr>().getInt();
          position < 0 || position >= size)
        return false;
    array.store(index, toScalar(sparse.getValues().getElement(i), array.element));
  }
  return true;
}

Step compileConstant(Compiler &c, arith::ConstantOp op) {
  Slot result = c.get(op.getResult());
  ElementType element = getElement(op.getResult());
  if (!result.isArray)
    return [result, value = toScalar(op.getValue(), element)](Frame &frame) {
      frame.scalar(result) = value;
      return true;
    };
  // The step keeps a share of the array, so nothing updates it in place.
  return [=, array = std::optional<Array>()](Frame &frame) mutable -> bool {
    if (array)
      return frame.set(result, array);
    array = frame.machine.allocate(op, element, getShape(op.getResult()));
    if (array && !readElements(op.getValue(), *array))
      return op->emitOpError() << "cannot be run: its data is missing or does not fit its type";
    return frame.set(result, array);
  };
}

/// The buffer of a global that has an initial value.
std::optional<Array> createGlobal(Machine &machine, memref::GlobalOp global) {
  auto type = global.getType().as<MemRefType>();
  if (global.getInitialValue().is<UnitAttr>())
    return machine.allocateMemRef(global, type, type.getShape());
  std::optional<Array> elements = machine.allocate(global, *ElementType::of(type), type.getShape());
  if (elements && !readElements(global.getInitialValue(), *elements)) {
    global->emitOpError() << "cannot be run: its data is missing or does not fit its type";
    return std::nullopt;
  }
  if (!elements || !type.getLayout())
    return elements;
  std::optional<Array> strided = machine.allocateMemRef(global, type, type.getShape());
  if (strided)
    strided->assign(*elements);
  return strided;
}

Step compileGetGlobal(Compiler &c, memref::GetGlobalOp op) {
  auto global = c.machine.lookupSymbol(op, op.getNameAttr())->as<memref::GlobalOp>();
  if (!global.getInitialValue())
    return refuse(op, "the global '" + op.getName().str() + "' is defined in another module");
  return [global, result = c.get(op.getResult())](Frame &frame) {
    std::optional<Array> &array = frame.machine.globals[global];
    if (!array)
      array = createGlobal(frame.machine, global);
    return frame.set(result, array);
  };
}

Step compileEmpty(Compiler &c, tensor::EmptyOp op) {
  return [op, sizes = c.get(getShape(op.getResult()), op.getDynamicSizes()),
          element = getElement(op.getResult()), result = c.get(op.getResult())](Frame &frame) {
    return frame.set(result, frame.machine.allocate(op, element, frame.getInts(sizes),
                                                    Buffer::Contents::Uninitialized));
  };
}

template <typename OpT> Step compileAlloc(Compiler &c, OpT op) {
  Value memref = op.getMemref();
  if (!op.getSymbolOperands().empty())
    return refuse(op, "the interpreter does not support layouts with symbols");
  return [op, type = memref.getType().as<MemRefType>(), result = c.get(memref),
          sizes = c.get(getShape(memref), op.getDynamicSizes())](Frame &frame) {
    if (!frame.set(result, frame.machine.allocateMemRef(op, type, frame.getInts(sizes))))
      return false;
    const auto &buffer = frame.array(result).buffer;
    buffer->isOnHeap = std::is_same_v<OpT, memref::AllocOp>;
    if (!buffer->isOnHeap) {
      frame.unsweptBytes += buffer->getBytes().size() + 1;
      if (frame.unsweptBytes >= frame.stackBuffers.size()) {
        llvm::erase_if(frame.stackBuffers, [](auto &other) { return other->UseCount() == 1; });
        frame.unsweptBytes = 0;
      }
      frame.stackBuffers.push_back(buffer);
    }
    return true;
  };
}

Step compileDealloc(Compiler &c, memref::DeallocOp op) {
  return [op, memref = c.get(op.getMemref())](Frame &frame) -> bool {
    Buffer &buffer = *frame.array(memref).buffer;
    if (buffer.isFreed())
      return op->emitOpError() << "frees a buffer that was already freed";
    if (!buffer.isOnHeap)
      return op->emitOpError() << "frees a buffer that memref.alloc did not make";
    buffer.free();
    ++frame.machine.numFrees;
    return true;
  };
}

//===-- Elements, and the parts of vectors ----------------------------------------------------===//

MixedSlots getIndices(Compiler &c, ValueRange indices) {
  return c.get(Shape(indices.size(), kDynamic), indices);
}

/// The elements whose first indices are `index`, which is in bounds.
Array getPart(const Array &whole, ArrayRef<int64_t> index) {
  Array part = dropLeadingDims(whole, index.size());
  part.base = whole.locate(index);
  part.layout.offset = 0;
  return part;
}

/// Whether the only use of `load` is a store that follows it, past a few ops with no effects. The
/// two are a lowered copy, which may move uninitialized elements as the copy did.
template <typename LoadOp, typename StoreOp> bool startsCopy(Operation *load) {
  constexpr int kMaxOpsBetween = 32;
  if (!load || !load->is<LoadOp>() || !load->getResult().hasOneUse())
    return false;
  Operation *next = load->getNext();
  for (int count = 0;
       count < kMaxOpsBetween && next && next->getRegions().empty() && isEffectFree(next); ++count)
    next = next->getNext();
  return StoreOp::from(next) && next->getOperand(0) == load->getResult();
}

/// `memref.load`, `tensor.extract` and `vector.extract`, whose first operand is the array.
Step makeRead(Compiler &c, Operation *op, const MixedSlots &indices) {
  return
      [=, isCopied = startsCopy<memref::LoadOp, memref::StoreOp>(op),
       source = c.get(op->getOperand(0)), result = c.get(op->getResult())](Frame &frame) -> bool {
        const Array &array = frame.array(source);
        Shape index = frame.getInts(indices);
        if (!checkIndex(op, array, index))
          return false;
        if (result.isArray)
          return frame.set(result, frame.machine.copy(op, getPart(array, index)));
        int64_t at = array.locate(index);
        if (!isCopied && !array.buffer->isInitialized(at, array.element))
          return op->emitOpError() << "reads uninitialized element " << formatIndex(index);
        array.buffer->load(at, array.element, frame.scalar(result));
        return true;
      };
}

/// A step in which `update` writes to `destination`: a memref, or a tensor that becomes `result`.
/// A parallel insertion has none.
template <typename Update>
Step makeUpdate(Compiler &c, Operation *op, Value destination, Value result, const Update &update) {
  if (isMemRef(destination))
    return [=, target = c.get(destination)](Frame &frame) {
      return checkLive(op, frame.array(target)) && update(frame, frame.array(target));
    };
  Slot target = result ? c.use(op, destination) : c.getGathered(destination);
  return [=, updated = result ? c.get(result) : target](Frame &frame) {
    std::optional<Array> array = frame.takeDestination(op, target, /*isMemRef=*/false);
    return array && update(frame, *array) && frame.set(updated, std::move(array));
  };
}

bool copyInto(Frame &frame, Operation *op, const Array &source, const Array &target) {
  if (!checkLive(op, source) || !checkSameShape(op, source, target) ||
      !frame.machine.spend(op, target.getNumElements()))
    return false;
  target.assign(source);
  return true;
}

/// `memref.store`, `tensor.insert` and `vector.insert`, whose operands start with value and array.
Step makeWrite(Compiler &c, Operation *op, const MixedSlots &indices) {
  if (Operation *load = op->getOperand(0).getDefiningOp();
      startsCopy<memref::LoadOp, memref::StoreOp>(load) && !c.get(load->getResult()).isArray) {
    auto copy = [=, source = c.get(load->getOperand(0)),
                 sourceIndices = c.get(load->as<memref::LoadOp>().getIndices())](
                    Frame &frame, const Array &array) {
      Shape index = frame.getInts(indices);
      if (!checkIndex(op, array, index))
        return false;
      const Array &from = frame.array(source);
      Buffer::copy({from.buffer.get(), from.locate(frame.getInts(sourceIndices)), 0},
                   {array.buffer.get(), array.locate(index), 0}, 1, array.element);
      return true;
    };
    return makeUpdate(c, op, op->getOperand(1), {}, copy);
  }
  auto write = [=, value = c.get(op->getOperand(0))](Frame &frame, const Array &array) {
    Shape index = frame.getInts(indices);
    if (!checkIndex(op, array, index))
      return false;
    if (value.isArray)
      return copyInto(frame, op, frame.array(value), getPart(array, index));
    array.store(index, frame.scalar(value));
    return true;
  };
  return makeUpdate(c, op, op->getOperand(1), op->getResults().frontOrNull(), write);
}

template <typename OpT, auto Make> Step compileIndexed(Compiler &c, OpT op) {
  return Make(c, op, getIndices(c, op.getIndices()));
}

template <typename OpT, auto Make> Step compilePositioned(Compiler &c, OpT op) {
  return Make(c, op, c.get(op.getStaticPosition(), op.getDynamicPosition()));
}

/// The part of a memref that a vector of `shape` covers from `indices` on.
std::optional<Array> getWindow(Operation *op, const Array &memref, ArrayRef<int64_t> indices,
                               ArrayRef<int64_t> shape) {
  Shape sizes(indices.size() - shape.size(), 1);
  llvm::append_range(sizes, shape);
  std::optional<Array> window = slice(op, memref, indices, sizes, Shape(sizes.size(), 1));
  if (!window || !checkLive(op, *window))
    return std::nullopt;
  return dropLeadingDims(*window, sizes.size() - shape.size());
}

Step compileVectorLoad(Compiler &c, vector::LoadOp op) {
  return [op, base = c.get(op.getBase()), indices = c.get(op.getIndices()),
          isCopied = startsCopy<vector::LoadOp, vector::StoreOp>(op),
          result = c.get(op.getResult())](Frame &frame) {
    std::optional<Array> window =
        getWindow(op, frame.array(base), frame.getInts(indices), getShape(op.getResult()));
    return window && frame.set(result, frame.machine.copy(op, *window)) &&
           (isCopied || checkInitialized(op, *window));
  };
}

Step compileVectorStore(Compiler &c, vector::StoreOp op) {
  return [op, base = c.get(op.getBase()), indices = c.get(op.getIndices()),
          value = c.get(op.getValueToStore())](Frame &frame) {
    const Array &vector = frame.array(value);
    std::optional<Array> window =
        getWindow(op, frame.array(base), frame.getInts(indices), vector.shape);
    return window && copyInto(frame, op, vector, *window);
  };
}

//===-- Whole arrays --------------------------------------------------------------------------===//

/// `memref.copy` and `bufferization.materialize_in_destination`.
template <typename OpT> Step compileCopy(Compiler &c, OpT op) {
  auto copy = [op, source = c.get(op.getSource())](Frame &frame, const Array &target) {
    return copyInto(frame, op, frame.array(source), target);
  };
  return makeUpdate(c, op, op->getOperand(1), op->getResults().frontOrNull(), copy);
}

Step compileToTensor(Compiler &c, bufferization::ToTensorOp op) {
  return [op, buffer = c.get(op.getBuffer()), result = c.get(op.getResult())](Frame &frame) {
    return checkLive(op, frame.array(buffer)) &&
           frame.set(result, frame.machine.copy(op, frame.array(buffer)));
  };
}

template <typename OpT> Step compileInsertSlice(Compiler &c, OpT op) {
  auto insert = [op, source = c.get(op.getSource()),
                 slots = SliceSlots(c, op, op.getSource())](Frame &frame, const Array &whole) {
    std::optional<Array> part = slots.apply(frame, whole);
    return part && copyInto(frame, op, frame.array(source), *part);
  };
  return makeUpdate(c, op, op.getDest(), op->getResults().frontOrNull(), insert);
}

Step compilePad(Compiler &c, tensor::PadOp op) {
  return [op, source = c.get(op.getSource()), lows = c.get(op.getStaticLow(), op.getLow()),
          highs = c.get(op.getStaticHigh(), op.getHigh()), body = c.compileRegion(op),
          result = c.get(op.getResult())](Frame &frame) -> bool {
    const Array &inner = frame.array(source);
    Shape low = frame.getInts(lows), high = frame.getInts(highs), shape;
    bool isNegative = false;
    for (auto [before, size, after] : llvm::zip_equal(low, inner.shape, high)) {
      shape.push_back(addSizes(addSizes(before, size), after));
      isNegative |= before < 0 || after < 0;
    }
    if (isNegative || !fitsShape(op.getResult().getType(), shape))
      return op->emitOpError() << "cannot make its result by padding " << formatIndex(inner.shape)
                               << " with " << formatIndex(low) << " and " << formatIndex(high);
    std::optional<Array> padded = frame.machine.allocate(op, inner.element, shape);
    if (!padded)
      return false;
    slice(op, *padded, low, inner.shape, Shape(shape.size(), 1))->assign(inner);
    auto pad = [&](ArrayRef<int64_t> index) {
      bool isInner = true;
      for (size_t dim = 0; dim != index.size(); ++dim) {
        isInner &= index[dim] >= low[dim] && index[dim] - low[dim] < inner.shape[dim];
        frame.setInt(body.arguments[dim], index[dim]);
      }
      if (!isInner && !body.run(frame))
        return false;
      if (!isInner)
        padded->store(index, frame.scalar(body.yields[0]));
      return true;
    };
    return forEachIndex(shape, pad) && frame.set(result, std::move(padded));
  };
}

} // namespace

void exec::addDataOps(OpTable &table) {
  table.add(compileConstant);
  table.add(compileGetGlobal);
  table.add(compileToTensor);
  table.add(compileEmpty);
  table.add(compileAlloc<memref::AllocOp>);
  table.add(compileAlloc<memref::AllocaOp>);
  table.add(compileDealloc);
  table.add(compileIndexed<memref::LoadOp, makeRead>);
  table.add(compileIndexed<tensor::ExtractOp, makeRead>);
  table.add(compilePositioned<vector::ExtractOp, makeRead>);
  table.add(compileIndexed<memref::StoreOp, makeWrite>);
  table.add(compileIndexed<tensor::InsertOp, makeWrite>);
  table.add(compilePositioned<vector::InsertOp, makeWrite>);
  table.add(compileVectorLoad);
  table.add(compileVectorStore);
  table.add(compileCopy<memref::CopyOp>);
  table.add(compileCopy<bufferization::MaterializeInDestinationOp>);
  table.add(compileInsertSlice<tensor::InsertSliceOp>);
  table.add(compileInsertSlice<tensor::ParallelInsertSliceOp>);
  table.add(compilePad);
}
