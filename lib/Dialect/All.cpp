#include "opsmith/Dialect/All.h"

#include "opsmith/Dialect/Affine/Affine.h"
#include "opsmith/Dialect/Arith/Arith.h"
#include "opsmith/Dialect/Bufferization/Bufferization.h"
#include "opsmith/Dialect/Builtin/Builtin.h"
#include "opsmith/Dialect/CF/CF.h"
#include "opsmith/Dialect/Func/Func.h"
#include "opsmith/Dialect/GPU/GPU.h"
#include "opsmith/Dialect/IREECodegen/IREECodegen.h"
#include "opsmith/Dialect/IREEGPU/IREEGPU.h"
#include "opsmith/Dialect/Linalg/Linalg.h"
#include "opsmith/Dialect/Math/Math.h"
#include "opsmith/Dialect/MemRef/MemRef.h"
#include "opsmith/Dialect/NVGPU/NVGPU.h"
#include "opsmith/Dialect/SCF/SCF.h"
#include "opsmith/Dialect/Tensor/Tensor.h"
#include "opsmith/Dialect/Transform/Transform.h"
#include "opsmith/Dialect/Vector/Vector.h"

opsmith::DialectRegistry opsmith::getShippedDialects() {
  static constexpr const DialectInfo *dialects[] = {&builtinDialect,
                                                    &affine::affineDialect,
                                                    &arith::arithDialect,
                                                    &bufferization::bufferizationDialect,
                                                    &cf::cfDialect,
                                                    &func::funcDialect,
                                                    &gpu::gpuDialect,
                                                    &iree_codegen::ireeCodegenDialect,
                                                    &iree_gpu::ireeGpuDialect,
                                                    &linalg::linalgDialect,
                                                    &math::mathDialect,
                                                    &memref::memrefDialect,
                                                    &nvgpu::nvgpuDialect,
                                                    &scf::scfDialect,
                                                    &tensor::tensorDialect,
                                                    &transform::transformDialect,
                                                    &vector::vectorDialect};
  return dialects;
}
