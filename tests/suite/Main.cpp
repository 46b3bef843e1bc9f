/// An opt tool with no dialects but builtin and those of the suite's tests.
#include "Sound.h"
#include "broken/Faulty.h"
#include "dead/Faulty.h"
#include "stale/Faulty.h"

#include "opsmith/Driver/Opt.h"

int main(int argc, char **argv) {
  return opsmith::optMain(
      argc, argv,
      {&sound::soundDialect, &dead::deadDialect, &broken::brokenDialect, &stale::staleDialect}, {},
      {&sound::soundDialect});
}
