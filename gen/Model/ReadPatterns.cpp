/// Gathers a dialect's declarative rewrites, and checks them against each other.

#include "Model/PatternReader.h"

#include "llvm/ADT/SmallPtrSet.h"

using namespace opsmith;
using namespace opsmith::gen;
using llvm::DagInit;

static constexpr size_t kMaxOrders = 64;

/// Appends `dag` once for each choice of orders of the `either`s in it. Returns false if an
/// `either` does not have two entries, or if there are too many choices.
static bool expandEither(const DagInit *dag, SmallVectorImpl<const DagInit *> &expanded) {
  using Entry = std::pair<const llvm::Init *, const llvm::StringInit *>;
  using Entries = SmallVector<Entry>;
  SmallVector<Entries> lists(1);
  for (auto [arg, name] : llvm::zip_equal(dag->getArgs(), dag->getArgNames())) {
    const auto *inner = llvm::dyn_cast<DagInit>(arg);
    SmallVector<const DagInit *> forms;
    if (inner && !expandEither(inner, forms))
      return false;
    SmallVector<Entries> choices;
    if (!inner)
      choices.push_back({{arg, name}});
    for (const DagInit *form : forms) {
      if (form->getOperator()->getAsString() != "either") {
        choices.push_back({{form, name}});
        continue;
      }
      if (form->getNumArgs() != 2)
        return false;
      Entry a{form->getArg(0), form->getArgName(0)};
      Entry b{form->getArg(1), form->getArgName(1)};
      choices.append({{a, b}, {b, a}});
    }
    if (lists.size() * choices.size() > kMaxOrders)
      return false;
    for (const Entries &list : std::exchange(lists, {}))
      for (const Entries &choice : choices)
        llvm::append_range(lists.emplace_back(list), choice);
  }
  for (const Entries &list : lists)
    expanded.push_back(DagInit::get(dag->getOperator(), dag->getName(), list));
  return true;
}

static void findDialects(const llvm::Init *entry, SmallVectorImpl<const Record *> &dialects) {
  const auto *dag = llvm::dyn_cast<DagInit>(entry);
  if (!dag)
    return;
  if (const Record *head = getRecord(dag->getOperator()); head && head->isSubClassOf("Op"))
    dialects.push_back(head->getValueAsDef("dialect"));
  for (const llvm::Init *arg : dag->getArgs())
    findDialects(arg, dialects);
}

/// It is the last of the main file's dialects whose ops it names or, if it names only others' ops,
/// the dialect of the file that has it.
const Dialect *Reader::findRewriteOwner(const Record &rewrite, ArrayRef<const llvm::Init *> dags,
                                        SmallVector<const Record *> named) const {
  for (const llvm::Init *dag : dags)
    findDialects(dag, named);
  llvm::erase_if(named, [&](const Record *r) { return includedDialects.contains(r); });
  if (named.empty() && getFileOf(rewrite) == kMainFile)
    return current;
  if (named.empty())
    for (const Record *earlier : getDefs("Dialect"))
      if (earlier->getID() < rewrite.getID())
        named.push_back(earlier);
  return named.empty() ? nullptr
                       : dialects.lookup(*llvm::max_element(named, llvm::LessRecordByID()));
}

static bool shadows(const Pattern &earlier, const Pattern &later) {
  return earlier.canDecline ? earlier.demands == later.demands
                            : llvm::includes(later.demands, earlier.demands);
}

static std::string describe(const Record &pattern, StringRef otherwise) {
  return pattern.isAnonymous() ? otherwise.str() : "'" + pattern.getName().str() + "'";
}

/// Whether the patterns that apply to every op of their root's kind lead from `from` to `goal`.
static bool alwaysLeadsTo(const Definition &from, const Definition &goal,
                          llvm::SmallPtrSetImpl<const Definition *> &seen) {
  if (from.patterns.empty() || from.patterns[0].demands.size() > 1 || !seen.insert(&from).second)
    return false;
  return llvm::any_of(from.patterns[0].creations, [&](const Pattern::Creation &creation) {
    return creation.op == &goal || alwaysLeadsTo(*creation.op, goal, seen);
  });
}

void Reader::readPatterns(const Dialect &dialect) {
  llvm::DenseMap<const Definition *, SmallVector<const Record *>> recordsOf;
  for (const Record *record : getDefs("Pattern")) {
    SmallVector<const llvm::Init *> dags(record->getValueAsListInit("results")->getElements());
    dags.push_back(record->getValueAsDag("source"));
    if (findRewriteOwner(*record, dags) != &dialect)
      continue;
    SmallVector<const DagInit *> sources;
    if (!expandEither(record->getValueAsDag("source"), sources)) {
      error({record, nullptr, "either"},
            "'either' takes two operands, and a pattern can have at most 6 of them");
      continue;
    }
    for (const DagInit *source : sources) {
      PatternReader reader(*this, *record);
      if (!reader.read(*source))
        break;
      const Record &head = *getRecord(source->getOperator());
      Definition &root = getDefinition(head);
      SmallVector<const Record *> &earlier = recordsOf[&root];
      // Only the patterns of this dialect, which come last, are compared.
      ArrayRef<Pattern> others = ArrayRef(root.patterns).take_back(earlier.size());
      const auto *shadowing =
          llvm::find_if(others, [&](const Pattern &p) { return shadows(p, reader.pattern); });
      if (shadowing != others.end()) {
        // One order of an `either` may well repeat another.
        const Record &other = *earlier[shadowing - others.begin()];
        if (&other != record && source == sources.front())
          error({record}, describe(*record, "this pattern") + " for " + head.getName() + " (" +
                              root.irName + ") never applies: it is shadowed by " +
                              describe(other, "the one") + " on line " +
                              Twine(locateName(other, "").line) +
                              ", which matches all that it does");
        continue;
      }
      if (root.dialect != &dialect && earlier.empty())
        model.foreignRoots.push_back(&root);
      root.patterns.push_back(std::move(reader.pattern));
      earlier.push_back(record);
      if (llvm::SmallPtrSet<const Definition *, 4> seen;
          earlier.size() == 1 && alwaysLeadsTo(root, root, seen))
        warning({record}, "rewriting '" + root.irName +
                              "' always gives another, so --canonicalize will give up on it");
    }
  }
}
