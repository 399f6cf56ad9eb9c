#pragma once

#include <unordered_map>

#include "world/object.hpp"

namespace saltus {

/// The numbers that a pass takes from the objects' random streams. Each is a term of its stream's state before the
/// pass, so a recording can draw again, and for other objects.
class Draws {
 public:
  struct Stream {
    Object* object;
    RandomStream before;
    Term high;
    Term low;
    Term taken;
  };

  /// The states are constants.
  Draws() = default;
  /// Each state is two inputs of the graph, numbered from `first_input` on.
  Draws(Graph& graph, std::uint32_t first_input) : graph_(&graph), first_input_(first_input) {}

  // The stream moves on only `when` the code that draws is active.
  Term uniform(Object& object, const Term& when);
  Term exponential(Object& object, const Term& when);
  Term normal(Object& object, const Term& when);

  const std::vector<Stream>& streams() const { return streams_; }
  const Term& any_taken() const { return any_taken_; }
  /// Makes the states constants after all.
  void fix() const;

 private:
  Stream& stream_of(Object& object);

  Graph* graph_ = nullptr;
  std::uint32_t first_input_ = 0;
  std::vector<Stream> streams_;
  std::unordered_map<const Object*, std::size_t> positions_;
  Term any_taken_ = 0;
};

}  // namespace saltus
