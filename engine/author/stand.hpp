#pragma once

#include <filesystem>
#include <string>

#include "author/small_array.hpp"
#include "author/test_case.hpp"
#include "core/scratch_folder.hpp"
#include "tune/worker_link.hpp"

namespace kiln::author {

/// A case with its shapes settled, as a pipeline that reads the inputs and ends in the operation.
struct StagedCase {
  Pipeline pipeline;
  SmallArrays inputs;

  [[nodiscard]] int step() const { return static_cast<int>(pipeline.steps.size()) - 1; }
};

/// Where cases run: their files, the device, and the worker process that runs variants on it.
class Stand {
 public:
  struct Run {
    tune::SampleShape slabs = {};
    std::uint8_t poison = 0xff;
    std::uint8_t input_guard = 0xff;
  };
  struct Outcome {
    tune::Measurement measurement;
    SmallArrays outputs;  ///< Empty if it failed.
  };

  Stand(Engine& engine, Device& device, double timeout_seconds);

  [[nodiscard]] Engine& engine() const { return engine_; }
  [[nodiscard]] Device& device() const { return device_; }

  /// Each refuses what the operation refuses. The first runs nothing, and so serves any target.
  Pipeline plan(const TestCase& settled, const Target& target);
  StagedCase set_up(const TestCase& settled);
  Outcome run(const StagedCase& staged, const tune::Runnable& variant, const Run& how);
  SmallArray read_array(const std::filesystem::path& file);

 private:
  std::filesystem::path new_file(std::string_view ending, std::string_view content);
  Value::Map reading_step(const TestInput& input);
  Pipeline plan_steps(const Value::List& steps, const Target& target);
  StagedCase fetch_inputs(const Pipeline& pipeline);

  Engine& engine_;
  Device& device_;
  double timeout_seconds_;
  ScratchFolder folder_;
  int files_ = 0;
  tune::WorkerLink worker_;
};

}  // namespace kiln::author
