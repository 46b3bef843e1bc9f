#include "Pipeline.h"
#include "Scalars.h"
#include "opsmith/Asm/Parser.h"
#include "opsmith/Asm/Printer.h"
#include "opsmith/Dialect/GPU/GPU.h"
#include "opsmith/Dialect/IREECodegen/IREECodegen.h"
#include "opsmith/Dialect/SCF/SCF.h"
#include "opsmith/Dialect/Transform/Transform.h"
#include "opsmith/IR/Effects.h"
#include "opsmith/IR/Mapping.h"
#include "opsmith/IR/Parallel.h"
#include "opsmith/Rewrite/Simplify.h"
#include "opsmith/Transforms/Loops.h"
#include "opsmith/Transforms/Overlap.h"
#include "opsmith/Transforms/PrepareForGPU.h"
#include "opsmith/Transforms/Schedule.h"
#include "opsmith/Transforms/Swizzles.h"
#include "opsmith/Verify/Verifier.h"

#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"

namespace opsmith::cuda {

ArrayRef<Architecture> getArchitectures() {
  static constexpr Architecture architectures[] = {
      {"sm_75", 64 << 10, false}, {"sm_80", 163 << 10},  {"sm_86", 99 << 10},
      {"sm_87", 163 << 10},       {"sm_89", 99 << 10},   {"sm_90", 227 << 10},
      {"sm_90a", 227 << 10},      {"sm_100", 227 << 10}, {"sm_103", 227 << 10},
      {"sm_110", 227 << 10},      {"sm_120", 99 << 10},  {"sm_121", 99 << 10}};
  return architectures;
}

const Architecture *findArchitecture(StringRef name) {
  for (const Architecture &architecture : getArchitectures())
    if (architecture.name == name)
      return &architecture;
  return nullptr;
}

static bool checkSignature(func::FuncOp function, FunctionType signature) {
  for (Type type : llvm::concat<const Type>(signature.getInputs(), signature.getResults())) {
    bool isBuffer = type.is<TensorType>() || type.is<MemRefType>();
    if (getTypeName(isBuffer ? type.getElementTypeOrSelf() : type).empty())
      return function->emitError() << "a launcher cannot take or give " << type;
  }
  return true;
}

/// The functions that get launchers; none after an error.
static std::vector<LoweredFunction> chooseFunctions(Operation *module, StringRef entry) {
  std::vector<LoweredFunction> chosen;
  llvm::StringSet<> names;
  llvm::StringMap<unsigned> numClashes;
  for (func::FuncOp function : getFunctions(module)) {
    if (entry.empty() ? !isPublic(function) : function.getSymName() != entry)
      continue;
    auto signature = function.getFunctionType().as<FunctionType>();
    if (!checkSignature(function, signature))
      return {};
    std::string stem = "launch_";
    for (char letter : function.getSymName())
      stem += llvm::isAlnum(letter) ? letter : '_';
    std::string name = stem;
    while (!names.insert(name).second)
      name = stem + std::to_string(++numClashes[stem] + 1);
    function.setSymVisibilityAttr({});
    chosen.push_back({function, {function.getSymName().str(), signature, name}});
  }
  if (chosen.empty() && entry.empty())
    module->emitError() << "found no public function to compile";
  else if (chosen.empty())
    module->emitError() << "found no function named '" << entry << "'";
  return chosen;
}

/// Puts copies of the steps of `own` before those of `automatic`.
static void prependSteps(Operation *own, Operation *automatic) {
  Block *steps = own->getRegion().front(), *body = automatic->getRegion().front();
  Builder b = Builder::before(body->front());
  // Through a cast, so that the steps may consume their handle or give it another type.
  Value root = transform::CastOp::create(b, steps->getArgument(0).getType(), body->getArgument(0))
                   .getOutput();
  Mapping mapping;
  if (auto sequence = own->as<transform::SequenceOp>()) {
    auto nested = transform::SequenceOp::create(b, own->getResults().getTypes(),
                                                sequence.getFailurePropagationMode(), root, {});
    nested.getBody().erase(nested.getBody().front());
    return b.cloneRegion(sequence.getBody(), nested.getBody(), mapping);
  }
  mapping.map(steps->getArgument(0), root);
  for (Operation *step : *steps)
    if (step != steps->back())
      b.clone(step, mapping);
}

/// Applies the module's schedule, and then the automatic one.
static bool applySchedules(Operation *module, ArrayRef<LoweredFunction> functions,
                           const CompileOptions &options) {
  Context &context = module->getContext();
  if (!applySchedule(module))
    return false;
  Operation *own = findSchedule(module);
  Mapping mapping;
  if (own && options.schedule)
    own = Builder(context).clone(own, mapping);
  eraseSchedule(module);

  llvm::DenseSet<Operation *> kept;
  for (const LoweredFunction &function : functions)
    kept.insert(function.op);
  for (func::FuncOp function : getFunctions(module))
    if (!kept.contains(function))
      function.setSymVisibility("private");
  Rewriter rewriter(context);
  if (std::optional<Refusal> refusal =
          prepareForGPU(rewriter, module, {options.architecture->sharedBytes}, /*normalize=*/true))
    return refusal->op->emitError() << refusal->reason;
  // Padding, promotion and packing have made sizes of their own.
  if (!checkSizeLimit(module))
    return false;

  OverlapScope overlapScope;
  std::string text = writeAutomaticSchedule(module, *options.architecture);
  Operation *script = parseModule(context, text, "<automatic schedule>");
  if (!script || !verify(script))
    return false;
  // The first step, `transform.gpu.prepare`, has been applied above.
  Block *steps = findSchedule(script)->getRegion().front();
  Operation *prepare = steps->front();
  prepare->remove();
  if (!runSchedule(findSchedule(script), module))
    return false;
  prepare->moveTo(steps, steps->front());
  if (own && options.schedule) {
    prependSteps(own, findSchedule(script));
    text = toString(script);
  }
  if (options.schedule)
    *options.schedule = std::move(text);
  return true;
}

static void eraseUnusedValues(Rewriter &rewriter, Operation *root) {
  root->walkPostOrder([&](Operation *op) {
    if (op->getRegions().empty())
      rewriter.eraseIfDead(op);
  });
}

/// Lists a launch's workgroup buffers. Each one's swizzle is resolved on the way, as only that
/// shows whether it holds.
static void listSharedBuffers(Rewriter &rewriter, gpu::LaunchOp launch, const Twine &kernel,
                              std::vector<SharedBuffer> &buffers) {
  llvm::DenseMap<Value, iree_codegen::SwizzleHintOp> hints;
  launch->walkPostOrder([&](Operation *op) {
    if (auto hint = op->as<iree_codegen::SwizzleHintOp>())
      hints[getViewRoot(hint.getResult())] = hint;
  });
  for (Value buffer : launch.getWorkgroupBuffers()) {
    auto type = buffer.getType().as<MemRefType>();
    StringRef element = getTypeName(type.getElementType());
    if (!buffer.hasUses() || !type.hasStaticShape() || element.empty())
      continue;
    std::optional<Swizzle> swizzle;
    if (iree_codegen::SwizzleHintOp hint = hints.lookup(buffer)) {
      swizzle = readSwizzle(hint.getSwizzle());
      if (resolveSwizzleHint(rewriter, hint))
        swizzle.reset();
    }
    buffers.push_back({(kernel + ": " + element + "[" + Twine(type.getNumElements()) + "]").str(),
                       int64_t(DenseElementsAttr::getElementBytes(type.getElementType())),
                       type.getNumElements(), swizzle});
  }
}

/// Turns the remaining loop nests into loops, and applies the swizzles.
static void lowerLoopsAndSwizzles(Rewriter &rewriter, func::FuncOp function, StringRef launcher,
                                  std::vector<SharedBuffer> &buffers) {
  size_t numKernels = 0;
  function->walkPostOrder([&](Operation *op) {
    if (isLoopNest(op) || op->is<scf::ForallOp>())
      lowerToLoops(rewriter, op);
    else if (auto launch = op->as<gpu::LaunchOp>())
      listSharedBuffers(rewriter, launch, launcher + ", kernel " + Twine(numKernels++), buffers);
  });
  resolveSwizzleHints(rewriter, function);
}

// A long function does not fit the processor's cache, so its ops take as many stages at once as
// they can.
static bool lower(LoweredFunction &lowered, std::vector<SharedBuffer> &sharedBuffers) {
  func::FuncOp function = lowered.op;
  Launcher &launcher = lowered.launcher;
  if (!function.getBody().hasOneBlock())
    return function->emitOpError() << "cannot be compiled to CUDA unless its body is one block";
  returnResultSizes(function, launcher.type);
  if (!lowerVectors(function) || !formKernels(function))
    return false;
  Rewriter rewriter(function->getContext());
  lowerLoopsAndSwizzles(rewriter, function, launcher.name, sharedBuffers);
  rewriteGreedily(function);
  if (!flattenMemRefs(function, launcher.type.getInputs().size()))
    return false;
  sinkDeviceScalars(function);
  for (Operation *op : getChildren(function.getOperation())) {
    eraseUnusedValues(rewriter, op);
    if (!op->isErased())
      expandAffineOps(op);
  }
  eliminateCommonSubexpressions(function);
  narrowIndices(function);
  eliminateCommonSubexpressions(function);
  lowered.workspace = planWorkspace(function);
  func::FuncOp sizeFunction = extractSizeFunction(function, lowered.workspace);
  launcher.sizeFunction = sizeFunction;
  guardHostOps(function);
  guardHostOps(sizeFunction);
  return true;
}

std::optional<Program> compile(Operation *module, const CompileOptions &options) {
  std::vector<LoweredFunction> functions = chooseFunctions(module, options.entry);
  if (functions.empty() || !checkSizeLimit(module))
    return std::nullopt;
  for (func::FuncOp function : getFunctions(module))
    assertMatchingSizes(function);
  for (const LoweredFunction &function : functions)
    recordResultSizes(function.op);
  markOverflowingLoops(module);
  if (!applySchedules(module, functions, options))
    return std::nullopt;
  OverlapScope overlapScope;
  std::vector<SharedBuffer> sharedBuffers;
  SmallVector<Operation *> lowered;
  for (LoweredFunction &function : functions) {
    if (!lower(function, sharedBuffers))
      return std::nullopt;
    lowered.push_back(function.op);
  }
  if (!verifyAll(lowered))
    return std::nullopt;
  std::optional<Program> program = emit(functions, options);
  if (program)
    program->sharedBuffers = std::move(sharedBuffers);
  return program;
}

} // namespace opsmith::cuda
