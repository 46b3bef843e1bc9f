/// Host functions, their kernels, and the buffers of both.
#include "Emitter.h"

#include "OpUtilities.h"
#include "opsmith/Dialect/Arith/Arith.h"
#include "opsmith/Dialect/GPU/GPU.h"
#include "opsmith/Dialect/MemRef/MemRef.h"
#include "opsmith/Dialect/SCF/SCF.h"
#include "opsmith/IR/Effects.h"
#include "opsmith/Transforms/MapToGPU.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/ADT/Twine.h"
#include "llvm/Support/MathExtras.h"

namespace opsmith::cuda {

constexpr int64_t kMaxStaticSharedBytes = 48 << 10;
constexpr int64_t kMaxPrivateBytes = 128 << 10;
constexpr int64_t kBufferAlignment = 16;

static StringRef getElementName(Value buffer) {
  return getTypeName(buffer.getType().getElementTypeOrSelf());
}

/// C++ has no empty arrays.
static int64_t getArrayLength(Value buffer) {
  return std::max<int64_t>(buffer.getType().as<MemRefType>().getNumElements(), 1);
}

/// Saturates far above any limit.
static int64_t getArrayBytes(Value buffer) {
  int64_t length = std::min<int64_t>(getArrayLength(buffer), int64_t{1} << 40);
  return llvm::alignTo(
      length * DenseElementsAttr::getElementBytes(buffer.getType().getElementTypeOrSelf()),
      kBufferAlignment);
}

/// The buffers that `launch` writes to. They are never `__restrict__`, since that would let the
/// compiler move their accesses across barriers.
static llvm::DenseSet<Value> findWrittenBuffers(Operation *launch) {
  llvm::DenseSet<Value> written;
  forEachEffect(launch, [&](Value memref, uint8_t effects) {
    if (effects & effect::Write)
      written.insert(getViewRoot(memref));
  });
  return written;
}

/// Whether an op writes to `buffer`, or to a view of it.
static bool isWritten(Value buffer) {
  for (SmallVector<Value> views = {buffer}; !views.empty();)
    for (Use *use : views.pop_back_val().getUses()) {
      if (getDeclaredEffects(*use) & effect::Write)
        return true;
      if (Value view = getAliasingResult(*use))
        views.push_back(view);
    }
  return false;
}

/// Returns the name of the object that owns the allocation `buffer`.
static std::string getOwnerName(StringRef buffer) { return (buffer + "Owner").str(); }

FunctionEmitter::FunctionEmitter(func::FuncOp function, ArrayRef<std::string> parameterNames,
                                 const WorkspacePlan &workspace, Launcher &launcher,
                                 FileState &file)
    : function(function), workspace(workspace), launcher(launcher), file(file) {
  for (auto [parameter, name] : llvm::zip_equal(function.getArguments(), parameterNames)) {
    if (parameter.getIndex() < launcher.type.getInputs().size() &&
        parameter.getType().is<MemRefType>() && !isWritten(parameter))
      readOnly.insert(parameter);
    bind(parameter, Expression::makeVariable(name, getCppType(parameter)));
  }
}

SmallVector<std::string> FunctionEmitter::declareParameters() const {
  SmallVector<std::string> declarations;
  for (Value parameter : function.getArguments())
    declarations.push_back(getCppType(parameter).declare(printValue(parameter)));
  return declarations;
}

void FunctionEmitter::emitBufferCheck(size_t index, Value buffer, const Expression &length) {
  bool isReadOnly = getCppType(buffer).kind == CppType::Kind::ConstPointer;
  out->add("OPSMITH_TRY(buffers." + Twine(isReadOnly ? "reads(" : "writes(") + Twine(index) + ", " +
           printValue(buffer) + ", " + length.printConverted() + "));");
}

/// Returns the number of buffers that a launcher may check, less its workspace.
static size_t countOperands(const Launcher &launcher) {
  return launcher.type.getInputs().size() + launcher.type.getResults().size();
}

void FunctionEmitter::emitAllocation(Operation *op) {
  Value buffer = op->getResult();
  std::string declaration = declareVariable(buffer, "buffer"),
              length = printValue(op->getOperand(0)), owner = getOwnerName(printValue(buffer));
  out->noteSource();
  if (Value offset = workspace.offsets.lookup(op))
    return out->add(
        layOut(declaration + " = opsmith::getTemporary<" + getElementName(buffer) + ">(",
               {printValue(workspace.buffer), printValue(offset), length}, ");"));
  bool isWorkspace = buffer == workspace.buffer;
  if (isWorkspace) {
    out->add("opsmith::WorkspaceLease " + owner + "(stream);");
    out->add("OPSMITH_TRY(" + owner + ".acquire(workspace, workspaceBytes, " + length + "));");
  } else {
    out->add("opsmith::Workspace<" + getElementName(buffer) + "> " + owner + "(stream);");
    out->add("OPSMITH_TRY(" + owner + ".allocate(" + length + "));");
  }
  out->add("[[maybe_unused]] " + declaration + " = " + owner + ".data;");
  if (isWorkspace)
    emitBufferCheck(countOperands(launcher), buffer, getExpression(op->getOperand(0)));
  if (!isDynamic(launcher.workspaceBytes))
    launcher.workspaceBytes =
        isWorkspace ? getConstantInt(op->getOperand(0)).value_or(kDynamic) : kDynamic;
}

/// Flattening has put every `memref.get_global` at the top level of the function.
void FunctionEmitter::emitGlobal(Operation *op) {
  if (!std::exchange(hasConstantsAddress, true))
    out->add("void *constants = nullptr;\nOPSMITH_TRY(" +
             file.constants.printAddressQuery("&constants") + ");");
  launcher.needsWeights = !file.constants.isEmbedded();
  Value buffer = op->getResult();
  if (!isWritten(buffer))
    readOnly.insert(buffer);
  out->add(declareVariable(buffer, "constant") + " = opsmith::getConstant<" +
           getElementName(buffer) + ">(constants, " + Twine(file.constants.getOffset(op)) + ", " +
           Twine(buffer.getType().as<MemRefType>().getNumElements()) + ");");
}

bool FunctionEmitter::emitPrivateBuffer(Operation *op, Value buffer) {
  privateBytes += getArrayBytes(buffer);
  if (privateBytes > kMaxPrivateBytes)
    return op->emitError() << "a thread's own buffers take " << privateBytes
                           << " bytes, but the limit is " << kMaxPrivateBytes;
  std::string name = makeName("local");
  bind(buffer, Expression::makeVariable(name, getCppType(buffer)));
  out->add("alignas(" + Twine(kBufferAlignment) + ") " + getElementName(buffer) + " " + name + "[" +
           Twine(getArrayLength(buffer)) + "];");
  return true;
}

bool FunctionEmitter::emitBuffer(Operation *op) {
  if (op->is<memref::AllocaOp>() && isInKernel())
    return emitPrivateBuffer(op, op->getResult());
  if (auto view = op->as<memref::ViewOp>()) {
    Value result = view.getResult();
    out->add(declareVariable(result, "view") + " = reinterpret_cast<" +
             getCppType(result).declare("") + ">(&" + printValue(view.getSource()) + "[" +
             printValue(view.getByteShift()) + "]);");
  } else if (isInKernel()) {
    return op->emitOpError() << "cannot be compiled to CUDA inside a kernel";
  } else if (auto flat = op->as<memref::ReinterpretCastOp>()) {
    bind(flat.getResult(), getExpression(flat.getSource()));
    if (flat.getSource().isBlockArgument())
      emitBufferCheck(flat.getSource().getIndex(), flat.getSource(),
                      flat.getSizes().empty()
                          ? Expression::makeInteger(flat.getStaticSizes()[0], ScalarType::Int64)
                          : getExpression(flat.getSizes()[0]));
  } else if (op->is<memref::GetGlobalOp>()) {
    emitGlobal(op);
  } else if (op->is<memref::AllocOp>()) {
    emitAllocation(op);
  } else if (op->is<memref::DeallocOp>() && op->getOperand(0).getDefiningOp<memref::AllocOp>()) {
    out->add("OPSMITH_TRY(" + getOwnerName(printValue(op->getOperand(0))) + ".release());");
  } else {
    return op->emitOpError() << "cannot be compiled to CUDA: its buffer is not the function's own";
  }
  return true;
}

bool FunctionEmitter::emitWorkgroupBuffers(Operation *launch) {
  auto buffers =
      llvm::to_vector(llvm::make_filter_range(launch->as<gpu::LaunchOp>().getWorkgroupBuffers(),
                                              [](Value buffer) { return buffer.hasUses(); }));
  for (Value buffer : buffers)
    kernel.sharedBytes += getArrayBytes(buffer);
  if (kernel.sharedBytes > file.architecture.sharedBytes)
    return launch->emitError() << "this kernel needs " << kernel.sharedBytes
                               << " bytes of shared memory, but a block of "
                               << file.architecture.name << " has at most "
                               << file.architecture.sharedBytes;
  file.maxSharedBytes = std::max(file.maxSharedBytes, kernel.sharedBytes);
  dynamicSharedBytes = 0;
  for (auto [id, buffer] : llvm::enumerate(buffers)) {
    std::string head = declareVariable(buffer, "shared") + " = opsmith::";
    std::string element = getElementName(buffer).str(),
                length = std::to_string(getArrayLength(buffer));
    if (kernel.sharedBytes <= kMaxStaticSharedBytes) {
      out->add(Twine(head) + "shared<" + element + ", " + length + ", " + Twine(id) + ">();");
      continue;
    }
    out->add(Twine(head) + "dynamicShared<" + element + ">(" + Twine(dynamicSharedBytes) + ", " +
             length + ");");
    dynamicSharedBytes += getArrayBytes(buffer);
  }
  return true;
}

bool FunctionEmitter::emitKernel(Operation *op, ArrayRef<std::string> parameters) {
  auto launch = op->as<gpu::LaunchOp>();
  out->setSource(op);
  out->add("\n// From " + describeSource(op) + ".");
  // Unless it is told that one block at a time will do, ptxas spills to fit more blocks.
  std::string bounds = isDynamic(kernel.threadCount)
                           ? ""
                           : " __launch_bounds__(" + std::to_string(kernel.threadCount) + ", 1)";
  out->open(layOut("static __global__ void" + bounds + " " + kernel.name + "(", parameters, ")"));

  privateBytes = 0;
  if (!emitWorkgroupBuffers(op))
    return false;
  for (Value buffer : launch.getPrivateBuffers())
    if (buffer.hasUses() && !emitPrivateBuffer(op, buffer))
      return false;
  // The names, and the built-in variables, of the body's first arguments.
  constexpr std::pair<StringLiteral, StringLiteral> kIds[] = {{"block", "blockIdx"},
                                                              {"thread", "threadIdx"},
                                                              {"gridSize", "gridDim"},
                                                              {"blockSize", "blockDim"}};
  Block *body = launch.getBody().front();
  for (unsigned position = 0; position != 3 * std::size(kIds); ++position) {
    Value id = body->getArgument(position);
    auto [stem, builtIn] = kIds[position / 3];
    if (!id.hasUses())
      continue;
    // An id that is only narrowed gives the narrow value its name.
    if (Operation *user = (*id.getUses().begin())->getOwner();
        id.hasOneUse() && user->is<arith::IndexCastOp>() &&
        user->getResult().getType().getBitWidth() == 32)
      id = user->getResult();
    std::string name = (stem + Twine("XYZ"[position % 3])).str();
    bind(id, Expression::makeVariable(name, getCppType(id)));
    out->add("const " + getCppType(id).declare(name) + " = " + builtIn + "." +
             Twine("xyz"[position % 3]) + ";");
  }
  if (!emitBlock(body))
    return false;
  out->close();
  return true;
}

static bool hasLaunch(Region &region) {
  auto stopAtLaunch = [](Operation *op) {
    return op->is<gpu::LaunchOp>() ? WalkResult::Stop : WalkResult::Advance;
  };
  return llvm::any_of(*region.front(), [&](Operation *op) { return !op->walk(stopAtLaunch); });
}

/// Whether `op` is in no `else` branch that stands in for other kernels.
static bool isOnAlignedPath(Operation *op) {
  for (; Operation *parent = op->getParentOp(); op = parent)
    if (auto choice = parent->as<scf::IfOp>(); choice &&
                                               op->getBlock() == choice.getElseRegion().front() &&
                                               hasLaunch(choice.getThenRegion()))
      return false;
  return true;
}

bool FunctionEmitter::emitLaunch(Operation *op) {
  auto launch = op->as<gpu::LaunchOp>();
  if (launch.getClusterSizeX() || !launch.getAsyncDependencies().empty() ||
      !launch.getBody().hasOneBlock())
    return op->emitOpError() << "cannot be compiled to CUDA with clusters, tokens or branches";
  for (const std::string &problem :
       {findGridProblem(getGridSize(op)), findBlockProblem(getBlockSize(op))})
    if (!problem.empty())
      return op->emitError() << problem;

  // A captured variable keeps its name, and any other expression becomes a new parameter.
  llvm::DenseMap<Value, Expression> kernelExpressions;
  SmallVector<std::string> parameters, arguments;
  llvm::DenseSet<Value> written = findWrittenBuffers(op);
  llvm::StringSet<> parameterNames;
  for (Value value : findCaptures(op)) {
    const Expression &argument = getExpression(value);
    if (getConstant(value) || argument.getKind() == Expression::Kind::Literal) {
      kernelExpressions.try_emplace(value, argument);
      continue;
    }
    std::string name =
        argument.getKind() == Expression::Kind::Variable ? argument.print() : makeName("capture");
    kernelExpressions.try_emplace(value, Expression::makeVariable(name, argument.getType()));
    if (!parameterNames.insert(name).second)
      continue;
    bool isInput = value.getType().is<MemRefType>() && !written.contains(getViewRoot(value));
    parameters.push_back(argument.getType().declare((isInput ? "__restrict__ " : "") + name));
    arguments.push_back(argument.print());
  }

  kernel = {launcher.getEntryPoint(makeName("kernel")), multiplySizes(getGridSize(op)),
            multiplySizes(getBlockSize(op))};
  Listing definition;
  out = &definition;
  expressions.swap(kernelExpressions);
  bool succeeded = emitKernel(op, parameters);
  expressions.swap(kernelExpressions);
  out = &host;
  file.code.append(definition);
  if (isOnAlignedPath(op))
    launcher.kernels.push_back(kernel);

  auto printExtent = [&](Value x, Value y, Value z) {
    return "{" + printValue(x) + ", " + printValue(y) + ", " + printValue(z) + "}";
  };
  arguments.insert(
      arguments.begin(),
      {kernel.name,
       printExtent(launch.getGridSizeX(), launch.getGridSizeY(), launch.getGridSizeZ()),
       printExtent(launch.getBlockSizeX(), launch.getBlockSizeY(), launch.getBlockSizeZ()),
       std::to_string(dynamicSharedBytes), "stream"});
  out->add(layOut("OPSMITH_TRY(opsmith::launch(", arguments, "));"));
  return succeeded;
}

bool FunctionEmitter::run(const Twine &prototype,
                          ArrayRef<std::pair<std::string, size_t>> results) {
  host.setSource(function);
  host.open(prototype);
  for (Value parameter : function.getArguments())
    if (!parameter.hasUses())
      host.add("static_cast<void>(" + printValue(parameter) + ");");
  auto isUsedBuffer = [](Value parameter) {
    return parameter.getType().is<MemRefType>() && parameter.hasUses();
  };
  if (workspace.buffer || llvm::any_of(function.getArguments(), isUsedBuffer))
    host.add("opsmith::Buffers<" + Twine(countOperands(launcher) + (workspace.buffer ? 1 : 0)) +
             "> buffers;");
  Block *body = function.getBody().front();
  if (!emitBlock(body))
    return false;
  for (auto [value, result] : llvm::zip_equal(body->back()->getOperands(), results))
    host.add("opsmith::setOutput(" + result.first + ", " + Twine(result.second) + ", " +
             printValue(value) + ");");
  host.add("return cudaSuccess;");
  host.close();
  file.code.append(host);
  return true;
}

} // namespace opsmith::cuda
