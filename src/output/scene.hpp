#pragma once

#include <array>

#include "world/object.hpp"

namespace saltus {

using Triple = std::array<double, 3>;

/// One shape of a `_3D` field, with its numbers as the model gave them.
struct Shape {
  enum class Kind { Sphere, Box, Cylinder, Cone, Text, Obj, Triangle };

  Kind kind = Kind::Sphere;
  Triple center{};
  /// Sphere: radius. Box: extents. Cylinder and Cone: radius, length. Text and Obj: scale. Triangle: height.
  Triple size{};
  Triple color{};
  Triple rotation{};
  /// Of Text and Obj.
  Value content{};
  std::array<Triple, 3> points{};
  double opacity = 1;
  bool fixed_to_camera = false;
};

const char* name_of(Shape::Kind kind);

/// Throws an Error if the object's `_3D` is malformed.
std::vector<Shape> shapes_of(const Object& object);
/// What a Text shows, or the file that an Obj names.
std::string content_text(const Shape& shape, Dialect dialect);

/// A shape in the one convention of traces: a unit shape, scaled, then turned, then moved.
struct Pose {
  Triple size;
  /// The quaternion (x, y, z, w).
  std::array<double, 4> rotation;
};
Pose pose_of(const Shape& shape, Dialect dialect);

struct Camera {
  Triple position;
  Triple target;
  Triple up;
  bool operator==(const Camera&) const = default;
};
/// From `_3DView`, if the object has one that is not empty. Throws an Error if it is malformed.
std::optional<Camera> camera_of(const Object& object);

}  // namespace saltus
