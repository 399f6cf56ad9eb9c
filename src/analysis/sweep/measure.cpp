#include "analysis/sweep/measure.hpp"

#include <fmt/core.h>

#include "base/text.hpp"
#include "syntax/parser.hpp"

namespace saltus {
namespace {

using Syntax = syntax::Kind;

/// In the order of Measure::Kind.
constexpr std::string_view kind_names[] = {"final", "min", "max", "mean", "rms", "integral", "settling"};

Error in_measure(const std::string& text, const Error& error) {
  return Error(fmt::format("in the measure `{}`: {}", excerpt(text), error.what()), error.diagnostic.hint);
}

syntax::Node parse_call(const Source& source) {
  Diagnostics faults;
  std::optional<syntax::Node> node = syntax::parse_expression(source, Dialect::Model, faults);
  if (!node) node = syntax::parse_expression(source, Dialect::Class, faults);
  if (!node) throw Error(faults.empty() ? "this is not an expression" : faults[0].message);
  const syntax::Node& call = *node;
  if (call.kind != Syntax::Suffixed || call.size() != 2 || call[1].kind != Syntax::Arguments ||
      call[0].kind != Syntax::Name || std::ranges::count(kind_names, call[0].text) == 0) {
    throw Error("the whole of it must be under final, min, max, mean, rms, integral or settling",
                "write it like max(abs(angle))");
  }
  return call;
}

}  // namespace

Measure::Measure(Program& program, Names& names, const std::string& text)
    : source_(std::make_unique<Source>("", decode_text(text))),
      parsed_(std::make_unique<Source>("", spell_for_parser(source_->text()))) {
  try {
    const syntax::Node call = parse_call(*parsed_);
    const syntax::Node& arguments = call[1];
    kind_ = static_cast<Kind>(std::ranges::find(kind_names, call[0].text) - kind_names);
    if (kind_ == Kind::Settling && arguments.size() == 2) {
      band_ = parse_number(arguments[1].span.text());
      if (!(band_ > 0)) throw Error("the band must be a number above 0");
    } else if (arguments.size() != 1) {
      throw Error(fmt::format("`{}` takes one expression", call[0].text));
    }
    formula_ = std::make_unique<Formula>(program, names, arguments[0]);
  } catch (const Error& error) {
    throw in_measure(source_->text(), error);
  }
}

void Meter::sample(const World& world, double time) {
  try {
    const std::optional<double> value = reader_.read(world, time);
    if (value) add({time, *value});
    after_gap_ = !value;
  } catch (const Error& error) {
    throw in_measure(measure_.text(), error);
  }
}

void Meter::add(Point point) {
  lowest_ = compute(Op::Min, lowest_, point.value);
  highest_ = compute(Op::Max, highest_, point.value);
  if (last_ && !after_gap_ && point.time > last_->time) {
    const auto height = [&](double x) { return measure_.kind_ == Measure::Kind::Rms ? x * x : x; };
    duration_ += point.time - last_->time;
    area_ += (point.time - last_->time) * (height(last_->value) + height(point.value)) / 2;
  }
  if (measure_.kind_ == Measure::Kind::Settling) history_.push_back(point);
  last_ = point;
}

double Meter::settling_time() const {
  const double end = history_.back().value;
  if (!std::isfinite(highest_ - lowest_)) return NAN;
  const double band = measure_.band_.value_or(0.02 * std::max(highest_ - end, end - lowest_));
  for (std::size_t i = history_.size() - 1; i-- > 0;) {
    const auto [time, value] = history_[i];
    if (std::abs(value - end) <= band) continue;
    const double edge = end + std::copysign(band, value - end);
    return std::lerp(time, history_[i + 1].time, (value - edge) / (value - history_[i + 1].value));
  }
  return history_.front().time;
}

std::optional<double> Meter::result() const {
  using enum Measure::Kind;
  if (!last_) return std::nullopt;
  switch (measure_.kind_) {
    case Min: return lowest_;
    case Max: return highest_;
    case Mean: return duration_ > 0 ? area_ / duration_ : last_->value;
    case Rms: return duration_ > 0 ? std::sqrt(area_ / duration_) : std::abs(last_->value);
    case Integral: return area_;
    case Settling: return settling_time();
    default: return last_->value;
  }
}

}  // namespace saltus
