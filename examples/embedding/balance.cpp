// Balances the rod of cart_pole.acm with a controller that samples it 100 times a second.
#include <cstdio>
#include <saltus/saltus.hpp>

int main(int count, char** words) {
  if (count != 2) {
    std::fputs("usage: balance cart_pole.acm\n", stderr);
    return 2;
  }
  try {
    saltus::Simulator plant(words[1], {.set = {{"angle", 0.3}}, .end_time = 10, .time_step = 0.01});
    std::puts(" time    angle        x    force");
    for (int sample = 0; plant.running(); ++sample) {
      // The gains are from `saltus linearize cart_pole.acm --trim --input force --lqr`.
      const double force =
          32.16 * plant.read("angle") + 6.87 * plant.read("angle'") + plant.read("x") + 2.27 * plant.read("x'");
      plant.write("force", force);
      if (sample % 100 == 0)
        std::printf("%5.2f %8.4f %8.4f %8.4f\n", plant.time(), plant.read("angle"), plant.read("x"), force);
      plant.step();
    }
    std::puts(plant.hypotheses_hold() ? "The rod stayed up." : "The rod fell.");
    return plant.hypotheses_hold() ? 0 : 1;
  } catch (const saltus::SimulatorError& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 2;
  }
}
