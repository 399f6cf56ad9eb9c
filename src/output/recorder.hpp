#pragma once

#include "output/observer.hpp"

namespace saltus {

/// Runs a simulation to its end and feeds the observers. Steps that nobody wants to see are taken in one go.
class Recorder : public Listener {
 public:
  /// `every` thins the regular samples to that spacing in time.
  Recorder(std::vector<std::unique_ptr<Observer>> observers, std::optional<double> every)
      : observers_(std::move(observers)), every_(every) {}

  /// The simulation must have this as its listener. It stops early if no output can be written any more.
  void run(Simulation& simulation);
  /// For each output that failed, a message that says what was lost.
  const Diagnostics& losses() const { return losses_; }

  std::function<void(const Diagnostic&)> show_message;
  std::function<void(const std::string&)> show_print;
  /// Called a few times a second.
  std::function<void(const Simulation&)> show_progress;

 private:
  void on_message(const Diagnostic& message) override;
  void on_print(const std::string& line) override;
  double next_time() const override;
  void on_time() override { take_regular_sample(); }
  bool wants_events() const override;
  void before_jump() override;
  void on_event(const Event& event) override;
  void after_jump() override { sample(Sample::AfterJump); }

  bool is_wanted(Sample kind) const;
  void sample(Sample kind);
  void take_regular_sample();
  void look_at_step();
  std::uint64_t next_step(std::uint64_t at_most) const;
  void drop_failed_outputs();

  std::vector<std::unique_ptr<Observer>> observers_;
  std::optional<double> every_;
  Simulation* simulation_ = nullptr;
  double next_regular_time_ = 0;
  Diagnostics losses_;
};

}  // namespace saltus
