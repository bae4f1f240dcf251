// A plugin whose variants misbehave in every way, and a place to tune it.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "support/pipelines.hpp"
#include "tune/tune.hpp"

namespace kiln::test {

class TuningLab : public Listener {
 public:
  /// in.npy holds 101 x 10 numbers, of which a slab is the whole or, as its odd one, 51 rows.
  explicit TuningLab(const std::string& device_name = "cpu");

  /// Writes a pipeline that reads in.npy, goes on with the step, a YAML flow mapping, and writes out.npy.
  void use_step(const std::string& step);
  tune::Results tune(const tune::Options& options = {});
  /// The one sweep of a step.
  tune::Sweep sweep(const std::string& step, const tune::Options& options = {});
  /// The second step, as `kiln run` would plan it.
  PlannedStep plan(const std::string& device_name = "");

  /// A new one, as another process would have.
  Engine& engine();
  [[nodiscard]] PipelineRequest request() const;

  void warning(const std::string& message) override { warnings.push_back(message); }
  void note(const std::string& message) override { notes.push_back(message); }
  void progress(const Progress& progress) override {
    if (progress.unit == "variant") variants_done_ = progress.done;
  }
  [[nodiscard]] bool is_interrupted() const override { return variants_done_ >= interrupt_after; }

  TempFolder folder;
  /// Its tuning results are its own, and its kernels are shared with other tests.
  TempFolder cache;
  Device& hardware;
  std::vector<std::string> warnings;
  std::vector<std::string> notes;
  std::int64_t interrupt_after = INT64_MAX;

 private:
  std::vector<std::unique_ptr<Engine>> engines_;
  std::atomic<std::int64_t> variants_done_ = 0;
};

/// The trial that has all these macros.
tune::Trial trial_with(const tune::Sweep& sweep, const Value::Map& macros);

}  // namespace kiln::test
