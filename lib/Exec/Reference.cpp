#include "opsmith/Exec/Reference.h"

#include "Differences.h"
#include "ErrorTrap.h"

#include "llvm/Support/Format.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/MathExtras.h"

#include <cfloat>

using namespace opsmith;
using namespace opsmith::exec;

namespace {

/// With perturbations 4 times as large as real errors, these make a false failure about as likely
/// as 1e-10 for each element, if its errors are normally distributed.
constexpr unsigned kMaxSampleCount = 32;
constexpr double kSpreadFactor = 1.5;

/// Above this relative tolerance, a comparison cannot tell a right output from a wrong one.
constexpr double kMaxRelativeTolerance = 0.5;
/// Even so, an output is right if no element is further than this from its center.
constexpr double kMaxRelativeError = 0.25;
/// Random inputs that give a lower relative tolerance than this are not improved on.
constexpr double kGoodRelativeTolerance = 0.02;

/// A perturbed run may take more steps, or never converge.
constexpr uint64_t kSampleStepFactor = 8, kMinSampleSteps = 1 << 20;

/// An element as a number. Infinity counts as the neighbor of the largest finite number, to which a
/// value near overflow may also round.
double toNumber(ElementType type, uint64_t bits) {
  if (!type.isFloat())
    return type.isUnsigned || type.width == 1 ? static_cast<double>(type.zeroExtend(bits))
                                              : static_cast<double>(static_cast<int64_t>(bits));
  constexpr double kOverflow[] = {0, 0x1p16, 0x1p128, 0x1p128, DBL_MAX};
  double value = type.toDouble(bits);
  return std::isinf(value) ? std::copysign(kOverflow[type.kind], value) : value;
}

/// The value that `fraction` of `values` are below, ignoring NaN; 0 if there are none.
double getQuantile(std::vector<double> values, double fraction) {
  std::erase_if(values, [](double value) { return std::isnan(value); });
  if (values.empty())
    return 0;
  auto quantile =
      values.begin() + static_cast<ptrdiff_t>(fraction * static_cast<double>(values.size()));
  std::ranges::nth_element(values, quantile);
  return *quantile;
}

bool areEqual(ElementType type, uint64_t first, uint64_t second, Exactness exactness) {
  if (first == second || !type.isFloat() || exactness == Exactness::Bits)
    return first == second;
  double a = type.toDouble(first), b = type.toDouble(second);
  return a == b || (std::isnan(a) && std::isnan(b));
}

/// Whether `array` is rounded results of which none is finite, or nine in ten are NaN.
bool isNonFinite(const Array &array) {
  if (!array.element.isFloat())
    return false;
  int64_t nanCount = 0, infinityCount = 0, count = array.getNumElements();
  forEachElement(array, [&](size_t, ArrayRef<int64_t> index) {
    if (Scalar scalar = array.load(index); scalar.exactness == Exactness::Approximate) {
      nanCount += std::isnan(array.element.toDouble(scalar.bits));
      infinityCount += std::isinf(array.element.toDouble(scalar.bits));
    }
  });
  return count != 0 && (nanCount + infinityCount == count || nanCount * 10 >= count * 9);
}

/// Whether `output` is several approximate elements that are all equal, as after an underflow.
bool isUniform(const Output &output) {
  const Array &array = output.array;
  if (array.getNumElements() < 2)
    return false;
  uint64_t first = array.load(Shape(array.shape.size())).bits;
  return forEachIndex(array.shape, [&](ArrayRef<int64_t> index) {
    Scalar scalar = array.load(index);
    return scalar.exactness == Exactness::Approximate &&
           areEqual(array.element, scalar.bits, first, scalar.exactness);
  });
}

/// How well a check on one set of random inputs shows mistakes.
struct InputQuality {
  /// As `Reference::estimateSensitivity` gives it.
  double sensitivity = INFINITY;
  int64_t uniformOutputCount = 0;

  bool isFinite() const { return std::isfinite(sensitivity); }
  bool isGood() const { return sensitivity <= kGoodRelativeTolerance && uniformOutputCount == 0; }
  bool isBetterThan(const InputQuality &other) const {
    if (isFinite() && other.isFinite() && uniformOutputCount != other.uniformOutputCount)
      return uniformOutputCount < other.uniformOutputCount;
    return sensitivity < other.sensitivity / 2;
  }
};

} // namespace

/// The elements in which two arrays for one output differ, and that are not accepted yet.
struct Reference::Comparison {
  size_t output;
  std::vector<Difference> differences;
};

std::optional<Outputs> Reference::run(RoundingMode mode, uint64_t seed, uint64_t *stepCount) const {
  InterpreterOptions runOptions = options;
  runOptions.rounding = {mode, seed, options.rounding && options.rounding->approximatesAllOps};
  runOptions.stepCount = stepCount;
  std::optional<std::vector<Array>> arguments = placeArguments(function, inputs);
  auto results = arguments ? interpret(function, *arguments, runOptions) : std::nullopt;
  if (!results)
    return std::nullopt;
  return collectOutputs(getSignature(function), *arguments, *results, /*includesAll=*/true);
}

std::optional<Outputs> Reference::tryRun(RoundingMode mode, uint64_t seed) const {
  std::optional<Outputs> outputs;
  findError(function->getContext(), [&] { outputs = run(mode, seed); });
  auto haveSameShape = [](const Output &a, const Output &b) {
    return a.array.shape == b.array.shape;
  };
  return outputs && llvm::equal(*outputs, asWritten, haveSameShape) ? outputs : std::nullopt;
}

std::optional<Reference> Reference::create(func::FuncOp function, std::vector<Array> inputs,
                                           InterpreterOptions options) {
  Reference reference(function, std::move(inputs), options);
  uint64_t stepCount = 0;
  std::optional<Outputs> outputs = reference.run(RoundingMode::AsWritten, 0, &stepCount);
  if (!outputs)
    return std::nullopt;
  reference.asWritten = std::move(*outputs);
  reference.options.maxSteps =
      llvm::SaturatingMultiplyAdd(stepCount, kSampleStepFactor, kMinSampleSteps);
  return reference;
}

std::optional<Reference> Reference::createRandom(func::FuncOp function, InputFactory makeInputs,
                                                 const InterpreterOptions &options) {
  std::optional<Reference> best;
  std::optional<Diagnostic> failure;
  InputQuality bestQuality;
  for (InputDistribution distribution : kInputDistributions) {
    // Without negative numbers, a function's outputs are more alike, and show fewer mistakes.
    if (bestQuality.isGood() ||
        (bestQuality.isFinite() && distribution > InputDistribution::Scaled))
      break;
    std::optional<Reference> candidate;
    std::optional<Diagnostic> error = findError(function->getContext(), [&] {
      if (std::optional<std::vector<Array>> inputs = makeInputs(distribution))
        candidate = create(function, std::move(*inputs), options);
    });
    // Other data is of no help against these, and they are the error to report.
    bool isFinal =
        error && (error->cause.entry == &kUnsupported || error->cause.entry == &kLimitExceeded);
    if (!failure || isFinal)
      failure = error;
    if (isFinal)
      break;
    if (!candidate)
      continue;
    candidate->distribution = distribution;
    InputQuality quality{candidate->estimateSensitivity(),
                         llvm::count_if(candidate->asWritten, isUniform)};
    if (!best || quality.isBetterThan(bestQuality)) {
      best = std::move(candidate);
      bestQuality = quality;
    }
  }
  if (!best)
    emitError(function->getContext(), failure->location) << failure->message << failure->cause;
  return best;
}

void Reference::extendRanges(Samples &samples, const Outputs &outputs) const {
  samples.ranges.resize(outputs.size());
  for (auto [output, center, ranges] : llvm::zip_equal(outputs, centers, samples.ranges)) {
    if (center.values.empty())
      continue;
    if (ranges.empty())
      for (double value : center.values)
        ranges.push_back({value, value});
    const Array &array = output.array;
    forEachElement(array, [&](size_t element, ArrayRef<int64_t> index) {
      if (!isInitialized(array, index))
        return;
      // These ignore a NaN.
      double value = toNumber(array.element, array.load(index).bits);
      ranges[element] = {std::fmin(ranges[element].low, value),
                         std::fmax(ranges[element].high, value)};
    });
  }
}

Reference::Centers Reference::computeCenters(const Array &exact, const Array &written) const {
  Centers result;
  // Two runs share a buffer only if it is an input that neither has changed.
  if (llvm::any_of(inputs, [&](const Array &input) {
        return input.buffer == exact.buffer && input.buffer == written.buffer;
      }))
    return result;
  std::vector<double> exactMagnitudes, inexactMagnitudes;
  forEachElement(exact, [&](size_t, ArrayRef<int64_t> index) {
    Scalar scalar = exact.load(index);
    bool isExactFloat = exact.element.isFloat() && scalar.exactness != Exactness::Approximate;
    double value = toNumber(exact.element, scalar.bits);
    result.values.push_back(value);
    result.isSignificant.push_back(!isExactFloat);
    if (std::abs(value) > 0)
      (isExactFloat ? exactMagnitudes : inexactMagnitudes).push_back(std::abs(value));
  });
  result.medianMagnitude =
      getQuantile(std::move(inexactMagnitudes.empty() ? exactMagnitudes : inexactMagnitudes), 0.5);
  double median = getQuantile(result.values, 0.5);
  for (auto [element, value] : llvm::enumerate(result.values))
    if (value == median || value == 0)
      result.isSignificant[element] = false;
  return result;
}

void Reference::addSample(Samples &samples) {
  if (centers.empty()) {
    Outputs exact = tryRun(RoundingMode::ExactSums, 0).value_or(asWritten);
    for (auto [output, written] : llvm::zip_equal(exact, asWritten))
      centers.push_back(computeCenters(output.array, written.array));
  }
  // The errors of a sum in its declared type can share a sign, which only the real order shows.
  if (samples.count == 0 && samples.mode == RoundingMode::Perturbed)
    extendRanges(samples, asWritten);
  if (std::optional<Outputs> outputs = tryRun(samples.mode, ++samples.count))
    extendRanges(samples, *outputs);
}

Reference::Range Reference::getAcceptedRange(const Samples &samples, size_t output,
                                             size_t element) const {
  if (samples.ranges.empty() || samples.ranges[output].empty())
    return {NAN, NAN};
  Range range = samples.ranges[output][element];
  double center = centers[output].values[element];
  if (!asWritten[output].array.element.isFloat() || std::isnan(center))
    return range;
  double tolerance = kSpreadFactor * std::max(range.high - center, center - range.low);
  return {center - tolerance, center + tolerance};
}

double Reference::getRelativeDistance(size_t output, size_t element, double distance) const {
  // Some elements are near zero by cancellation, so none counts as less than the median.
  const Centers &center = centers[output];
  return distance > 0
             ? distance / std::max(std::abs(center.values[element]), center.medianMagnitude)
             : 0;
}

double Reference::getRelativeTolerance(const Samples &samples, size_t output) const {
  std::vector<double> tolerances, significantTolerances;
  for (auto [element, center] : llvm::enumerate(centers[output].values)) {
    Range range = getAcceptedRange(samples, output, element);
    tolerances.push_back(
        getRelativeDistance(output, element, std::fmax(range.high - center, center - range.low)));
    if (centers[output].isSignificant[element])
      significantTolerances.push_back(tolerances.back());
  }
  return std::max(getQuantile(std::move(tolerances), 0.9),
                  getQuantile(std::move(significantTolerances), 0.9));
}

double Reference::estimateSensitivity() {
  if (llvm::any_of(asWritten, [](const Output &output) { return isNonFinite(output.array); }))
    return INFINITY;
  bool isExact = true;
  for (const Output &output : asWritten)
    forEachElement(output.array, [&](size_t, ArrayRef<int64_t> index) {
      isExact &= output.array.load(index).exactness != Exactness::Approximate;
    });
  if (isExact)
    return 0;
  addSample(declaredSums);
  double sensitivity = 0;
  for (size_t output = 0; output != asWritten.size(); ++output)
    sensitivity = std::max(sensitivity, getRelativeTolerance(declaredSums, output));
  return std::min(sensitivity, DBL_MAX);
}

size_t Reference::findOutput(StringRef name) const {
  return llvm::find_if(asWritten, [&](const Output &output) { return output.name == name; }) -
         asWritten.begin();
}

std::optional<Mismatch> Reference::checkFinite(StringRef name) const {
  if (inputs.empty() || !isNonFinite(asWritten[findOutput(name)].array))
    return std::nullopt;
  return Mismatch{"the function gives NaN or infinity on these inputs", /*isInconclusive=*/true};
}

void Reference::sampleUntilAccepted(Samples &samples, Comparison &comparison) {
  ElementType type = asWritten[comparison.output].array.element;
  auto isAccepted = [&](const Difference &difference) {
    Range range = getAcceptedRange(samples, comparison.output, difference.element);
    auto isPossible = [&](uint64_t bits) {
      if (areEqual(type, bits, difference.asWritten.bits, difference.asWritten.exactness))
        return true;
      double value = toNumber(type, bits);
      if (std::isnan(value) && difference.asWritten.exactness == Exactness::Approximate)
        return samples.count != 0 &&
               std::isnan(centers[comparison.output].values[difference.element]);
      // Where no run differs, equal numbers are not enough: a `double` does not hold every integer,
      // and exact data keeps its bits.
      bool mayVary = range.low < range.high ||
                     (type.isFloat() && difference.asWritten.exactness == Exactness::Approximate);
      return mayVary && range.low <= value && value <= range.high;
    };
    return difference.actual && isPossible(*difference.actual) && isPossible(difference.expected);
  };
  for (;; addSample(samples)) {
    llvm::erase_if(comparison.differences, isAccepted);
    if (comparison.differences.empty() || samples.count >= kMaxSampleCount)
      return;
  }
}

bool Reference::isConclusive(const Comparison &comparison) {
  size_t output = comparison.output;
  if (getRelativeTolerance(declaredSums, output) <= kMaxRelativeTolerance)
    return true;
  // Sums in a 16-bit type can be too inexact to check. An output that was summed in f32 still can.
  Comparison remaining = comparison;
  sampleUntilAccepted(wideSums, remaining);
  if (!remaining.differences.empty())
    return false;
  ElementType type = asWritten[output].array.element;
  auto isNearCenter = [&](const Difference &difference) {
    return llvm::all_of(std::array{*difference.actual, difference.expected}, [&](uint64_t bits) {
      double error = std::abs(toNumber(type, bits) - centers[output].values[difference.element]);
      return bits == difference.asWritten.bits ||
             getRelativeDistance(output, difference.element, error) <= kMaxRelativeError;
    });
  };
  return getRelativeTolerance(wideSums, output) <= kMaxRelativeTolerance ||
         llvm::all_of(comparison.differences, isNearCenter);
}

std::string Reference::describeComparison(const Comparison &comparison) const {
  const Array &array = asWritten[comparison.output].array;
  Range range =
      getAcceptedRange(declaredSums, comparison.output, comparison.differences.front().element);
  constexpr int kDigits[] = {19, 5, 4, 9, 17};
  int digitCount = kDigits[array.element.kind];
  std::string detail;
  if (range.low < range.high)
    llvm::raw_string_ostream(detail) << llvm::format("; rounding allows %.*g to %.*g", digitCount,
                                                     range.low, digitCount, range.high);
  return describeDifferences(array, comparison.differences, detail);
}

std::optional<Mismatch> Reference::compare(const Output &actual, const Array *expected) {
  Comparison initial{findOutput(actual.name)};
  const Array &written = asWritten[initial.output].array;
  expected = expected ? expected : &written;
  for (const Array *other : {expected, &written})
    if (std::optional<std::string> description = findShapeDifference(*other, actual.array))
      return Mismatch{*description};

  initial.differences = collectDifferences(written, *expected, actual.array);
  llvm::erase_if(initial.differences, [&](const Difference &difference) {
    return difference.actual && areEqual(written.element, *difference.actual, difference.expected,
                                         difference.asWritten.exactness);
  });
  if (initial.differences.empty())
    return std::nullopt;

  Comparison comparison = initial;
  sampleUntilAccepted(declaredSums, comparison);
  if (!comparison.differences.empty())
    return Mismatch{describeComparison(comparison)};
  if (isConclusive(initial))
    return std::nullopt;
  double tolerance = getRelativeTolerance(declaredSums, initial.output);
  return Mismatch{llvm::formatv("on these inputs, the tolerance for rounding is {0:P0} of the "
                                "elements' magnitude, and a check needs at most {1:P0}",
                                tolerance, kMaxRelativeTolerance),
                  /*isInconclusive=*/true};
}
