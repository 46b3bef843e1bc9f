#include "opsmith/Dialect/All.h"
#include "opsmith/Driver/Opt.h"
#include "opsmith/Exec/CheckRewrites.h"
#include "opsmith/Transforms/Schedule.h"

int main(int argc, char **argv) {
  return opsmith::optMain(argc, argv, opsmith::getShippedDialects(), opsmith::getTransformPasses(),
                          {}, opsmith::exec::checkRewrites);
}
