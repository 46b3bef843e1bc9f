#include "opsmith/Dialect/All.h"
#include "opsmith/Driver/Run.h"

int main(int argc, char **argv) {
  return opsmith::runMain(argc, argv, opsmith::getShippedDialects());
}
