#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "device/device.hpp"
#include "jit/jit.hpp"
#include "pipeline/outputs.hpp"
#include "pipeline/pipeline.hpp"
#include "pipeline/report.hpp"
#include "pipeline/resume/slab_saves.hpp"
#include "plugin/launch.hpp"

namespace kiln {

/// A step's kernels on a device, in the order of its variants.
using LoadedKernels = std::vector<std::unique_ptr<Function>>;

/// What the step compiles to run on `target`, in the order of its variants.
std::vector<CompileRequest> compile_requests(const PlannedStep& step, const Target& target);
LoadedKernels load_kernels(const PlannedStep& step, Jit& jit, Device& device);

/// The step's entry in a report, before any work.
StepReport blank_report(const PlannedStep& step);

/// One task of a step, with the context that it sees. It times the task, and names the step in its errors.
class StepRunner : Context {
 public:
  struct Setup {
    const PlannedStep& step;
    const LoadedKernels& kernels;
    Device& device;
    Stream* stream;  ///< Null for a step on the host.
    int split;
    std::int64_t max_items;
    StepReport& report;
    StagedOutputs& outputs;
    std::function<void(std::string)> warn;
    std::function<bool()> is_cancelled;
    bool poison;  ///< Fill scratch memory with NaNs, so that reading what was never written shows.
    /// Makes room for a slab's lists, and sets the one offset if there are none.
    std::function<RaggedView(const std::string& port, std::int64_t lists, std::int64_t rows)> make_room;
    /// What the tasks of an interrupted run had done before this one's first slab.
    std::vector<Snapshot> earlier = {};
    bool follows_lead = false;  ///< The lead's task has begun the outputs.
    Range first_items = {};
    SlabSaves saves = {};
  };

  explicit StepRunner(Setup setup);

  void run(Slab slab);
  /// Stands in for `run` on a slab that the step does not work on: its ragged outputs hold no lists.
  void skip();
  void finish(const Slab& whole_ports);
  /// Hands the task what `Setup::earlier` holds.
  void restore_earlier(const Slab& whole_ports);
  void restore(const Snapshot& snapshot, const Slab& whole_ports);
  Snapshot save(const Slab& whole_ports);
  /// What the step has reported and begun, without the task's own state.
  [[nodiscard]] Snapshot results() const;
  /// Of the slabs that the task took up from a save within them.
  [[nodiscard]] std::int64_t resumed_items() const { return resumed_items_; }
  /// Where the task has asked to end; never so early that lists which it has yielded would be lost.
  [[nodiscard]] std::optional<std::int64_t> end() const;
  /// Adds the device's timings to the report. Call it once the stream is synchronised.
  void collect_timings();

 private:
  [[nodiscard]] int split() const override { return setup_.split; }
  [[nodiscard]] std::int64_t max_items() const override { return setup_.max_items; }
  Buffer allocate(std::size_t bytes) override;
  std::unique_ptr<Texture> make_texture(const TextureSpec& spec) override;
  std::unique_ptr<Fft> make_fft(const FftSpec& spec) override;
  void upload(void* device, const void* host, std::size_t bytes) override;
  void download(void* host, const void* device, std::size_t bytes) override;
  void copy(void* to, const void* from, std::size_t bytes) override;
  void fill(void* device, std::uint8_t byte, std::size_t bytes) override;
  void launch(std::string_view job, const std::vector<NamedArgument>& arguments) override;
  RaggedView ragged_output(std::string_view port, std::int64_t lists, std::int64_t rows) override;
  void end_at(std::int64_t item) override;
  std::filesystem::path stage_output(const std::filesystem::path& path) override;
  [[nodiscard]] bool continues() const override { return continues_; }
  [[nodiscard]] bool wants_save_within_slab() const override { return items_ && setup_.saves.is_due(); }
  void save_within_slab(const State& state) override;
  [[nodiscard]] std::optional<State> saved_within_slab() const override { return saved_within_slab_; }
  void report(std::string_view name, Value value) override;
  void warn(std::string message) override;
  void check_cancelled() const override;

  static constexpr int most_recent_launches = 1024;

  struct Interval {
    Stream::Mark from;
    Stream::Mark to;
    double* total;
  };

  void inherit_outputs(const Snapshot& snapshot);
  void inherit_results(const Snapshot& snapshot);
  void take_up_slab(Range items);
  [[nodiscard]] bool is_source_of_lists() const;
  [[nodiscard]] Stream& stream() const;
  void timed(double& total, const std::function<void()>& work);
  void collect_recent_launches();
  void naming_the_step(const std::function<void()>& work) const;

  Setup setup_;
  std::vector<LaunchRecipe> recipes_;  // In the order of the step's variants.
  std::vector<Interval> intervals_;
  int recent_launches_ = 0;           // The last intervals, which the task's present call has added.
  std::optional<Range> items_;        // Of the slab under way.
  std::vector<std::string> yielded_;  // Ragged outputs that have room for that slab.
  std::optional<std::int64_t> asked_end_;
  std::int64_t earliest_end_ = 0;
  bool continues_ = false;
  std::set<std::string> outputs_;  // That this task has staged or inherited.
  std::vector<std::string> warnings_;
  std::optional<State> saved_within_slab_;
  std::int64_t resumed_items_ = 0;
  std::unique_ptr<Task> task_;
};

}  // namespace kiln
