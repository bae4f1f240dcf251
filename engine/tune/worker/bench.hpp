#pragma once

#include <list>
#include <map>
#include <memory>
#include <vector>

#include "tune/worker/guarded_array.hpp"
#include "tune/worker/inspector.hpp"
#include "tune/worker/loaded_variant.hpp"
#include "tune/worker/ragged_output.hpp"

namespace kiln::tune {

/// One step's sample on the device, and the checks and timings of variants on it. Faults are thrown.
class Bench {
 public:
  Bench(WorkerSetup setup, Descriptor sample_file, RunWatcher watcher);

  Measurement set_reference(const Runnable& reference);
  Measurement check(const Runnable& variant);
  Measurement time(const Runnable& variant);

  /// After an error that is no fault: forgets the loaded variants, and tells whether the device still works.
  bool recover();

  /// Whether a variant wrote out of bounds, and so perhaps anywhere.
  [[nodiscard]] bool is_spoiled() const { return is_spoiled_; }

 private:
  struct PortMemory {
    std::string name;
    bool is_input;
    GuardedArray working;
    /// By slab: an input as it was given, or the reference's output.
    std::vector<Buffer> expected = {};

    [[nodiscard]] ArrayView& view_in(Slab& slab) const {
      return (is_input ? slab.inputs : slab.outputs).at(name);
    }
  };
  struct Resident {
    MacrosByJob macros;
    std::size_t scratch_bytes;
    std::unique_ptr<LoadedVariant> variant;
  };

  void add_port(const std::string& name, Memory place, bool is_input);
  LoadedVariant& load(const Runnable& runnable);
  /// Restores the inputs and poisons the outputs.
  Slab prepare(std::size_t slab_index);
  std::optional<std::string> inspect(std::size_t slab_index, const Criterion& criterion, double& error);

  WorkerSetup setup_;
  RunWatcher watcher_;
  std::unique_ptr<Device> device_;
  Registry registry_;
  Pipeline pipeline_;
  Sample sample_;
  std::unique_ptr<Stream> stream_;
  Inspector inspector_;
  std::vector<PortMemory> ports_;
  std::map<std::string, RaggedOutput> ragged_outputs_;
  std::size_t scratch_allowance_ = 0;
  std::list<Resident> residents_;  // The oldest first.
  bool is_checking_ = false;
  bool is_spoiled_ = false;
};

}  // namespace kiln::tune
