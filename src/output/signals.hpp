#pragma once

#include <bit>
#include <map>

#include "output/variable_filter.hpp"

namespace saltus {

/// Whether a field is a variable of the model, and not the simulator's or the viewer's.
bool is_variable(const World& world, const Object& object, int field);

/// Numbers the scalars of all variables in order of first appearance, and visits their values.
class Signals {
 public:
  struct Signal {
    std::size_t number;
    std::size_t rank;
    const Object& object;
    int field;
    std::string name;
  };

  /// What is kept for a scalar while its object lives.
  struct Channel {
    std::size_t number;
    /// For the visitor's own use.
    std::optional<Value> last{};
  };

  explicit Signals(VariableFilter filter) : filter_(std::move(filter)) {}

  std::function<void(const Object&)> on_birth;
  std::function<void(const std::string& id)> on_end;
  std::function<void(const Signal&)> on_new_signal;
  /// A vector has lost this element.
  std::function<void(Channel&)> on_vanished;

  /// Calls `visit(channel, scalar)` for each one, after the notices above.
  template <class Visit>
  void scan(const World& world, const Visit& visit) {
    auto followed = objects_.begin();
    for (const auto& [serial, object] : world.objects()) {
      while (followed != objects_.end() && followed->first < serial) followed = end(followed);
      if (followed == objects_.end() || followed->first != serial) followed = begin(world, *object, followed);
      for (FollowedField& field : followed->second.fields) {
        const Value& value = object->fields[field.index];
        if (shape_of(value) != field.shape) renumber(*object, field);
        Channel* const* channel = field.channels.data();
        if (!field.channels.empty()) visit_scalars(value, channel, visit);
      }
      ++followed;
    }
    while (followed != objects_.end()) followed = end(followed);
  }

 private:
  struct FollowedField {
    int index;
    std::uint64_t shape = 0;
    /// For each leaf of the value; null if it is not wanted.
    std::vector<Channel*> channels{};
    std::map<std::string, Channel> by_element{};
  };
  struct FollowedObject {
    std::string id;
    std::vector<FollowedField> fields{};
  };
  using Position = std::map<std::uint64_t, FollowedObject>::iterator;

  template <class Visit>
  static void visit_scalars(const Value& value, Channel* const*& channel, const Visit& visit) {
    if (value.is_vector()) {
      for (const Value& item : value.items()) visit_scalars(item, channel, visit);
    } else if (Channel* const wanted = *channel++) {
      visit(*wanted, value);
    }
  }

  /// A hash of which elements there are, and which of them can be shown.
  static std::uint64_t shape_of(const Value& value) {
    if (!value.is_vector()) return value.is_scalar() || value.is_text() ? 1 : 2;
    std::uint64_t shape = 3;
    for (const Value& item : value.items()) shape = std::rotl(shape + shape_of(item), 29) * 0x9E3779B97F4A7C15;
    return shape;
  }

  Position begin(const World& world, const Object& object, Position before);
  Position end(Position followed);
  void renumber(const Object& object, FollowedField& field);
  void add_channels(const Object& object, FollowedField& field, const Value& value, const std::string& element);

  VariableFilter filter_;
  std::map<std::uint64_t, FollowedObject> objects_;
  std::size_t count_ = 0;
};

}  // namespace saltus
