/// Source locations and the messages reported at them.
///
///   if (bad)
///     return op->emitOpError() << "has rank " << rank;   // reports, and converts to false
#pragma once

#include "opsmith/Support/LLVM.h"

#include <concepts>
#include <string>
#include <vector>

namespace opsmith {

class Context;
struct Constraint;

/// A position in the context's source text, in 32 bits. `Context` makes and decodes them.
class Location {
public:
  /// The unknown location.
  Location() = default;
  explicit Location(uint32_t bits) : bits(bits) {}

  uint32_t getBits() const { return bits; }
  bool isKnown() const { return bits != 0; }
  /// The position `bytes` further on in the same text. Not for an annotated location.
  Location advanced(size_t bytes) const { return Location(bits + static_cast<uint32_t>(bytes)); }
  bool operator==(const Location &) const = default;

private:
  uint32_t bits = 0;
};

enum class Severity : uint8_t { Error, Warning, Remark, Note };

/// The entry in a definition's tables that a verifier error comes from.
struct Cause {
  /// The `Excerpt` of a rule; the `SlotInfo`, `GroupInfo` or `RegionInfo` of a part, the first
  /// group standing for all the arguments of a region; or the `OpInfo` of a declared body.
  const void *entry = nullptr;
  /// The link of the part's constraint that failed; null for an attribute that is missing.
  const Constraint *link = nullptr;
};

struct Diagnostic {
  Severity severity;
  Location location;
  std::string message;
  std::vector<Diagnostic> notes;
  Cause cause = {};
};

/// A diagnostic that is reported when it goes out of scope. Asm/Printer.h adds `<<` for types and
/// attributes.
class PendingDiagnostic {
public:
  PendingDiagnostic(Context &context, Severity severity, Location location, const Twine &text);
  PendingDiagnostic(const PendingDiagnostic &) = delete;
  PendingDiagnostic &operator=(const PendingDiagnostic &) = delete;
  ~PendingDiagnostic();

  const PendingDiagnostic &operator<<(const Twine &text) const;
  const PendingDiagnostic &operator<<(char letter) const { return *this << std::string(1, letter); }
  const PendingDiagnostic &operator<<(StringRef text) const;
  const PendingDiagnostic &operator<<(const char *text) const { return *this << StringRef(text); }
  const PendingDiagnostic &operator<<(const std::string &text) const {
    return *this << StringRef(text);
  }
  const PendingDiagnostic &operator<<(std::integral auto number) const {
    return *this << std::to_string(number);
  }
  const PendingDiagnostic &operator<<(Cause cause) const {
    diagnostic.cause = cause;
    return *this;
  }
  /// Starts a note; text that is added afterwards goes to it.
  const PendingDiagnostic &note(Location location) const;

  /// Lets a function that returns success end with `return emitError(...) << ...`.
  operator bool() const { return false; }

private:
  Context &context;
  mutable Diagnostic diagnostic;
};

PendingDiagnostic emitError(Context &context, Location location);
PendingDiagnostic emitRemark(Context &context, Location location);

} // namespace opsmith
