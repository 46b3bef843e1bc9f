// Calls the launcher of weights.mlir on rows of zeros.
#include "model.h"

#include <stdio.h>
#include <stdlib.h>

static void check(cudaError_t status) {
  if (status == cudaSuccess)
    return;
  fprintf(stderr, "%s\n", cudaGetErrorString(status));
  exit(1);
}

int main() {
  const int64_t rowCount = 1000;
  cudaStream_t stream = nullptr;
  float *x, *y;
  void *workspace;
  check(cudaMalloc(&x, rowCount * 2 * sizeof(float)));
  check(cudaMemset(x, 0, rowCount * 2 * sizeof(float)));

  check(load_weights_main("build/model.safetensors"));
  int64_t shape[2], workspaceBytes;
  check(get_sizes_main(rowCount, shape, &workspaceBytes));
  check(cudaMalloc(&y, shape[0] * shape[1] * sizeof(float)));
  check(cudaMalloc(&workspace, workspaceBytes));
  check(enqueue_main(x, y, rowCount, workspace, workspaceBytes, stream));

  check(cudaStreamSynchronize(stream));
  check(free_weights_main());
}
