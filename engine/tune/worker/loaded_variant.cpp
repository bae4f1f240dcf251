#include "tune/worker/loaded_variant.hpp"

namespace kiln::tune {

LoadedVariant::LoadedVariant(PlannedStep step, const Binaries& binaries, const SampleShape& shape,
                             Device& device, Stream& stream, RunWatcher watcher, MakeRoom make_room)
    : step_(std::move(step)),
      shape_(shape),
      device_(device),
      stream_(stream),
      watcher_(std::move(watcher)),
      make_room_(std::move(make_room)),
      report_(blank_report(step_)) {
  for (std::size_t i = 0; i < step_.variants.size(); ++i)
    kernels_.push_back(device.load(*binaries.at(i), step_.variants[i].kernel->entry));
}

Measurement LoadedVariant::run(const Slab& sampled) {
  const Slab slab = with_ragged_inputs(sampled);
  if (!runner_) {
    runner_.emplace(StepRunner::Setup{step_, kernels_, device_, &stream_, shape_.split,
                                      shape_.slabs[0].size(), report_, dropped_outputs_,
                                      [](const std::string&) {}, [] { return false; }, true, make_room_});
  }
  stream_.synchronize();
  runner_->collect_timings();
  report_.seconds = 0;
  for (KernelReport& kernel : report_.kernels) kernel.seconds = kernel.work = 0;

  // A task that gathers all slabs into one result must be finished, and cannot be used again.
  const Slab whole_ports = whole_ports_of(slab, step_.plan, shape_.split);
  const bool gathers = !whole_ports.outputs.empty() || step_.plan.outputs.empty();
  watcher_(true);
  slab.items.size() > 0 ? runner_->run(slab) : runner_->skip();
  if (gathers) runner_->finish(whole_ports);
  stream_.synchronize();
  watcher_(false);
  runner_->collect_timings();
  stream_.clear_marks();
  // Nor can one that has had enough lists.
  if (gathers || (runner_->end() && !slab.ragged_inputs.empty())) runner_.reset();

  Measurement measurement{.seconds = report_.seconds};
  for (std::size_t i = 0; i < kernels_.size(); ++i) {
    const KernelReport& kernel = report_.kernels[i];
    const Function::Usage usage = kernels_[i]->usage();
    measurement.jobs[kernel.name] = {kernel.seconds, kernel.work, usage.registers,
                                     usage.static_shared_bytes + stream_.shared_bytes(*kernels_[i]),
                                     usage.local_bytes};
  }
  return measurement;
}

}  // namespace kiln::tune
