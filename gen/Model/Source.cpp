#include "Model/Source.h"

#include "Model/Model.h"

#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/TableGen/Error.h"
#include "llvm/TableGen/Record.h"

using namespace opsmith;
using namespace opsmith::gen;
using llvm::Record;
using llvm::SMLoc;
using llvm::SrcMgr;

/// What has been said already: a mistake in a class shows again in each def that uses it.
static llvm::StringSet<> reported;
static unsigned numErrors = 0;

unsigned gen::countErrors() { return numErrors; }

void gen::forgetErrors() {
  reported.clear();
  numErrors = 0;
}

static SMLoc getStart(const Record &record) {
  return record.getLoc().empty() ? SMLoc() : record.getLoc().front();
}

unsigned gen::getFileOf(const Record &record) {
  return record.getLoc().empty() ? 0 : SrcMgr.FindBufferContainingLoc(record.getLoc().back());
}

/// Drops a string, code block or comment from the front of `text`, or else one character.
static StringRef skipLexeme(StringRef text) {
  if (text.starts_with("//"))
    return text.split('\n').second;
  if (text.consume_front("/*"))
    return text.split("*/").second;
  if (text.consume_front("[{"))
    return text.split("}]").second;
  if (!text.consume_front("\""))
    return text.drop_front();
  while (!text.empty() && !text.consume_front("\""))
    text = text.substr(text.front() == '\\' ? 2 : 1);
  return text;
}

/// The text from a record's name to the end of its body.
static StringRef getText(const Record &record) {
  unsigned file = SrcMgr.FindBufferContainingLoc(getStart(record));
  if (file == 0)
    return {};
  const char *start = getStart(record).getPointer();
  StringRef all(start, SrcMgr.getMemoryBuffer(file)->getBufferEnd() - start);
  StringRef rest = all;
  for (int depth = 0; !rest.empty(); rest = skipLexeme(rest)) {
    depth += rest.front() == '{' ? 1 : rest.front() == '}' ? -1 : 0;
    if ((rest.front() == '}' || rest.front() == ';') && depth <= 0)
      break;
  }
  return all.drop_back(rest.size());
}

static bool isVocabulary(const Record &record) {
  unsigned file = SrcMgr.FindBufferContainingLoc(getStart(record));
  return file != 0 && SrcMgr.getMemoryBuffer(file)->getBufferIdentifier().contains("opsmith/Base/");
}

/// The texts in which something from `origin` may be written, the likeliest first.
static SmallVector<StringRef> getPlaces(const Origin &origin) {
  SmallVector<StringRef> places{getText(*origin.owner)};
  if (size_t start = places[0].find(origin.after); start != 0 && start != StringRef::npos)
    places.insert(places.begin(), places[0].drop_front(start));
  std::vector<const Record *> others = origin.owner->getSuperClasses();
  std::reverse(others.begin(), others.end());
  if (origin.holder) {
    others.push_back(origin.holder);
    llvm::append_range(others, origin.holder->getSuperClasses());
  }
  for (const Record *record : others)
    if (!isVocabulary(*record))
      places.push_back(getText(*record));
  return places;
}

static bool isWordCharacter(char c) { return llvm::isAlnum(c) || c == '_'; }

/// The first place where `word` is not part of a longer one.
static SMLoc findWord(ArrayRef<StringRef> places, StringRef word) {
  if (word.empty())
    return {};
  for (StringRef place : places) {
    for (size_t at = place.find(word); at != StringRef::npos; at = place.find(word, at + 1)) {
      StringRef before = place.take_front(at);
      StringRef after = place.drop_front(at + word.size());
      bool joinsLeft =
          isWordCharacter(word.front()) && !before.empty() && isWordCharacter(before.back());
      bool joinsRight =
          isWordCharacter(word.back()) && !after.empty() && isWordCharacter(after.front());
      if (!joinsLeft && !joinsRight)
        return SMLoc::getFromPointer(place.data() + at);
    }
  }
  return {};
}

static SMLoc findQuoted(ArrayRef<StringRef> places, StringRef name) {
  SMLoc quote = findWord(places, ("\"" + name + "\"").str());
  return quote.isValid() ? SMLoc::getFromPointer(quote.getPointer() + 1) : quote;
}

/// Finds `text[offset]` by ever less of the text around it, as a string may be joined from pieces.
static SMLoc findInText(ArrayRef<StringRef> places, StringRef text, size_t offset) {
  if (text.empty())
    return {};
  for (StringRef place : places)
    if (size_t at = place.find(("\"" + text + "\"").str()); at != StringRef::npos)
      return SMLoc::getFromPointer(place.data() + at + 1 + offset);
  for (size_t reach : {text.size(), size_t{24}, size_t{10}}) {
    size_t back = std::min(offset, reach);
    for (auto [left, right] : {std::pair(back, reach), {0, reach}, {back, 1}}) {
      StringRef window = text.slice(offset - left, offset + right);
      if (window.size() < std::min<size_t>(text.size(), 10))
        continue;
      for (StringRef place : places)
        if (size_t at = place.find(window); at != StringRef::npos)
          return SMLoc::getFromPointer(place.data() + at + left);
    }
  }
  return {};
}

static Excerpt makeExcerpt(SMLoc location, const Record &otherwise, StringRef text) {
  if (!location.isValid())
    location = getStart(otherwise);
  unsigned id = SrcMgr.FindBufferContainingLoc(location);
  StringRef file = SrcMgr.getMemoryBuffer(id)->getBufferIdentifier();
  // Opsmith's own files are named wherever they are installed.
  for (StringRef folder : {"/opsmith/Base/", "/opsmith/Dialect/"})
    if (size_t at = file.rfind(folder); at != StringRef::npos)
      file = file.drop_front(at + 1);
  auto [line, column] = SrcMgr.getLineAndColumn(location, id);
  Excerpt excerpt{file.str(), line, column, text.str()};
  excerpt.isVerbatim = StringRef(location.getPointer(),
                                 SrcMgr.getMemoryBuffer(id)->getBufferEnd() - location.getPointer())
                           .starts_with(text);
  llvm::erase(excerpt.text, '\r');
  return excerpt;
}

Excerpt gen::locateName(const Record &record, StringRef name) {
  return makeExcerpt(record.getLoc().back(), record, name);
}

Excerpt gen::locatePart(const Record &owner, StringRef name) {
  SmallVector<StringRef> places = getPlaces({&owner});
  SMLoc location = findWord(places, (":$" + name).str());
  return makeExcerpt(location.isValid() ? SMLoc::getFromPointer(location.getPointer() + 2)
                                        : findQuoted(places, name),
                     owner, name);
}

Excerpt gen::locateText(const Record &owner, StringRef text) {
  return makeExcerpt(findInText(getPlaces({&owner}), text, 0), owner, text);
}

Excerpt gen::locateRule(const Record &rule, const Origin &origin, StringRef text) {
  static llvm::DenseSet<std::tuple<const Record *, const char *, const Record *>> taken;
  auto take = [&](const char *at) { return taken.insert({origin.owner, at, &rule}).second; };
  auto locate = [&](const char *at) { return makeExcerpt(SMLoc::getFromPointer(at), rule, text); };

  // The record has the position of the first rule that reads as it does, which may be another op's.
  const char *own = getStart(rule).getPointer();
  SmallVector<StringRef> places = getPlaces({origin.holder ? origin.holder : origin.owner});
  auto holdsOwn = [&](StringRef place) { return place.begin() <= own && own < place.end(); };
  if (llvm::any_of(places, holdsOwn) && take(own))
    return locate(own);
  StringRef kind = rule.getDirectSuperClasses().back().first->getName();
  StringRef spelling = StringRef(own).take_until([](char c) { return c == ',' || c == '\n'; });
  // That first rule may be pieced together in a class, while this one is written out. The text
  // of a trait that is made on the spot runs on into its op, whose rules are not the trait's.
  bool isOnTheSpot = origin.holder && origin.holder->isAnonymous();
  std::string written = isOnTheSpot ? "" : (kind + "<\"" + text + "\"").str();
  for (StringRef start : {spelling, StringRef(written)}) {
    if (!rule.isAnonymous() || !start.starts_with(kind))
      continue;
    for (StringRef place : places)
      for (size_t at = place.find(start); at != StringRef::npos; at = place.find(start, at + 1))
        if (place.substr(at).take_front(text.size() + 80).contains(text) && take(place.data() + at))
          return locate(place.data() + at);
  }
  return locate(own);
}

static SMLoc findAnchor(const Origin &origin) {
  SMLoc first = findWord(getPlaces(origin), origin.anchor);
  StringRef own = getText(*origin.owner);
  if (!origin.isSecond || first.getPointer() < own.begin() || first.getPointer() >= own.end())
    return first;
  SMLoc second = findWord(own.drop_front(first.getPointer() + 1 - own.begin()), origin.anchor);
  return second.isValid() ? second : first;
}

static bool isIn(StringRef text, SMLoc location) {
  return text.begin() <= location.getPointer() && location.getPointer() <= text.end();
}

static bool report(SMLoc location, const Origin &origin, const Twine &message,
                   llvm::SourceMgr::DiagKind kind = llvm::SourceMgr::DK_Error) {
  if (!location.isValid())
    location = findAnchor(origin);
  if (!location.isValid())
    location = getStart(*origin.owner);
  numErrors += kind == llvm::SourceMgr::DK_Error ? 1 : 0;
  std::string text = (origin.context + message).str();
  if (!reported.insert(llvm::utohexstr(reinterpret_cast<uintptr_t>(location.getPointer())) + text)
           .second)
    return false;
  if (!origin.owner || !getStart(*origin.owner).isValid() ||
      isIn(getText(*origin.owner), location)) {
    SrcMgr.PrintMessage(location, kind, text);
    return false;
  }
  // A class in another file is likelier to be misused than to be wrong.
  SMLoc own = getStart(*origin.owner);
  bool isForeign = SrcMgr.FindBufferContainingLoc(location) != SrcMgr.FindBufferContainingLoc(own);
  SrcMgr.PrintMessage(isForeign ? own : location, kind, text);
  SrcMgr.PrintMessage(isForeign ? location : own, llvm::SourceMgr::DK_Note,
                      isForeign ? "it comes from here" : "in this definition");
  return false;
}

void gen::warning(const Origin &origin, const Twine &message) {
  report({}, origin, message, llvm::SourceMgr::DK_Warning);
}

std::string gen::quoteCode(StringRef text) {
  SmallVector<StringRef> words;
  llvm::SplitString(text, words);
  return "'" + llvm::join(words, " ") + "'";
}

bool gen::error(const Origin &origin, const Twine &message) { return report({}, origin, message); }

bool gen::errorAtName(const Origin &origin, StringRef name, const Twine &message) {
  return report(findQuoted(getPlaces(origin), name), origin, message);
}

bool gen::error(const SourceText &source, size_t offset, const Twine &message) {
  SmallVector<StringRef> places = getPlaces(source.origin);
  SMLoc location = findInText(places, source.text, offset);
  if (!location.isValid())
    location = findQuoted(places, source.text.substr(offset).take_while(isWordCharacter));
  return report(location, source.origin, message);
}

bool gen::errorInFile(const Twine &message) {
  const char *start = SrcMgr.getMemoryBuffer(SrcMgr.getMainFileID())->getBufferStart();
  return report(SMLoc::getFromPointer(start), {}, message);
}
