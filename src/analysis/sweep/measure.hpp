#pragma once

#include "analysis/sweep/formula.hpp"

namespace saltus {

/// One number about a run, such as `max(abs(angle))`.
class Measure {
 public:
  enum class Kind { Final, Min, Max, Mean, Rms, Integral, Settling };

  /// No simulation may be running. Throws an Error.
  Measure(Program& program, Names& names, const std::string& text);

  const std::string& text() const { return source_->text(); }
  bool needs_every_step() const { return kind_ != Kind::Final; }

 private:
  friend class Meter;

  /// The formula's spans point into the second.
  std::unique_ptr<Source> source_, parsed_;
  Kind kind_ = Kind::Final;
  std::unique_ptr<Formula> formula_;
  std::optional<double> band_;
};

/// Takes a measure from the samples of one run, joined by straight lines.
class Meter {
 public:
  explicit Meter(const Measure& measure) : measure_(measure), reader_(*measure.formula_) {}

  /// Throws an Error.
  void sample(const World& world, double time);
  /// Nothing if its variables never existed. A NaN among the samples makes all but `final` NaN.
  std::optional<double> result() const;

 private:
  struct Point {
    double time;
    double value;
  };

  void add(Point point);
  double settling_time() const;

  const Measure& measure_;
  FormulaReader reader_;
  std::optional<Point> last_;
  bool after_gap_ = false;
  double lowest_ = HUGE_VAL;
  double highest_ = -HUGE_VAL;
  double duration_ = 0;
  double area_ = 0;
  /// Only for `settling`, whose band is known at the end.
  std::vector<Point> history_;
};

}  // namespace saltus
