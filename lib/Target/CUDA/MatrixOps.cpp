/// The `nvgpu` ops, as calls of the wrappers in Runtime/Matrices.cuh.
#include "Emitter.h"
#include "opsmith/Dialect/NVGPU/NVGPU.h"

#include "llvm/ADT/Twine.h"

namespace opsmith::cuda {

bool isMatrixOp(Operation *op) {
  return op->is<nvgpu::LdMatrixOp, nvgpu::MmaSyncOp, nvgpu::DeviceAsyncCopyOp,
                nvgpu::DeviceAsyncCreateGroupOp, nvgpu::DeviceAsyncWaitOp>();
}

static bool isSupported(nvgpu::MmaSyncOp op) {
  auto getElement = [](Value value) { return getTypeName(value.getType().getElementTypeOrSelf()); };
  return op.getMmaShape() == ArrayRef<int64_t>{16, 8, 16} &&
         getElement(op.getMatrixA()).starts_with("__") && getElement(op.getMatrixC()) == "float";
}

bool FunctionEmitter::emitMatrixOp(Operation *op) {
  file.hasMatrixOps = true;
  if (!isInKernel())
    return op->emitOpError() << "cannot be compiled to CUDA outside a kernel";
  if (!file.architecture.hasMatrixOps)
    return op->emitOpError() << "cannot be compiled for " << file.architecture.name;
  SmallVector<std::string> operands;
  // Tokens have no expression. The order of the ops says all that they do.
  for (Value operand : op->getOperands())
    if (expressions.contains(operand))
      operands.push_back(printValue(operand));
  auto define = [&](const Twine &function) {
    out->add(
        layOut("const " + declareVariable(op->getResult(), "v") + " = opsmith::" + function + "(",
               operands, ");"));
  };

  out->noteSource();
  if (auto load = op->as<nvgpu::LdMatrixOp>()) {
    if (!llvm::is_contained({1, 2, 4}, load.getNumTiles()))
      return op->emitOpError() << "cannot be compiled to CUDA unless it loads 1, 2 or 4 tiles";
    define("loadMatrices<" + Twine(load.getNumTiles()) +
           (load.getTranspose() ? ", true>" : ", false>"));
  } else if (auto multiply = op->as<nvgpu::MmaSyncOp>()) {
    if (!isSupported(multiply))
      return op->emitOpError() << "cannot be compiled to CUDA unless it has the shape [16, 8, 16], "
                                  "inputs of f16 or bf16, and a sum of f32";
    kernel.matrixInstruction = "mma.sync";
    define("multiplyMatrices");
  } else if (auto copy = op->as<nvgpu::DeviceAsyncCopyOp>()) {
    std::string count = std::to_string(copy.getDstElements());
    if (!copy.getSrcElements())
      operands.push_back(count);
    out->add(layOut("opsmith::copyAsync<" + count + (copy.getBypassL1() ? ", true>(" : ", false>("),
                    operands, ");"));
  } else if (auto wait = op->as<nvgpu::DeviceAsyncWaitOp>()) {
    out->add("opsmith::waitForCopies<" + Twine(wait.getNumGroups().value_or(0)) + ">();");
  } else {
    out->add("opsmith::commitCopies();");
  }
  return true;
}

} // namespace opsmith::cuda
