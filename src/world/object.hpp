#pragma once

#include <map>
#include <memory>

#include "program/program.hpp"
#include "world/random.hpp"

namespace saltus {

struct Object : Identity, std::enable_shared_from_this<Object> {
  static constexpr std::uint32_t no_cluster = ~std::uint32_t{0};

  const Class* type = nullptr;
  /// Empty for Main.
  std::string path;
  /// Counts up in order of creation.
  std::uint64_t serial = 0;
  std::vector<Value> fields;
  /// For each hypothesis of its class.
  std::vector<bool> refuted;

  Object* parent = nullptr;
  /// In the order in which they became children, which is that of their `seniority`.
  std::vector<Object*> children;
  std::uint64_t seniority = 0;
  bool alive = true;
  /// While this is set, a reference to nothing marks a field that has no value yet.
  bool under_construction = true;

  std::uint32_t objects_created = 0;
  /// How often each name has been given to an object that this one created.
  std::map<std::string, int, std::less<>> names_given;
  /// What it counts for against the limit on scalars.
  std::size_t weight = 0;
  LecuyerState acumen_random;
  RandomStream random;
  /// What each `print` showed last.
  std::map<const Expression*, std::string> printed;

  /// The simulation's own notes: which cluster holds it, and the equations that it last flowed under.
  std::uint32_t cluster = no_cluster;
  std::optional<std::vector<const Statement*>> equations;

  Value reference() { return Value::reference(shared_from_this()); }
  /// The variable's name, as in `pend.angle'`.
  std::string name_of(int field) const { return (path.empty() ? "" : path + '.') + type->fields[field].name; }
  /// For messages: "`pend` (Pendulum)" or "Main".
  std::string description() const { return path.empty() ? type->name : '`' + path + "` (" + type->name + ')'; }
};

inline Object* object_in(const Value& reference) { return static_cast<Object*>(reference.identity()); }

}  // namespace saltus
