#include "opsmith/Dialect/All.h"
#include "opsmith/Driver/Cuda.h"

int main(int argc, char **argv) {
  return opsmith::cudaMain(argc, argv, opsmith::getShippedDialects());
}
