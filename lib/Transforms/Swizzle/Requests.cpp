/// Reading and writing the requests in a `lowering_config`.
#include "Requests.h"

#include "opsmith/Asm/Printer.h"
#include "opsmith/Dialect/IREEGPU/IREEGPU.h"
#include "opsmith/Dialect/Linalg/Linalg.h"
#include "opsmith/IR/AttrCodec.h"
#include "opsmith/IR/Effects.h"
#include "opsmith/Transforms/Swizzles.h"

namespace opsmith {

constexpr llvm::StringLiteral kOperands = "promote_operands";
constexpr llvm::StringLiteral kTypes = "promotion_types";

static DictionaryAttr getEntries(Operation *op) {
  auto config = op->getAttr(kLoweringConfig).as<iree_gpu::LoweringConfigAttr>();
  return config ? config.getAttributes().as<DictionaryAttr>() : DictionaryAttr();
}

OrRefusal<PromotionRequests> getPromotionRequests(Operation *op) {
  Attribute operands = getEntries(op).lookup(kOperands), types = getEntries(op).lookup(kTypes);
  ArrayRef<Attribute> numbers = codec::readAttrs(operands);
  if (operands && (!operands.is<ArrayAttr>() || codec::readInts(operands).size() != numbers.size()))
    return Refusal(op, "'promote_operands' must be a list of integers");
  if (types && (!types.is<ArrayAttr>() || codec::readAttrs(types).size() != numbers.size()))
    return Refusal(op, "'promotion_types' must have an entry for each of 'promote_operands'");

  PromotionRequests requests;
  for (auto [position, operand] : llvm::enumerate(codec::readInts(operands))) {
    if (operand < 0 || operand >= op->getNumOperands())
      return Refusal(op, "'promote_operands' names operand " + Twine(operand) +
                             ", but the op has " + Twine(op->getNumOperands()));
    if (llvm::is_contained(codec::readInts(operands).take_front(position), operand))
      return Refusal(op, "'promote_operands' names operand " + Twine(operand) + " twice");
    Attribute type = types ? codec::readAttrs(types)[position]
                           : iree_gpu::DerivedThreadConfigAttr::get(op->getContext());
    PromotionRequest request{static_cast<unsigned>(operand), type, std::nullopt};
    if (auto swizzled = type.as<iree_gpu::SwizzleOperandAttr>())
      request = {request.operand, swizzled.getCopyConfig(), readSwizzle(swizzled.getSwizzle())};
    if (!isCopyConfig(request.copyConfig))
      return Refusal(op, "a copy's config must be #iree_gpu.derived_thread_config or "
                         "#iree_gpu.use_global_load_dma, but is " +
                             toString(request.copyConfig));
    requests.push_back(request);
  }
  return requests;
}

bool isCopyConfig(Attribute config) {
  return config.is<iree_gpu::DerivedThreadConfigAttr>() ||
         config.is<iree_gpu::UseGlobalLoadDMAAttr>();
}

void setPromotionRequests(Rewriter &rewriter, Operation *op, ArrayRef<PromotionRequest> requests) {
  Context &context = op->getContext();
  SmallVector<NamedAttribute> entries;
  for (NamedAttribute entry : getEntries(op).getEntries())
    if (entry.name.getValue() != kOperands && entry.name.getValue() != kTypes)
      entries.push_back(entry);
  SmallVector<int64_t> operands;
  SmallVector<Attribute> types;
  for (const auto &[operand, copyConfig, swizzle] : requests) {
    operands.push_back(operand);
    types.push_back(swizzle ? iree_gpu::SwizzleOperandAttr::get(context, copyConfig,
                                                                getSwizzleAttr(context, *swizzle))
                            : copyConfig);
  }
  if (!requests.empty())
    entries.append(
        {{StringAttr::get(context, kOperands), codec::makeIntArray(context, operands, 64)},
         {StringAttr::get(context, kTypes), ArrayAttr::get(context, types)}});
  op->setAttr(kLoweringConfig, entries.empty()
                                   ? Attribute()
                                   : iree_gpu::LoweringConfigAttr::get(
                                         context, DictionaryAttr::get(context, entries)));
  rewriter.notifyModified(op);
}

OrRefusal<RequestsByOp> collectRequests(Operation *root) {
  RequestsByOp found;
  std::optional<Refusal> refusal;
  root->walk([&](Operation *op) {
    if (!op->is<linalg::StructuredOp>())
      return WalkResult::Advance;
    OrRefusal<PromotionRequests> requests = getPromotionRequests(op);
    if (requests)
      found.emplace_back(op, std::move(*requests));
    else
      refusal = requests.getRefusal();
    return refusal ? WalkResult::Stop : WalkResult::Advance;
  });
  if (refusal)
    return *refusal;
  return found;
}

std::optional<Swizzle> findInitSwizzle(Value result) {
  Use *init = getAliasedOperand(result).use;
  auto hint = iree_codegen::SwizzleHintOp::from(init ? findHintedEmpty(init->get()) : nullptr);
  return hint ? readSwizzle(hint.getSwizzle()) : std::nullopt;
}

} // namespace opsmith
