// RUN: not opsmith-opt %s --pass-pipeline='builtin.module(func.func(bufferize))' 2>&1 | FileCheck %s

func.func @alone(%a: tensor<4xf32>) -> tensor<4xf32> {
  return %a : tensor<4xf32>
}

func.func private @callee(tensor<4xf32>)

func.func @caller(%a: tensor<4xf32>) {
  // CHECK: :[[@LINE+1]]:3: error: cannot bufferize 'func.call': the caller and the callee must be bufferized together
  call @callee(%a) : (tensor<4xf32>) -> ()
  return
}
