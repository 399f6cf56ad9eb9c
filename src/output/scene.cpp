#include "output/scene.hpp"

#include <fmt/core.h>

#include <boost/math/quaternion.hpp>
#include <numbers>

#include "base/text.hpp"

namespace saltus {
namespace {

using Kind = Shape::Kind;
using Quaternion = boost::math::quaternion<double>;

constexpr const char* kind_names[] = {"Sphere", "Box", "Cylinder", "Cone", "Text", "Obj", "Triangle"};

Error malformed(std::string_view part, std::string_view wanted, const Value& value) {
  return Error(fmt::format("{} must be {}, but it is {}", part, wanted, describe(value)));
}

/// From `fewest` to `most` numbers, with the rest left as in `result`. One number may stand for itself.
Triple numbers(const Value& value, std::string_view part, std::size_t fewest, std::size_t most, Triple result = {}) {
  std::size_t count = 0;
  const bool numeric = value.all_leaves([&](const Value& leaf) {
    if (count < most) result[count] = leaf.number();
    ++count;
    return leaf.is_number();
  });
  if (!numeric || count < fewest || count > most)
    throw malformed(part, most == 1 ? "a number" : counted(most, "number"), value);
  return result;
}

Kind kind_named(const Value& name) {
  for (std::size_t i = 0; name.is_text() && i < std::size(kind_names); ++i) {
    if (equal_ignoring_case(name.text(), kind_names[i])) return static_cast<Kind>(i);
  }
  throw malformed("a shape's kind", "Sphere, Box, Cylinder, Cone, Text or OBJ", name);
}

/// What follows the rotation: in a class an optional sixth item, and in a model all that the resolver puts there.
void read_extras(Shape& shape, std::span<const Value> extras, Dialect dialect) {
  if (shape.kind == Kind::Text || shape.kind == Kind::Obj) {
    if (extras.empty() || extras[0].is_vector())
      throw Error(fmt::format("a shape of kind {} needs a string or a number as its content", name_of(shape.kind)));
    shape.content = extras[0];
    extras = extras.subspan(1);
  }
  if (dialect == Dialect::Class || extras.size() < 2) {
    if (!extras.empty() && extras[0].is_text() && extras[0].text() == "transparent") shape.opacity = 0.1;
    return;
  }
  shape.fixed_to_camera = extras[0].is_text() && equal_ignoring_case(extras[0].text(), "Camera");
  if (!shape.fixed_to_camera && !(extras[0].is_text() && equal_ignoring_case(extras[0].text(), "Global"))) {
    throw malformed("a shape's coordinates", "\"Global\" or \"Camera\"", extras[0]);
  }
  shape.opacity = 1 - std::clamp(numbers(extras[1], "a shape's transparency", 1, 1)[0], 0.0, 1.0);
  if (shape.kind == Kind::Triangle) shape.size = numbers(extras.back(), "a triangle's height", 1, 1);
}

Shape read_shape(const Value& value, Dialect dialect) {
  if (!value.is_vector() || value.size() < 5)
    throw malformed("a shape", "its kind, center, size, color and rotation", value);
  Shape shape{kind_named(value[0]), numbers(value[1], "a shape's center", 2, 3)};
  shape.color = numbers(value[3], "a shape's color", 3, 3);
  shape.rotation =
      value[4].is_number() ? Triple{0, 0, value[4].number()} : numbers(value[4], "a shape's rotation", 3, 3);
  const Value& size = value[2];
  if (shape.kind == Kind::Triangle) {
    if (!size.is_vector() || size.size() != 3) throw malformed("a triangle's points", "3 points", size);
    for (std::size_t i = 0; i < 3; ++i) shape.points[i] = numbers(size[i], "a triangle's point", 2, 3);
  } else if (shape.kind == Kind::Box) {
    shape.size = numbers(size, "a box's size", 2, 3, {0, 0, 0.001});
  } else {
    const std::size_t count = shape.kind == Kind::Cylinder || shape.kind == Kind::Cone ? 2 : 1;
    shape.size = numbers(size, "a shape's size", count, count);
  }
  if (dialect == Dialect::Class && shape.kind <= Kind::Cone) {
    for (double& extent : shape.size) extent = std::abs(extent);
  }
  read_extras(shape, std::span(value.items()).subspan(5), dialect);
  return shape;
}

Quaternion turn(int axis, double angle) {
  const double sine = std::sin(angle / 2);
  return Quaternion(std::cos(angle / 2), axis == 0 ? sine : 0, axis == 1 ? sine : 0, axis == 2 ? sine : 0);
}

Triple turned(const Quaternion& rotation, const Triple& v) {
  const Quaternion result = rotation * Quaternion(0, v[0], v[1], v[2]) * conj(rotation);
  return {result.R_component_2(), result.R_component_3(), result.R_component_4()};
}

/// Runs `read` on a display field, if the object has it and it is not empty.
template <class Read>
void read_display(const Object& object, std::string_view name, const Read& read) {
  const int field = object.type->find(name);
  if (field == no_field || (object.fields[field].is_vector() && object.fields[field].size() == 0)) return;
  try {
    read(object.fields[field]);
  } catch (const Error& error) {
    throw Error(object.type->fields[field].span,
                fmt::format("`{}` of {} cannot be drawn: {}", name, object.description(), error.what()));
  }
}

}  // namespace

const char* name_of(Kind kind) { return kind_names[static_cast<int>(kind)]; }

std::vector<Shape> shapes_of(const Object& object) {
  std::vector<Shape> shapes;
  read_display(object, "_3D", [&](const Value& scene) {
    const bool several = scene.is_vector() && scene[0].is_vector();
    for (const Value& shape : several ? std::span(scene.items()) : std::span(&scene, 1))
      shapes.push_back(read_shape(shape, object.type->dialect));
  });
  return shapes;
}

std::string content_text(const Shape& shape, Dialect dialect) {
  if (shape.content.is_text()) return shape.content.text();
  return to_text(dialect == Dialect::Class && shape.content.is_number() ? Value::integer(shape.content.term())
                                                                        : shape.content);
}

Pose pose_of(const Shape& shape, Dialect dialect) {
  constexpr double thinnest = 0.001;
  constexpr double mesh_units = 132;  // of a model's Obj, per unit of its size
  const bool modern = dialect == Dialect::Model;
  const auto [a, b, c] = shape.size;
  Triple size{a, a, a};
  if (shape.kind == Kind::Sphere) size = {2 * a, 2 * a, 2 * a};
  if (shape.kind == Kind::Box) size = {a, b, c};
  if (shape.kind == Kind::Cylinder || shape.kind == Kind::Cone) size = {2 * a, b, 2 * a};
  if (shape.kind == Kind::Triangle) size = {1, 1, a};
  for (double& extent : size)
    extent = (extent == 0 ? thinnest : std::abs(extent)) / (shape.kind == Kind::Obj && modern ? mesh_units : 1);

  Quaternion q = turn(2, shape.rotation[2]) * turn(1, modern ? shape.rotation[1] : -shape.rotation[1]) *
                 turn(0, shape.rotation[0]);
  if (shape.kind == Kind::Text && modern) q *= turn(0, std::numbers::pi / 2);
  return {size, {q.R_component_2(), q.R_component_3(), q.R_component_4(), q.R_component_1()}};
}

std::optional<Camera> camera_of(const Object& object) {
  std::optional<Camera> camera;
  if (object.type->dialect == Dialect::Class && object.parent) return camera;
  read_display(object, "_3DView", [&](const Value& view) {
    if (!view.is_vector() || view.size() != 2) throw malformed("a view", "two vectors of 3 numbers", view);
    const Triple position = numbers(view[0], "the camera's position", 3, 3);
    const Triple aim = numbers(view[1], "the camera's aim", 3, 3);
    camera = {position, aim, {0, 0, 1}};
    if (object.type->dialect == Dialect::Model) return;
    const Quaternion rotation = turn(2, aim[2]) * turn(0, aim[0]) * turn(1, -aim[1]);
    const Triple ahead = turned(rotation, {0, std::max(1.0, std::hypot(position[0], position[1], position[2])), 0});
    camera = {position,
              {position[0] + ahead[0], position[1] + ahead[1], position[2] + ahead[2]},
              turned(rotation, {0, 0, 1})};
  });
  return camera;
}

}  // namespace saltus
