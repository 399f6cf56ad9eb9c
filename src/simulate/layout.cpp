#include "simulate/layout.hpp"

namespace saltus {
namespace {

class Positions {
 public:
  explicit Positions(const KnownObjects& known) {
    for (const auto& object : known) sorted_.emplace_back(object.get(), sorted_.size());
    std::sort(sorted_.begin(), sorted_.end());
  }

  std::uint32_t of(const Value& reference) const {
    if (!reference.identity()) return Layout::no_object;
    return std::lower_bound(sorted_.begin(), sorted_.end(), std::pair{reference.identity(), 0U})->second;
  }

 private:
  std::vector<std::pair<Identity*, std::uint32_t>> sorted_;
};

void sign(const Value& value, const Positions& positions, std::vector<std::uint32_t>& signature) {
  signature.push_back(static_cast<std::uint32_t>(value.kind()));
  if (value.is_scalar()) return;
  signature.push_back(value.is_compound() ? value.size() : positions.of(value));
  for (std::size_t i = 0; value.is_compound() && i < value.size(); ++i) sign(value[i], positions, signature);
}

void describe(Layout& layout, std::span<Object* const> members, const Positions& positions) {
  for (std::uint32_t member = 0; member < members.size(); ++member) {
    const Object& object = *members[member];
    layout.first_entries.push_back(layout.entries.size());
    layout.has_hypotheses |= std::count(object.refuted.begin(), object.refuted.end(), false) > 0;
    for (int field = 0; field < static_cast<int>(object.fields.size()); ++field) {
      Layout::Entry& entry = layout.entries.emplace_back(Layout::Entry{object.fields[field], member, field});
      entry.first_reference = layout.references.size();
      entry.pattern.change_each_leaf([&](Value& leaf) {
        if (leaf.is_scalar()) return leaf.set_term({});
        layout.references.push_back(positions.of(leaf));
        leaf = Value::reference(nullptr);
      });
    }
  }
  // The same field of like objects lies side by side, so that it can run as a vector.
  std::vector<std::tuple<bool, int, int, Layout::Entry*>> order;
  for (Layout::Entry& entry : layout.entries) {
    const Class& type = *members[entry.member]->type;
    order.emplace_back(type.fields[entry.field].is_display(), type.index, entry.field, &entry);
  }
  std::sort(order.begin(), order.end());
  layout.first_display_slot = layout.slots;
  for (const auto& [display, type, field, entry] : order) {
    entry->first_slot = layout.slots;
    layout.slots += entry->pattern.scalars();
    if (!display) layout.first_display_slot = layout.slots;
  }
}

}  // namespace

const Layout::Entry& Layout::entry_at(std::uint32_t slot) const {
  return *std::find_if(entries.begin(), entries.end(), [&](const Entry& e) {
    return slot - e.first_slot < e.pattern.scalars() && slot >= e.first_slot;
  });
}

Value Layout::value(const Entry& entry, std::span<const double> content, const KnownObjects& known) const {
  Value value = entry.pattern;
  fill(entry, value, known, [&](std::uint32_t slot) { return content[slot]; });
  return value;
}

std::size_t Layouts::Hash::operator()(const Layout::Signature& signature) const {
  std::size_t hash = 0;
  for (const auto* part : {&signature.essential, &signature.display}) {
    for (const std::uint32_t code : *part) hash = hash * 1000003 + code;
  }
  return hash;
}

Layout& Layouts::of(std::span<Object* const> members, const std::vector<std::uint32_t>& relations,
                    const KnownObjects& known) {
  const Positions positions(known);
  scratch_.essential = relations;
  scratch_.display.clear();
  for (const Object* object : members) {
    for (std::size_t field = 0; field < object->fields.size(); ++field) {
      sign(object->fields[field], positions,
           object->type->fields[field].is_display() ? scratch_.display : scratch_.essential);
    }
  }
  const auto [entry, added] = layouts_.try_emplace(scratch_);
  if (added) {
    entry->second.signature = &entry->first;
    describe(entry->second, members, positions);
    weight_ += scratch_.essential.size() + scratch_.display.size();
  }
  return entry->second;
}

}  // namespace saltus
