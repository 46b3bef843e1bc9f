#include "opsmith/Exec/CheckRewrites.h"

#include "ErrorTrap.h"

#include "opsmith/Asm/Printer.h"
#include "opsmith/Exec/Reference.h"
#include "opsmith/IR/Builder.h"
#include "opsmith/IR/Context.h"
#include "opsmith/IR/Mapping.h"
#include "opsmith/IR/SymbolTable.h"
#include "opsmith/Verify/Verifier.h"

#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/ADT/StringSet.h"

using namespace opsmith;
using namespace opsmith::exec;

namespace {

/// Padding, copies and scalar loops take more steps than the ops that they came from.
constexpr uint64_t kStepGrowth = 100;
/// A size that can be split evenly, which `kRandomDynamicSize` cannot.
constexpr int64_t kRoundSize = 16;
constexpr StringLiteral kMaxStepsFlag = "--check-max-steps";
constexpr size_t kMaxSizesTried = 6;
/// A function that calls many would run them all again after each step on one. After this many such
/// runs, it waits for the end of the pass.
constexpr unsigned kMaxRunsAsCaller = 32;

/// Such as "@kernels::@main". An unnamed table counts by its place in the source.
std::string getPath(Operation *op, Operation *root) {
  StringAttr name = getSymbolName(op);
  std::string own = name ? "@" + name.getValue().str() : "";
  if (!name && op != root)
    own = "#" + std::to_string(op->getLocation().getBits());
  if (op == root || op->getParentOp() == root)
    return own;
  return getPath(op->getParentOp(), root) + "::" + own;
}

bool isPublic(func::FuncOp function) {
  return !function.getSymVisibilityAttr() || function.getSymVisibility() == "public";
}

/// Visits the functions with bodies that are inside `op`, or that hold it.
bool forEachFunction(Operation *op, function_ref<bool(func::FuncOp)> visit) {
  if (auto enclosing = op->getParentOfType<func::FuncOp>())
    return visit(enclosing);
  return op->walk([&](Operation *inner) {
    auto function = inner->as<func::FuncOp>();
    if (!function)
      return WalkResult::Advance;
    return function.getBody().empty() || visit(function) ? WalkResult::SkipRegions
                                                         : WalkResult::Stop;
  });
}

/// One way to make up a function's inputs.
struct Attempt {
  int64_t dynamicSize;
  /// The value of every argument that is an index; random if there is none.
  std::optional<int64_t> index;
};

/// Dynamic sizes may have to agree with a static one, and indices to stay in bounds.
SmallVector<Attempt> getAttempts(FunctionType signature) {
  SmallVector<int64_t> sizes = {kRandomDynamicSize};
  if (llvm::any_of(signature.getInputs(), [](Type type) {
        return type.is<ShapedType>() && !type.as<ShapedType>().hasStaticShape();
      })) {
    sizes.push_back(kRoundSize);
    for (Type type : signature.getChildren<Type>())
      if (auto shaped = type.as<ShapedType>(); shaped && shaped.hasRank())
        for (int64_t size : shaped.getShape())
          if (!isDynamic(size) && sizes.size() < kMaxSizesTried && !llvm::is_contained(sizes, size))
            sizes.push_back(size);
  }
  SmallVector<Attempt> attempts;
  for (int64_t size : sizes)
    attempts.push_back({size});
  if (llvm::any_of(signature.getInputs(), [](Type type) { return type.isIndex(); }))
    for (int64_t index : {1, 0})
      attempts.push_back({kRandomDynamicSize, index});
  return attempts;
}

/// What a function did before any rewrite.
struct Record {
  FunctionType signature;
  Reference reference;
  /// The numbers of the results that are still returned, and of those that are now arguments.
  SmallVector<unsigned, 2> returned;
  SmallVector<unsigned, 2> passed;
  /// Whether a rewrite has brought in what the interpreter does not support.
  bool isBeyondReach = false;

  const Array &getResult(unsigned index) const { return reference.getOutputs()[index].array; }

  /// Follows a change to `now`. Returns false if its values cannot stand for the recorded ones.
  bool follow(FunctionType now) {
    if (now.getResults().size() != returned.size()) {
      auto hasMoved = [&](unsigned result) {
        return now.getResults().empty() || signature.getResults()[result].is<TensorType>();
      };
      llvm::copy_if(returned, std::back_inserter(passed), hasMoved);
      llvm::erase_if(returned, hasMoved);
    }
    SmallVector<const Array *> values(llvm::make_pointer_range(reference.getInputs()));
    for (unsigned result : llvm::concat<unsigned>(passed, returned))
      values.push_back(&getResult(result));
    return now.getResults().size() == returned.size() &&
           llvm::equal(now.getChildren<Type>(), values, [](Type type, const Array *value) {
             return isRunnable(type) && fitsShape(type, value->shape) &&
                    ElementType::of(type)->getName() == value->element.getName();
           });
  }
};

/// A function as it was last seen.
struct Subject {
  func::FuncOp function;
  FunctionType signature;
  std::string text;
  /// Nothing if it could not be run.
  std::optional<Record> record;
  /// The functions that name it, or once did.
  llvm::SmallSetVector<Subject *, 2> callers;
  unsigned numRunsAsCaller = 0;
};
using Subjects = llvm::SetVector<Subject *>;

class Checker final : public RewriteChecker {
public:
  Checker(Operation *root, const CheckOptions &options)
      : root(root), context(root->getContext()), options(options) {
    // A reference may run its function again after the rewrites have changed it.
    Operation *top = root;
    while (top->getParentOp())
      top = top->getParentOp();
    Mapping copies;
    Builder(context).clone(top, copies);
    forEachFunction(root, [&](func::FuncOp function) {
      update(function);
      subjects[getPath(function, root)].record =
          record(func::FuncOp(copies.lookup(function.getBody().front())->getParentOp()));
      if (isPublic(function))
        publicFunctions.emplace_back(getPath(function, root), function->getLocation());
      return true;
    });
  }

  bool check(ArrayRef<Operation *> ops, const Twine &changeName, Location location) override {
    if (!verifyInPlace(ops)) {
      ops = root;
      symbols = {};
      if (std::optional<Diagnostic> error = findError(context, [&] { verify(root); }))
        return (emitError(context, location.isKnown() ? location : error->location)
                << changeName << " leaves invalid IR")
                   .note(error->location)
               << error->message;
    }
    llvm::StringSet<> seen;
    Subjects due;
    for (Operation *op : ops)
      forEachFunction(op, [&](func::FuncOp function) {
        seen.insert(getPath(function, root));
        if (Subject *changed = update(function))
          due.insert(changed);
        return true;
      });
    addCallers(due, /*isStep=*/location.isKnown());
    for (Subject *subject : due) {
      func::FuncOp function = subject->function;
      if (subject->record && !function->isErased() &&
          !compare(*subject, changeName, location.isKnown() ? location : function->getLocation()))
        return false;
    }
    if (!llvm::is_contained(ops, root))
      return true;
    for (const auto &[path, origin] : publicFunctions)
      if (!seen.contains(path))
        return emitError(context, location.isKnown() ? location : origin)
               << changeName << " removes the public function " << path;
    return true;
  }

private:
  /// Whether `ops` are known functions that verify, so that the rest of the module needs no
  /// reading.
  bool verifyInPlace(ArrayRef<Operation *> ops) {
    return llvm::all_of(ops, [&](Operation *op) {
      auto found =
          op != root && op->is<func::FuncOp>() ? subjects.find(getPath(op, root)) : subjects.end();
      if (found == subjects.end() || found->second.function != op)
        return false;
      auto isValid = [&](Operation *function) {
        return function->isErased() || !findError(context, [&] { verify(function, symbols); });
      };
      const Subject &subject = found->second;
      return isValid(op) && (getSignature(subject.function) == subject.signature ||
                             llvm::all_of(subject.callers, [&](Subject *caller) {
                               return isValid(caller->function);
                             }));
    });
  }

  /// Returns the function's subject if it has changed since it was last seen.
  Subject *update(func::FuncOp function) {
    Subject &subject = subjects[getPath(function, root)];
    subject.function = function;
    std::string text = toString(function, {.generic = true});
    if (text == subject.text)
      return nullptr;
    subject.text = std::move(text);
    subject.signature = getSignature(function);
    function->walkPostOrder([&](Operation *op) {
      for (Attribute attr : op->getSlots())
        if (Operation *callee =
                attr.is<SymbolRefAttr>() ? symbols.lookup(op, attr.as<SymbolRefAttr>()) : nullptr;
            callee && root->contains(callee))
          subjects[getPath(callee, root)].callers.insert(&subject);
    });
    return &subject;
  }

  /// Adds the functions that reach those in `due`, and at the end of a pass those that have waited.
  void addCallers(Subjects &due, bool isStep) {
    if (!isStep)
      due.insert_range(waiting.takeVector());
    for (size_t i = 0; i != due.size(); ++i) {
      // Only its callers can show what a step did to a function that does not run by itself.
      bool mayWait = isStep && due[i]->record;
      for (Subject *caller : due[i]->callers)
        if (mayWait && caller->numRunsAsCaller >= kMaxRunsAsCaller)
          waiting.insert(caller);
        else
          caller->numRunsAsCaller += due.insert(caller);
    }
  }

  /// Returns nothing, after a remark, if `function` cannot be run.
  std::optional<Record> record(func::FuncOp function) {
    std::optional<Diagnostic> firstError;
    for (Attempt attempt : getAttempts(getSignature(function))) {
      std::optional<Reference> reference;
      std::optional<Diagnostic> error = findError(context, [&] {
        reference = Reference::createRandom(function,
                                            [&](InputDistribution distribution) {
                                              return makeInputs(function, attempt, distribution);
                                            },
                                            {.maxSteps = options.maxSteps,
                                             .symbols = &originalSymbols,
                                             .maxStepsFlag = kMaxStepsFlag});
      });
      firstError = firstError ? firstError : error;
      if (!reference)
        continue;
      Record record{getSignature(function), std::move(*reference)};
      llvm::append_range(record.returned,
                         llvm::seq<unsigned>(record.signature.getResults().size()));
      return record;
    }
    (emitRemark(context, function->getLocation())
     << "rewrites of @" << function.getSymName() << " are not checked: it cannot be run")
            .note(firstError->location)
        << firstError->message;
    return std::nullopt;
  }

  std::optional<std::vector<Array>> makeInputs(func::FuncOp function, Attempt attempt,
                                               InputDistribution distribution) const {
    FunctionType signature = getSignature(function);
    for (Type type : signature.getChildren<Type>())
      if (!isRunnable(type)) {
        function->emitError() << "the interpreter does not support the type " << type
                              << Cause{&kUnsupported};
        return std::nullopt;
      }
    std::vector<Array> inputs;
    // An element that is made counts as a step here too.
    for (auto [i, type] : llvm::enumerate(signature.getInputs())) {
      uint64_t bytes =
          llvm::SaturatingMultiply<uint64_t>(options.maxSteps, ElementType::of(type)->bytes);
      uint64_t remainingBytes = InterpreterOptions().maxMemory;
      remainingBytes -= std::min(remainingBytes, Buffer::getLiveBytes());
      std::optional<Array> input =
          makeRandom(type, (uint64_t(options.seed) << 32) + i, std::min(bytes, remainingBytes),
                     {distribution, static_cast<unsigned>(i), attempt.dynamicSize});
      if (!input) {
        PendingDiagnostic error = function->emitError();
        error << "argument " << i << " is past the interpreter's limits: " << type;
        if (bytes <= remainingBytes)
          error << " has more than " << options.maxSteps << " elements (" << kMaxStepsFlag << ")";
        else
          error << " takes more than the " << remainingBytes << " bytes that are left";
        error << Cause{&kLimitExceeded};
        return std::nullopt;
      }
      if (attempt.index && type.isIndex())
        input->store({}, {static_cast<uint64_t>(*attempt.index)});
      inputs.push_back(*input);
    }
    return inputs;
  }

  /// Runs the function again, and puts its outputs where the record has them.
  bool rerun(func::FuncOp function, const Record &record, std::vector<Array> &arguments,
             std::vector<Array> &results) {
    std::vector<Array> inputs = record.reference.getInputs();
    size_t inputCount = inputs.size();
    for (unsigned result : record.passed) {
      const Array &like = record.getResult(result);
      std::optional<Array> output =
          Array::create(like.element, like.shape, Buffer::Contents::Uninitialized);
      if (!output)
        return function->emitError() << "result " << result << " does not fit in memory";
      inputs.push_back(*output);
    }
    std::optional<std::vector<Array>> placed = placeArguments(function, inputs);
    uint64_t maxSteps = std::max(InterpreterOptions().maxSteps,
                                 llvm::SaturatingMultiply(options.maxSteps, kStepGrowth));
    auto returned =
        placed
            ? interpret(function, *placed,
                        {.maxSteps = maxSteps, .symbols = &symbols, .maxStepsFlag = kMaxStepsFlag})
            : std::nullopt;
    if (!returned)
      return false;
    arguments = std::move(*placed);
    results.resize(record.signature.getResults().size());
    for (auto [result, array] : llvm::zip_equal(record.returned, *returned))
      results[result] = array;
    for (auto [position, result] : llvm::enumerate(record.passed))
      results[result] = arguments[inputCount + position];
    arguments.resize(inputCount);
    return true;
  }

  bool compare(Subject &subject, const Twine &changeName, Location location) {
    func::FuncOp function = subject.function;
    Record &record = *subject.record;
    StringRef name = function.getSymName();
    FunctionType signature = getSignature(function);
    if (!record.follow(signature))
      return emitError(context, location) << changeName << " changes the type of @" << name
                                          << " from " << record.signature << " to " << signature;
    std::vector<Array> arguments, results;
    auto error = findError(context, [&] { rerun(function, record, arguments, results); });
    if (error && error->cause.entry == &kUnsupported) {
      if (!std::exchange(record.isBeyondReach, true))
        (emitRemark(context, location)
         << "rewrites of @" << name << " are not checked from " << changeName << " on")
                .note(error->location)
            << error->message;
      return true;
    }
    if (error)
      return (emitError(context, location) << changeName << " makes @" << name << " fail")
                 .note(error->location)
             << error->message;

    // A tensor that has become a memref is an output now, and must be as it was.
    FunctionType outputs =
        FunctionType::get(context, signature.getInputs().take_front(arguments.size()), {});
    for (const Output &output : collectOutputs(outputs, arguments, results)) {
      std::optional<Mismatch> mismatch = record.reference.compare(output);
      // Callers pass a private function the values that it is written for, and are checked too.
      if (!mismatch && (isPublic(function) || subject.callers.empty()))
        mismatch = record.reference.checkFinite(output.name);
      if (mismatch && mismatch->isInconclusive)
        return emitError(context, location)
               << "cannot tell whether " << changeName << " keeps " << output.name << " of @"
               << name << ": " << mismatch->description;
      if (mismatch)
        return emitError(context, location)
               << changeName << " changes the outputs of @" << name << ": in " << output.name
               << ", " << mismatch->description;
    }
    return true;
  }

  Operation *root;
  Context &context;
  CheckOptions options;
  /// Made anew whenever more than the bodies of functions may have changed.
  SymbolTables symbols;
  /// For the copy of the module that the records run.
  SymbolTables originalSymbols;
  llvm::StringMap<Subject> subjects;
  Subjects waiting;
  std::vector<std::pair<std::string, Location>> publicFunctions;
};

} // namespace

std::unique_ptr<RewriteChecker> exec::checkRewrites(Operation *root, const CheckOptions &options) {
  return std::make_unique<Checker>(root, options);
}
