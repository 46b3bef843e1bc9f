#include "opsmith/IR/Diagnostics.h"

#include "opsmith/IR/Context.h"

#include "llvm/ADT/Twine.h"

using namespace opsmith;

PendingDiagnostic::PendingDiagnostic(Context &context, Severity severity, Location location,
                                     const Twine &text)
    : context(context), diagnostic{severity, location, text.str(), {}} {}

PendingDiagnostic::~PendingDiagnostic() { context.report(diagnostic); }

const PendingDiagnostic &PendingDiagnostic::operator<<(const Twine &text) const {
  return *this << text.str();
}

const PendingDiagnostic &PendingDiagnostic::operator<<(StringRef text) const {
  (diagnostic.notes.empty() ? diagnostic : diagnostic.notes.back()).message += text;
  return *this;
}

const PendingDiagnostic &PendingDiagnostic::note(Location location) const {
  diagnostic.notes.push_back({Severity::Note, location, "", {}});
  return *this;
}

PendingDiagnostic opsmith::emitError(Context &context, Location location) {
  return {context, Severity::Error, location, ""};
}

PendingDiagnostic opsmith::emitRemark(Context &context, Location location) {
  return {context, Severity::Remark, location, ""};
}
