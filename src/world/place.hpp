#pragma once

#include <boost/container/small_vector.hpp>
#include <map>

#include "world/object.hpp"

namespace saltus {

/// A field, or an element of one.
struct Place {
  Object* object;
  int field;
  boost::container::small_vector<std::uint32_t, 2> path{};

  const Field& declaration() const { return object->type->fields[field]; }
  /// The same element of another field of the object.
  Place in(int other_field) const { return {object, other_field, path}; }
  /// As in `u''(3)`, without the object's path.
  std::string name() const;
  std::string full_name() const { return object->path.empty() ? name() : object->path + '.' + name(); }

  /// Throws an Error if the field has no such element.
  const Value& value() const;
  void store(Value value) const;
};

/// Finds, among the places that have been added, those that overlap another. Each is added with the condition on which
/// it is in use, and guards see to it that no two that overlap are ever in use together.
class PlaceIndex {
 public:
  /// Returns the number of an overlapping place if both are in use now, and then adds nothing.
  std::optional<std::size_t> add(const Place& place, std::size_t number, const Term& when = 1);
  /// One that is in use now.
  std::optional<std::size_t> find_overlap(const Place& place) const;
  /// Whether any that overlaps is in use.
  Term covers(const Place& place) const;

  template <class Visit>
  void for_each_overlap(const Place& place, const Visit& visit) const {
    for_each_use(place, [&](const Use& use) { visit(use.number); });
  }

 private:
  struct Use {
    std::size_t number;
    Term when;
    /// Whether this or an earlier use of the very same place holds.
    Term so_far;
  };
  struct Entry {
    std::vector<Use> uses;
    std::vector<Entry> elements;
  };

  const Use* present_use(const Place& place) const;

  template <class Visit>
  void for_each_use(const Place& place, const Visit& visit) const {
    for_each_entry(place, [&](const Entry& entry) { std::ranges::for_each(entry.uses, visit); });
  }

  template <class Visit>
  void for_each_entry(const Place& place, const Visit& visit) const {
    const auto root = roots_.find({place.object, place.field});
    if (root == roots_.end()) return;
    const Entry* entry = &root->second;
    for (const std::uint32_t position : place.path) {
      visit(*entry);
      if (position >= entry->elements.size()) return;
      entry = &entry->elements[position];
    }
    visit_all(*entry, visit);
  }

  template <class Visit>
  static void visit_all(const Entry& entry, const Visit& visit) {
    visit(entry);
    for (const Entry& element : entry.elements) visit_all(element, visit);
  }

  std::map<std::pair<const Object*, int>, Entry> roots_;
};

}  // namespace saltus
