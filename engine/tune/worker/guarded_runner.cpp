#include "tune/worker/guarded_runner.hpp"

#include <algorithm>
#include <list>

#include "core/named.hpp"
#include "kiln/error.hpp"
#include "kiln/parts.hpp"
#include "tune/space.hpp"
#include "tune/worker/guarded_array.hpp"

namespace kiln::tune {
namespace {

/// A port's whole array on the host, and the guarded memory in which a task gets one part of it at a time.
class GuardedPort {
 public:
  GuardedPort(const Port& port, bool is_input, ArrayView whole, std::string content, std::uint8_t guard,
              Device& device, Stream& stream)
      : name_(port.name),
        is_input_(is_input),
        content_(std::move(content)),
        whole_(std::move(whole)),
        stream_(stream),
        memory_(device, stream, port.memory, content_.size(), guard) {
    whole_.data = content_.data();
  }

  /// An output that is not cut thus gets back what earlier slabs left in it.
  void hand_out(Slab& slab) {
    ArrayView& view = (is_input_ ? slab.inputs : slab.outputs).at(name_);
    given_.resize(view.bytes());
    part_ = view;
    part_.data = given_.data();
    copy_overlap(whole_, part_);
    stream_.upload(memory_.on_device(), given_.data(), given_.size());
    view.data = memory_.hand_out(given_.size());
  }

  void take_back() {
    const auto element_at = [&](std::int64_t byte) {
      const auto size = static_cast<std::int64_t>(size_of(part_.dtype));
      return (byte < 0 ? byte - size + 1 : byte) / size;
    };
    if (!memory_.take_back()) {
      fail("it writes outside '{}': to element {}, counted flat, of {}", name_,
           element_at(memory_.stray_byte().value_or(0)), part_.elements());
    }
    std::string taken(given_.size(), '\0');
    stream_.download(taken.data(), memory_.on_device(), taken.size());
    stream_.synchronize();
    if (is_input_ && taken != given_) {
      fail("it changes its input '{}': element {}, counted flat, of {}", name_,
           element_at(std::ranges::mismatch(taken, given_).in1 - taken.begin()), part_.elements());
    }
    std::ranges::copy(taken, given_.begin());
    copy_overlap(part_, whole_);
  }

  [[nodiscard]] bool is_input() const { return is_input_; }
  [[nodiscard]] const std::string& content() const { return content_; }

 private:
  std::string name_;
  bool is_input_;
  std::string content_;
  ArrayView whole_;
  std::string given_;
  ArrayView part_;
  Stream& stream_;
  GuardedArray memory_;
};

std::list<GuardedPort> make_ports(GuardedRun& run, const Pipeline& pipeline, Device& device, Stream& stream) {
  const Operation& operation = *pipeline.steps[run.step].operation;
  const Slab whole = describe_slabs(pipeline, run.step, {})[0];
  std::list<GuardedPort> ports;
  for (const auto& [name, view] : whole.inputs) {
    ports.emplace_back(*find_named(operation.inputs, name), true, view,
                       std::move(run.inputs.at(ports.size())), run.input_guard, device, stream);
  }
  for (const auto& [name, view] : whole.outputs) {
    const Port& port = *find_named(operation.outputs, name);
    const char fill = static_cast<char>(port.is_partial ? 0 : run.poison);
    ports.emplace_back(port, false, view, std::string(view.bytes(), fill), output_guard, device, stream);
  }
  return ports;
}

}  // namespace

GuardedRunner::GuardedRunner(const GuardedRun& first, RunWatcher watcher)
    : watcher_(std::move(watcher)),
      device_(open_device(first.device).device),
      stream_(device_->make_stream()),
      registry_(first.plugins) {}

std::vector<std::string> GuardedRunner::run(GuardedRun run) {
  if (pipeline_.path != run.pipeline)
    pipeline_ = load_pipeline({run.pipeline, {}, device_->target()}, registry_);
  PlannedStep& step = pipeline_.steps.at(run.step);
  step.pinned = run.variant.macros;
  step = replan(step, pipeline_, device_->target());
  LoadedKernels kernels;
  for (const Variant& variant : step.variants)
    kernels.push_back(device_->load(*run.variant.binaries.at(kernels.size()), variant.kernel->entry));
  std::list<GuardedPort> ports = make_ports(run, pipeline_, *device_, *stream_);

  const auto watched = [&](const std::function<void()>& work) {
    stream_->synchronize();
    watcher_(true);
    work();
    stream_->synchronize();
    watcher_(false);
  };
  StepReport report = blank_report(step);
  StagedOutputs dropped_outputs;
  std::optional<StepRunner> runner;
  watched([&] {
    runner.emplace(StepRunner::Setup{step,
                                     kernels,
                                     *device_,
                                     step.operation->runs_on_device() ? stream_.get() : nullptr,
                                     run.slabs.split,
                                     run.slabs.slabs[0].size(),
                                     report,
                                     dropped_outputs,
                                     [](const std::string&) {},
                                     [] { return false; },
                                     true,
                                     {}});
  });
  for (Slab& slab : describe_slabs(pipeline_, run.step, run.slabs)) {
    for (GuardedPort& port : ports) port.hand_out(slab);
    watched([&] {
      runner->run(slab);
      if (slab.items == run.slabs.slabs.back())
        runner->finish(whole_ports_of(slab, step.plan, run.slabs.split));
    });
    for (GuardedPort& port : ports) port.take_back();
  }
  stream_->clear_marks();

  std::vector<std::string> outputs;
  for (const GuardedPort& port : ports) {
    if (!port.is_input()) outputs.push_back(port.content());
  }
  return outputs;
}

}  // namespace kiln::tune
