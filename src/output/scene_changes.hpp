#pragma once

#include "output/scene.hpp"
#include "world/world.hpp"

namespace saltus {

/// Follows the scene from frame to frame of a trace, and writes only what differs.
class SceneChanges {
 public:
  explicit SceneChanges(std::function<void(const Diagnostic&)> warn) : warn_(std::move(warn)) {}

  /// Appends keys to an open frame, and any mesh lines that must come before it to `declarations`.
  void append(const World& world, std::string& frame, std::string& declarations);

 private:
  struct Drawn {
    std::uint64_t id;
    Shape shape;
    Pose pose;
    std::string content;
  };
  struct Owner {
    std::vector<Drawn> shapes;
    std::uint64_t last_seen = 0;
  };

  void update(const Object& object, const std::vector<Shape>& shapes, Owner& owner, const Program& program,
              std::string& declarations);
  void append_shape(const Object& object, const Drawn& now, const Drawn* before);
  void declare_mesh(const std::string& name, const Object& object, const Program& program, std::string& declarations);
  /// An Error becomes a warning, once for each place.
  template <class Read>
  void read_or_warn(const Read& read);

  std::function<void(const Diagnostic&)> warn_;
  std::map<std::uint64_t, Owner> owners_;
  std::optional<Camera> camera_;
  std::set<std::string> meshes_;
  std::set<std::pair<const Source*, std::uint32_t>> warned_;
  std::uint64_t frames_ = 0;
  std::uint64_t next_id_ = 0;
  std::string changed_;
  std::string removed_;
};

}  // namespace saltus
