// One operation, run on arrays that a program holds in memory.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "call/recent.hpp"
#include "call/staging.hpp"
#include "device/guest.hpp"
#include "pipeline/pipeline.hpp"
#include "plugin/launch.hpp"

namespace kiln {

/// All that a call's plan depends on.
struct CallRequest {
  std::string operation;
  std::string device = "auto";
  /// Of a ragged array, axis 0 counts the lists, and axis 1 their mean length.
  std::vector<std::pair<std::string, ArraySpec>> inputs = {};
  Value::Map params = {};  ///< With `macros` and `accuracy`, as in a pipeline's step.
};

/// A caller's array, packed in C order. A ragged one lies on the host.
struct CallArray {
  void* data = nullptr;
  Memory memory = Memory::host;
  const std::int64_t* offsets = nullptr;  ///< See `RaggedView`.
};

/// Whether to give up. It is asked often, and only on the thread that made the call.
using IsInterrupted = std::function<bool()>;

struct CallArguments {
  std::vector<CallArray> inputs;   ///< In the order of the request's.
  std::vector<CallArray> outputs;  ///< In the order of the manifest's. Ragged ones are left empty.
  /// Arrays on the device are read and written in the order of this stream.
  std::uintptr_t stream = stream_of_this_thread;
  /// Return only when the work is done. A call that has outputs or large inputs on the host always does.
  bool waits = true;
  std::size_t memory = 0;  ///< A cap on the working memory on the device; 0 for none.
  IsInterrupted is_interrupted = [] { return false; };
};

struct RaggedResult {
  std::vector<std::byte> rows = {};
  std::vector<std::int64_t> offsets = {0};
};

struct CallResult {
  Value::Map values;  ///< With those of the steps that the operation implies.
  std::vector<std::string> warnings;
  std::vector<RaggedResult> ragged;  ///< One for each ragged output.
};

struct CallKernel {
  std::shared_ptr<const Function> function;
  LaunchRecipe recipe;
};

/// What the calls on one device share.
struct DeviceStock {
  DeviceStock(std::shared_ptr<Device> opened, FindTuned tuned)
      : device(std::move(opened)), find_tuned(std::move(tuned)) {}

  std::shared_ptr<Device> device;
  FindTuned find_tuned;
  Staging staging{*device};
  Recent<Fft> ffts{8};
};

/// A planned call, which any number of threads may run at once.
struct CallPlan {
  std::shared_ptr<DeviceStock> stock;
  /// A step that stands for each input, the implied steps, and last the operation's own.
  Pipeline pipeline;
  std::size_t input_count = 0;
  std::filesystem::path cache_folder;
  /// By step and variant. Empty if the arrays cannot be taken whole, and must go through the executor.
  std::vector<std::vector<CallKernel>> kernels = {};
  std::vector<std::shared_ptr<const ArraySpec>> outputs = {};  ///< In the order of the manifest's.
  std::vector<std::string> warnings = {};

  [[nodiscard]] Device& device() const { return *stock->device; }
  [[nodiscard]] const PlannedStep& step() const { return pipeline.steps.back(); }
  [[nodiscard]] const ArraySpec& input(std::size_t index) const {
    return pipeline.steps[index].plan.outputs.begin()->second;
  }
};

/// Runs on the whole arrays where it can, and else streams slabs of them as a pipeline does.
CallResult run_call(const CallPlan& plan, const CallArguments& arguments);

}  // namespace kiln
