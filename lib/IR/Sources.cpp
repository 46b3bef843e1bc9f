#include "Sources.h"

#include "llvm/ADT/Twine.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Support/raw_ostream.h"

#include <climits>

using namespace opsmith;

/// Of a longer line, such as that of a large constant, a diagnostic shows only what is near.
constexpr size_t kLongestShownLine = 400;

Location Sources::add(std::unique_ptr<llvm::MemoryBuffer> buffer, unsigned firstLine) {
  uint32_t start = nextStart;
  // The end of a text has a location too.
  size_t size = buffer->getBufferSize();
  nextStart += static_cast<uint32_t>(LocationScale(size).getDistance(size)) + 1;
  sources.push_back({std::move(buffer), start, firstLine});
  return Location(start);
}

bool Sources::contains(StringRef text) const {
  return llvm::any_of(llvm::reverse(sources), [&](const Source &source) {
    return std::less_equal()(source.buffer->getBufferStart(), text.begin()) &&
           std::less_equal()(text.end(), source.buffer->getBufferEnd());
  });
}

Location Sources::stripAnnotation(Location location) const {
  uint32_t bits = location.getBits();
  return (bits & kAnnotatedBit) ? annotations[bits & ~kAnnotatedBit].position : location;
}

Location Sources::annotate(Location location, Attribute annotation) {
  annotations.push_back({stripAnnotation(location), annotation});
  return Location(kAnnotatedBit | static_cast<uint32_t>(annotations.size() - 1));
}

Attribute Sources::getAnnotation(Location location) const {
  uint32_t bits = location.getBits();
  return (bits & kAnnotatedBit) ? annotations[bits & ~kAnnotatedBit].attr : Attribute();
}

SourcePosition Sources::find(Location location, StringRef &line) {
  uint32_t bits = stripAnnotation(location).getBits();
  if (bits == 0)
    return {};
  Source &source = *std::prev(
      llvm::partition_point(sources, [&](const Source &other) { return other.start <= bits; }));
  StringRef text = source.buffer->getBuffer();
  std::vector<size_t> &starts = source.lineStarts;
  if (starts.empty()) {
    starts.push_back(0);
    for (size_t end = text.find('\n'); end != StringRef::npos; end = text.find('\n', end + 1))
      starts.push_back(end + 1);
    starts.push_back(text.size() + 1);
  }
  size_t offset = std::min(LocationScale(text.size()).getOffset(bits - source.start), text.size());
  auto index = static_cast<unsigned>(llvm::upper_bound(starts, offset) - starts.begin() - 1);
  line = text.slice(starts[index], starts[index + 1] - 1);
  return {source.buffer->getBufferIdentifier(), source.firstLine + index,
          static_cast<unsigned>(std::min<size_t>(offset - starts[index] + 1, UINT_MAX))};
}

SourcePosition Sources::getPosition(Location location) {
  StringRef line;
  return find(location, line);
}

void Sources::print(const Diagnostic &diagnostic, raw_ostream &os) {
  using llvm::SourceMgr;
  static constexpr SourceMgr::DiagKind kinds[] = {SourceMgr::DK_Error, SourceMgr::DK_Warning,
                                                  SourceMgr::DK_Remark, SourceMgr::DK_Note};
  SourceMgr::DiagKind kind = kinds[static_cast<size_t>(diagnostic.severity)];
  StringRef line;
  SourcePosition position = find(diagnostic.location, line);
  line.consume_back("\r");
  size_t column = position.column - 1;
  if (position.line == 0) {
    llvm::SMDiagnostic("", kind, diagnostic.message).print(nullptr, os);
  } else if (line.size() <= kLongestShownLine) {
    llvm::SMDiagnostic(SourceMgr(), {}, position.file, static_cast<int>(position.line),
                       static_cast<int>(column), kind, diagnostic.message, line, {})
        .print(nullptr, os);
  } else {
    // With no line number, `SMDiagnostic` prints the message alone.
    std::string place =
        (position.file + ":" + Twine(position.line) + ":" + Twine(position.column)).str();
    llvm::SMDiagnostic(place, kind, diagnostic.message).print(nullptr, os);
    constexpr size_t kReach = 48;
    size_t from = column - std::min(column, kReach);
    os << (from == 0 ? "" : "...") << line.slice(from, column + kReach)
       << (column + kReach < line.size() ? "...\n" : "\n");
    os.indent((from == 0 ? 0 : 3) + column - from) << "^\n";
  }
  for (const Diagnostic &note : diagnostic.notes)
    print(note, os);
}
