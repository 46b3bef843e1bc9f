/// The outputs that a function may give on one set of inputs, against which a schedule, a back end
/// or a user's expected result is checked.
///
///   auto reference = Reference::create(function, inputs, {});
///   std::optional<Mismatch> mismatch = reference->compare({"result0", array});
///
/// Reductions, library functions and fastmath ops may round differently from the interpreter. The
/// effect on each output element is measured by running the function with those roundings
/// perturbed, until the outputs in question lie within the spread or a limit of runs is reached.
#pragma once

#include "opsmith/Exec/Call.h"
#include "opsmith/Exec/Check.h"
#include "opsmith/Exec/Interpreter.h"

namespace opsmith::exec {

/// Why an output does not pass.
struct Mismatch {
  /// Such as "element [0, 1] is 7, not 3 (12 of 35 differ)".
  std::string description;
  /// The output may be right, but a wrong one could not be told from it.
  bool isInconclusive = false;
};

class Reference {
public:
  /// Runs `function`, which must stay unchanged while the reference is in use. Returns nothing
  /// after reporting an error. Of `options.rounding`, only `approximatesAllOps` is read.
  static std::optional<Reference> create(func::FuncOp function, std::vector<Array> inputs,
                                         InterpreterOptions options);

  /// Returns an input for each argument, or nothing after reporting an error.
  using InputFactory = function_ref<std::optional<std::vector<Array>>(InputDistribution)>;
  /// The same on random inputs, from the first distribution on which `function` runs and has finite
  /// outputs that are neither uniform nor too sensitive to rounding.
  static std::optional<Reference> createRandom(func::FuncOp function, InputFactory makeInputs,
                                               const InterpreterOptions &options);

  ArrayRef<Array> getInputs() const { return inputs; }
  InputDistribution getDistribution() const { return distribution; }
  /// The results, and then every argument after the call, with each op rounded as it is written.
  ArrayRef<Output> getOutputs() const { return asWritten; }

  /// A mismatch if the output `name` is NaN or infinite throughout, so that matching it shows
  /// nothing about other inputs. A function with no arguments has no other inputs.
  std::optional<Mismatch> checkFinite(StringRef name) const;

  /// Compares `actual` with the output of its name, in which an uninitialized element matches
  /// anything. With `expected`, it compares those two: elements that differ must both be values
  /// that the function may give.
  std::optional<Mismatch> compare(const Output &actual, const Array *expected = nullptr);

private:
  /// The least and the greatest value of an element over the runs so far.
  struct Range {
    double low, high;
  };
  /// Perturbed runs of one mode.
  struct Samples {
    RoundingMode mode;
    unsigned count = 0;
    /// For each output, in row-major order. Empty while every run has given the same values.
    std::vector<std::vector<Range>> ranges;
  };
  /// An output as computed with exact sums and no perturbation.
  struct Centers {
    /// In row-major order. Empty if the output is an unchanged input.
    std::vector<double> values;
    /// Whether each element is neither an exact float, nor zero, nor equal to the median. Those
    /// fill most of a sparse output, and must not hide the tolerance of its other elements.
    std::vector<bool> isSignificant;
    /// The median magnitude of the nonzero values, without exact floats if there are others.
    double medianMagnitude = 0;
  };
  struct Comparison;

  Reference(func::FuncOp function, std::vector<Array> inputs, const InterpreterOptions &options)
      : function(function), inputs(std::move(inputs)), options(options) {}

  std::optional<Outputs> run(RoundingMode mode, uint64_t seed, uint64_t *stepCount = nullptr) const;
  /// As `run`, but reports no error, and gives nothing if the shapes are not those as written.
  std::optional<Outputs> tryRun(RoundingMode mode, uint64_t seed) const;
  size_t findOutput(StringRef name) const;
  Centers computeCenters(const Array &exact, const Array &written) const;
  void addSample(Samples &samples);
  void extendRanges(Samples &samples, const Outputs &outputs) const;
  Range getAcceptedRange(const Samples &samples, size_t output, size_t element) const;
  /// `distance` as a fraction of the magnitude of an element's center.
  double getRelativeDistance(size_t output, size_t element, double distance) const;
  /// The tolerance, relative to the magnitude, that a tenth of the elements of `output` exceed, or
  /// a tenth of its significant elements if that is larger.
  double getRelativeTolerance(const Samples &samples, size_t output) const;
  /// The largest relative tolerance after one sample; infinite if an output is not finite.
  double estimateSensitivity();
  /// Adds samples until `comparison` has no rejected element left, or up to the limit.
  void sampleUntilAccepted(Samples &samples, Comparison &comparison);
  /// Whether the differences, which are all accepted, are shown to be only rounding errors.
  bool isConclusive(const Comparison &comparison);
  std::string describeComparison(const Comparison &comparison) const;

  func::FuncOp function;
  std::vector<Array> inputs;
  InterpreterOptions options;
  InputDistribution distribution = InputDistribution::Unit;
  Outputs asWritten;
  /// For each output. Empty until the first sample.
  std::vector<Centers> centers;
  Samples declaredSums{RoundingMode::Perturbed};
  Samples wideSums{RoundingMode::PerturbedWideSums};
};

} // namespace opsmith::exec
