#pragma once

#include "simulate/trace.hpp"
#include "world/pass.hpp"

namespace saltus {

/// Objects whose code can reach each other, and no others. A cluster can therefore flow and jump by itself.
/// Its slots hold its state; the members' fields are a copy that `publish` brings up to date.
struct Cluster {
  /// Awake: taking part in an instant. Settled: at a fixed point. Flowing: a Flows holds newer values than the slots.
  enum class Status { Dissolved, Awake, Settled, Flowing };

  void publish();
  /// Publishes the slots as inputs of a graph.
  void publish(Graph& graph);
  Value value(std::size_t member, int field) const { return layout->value(layout->entry(member, field), slots, known); }
  std::uint32_t position_of(const Object* member) const;

  std::uint32_t index = 0;
  /// Differs between the clusters that have had one index.
  std::uint64_t serial = 0;
  Status status = Status::Dissolved;
  Layout* layout = nullptr;
  std::vector<double> slots{};
  /// The last discrete iteration, and the last check of hypotheses if there are any.
  Trace* last_jump = nullptr;
  Trace* last_check = nullptr;
  /// Whether the last jump turned a zero into the other zero, which is no change but may lead to one after a step.
  bool restless = false;
  /// The values of the decisions of the last jump, and of the step that is being taken.
  std::vector<double> jump_decisions{};
  std::vector<double> step_decisions{};
  /// The assignment of the last jump, for messages.
  const Trace::Act* last_reset = nullptr;

  /// In walk order.
  std::vector<Object*> members{};
  KnownObjects known{};
  std::vector<std::uint32_t> relations{};
  /// The layout that the members' fields have at present, if any.
  const Layout* published_layout = nullptr;
};

/// Divides the world's objects into clusters.
class Clusters {
 public:
  Clusters(World& world, const Rules& rules) : world_(world), rules_(rules) {}

  Cluster& of(const Object& object) { return *pool_[object.cluster]; }
  template <class Visit>
  void for_each(const Visit& visit) {
    for (const auto& cluster : pool_) {
      if (cluster->status != Cluster::Status::Dissolved) visit(*cluster);
    }
  }

  /// Frees its members, whose fields then hold their state. If they do already, `publish` is false.
  void dissolve(Cluster& cluster, bool publish = true);
  void add(Object& newcomer) { loose_.push_back(newcomer.shared_from_this()); }
  /// Gathers the free objects into awake clusters, with every cluster that they reach, and appends those.
  void regroup(std::vector<Cluster*>& awake);
  /// Lets dissolved clusters be used again. No pointer to one may be left.
  void recycle();

  /// The layout of the members' fields as they are now.
  Layout& present_layout(Cluster& cluster);
  Layouts layouts;
  /// Takes a flowing cluster back from whatever holds it, with its slots up to date.
  std::function<void(Cluster&)> recall;

 private:
  template <class Visit>
  void for_each_link(const Object& object, const Visit& visit) const;
  Cluster& form(std::span<Object* const> members);

  World& world_;
  const Rules& rules_;
  std::vector<std::unique_ptr<Cluster>> pool_;
  std::uint64_t formed_ = 0;
  std::vector<std::uint32_t> free_;
  std::vector<std::uint32_t> dissolved_;
  std::vector<std::shared_ptr<Object>> loose_;
};

}  // namespace saltus
