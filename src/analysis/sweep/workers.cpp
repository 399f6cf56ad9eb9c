#include "analysis/sweep/workers.hpp"

#include <future>
#include <mutex>
#include <utility>

namespace saltus {
namespace {

using Clock = std::chrono::steady_clock;

class Crew {
 public:
  Crew(const Sweep& sweep, const std::vector<std::size_t>& runs) : sweep_(sweep), runs_(runs) {}
  Crew(const Crew&) = delete;
  Crew& operator=(const Crew&) = delete;
  ~Crew() { abandon(); }

  void hire() {
    Worker& worker = workers_.emplace_back();
    try {
      worker.thread = std::async(std::launch::async, [this, &worker] { work(worker); });
    } catch (const std::system_error& error) {
      throw Error(std::string("cannot start a thread: ") + error.what(), "ask for fewer --jobs");
    }
  }

  /// Waits a moment, and stops the runs that are overdue. Returns false once all workers have ended.
  bool supervise() {
    const Clock::time_point next_look = Clock::now() + std::chrono::milliseconds(50);
    bool busy = false;
    for (Worker& worker : workers_) {
      if (worker.thread.valid() && worker.thread.wait_until(next_look) == std::future_status::ready)
        worker.thread.get();
      busy = busy || worker.thread.valid();
    }
    const std::scoped_lock lock(mutex_);
    for (Worker& worker : workers_) {
      if (std::chrono::duration<double>(Clock::now() - worker.start).count() > sweep_.time_limit.value_or(HUGE_VAL))
        worker.stop = true;
    }
    return busy;
  }

  void abandon() {
    const std::scoped_lock lock(mutex_);
    abandoned_ = true;
    for (Worker& worker : workers_) worker.stop = true;
  }

  std::map<std::size_t, Row> take_rows() {
    const std::scoped_lock lock(mutex_);
    return std::exchange(rows_, {});
  }

 private:
  struct Worker {
    std::atomic<bool> stop = false;
    Clock::time_point start = Clock::now();
    std::future<void> thread;
  };

  void work(Worker& worker) {
    for (std::unique_lock lock(mutex_); !abandoned_ && next_ < runs_.size();) {
      const std::size_t run = runs_[next_++];
      worker.stop = false;
      worker.start = Clock::now();
      lock.unlock();
      Row row = sweep_.run(run, worker.stop);
      lock.lock();
      if (!abandoned_) rows_.emplace(run, std::move(row));
    }
  }

  const Sweep& sweep_;
  const std::vector<std::size_t>& runs_;
  std::mutex mutex_;
  std::size_t next_ = 0;
  bool abandoned_ = false;
  std::map<std::size_t, Row> rows_;
  /// Last, because destroying one waits for its thread, which uses the rest.
  std::deque<Worker> workers_;
};

}  // namespace

void run_sweep(const Sweep& sweep, const std::vector<std::size_t>& runs, std::size_t jobs,
               const std::function<bool(std::map<std::size_t, Row>)>& deliver) {
  Crew crew(sweep, runs);
  for (std::size_t i = 0; i < std::min(jobs, runs.size()); ++i) crew.hire();
  for (bool busy = true; busy;) {
    busy = crew.supervise();
    if (!deliver(crew.take_rows())) crew.abandon();
  }
}

}  // namespace saltus
