#include "simulate/located/located_events.hpp"

namespace saltus {

std::unique_ptr<Flows> make_located_events(Engine&, DiscreteLoop&, Method) {
  throw Error("the methods Adaptive and Stiff are not available yet");
}

}  // namespace saltus
