/// A custom directive that does not round-trip.
#include "broken/Faulty.h"

#include "opsmith/Asm/Format.h"

using namespace opsmith;

bool broken::parseLossy(FormatParser &p, unsigned slot) { return p.attr(slot); }

void broken::printLossy(FormatPrinter &p, unsigned) { p.text("0"); }
