// RUN: opsmith-opt %s --split-input-file --verify-diagnostics --iree-codegen-gpu-promote-matmul-operands

func.func @f(%a: tensor<4xf32>) {
  // expected-error @below {{names operand 2, but the op has 2}}
  %r = linalg.copy {lowering_config = #iree_gpu.lowering_config<{promote_operands = [2]}>}
      ins(%a : tensor<4xf32>) outs(%a : tensor<4xf32>) -> tensor<4xf32>
  return
}

// -----

func.func @f(%a: tensor<4xf32>) {
  // expected-error @below {{names operand -1}}
  %r = linalg.copy {lowering_config = #iree_gpu.lowering_config<{promote_operands = [-1]}>}
      ins(%a : tensor<4xf32>) outs(%a : tensor<4xf32>) -> tensor<4xf32>
  return
}

// -----

func.func @f(%a: tensor<4xf32>) {
  // expected-error @below {{names operand 0 twice}}
  %r = linalg.copy {lowering_config = #iree_gpu.lowering_config<{promote_operands = [0, 0]}>}
      ins(%a : tensor<4xf32>) outs(%a : tensor<4xf32>) -> tensor<4xf32>
  return
}

// -----

func.func @f(%a: tensor<4xf32>) {
  // expected-error @below {{must be a list of integers}}
  %r = linalg.copy {lowering_config = #iree_gpu.lowering_config<{promote_operands = ["lhs"]}>}
      ins(%a : tensor<4xf32>) outs(%a : tensor<4xf32>) -> tensor<4xf32>
  return
}

// -----

func.func @f(%a: tensor<4xf32>) {
  // expected-error @below {{must be a list of integers}}
  %r = linalg.copy {lowering_config = #iree_gpu.lowering_config<{promote_operands = 0}>}
      ins(%a : tensor<4xf32>) outs(%a : tensor<4xf32>) -> tensor<4xf32>
  return
}

// -----

func.func @f(%a: tensor<4xf32>) {
  // expected-error @below {{must have an entry for each}}
  %r = linalg.copy {lowering_config = #iree_gpu.lowering_config<{promote_operands = [0], promotion_types = []}>}
      ins(%a : tensor<4xf32>) outs(%a : tensor<4xf32>) -> tensor<4xf32>
  return
}

// -----

func.func @f(%a: tensor<4xf32>) {
  // expected-error @below {{a copy's config must be}}
  %r = linalg.copy {lowering_config = #iree_gpu.lowering_config<{promote_operands = [0], promotion_types = [7]}>}
      ins(%a : tensor<4xf32>) outs(%a : tensor<4xf32>) -> tensor<4xf32>
  return
}
