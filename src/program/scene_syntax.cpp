#include "program/scene_syntax.hpp"

#include <fmt/core.h>

#include <map>

#include "base/text.hpp"

namespace saltus {
namespace {

using Kind = Expression::Kind;
using syntax::Node;
using Resolve = std::function<Expression(const Node&)>;

struct ShapeKind {
  std::string name;
  /// The keys that `size` stands for, with their defaults.
  std::vector<std::pair<std::string, double>> measures;
  std::vector<std::string> other_keys;
};

const std::vector<ShapeKind>& shape_kinds() {
  static const std::vector<ShapeKind> kinds = {
      {"Sphere", {{"radius", 0.2}}, {"size"}},
      {"Box", {{"length", 0.4}, {"width", 0.4}, {"height", 0.4}}, {"size"}},
      {"Cylinder", {{"radius", 0.2}, {"length", 0.4}}, {"size"}},
      {"Cone", {{"radius", 0.2}, {"length", 0.4}}, {"size"}},
      {"Text", {}, {"size", "content"}},
      {"Obj", {}, {"size", "content"}},
      {"Triangle", {}, {"points", "height"}},
  };
  return kinds;
}

Expression number(double value) { return Expression::of(Value::real(value)); }
Expression vector_of(std::vector<Expression> items) { return {Kind::Vector, {}, 0, std::move(items)}; }
Expression triple(double x, double y, double z) { return vector_of({number(x), number(y), number(z)}); }
bool is_pair(const Expression& value) { return value.kind == Kind::Vector && value.operands.size() == 2; }

bool spells(const Expression& value, const Expression& fallback) {
  if (value.kind == Kind::Constant)
    return value.constant.is_number() && value.constant.number() == fallback.constant.number();
  return value.kind == Kind::Vector && std::equal(value.operands.begin(), value.operands.end(),
                                                  fallback.operands.begin(), fallback.operands.end(), spells);
}

/// In `(x, y) + rest` the pair gains a third item, and all of the rest is one operand.
void widen_leading_pair(Expression& value) {
  if (value.kind != Kind::Chain || !is_pair(value.operands[0])) return;
  if (value.functions[0]->name != "+" && value.functions[0]->name != "-") return;
  if (value.operands.size() > 2) {
    Expression rest{Kind::Chain,
                    value.span,
                    0,
                    {value.operands.begin() + 1, value.operands.end()},
                    {value.functions.begin() + 1, value.functions.end()}};
    value.operands.resize(1);
    value.operands.push_back(std::move(rest));
    value.functions.resize(1);
  }
  for (Expression& operand : value.operands) {
    if (is_pair(operand)) operand.operands.push_back(number(0));
  }
}

class ShapeResolver {
 public:
  ShapeResolver(const Node& shape, Symbols& symbols, const Resolve& resolve) : shape_(shape), symbols_(symbols) {
    std::vector<std::string> names;
    for (const ShapeKind& kind : shape_kinds()) {
      names.push_back(kind.name);
      if (kind.name == shape[0].text) kind_ = &kind;
    }
    if (!kind_) throw unknown(shape[0], "kind of shape", names);

    std::vector<std::string> keys = {"center", "color", "rotation", "coordinates", "transparency"};
    keys.insert(keys.end(), kind_->other_keys.begin(), kind_->other_keys.end());
    for (const auto& measure : kind_->measures) keys.push_back(measure.first);
    for (const Node& setting : std::span(shape.children).subspan(1)) {
      const Node& key = setting[0];
      if (std::count(keys.begin(), keys.end(), key.text) == 0) throw unknown(key, "setting of a " + kind_->name, keys);
      Expression value = resolve(setting[2]);
      widen_leading_pair(value);
      given_.emplace(key.text, std::move(value));
    }
  }

  Expression resolve() {
    const bool triangle = kind_->name == "Triangle";
    std::vector<Expression> items = {
        text(kind_->name == "Obj" ? "OBJ" : kind_->name),
        vector_setting("center", triple(0, 0, 0), 2),
        triangle ? vector_setting("points", vector_of({triple(0, 0, 0), triple(1, 0, 0), triple(0, 1, 0)}), 3) : size(),
        vector_setting("color", triple(1, 1, 1), 3),
        vector_setting("rotation", triple(0, 0, 0), 1),
    };
    if (kind_->name == "Text" || kind_->name == "Obj") items.push_back(setting("content", text(" ")));
    items.push_back(setting("coordinates", text("Global")));
    items.push_back(setting("transparency", number(-1)));
    if (triangle) items.push_back(setting("height", number(0.4)));
    return {Kind::Vector, shape_.span, 0, std::move(items)};
  }

 private:
  static Error unknown(const Node& name, const std::string& what, const std::vector<std::string>& known) {
    const std::string guess = did_you_mean(name.text, known);
    return {name.span, fmt::format("`{}` is not a {}", name.text, what),
            guess.empty() ? "there are " + listed(known) : guess};
  }

  Expression text(std::string_view content) {
    return Expression::of(Value::symbol(Value::Kind::String, symbols_, content));
  }

  Expression setting(const std::string& key, const Expression& fallback) const {
    const auto given = given_.find(key);
    return given == given_.end() ? fallback : given->second;
  }

  /// Three items, or `short_form` of them.
  Expression vector_setting(const std::string& key, const Expression& fallback, std::size_t short_form) const {
    Expression value = setting(key, fallback);
    const bool literal_scalar = value.kind == Kind::Constant && value.constant.is_scalar();
    const std::size_t count = literal_scalar ? 1 : value.kind == Kind::Vector ? value.operands.size() : 3;
    if ((count != 3 && count != short_form) || (literal_scalar && !value.constant.is_number())) {
      throw Error(value.span, fmt::format("`{}` needs three {}", key, key == "points" ? "points" : "numbers"));
    }
    return value;
  }

  Expression size() const {
    if (kind_->measures.empty()) return setting("size", number(0.2));
    std::vector<Expression> separate;
    std::vector<Expression> defaults;
    for (const auto& [key, fallback] : kind_->measures) {
      defaults.push_back(number(fallback));
      separate.push_back(setting(key, defaults.back()));
    }
    const auto joined = [](std::vector<Expression> items) {
      return items.size() == 1 ? items[0] : vector_of(std::move(items));
    };
    if (!given_.contains("size")) return joined(separate);

    Expression whole = kind_->name == "Box" ? vector_setting("size", {}, 2) : given_.at("size");
    if (defaults.size() == 2 && is_pair(whole)) std::swap(whole.operands[0], whole.operands[1]);  // (length, radius)
    if (spells(joined(separate), joined(defaults))) return whole;
    if (spells(whole, joined(defaults))) return joined(separate);
    throw Error(whole.span, fmt::format("this {} has both `size` and separate measures", kind_->name),
                "keep one or the other");
  }

  const Node& shape_;
  Symbols& symbols_;
  const ShapeKind* kind_ = nullptr;
  std::map<std::string, Expression> given_;
};

}  // namespace

Expression resolve_scene(const Node& scene, Symbols& symbols, const Resolve& resolve) {
  Expression shapes{Kind::Vector, scene.span};
  for (const Node& shape : scene.children) shapes.operands.push_back(ShapeResolver(shape, symbols, resolve).resolve());
  return shapes.operands.size() == 1 ? std::move(shapes.operands[0]) : shapes;
}

}  // namespace saltus
