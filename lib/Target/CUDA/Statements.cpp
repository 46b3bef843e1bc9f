/// Control flow, arithmetic and accesses, on the host and in kernels.
#include "Emitter.h"
#include "opsmith/Asm/Printer.h"
#include "opsmith/Dialect/Arith/Arith.h"
#include "opsmith/Dialect/CF/CF.h"
#include "opsmith/Dialect/GPU/GPU.h"
#include "opsmith/Dialect/MemRef/MemRef.h"
#include "opsmith/Dialect/SCF/SCF.h"
#include "opsmith/Dialect/Vector/Vector.h"
#include "opsmith/IR/Effects.h"
#include "opsmith/Transforms/Decompose.h"
#include "opsmith/Transforms/Loops.h"

#include "llvm/ADT/Twine.h"

#include <cassert>

namespace opsmith::cuda {

/// An expression with more nodes than this gets a variable.
constexpr unsigned kMaxInlineNodeCount = 20;
constexpr int64_t kMaxUnroll = 1024;

static bool checkTypes(Operation *op) {
  auto check = [&](Value value) {
    Type type = value.getType();
    bool hasElements = type.is<MemRefType>() || type.is<VectorType>();
    return !getTypeName(hasElements ? type.getElementTypeOrSelf() : type).empty() ||
           op->emitOpError() << "cannot be compiled to CUDA: " << type << " is not supported";
  };
  for (Region &region : op->getRegions())
    for (Block *block : region)
      if (!llvm::all_of(block->getArguments(), check))
        return false;
  return llvm::all_of(op->getResults(), check);
}

/// The built-in variable that an op reads; empty if it is no such op.
static StringRef getBuiltIn(Operation *op) {
  return op->is<gpu::ThreadIdOp>()   ? "threadIdx"
         : op->is<gpu::BlockIdOp>()  ? "blockIdx"
         : op->is<gpu::BlockDimOp>() ? "blockDim"
         : op->is<gpu::GridDimOp>()  ? "gridDim"
                                     : "";
}

CppType FunctionEmitter::getCppType(Value value) const {
  Type type = value.getType();
  ScalarType element = *getScalarType(type.getElementTypeOrSelf());
  if (auto vector = type.as<VectorType>())
    return {element, CppType::Kind::Vector, vector.getNumElements()};
  if (!type.is<MemRefType>())
    return element;
  return {element, readOnly.contains(getViewRoot(value)) ? CppType::Kind::ConstPointer
                                                         : CppType::Kind::Pointer};
}

std::string FunctionEmitter::makeName(StringRef stem) {
  return (stem + Twine(nameCounts[stem]++)).str();
}

void FunctionEmitter::bind(Value value, const Expression &expression) {
  assert(expression.getType() == getCppType(value) && "the expression has another type");
  // Inserting may move the entry that `expression` refers to.
  expressions.insert_or_assign(value, Expression(expression));
}

std::string FunctionEmitter::declareVariable(Value value, StringRef stem) {
  std::string name = makeName(stem);
  CppType type = getCppType(value);
  bind(value, Expression::makeVariable(name, type));
  return type.declare(name);
}

void FunctionEmitter::declareVariables(ValueRange variables, ValueRange initial) {
  for (auto [index, variable] : llvm::enumerate(variables)) {
    std::string initializer = initial.empty() ? "" : " = " + printValue(initial[index]);
    out->add((variable.hasUses() ? "" : "[[maybe_unused]] ") + declareVariable(variable, "r") +
             initializer + ";");
  }
}

void FunctionEmitter::assign(ValueRange variables, ValueRange newValues) {
  // Each new value may be computed from any of the old ones.
  SmallVector<std::string> sources;
  for (Value value : newValues) {
    sources.push_back(newValues.size() == 1 ? printValue(value) : makeName("next"));
    if (newValues.size() != 1)
      out->add("const " + getCppType(value).declare(sources.back()) + " = " + printValue(value) +
               ";");
  }
  for (auto [variable, source] : llvm::zip_equal(variables, sources))
    out->add(printValue(variable) + " = " + source + ";");
}

bool FunctionEmitter::emitBlock(Block *block) {
  for (Operation *op : *block) {
    out->setSource(op);
    if (op != block->back() && !emitOp(op))
      return false;
  }
  return true;
}

bool FunctionEmitter::emitFor(Operation *op) {
  auto loop = op->as<scf::ForOp>();
  declareVariables(op->getResults(), loop.getInitArgs());
  for (auto [argument, result] : llvm::zip_equal(loop.getIterArgs(), op->getResults()))
    bind(argument, getExpression(result));

  // A narrower induction variable is kept in 64 bits, where its last step cannot wrap around.
  bool isSigned = !loop.getUnsignedCmp();
  ScalarType type = getIntegerType(64, isSigned);
  auto widen = [&](Value bound) {
    return extendInteger(getExpression(bound), isSigned).convertTo(type);
  };
  std::string name = makeName("i");
  Expression index = Expression::makeVariable(name, type), end = widen(loop.getUpperBound()),
             step = widen(loop.getStep());
  bind(loop.getInductionVar(), truncateInteger(index, getCppType(loop.getStep()).element));
  std::string increment = name + " += " + step.printConverted();
  if (step.printConverted() == "1")
    increment = "++" + name;
  else if (op->getAttr(kMayOverflowAttr))
    increment =
        name + " = " + Expression::makeCall("opsmith::advance", {index, step, end}, type).print();

  if (auto unroll = op->getAttr(kUnrollAttr).as<IntegerAttr>();
      unroll && isInKernel() && unroll.getInt() > 0 && unroll.getInt() <= kMaxUnroll)
    out->add("#pragma unroll " + Twine(unroll.getInt()));
  out->open("for (" + CppType(type).declare(name) + " = " +
            widen(loop.getLowerBound()).printConverted() + "; " +
            Expression::makeBinary(Operator::Less, index, end).print() + "; " + increment + ")");
  Block *body = loop.getRegion().front();
  if (!emitBlock(body))
    return false;
  assign(op->getResults(), body->back()->getOperands());
  out->close();
  return true;
}

bool FunctionEmitter::emitIf(Operation *op) {
  declareVariables(op->getResults());
  out->open("if (" + printValue(op->getOperand(0)) + ")");
  for (Region &region : op->getRegions()) {
    if (region.empty())
      continue;
    if (&region != &op->getRegion())
      out->reopen("else");
    if (!emitBlock(region.front()))
      return false;
    assign(op->getResults(), region.front()->back()->getOperands());
  }
  out->close();
  return true;
}

/// Returns a statement that runs `statement` unless `condition` holds.
static std::string printUnless(const Expression &condition, const Twine &statement) {
  return ("if (" + Expression::makeUnary(Operator::Not, condition).print() + ")\n  " + statement)
      .str();
}

bool FunctionEmitter::emitWhile(Operation *op) {
  auto loop = op->as<scf::WhileOp>();
  declareVariables(loop.getBeforeArguments(), loop.getInits());
  declareVariables(op->getResults());
  for (auto [argument, result] : llvm::zip_equal(loop.getAfterArguments(), op->getResults()))
    bind(argument, getExpression(result));
  out->open("for (;;)");
  Block *before = loop.getBefore().front(), *after = loop.getAfter().front();
  if (!emitBlock(before))
    return false;
  auto condition = before->back()->as<scf::ConditionOp>();
  assign(op->getResults(), condition.getArgs());
  out->add(printUnless(getExpression(condition.getCondition()), "break;"));
  if (!emitBlock(after))
    return false;
  assign(loop.getBeforeArguments(), after->back()->getOperands());
  out->close();
  return true;
}

/// Whether `expression` is a variable or a literal, or widens an integer one.
static bool isTrivial(const Expression &expression) {
  if (expression.getKind() != Expression::Kind::Cast)
    return expression.getOperands().empty() && expression.getKind() != Expression::Kind::Call;
  const Expression &source = expression.getOperands().front();
  return expression.getType() == ScalarType::Int64 && source.getType() == ScalarType::Int32 &&
         isTrivial(source);
}

/// Whether to print the integer `expression` inside the one user of `value`.
static bool shouldInline(Value value, const Expression &expression) {
  using enum Expression::Kind;
  return !isFloat(expression.getScalarType()) &&
         !llvm::is_contained({Call, Conditional}, expression.getKind()) &&
         expression.getNodeCount() <= kMaxInlineNodeCount && value.hasOneUse() &&
         (*value.getUses().begin())->getOwner()->getBlock() == value.getBlock();
}

bool FunctionEmitter::emitArithmetic(Operation *op) {
  SmallVector<Expression, 3> operands;
  for (Value operand : op->getOperands())
    operands.push_back(getExpression(operand));
  std::optional<Expression> result = buildArithmetic(op, operands);
  if (!result || result->getType() != getCppType(op->getResult()))
    return op->emitOpError() << "cannot be compiled to CUDA"
                             << (isInKernel() ? "" : " outside a kernel")
                             << getDecompositionHint(op);
  Value value = op->getResult();
  if (isTrivial(*result) || shouldInline(value, *result)) {
    bind(value, *result);
    return true;
  }
  bool isInteger = !isFloat(result->getScalarType());
  if (!isInteger)
    out->noteSource();
  out->add("const " + declareVariable(value, isInteger ? "n" : "v") + " = " +
           result->printConverted() + ";");
  return true;
}

void FunctionEmitter::emitLoad(Operation *op) {
  std::string address = printValue(op->getOperand(0)) + ", " + printValue(op->getOperand(1));
  std::string declaration = declareVariable(op->getResult(), "v");
  if (!isInKernel())
    return out->add(declaration + ";\nOPSMITH_TRY(opsmith::fetch(" + printValue(op->getResult()) +
                    ", " + address + ", stream));");
  auto vector = op->getResult().getType().as<VectorType>();
  std::string load =
      vector ? "loadVector<" + std::to_string(vector.getNumElements()) + ">" : "load";
  out->add("const " + declaration + " = opsmith::" + load + "(" + address + ");");
}

void FunctionEmitter::emitStore(Operation *op) {
  out->add(Twine(op->is<vector::StoreOp>() ? "opsmith::storeVector(" : "opsmith::store(") +
           printValue(op->getOperand(1)) + ", " + printValue(op->getOperand(2)) + ", " +
           printValue(op->getOperand(0)) + ");");
}

bool FunctionEmitter::emitAlias(Operation *op) {
  if (op->is<arith::IndexCastOp>() && expressions.contains(op->getResult()))
    return true;
  if (op->is<arith::ConstantOp>()) {
    bind(op->getResult(), buildConstant(getConstant(op->getResult())));
  } else if (op->is<memref::ExtractAlignedPointerAsIndexOp>()) {
    bind(op->getResult(), getExpression(op->getOperand(0)).convertTo(ScalarType::Int64));
  } else if (op->is<vector::ShapeCastOp>()) {
    bind(op->getResult(), getExpression(op->getOperand(0)));
  } else if (auto extract = op->as<vector::ExtractOp>()) {
    int64_t index = 0;
    for (auto [position, size] :
         llvm::zip_equal(extract.getStaticPosition(),
                         extract.getSource().getType().as<VectorType>().getShape()))
      index = index * size + position;
    bind(op->getResult(), Expression::makeElement(getExpression(extract.getSource()), index));
  } else if (op->is<vector::FromElementsOp>()) {
    SmallVector<std::string> elements;
    for (Value element : op->getOperands())
      elements.push_back(getExpression(element).print());
    out->add(layOut("const " + declareVariable(op->getResult(), "v") + " = {{", elements, "}};"));
  } else {
    return false;
  }
  return true;
}

void FunctionEmitter::emitAssert(Operation *op) {
  auto assertion = op->as<cf::AssertOp>();
  out->add(printUnless(getExpression(assertion.getArg()),
                       Twine(isInKernel() ? "opsmith::trap();" : "return cudaErrorInvalidValue;") +
                           " // " + quote(assertion.getMsg())));
}

bool FunctionEmitter::emitOp(Operation *op) {
  if (isMatrixOp(op))
    return emitMatrixOp(op);
  if (!checkTypes(op))
    return false;
  if (llvm::any_of(op->getResults(),
                   [](Value result) { return result.getType().is<MemRefType>(); }) ||
      op->is<memref::DeallocOp>())
    return emitBuffer(op);
  if (emitAlias(op))
    return true;
  if (StringRef builtIn = getBuiltIn(op); !builtIn.empty() && isInKernel()) {
    auto axis = op->getAttr("dimension").as<gpu::DimensionAttr>().getValue();
    bind(op->getResult(),
         Expression::makeVariable(builtIn + "." + gpu::stringify(axis), ScalarType::UInt32)
             .convertTo(ScalarType::Int64));
    return true;
  }
  if (isEffectFree(op) && op->getRegions().empty())
    return emitArithmetic(op);

  out->noteSource();
  if (op->is<scf::ForOp>())
    return emitFor(op);
  if (op->is<scf::IfOp>())
    return emitIf(op);
  if (op->is<scf::WhileOp>())
    return emitWhile(op);
  if (op->is<gpu::LaunchOp>() && !isInKernel())
    return emitLaunch(op);
  if (op->is<memref::LoadOp>() || (op->is<vector::LoadOp>() && isInKernel()))
    emitLoad(op);
  else if (op->is<memref::StoreOp, vector::StoreOp>() && isInKernel())
    emitStore(op);
  else if (op->is<gpu::BarrierOp>() && isInKernel())
    out->add("opsmith::barrier();");
  else if (op->is<cf::AssertOp>())
    emitAssert(op);
  else
    return op->emitOpError() << "cannot be compiled to CUDA "
                             << (isInKernel() ? "inside" : "outside") << " a kernel"
                             << getDecompositionHint(op);
  return true;
}

} // namespace opsmith::cuda
