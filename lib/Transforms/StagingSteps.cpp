/// The schedule steps that pad, hoist and promote.
#include "Steps.h"
#include "opsmith/Asm/Printer.h"
#include "opsmith/Dialect/GPU/GPU.h"
#include "opsmith/Rewrite/MixedList.h"
#include "opsmith/Transforms/HoistPad.h"
#include "opsmith/Transforms/LoweringConfig.h"
#include "opsmith/Transforms/Pad.h"
#include "opsmith/Transforms/Promote.h"
#include "opsmith/Transforms/Swizzles.h"

#include "llvm/ADT/APFloat.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/Error.h"

namespace opsmith {
namespace {

/// An empty list asks for no permutation.
std::optional<Permutation> readPermutation(ArrayRef<int64_t> indices) {
  return indices.empty() ? std::nullopt : Permutation::get(indices);
}

/// A padding value may be a string, which serves for any element type: "0", "1.5", or a float's
/// bits as "0xFF800000". The type may follow, as in "0 : i32". Anything else comes back as it is.
Attribute readPaddingValue(Attribute value, Type element) {
  if (!value.is<StringAttr>())
    return value;
  StringRef text = value.as<StringAttr>().getValue();
  if (auto [number, type] = text.split(':'); type.trim() == toString(element))
    text = number.trim();
  if (element.getBitWidth() == 1 && (text == "true" || text == "false"))
    text = text == "true" ? "1" : "0";
  auto real = element.as<FloatType>();
  if (real && !text.starts_with("0x")) {
    APFloat number(real.getSemantics());
    auto status = number.convertFromString(text, APFloat::rmNearestTiesToEven);
    return llvm::errorToBool(status.takeError()) ? value : FloatAttr::get(real, number);
  }
  unsigned width = element.getBitWidth();
  bool negative = text.consume_front("-");
  APInt bits;
  if (width == 0 || text.getAsInteger(text.consume_front("0x") ? 16 : 10, bits) ||
      bits.getActiveBits() > width)
    return value;
  bits = bits.zextOrTrunc(width);
  if (real)
    return FloatAttr::get(real, APFloat(real.getSemantics(), bits));
  return IntegerAttr::get(element, negative ? -bits : bits);
}

/// A multiple given by a handle is the constant that its one op defines.
bool readMultiples(transform::PadOp step, ScheduleState &state, PadOptions &options) {
  for (FoldResult multiple :
       joinMixed(step->getContext(), step.getStaticPadToMultipleOf(), step.getPadToMultipleOf())) {
    if (Value handle = multiple.getValue()) {
      ArrayRef<Operation *> ops = state.getPayload(handle);
      if (ops.size() != 1 || ops[0]->getNumResults() != 1 ||
          !getConstantInt(FoldResult(ops[0]->getResult())))
        return state.refuse(ops.empty() ? nullptr : ops[0],
                            "a handle in pad_to_multiple_of must name one integer constant");
      multiple = ops[0]->getResult();
    }
    options.multiples.push_back(*getConstantInt(multiple));
  }
  return true;
}

bool isMemorySpace(Attribute space) {
  return space.is<IntegerAttr>() || space.is<StringAttr>() || space.is<DictionaryAttr>() ||
         space.getKind() == AttrKind::Declared || space.is<OpaqueAttr>();
}

/// Settles `mapping`, `memory_space` and `use_alloca` into a kind of buffer and a space.
bool readMemory(transform::PromoteOp step, ScheduleState &state, PromoteOptions &options) {
  ArrayRef<Operation *> targets = state.getPayload(step.getTarget());
  Operation *target = targets.empty() ? nullptr : targets.front();
  Attribute space = step.getMemorySpaceAttr();
  if (space && !isMemorySpace(space))
    return state.refuse(target, toString(space) + " is not a memory space");
  if (!step.getMapping().empty()) {
    auto mapping = step.getMapping().front().as<gpu::MemorySpaceMappingAttr>();
    if (!mapping)
      return state.refuse(target, "the mapping of a promotion must be a #gpu.memory_space");
    Attribute mapped = gpu::AddressSpaceAttr::get(step->getContext(), mapping.getAddressSpace());
    if (space && space != mapped)
      return state.refuse(target, "mapping and memory_space name different memory spaces");
    space = mapped;
  }

  options.memorySpace = space;
  options.kind = step.getUseAlloca() ? BufferKind::Stack : BufferKind::Heap;
  auto level = space.as<gpu::AddressSpaceAttr>();
  if (level && level.getValue() != gpu::AddressSpace::Global)
    options.kind = level.getValue() == gpu::AddressSpace::Workgroup ? BufferKind::Workgroup
                                                                    : BufferKind::Private;
  return true;
}

} // namespace

bool applyPad(transform::PadOp step, ScheduleState &state) {
  PadOptions options;
  if (!readMultiples(step, state, options))
    return false;
  llvm::append_range(options.loops, step.getPaddingDimensions());
  llvm::append_range(options.nofold, step.getNofoldFlags());
  options.useBounds = !step.getUsePrescribedTensorShapes();
  options.copyBack = llvm::StringSwitch<CopyBack>(step.getCopyBackOp())
                         .Case("none", CopyBack::None)
                         .Case("linalg.copy", CopyBack::LinalgCopy)
                         .Default(CopyBack::Materialize);
  for (Attribute order : step.getTransposePaddings())
    options.transposes.push_back(readPermutation(order.getInts()));

  return state.forEach(step.getTarget(), [&](Operation *op) {
    options.values.clear();
    for (auto [value, operand] : llvm::zip(step.getPaddingValues(), op->getOperands()))
      options.values.push_back(readPaddingValue(value, operand.getType().getElementTypeOrSelf()));
    OrRefusal<Padded> padded = pad(state.getRewriter(), op, options);
    if (!padded)
      return state.refuse(padded.getRefusal());
    for (const Refusal &refusal :
         hoistOperandPads(state.getRewriter(), padded->op, step.getHoistPaddings()))
      (emitRemark(step->getContext(), step->getLocation())
       << "a pad stays where it is: " << refusal.reason)
              .note(refusal.op->getLocation())
          << "the payload op";
    return state.append(step.getPadded(), padded->op) &&
           state.append(step.getPad(), padded->pads) &&
           state.append(step.getCopy(), padded->copies);
  });
}

bool applyHoistPad(transform::HoistPadOp step, ScheduleState &state) {
  std::optional<Permutation> transpose = readPermutation(step.getTranspose());
  return state.forEach(step.getTarget(), [&](Operation *op) {
    auto hoisted = hoistPad(state.getRewriter(), op, step.getNumLoops(), transpose);
    return hoisted ? state.append(step.getTransformed(), *hoisted)
                   : state.refuse(hoisted.getRefusal());
  });
}

bool applyPromote(transform::PromoteOp step, ScheduleState &state) {
  PromoteOptions options;
  if (!readMemory(step, state, options))
    return false;
  llvm::append_range(options.operands, step.getOperandsToPromote());
  llvm::append_range(options.fullTiles, step.getUseFullTileBuffers());
  options.fullTilesByDefault = step.getUseFullTilesByDefault();
  options.exactSizes = step.getUseOriginalSubviewSize();
  options.alignment = step.getAlignment();
  options.permutation = readPermutation(step.getCopyPermutation());
  options.swizzle = readSwizzle(step.getSwizzleAttr());

  return state.forEach(step.getTarget(), [&](Operation *op) {
    OrRefusal<Promoted> promoted = promote(state.getRewriter(), op, options);
    if (!promoted)
      return state.refuse(promoted.getRefusal());
    if (!promoted->whyPartial.empty())
      (emitRemark(step->getContext(), step->getLocation())
       << "full tiles are not used: " << promoted->whyPartial)
              .note(promoted->op->getLocation())
          << "the payload op";
    return state.append(step.getTransformed(), promoted->op);
  });
}

bool applyPromoteOperands(transform::PromoteOperandsOp step, ScheduleState &state) {
  return state.forEach(step.getTarget(), [&](Operation *op) {
    std::optional<Refusal> refusal = promoteRequestedOperands(state.getRewriter(), op);
    return !refusal || state.refuse(*refusal);
  });
}

} // namespace opsmith
