#include "tune/worker/bench.hpp"

#include <algorithm>
#include <cmath>

#include "core/named.hpp"
#include "kiln/error.hpp"

namespace kiln::tune {
namespace {

// Variants stay loaded between interleaved repeats, so that each repeat needs no warm-up of its own.
constexpr std::size_t most_residents = 10;

// A very short run is repeated, and one measurement is the median of those runs.
constexpr double shortest_measurement_seconds = 2e-3;
constexpr std::size_t most_runs = 25;

}  // namespace

Bench::Bench(WorkerSetup setup, Descriptor sample_file, RunWatcher watcher)
    : setup_(std::move(setup)),
      watcher_(std::move(watcher)),
      device_(open_device(setup_.device).device),
      registry_(setup_.plugins),
      pipeline_(load_pipeline({setup_.pipeline, setup_.settings, device_->target()}, registry_)),
      sample_(describe_slabs(pipeline_, setup_.step, setup_.shape), std::move(sample_file)),
      stream_(device_->make_stream()),
      inspector_(*device_, *stream_, setup_.inspection) {
  const PlannedStep& step = pipeline_.steps.at(setup_.step);
  for (const Port& port : step.operation->inputs) {
    for (const std::string& name : {port.name, offsets_of(port.name)}) {
      if (sample_.slabs()[0].inputs.contains(name)) add_port(name, port.memory, true);
    }
  }
  for (const Port& port : step.operation->outputs) {
    if (port.is_ragged) {
      ragged_outputs_.try_emplace(port.name, step.plan.outputs.at(port.name), port.memory, *device_,
                                  *stream_);
    } else {
      add_port(port.name, port.memory, false);
    }
  }
  stream_->synchronize();
  scratch_allowance_ = device_->free_bytes() / 2;
  if (setup_.memory > 0) scratch_allowance_ = std::min(scratch_allowance_, setup_.memory);
}

void Bench::add_port(const std::string& name, Memory place, bool is_input) {
  const auto view_in = [&](const Slab& slab) { return is_input ? slab.input(name) : slab.output(name); };
  PortMemory& memory = ports_.emplace_back(PortMemory{
      name,
      is_input,
      {*device_, *stream_, place, view_in(sample_.slabs()[0]).bytes(), is_input ? nan_byte : output_guard}});
  for (const Slab& slab : sample_.slabs()) {
    const ArrayView view = view_in(slab);
    const Buffer& expected = memory.expected.emplace_back(device_->allocate(view.bytes()));
    if (is_input) {
      stream_->upload(expected.data(), view.data, view.bytes());
    } else {
      stream_->fill(expected.data(), 0, view.bytes());
    }
  }
}

LoadedVariant& Bench::load(const Runnable& runnable) {
  StepSpec spec = pipeline_.steps[setup_.step];
  spec.pinned = runnable.macros;
  spec.accuracy = Accuracy::fast;
  spec.item_limit = setup_.item_limit;
  Diagnostics diagnostics;
  auto step = plan_step(spec, pipeline_, device_->target(), diagnostics);
  diagnostics.throw_if_any();
  if (!step) fail("the step cannot be planned");

  const auto& scratch_bytes = step->plan.scratch_bytes;
  const std::size_t needed =
      scratch_bytes ? scratch_bytes(setup_.shape.split, setup_.shape.slabs[0].size()) : 0;
  residents_.remove_if([&](const Resident& resident) { return resident.macros == runnable.macros; });
  const auto is_crowded = [&] {
    std::size_t total = needed;
    for (const Resident& resident : residents_) total += resident.scratch_bytes;
    return total > scratch_allowance_ || residents_.size() >= most_residents;
  };
  while (!residents_.empty() && is_crowded()) residents_.pop_front();
  const auto make_room = [this](const std::string& port, std::int64_t lists, std::int64_t rows) {
    return ragged_outputs_.at(port).hand_out(lists, rows, is_checking_);
  };
  residents_.push_back({runnable.macros, needed,
                        std::make_unique<LoadedVariant>(std::move(*step), runnable.binaries, setup_.shape,
                                                        *device_, *stream_, watcher_, make_room)});
  return *residents_.back().variant;
}

Slab Bench::prepare(std::size_t slab_index) {
  Slab slab = sample_.slabs()[slab_index];
  for (PortMemory& port : ports_) {
    ArrayView& view = port.view_in(slab);
    view.data = port.working.on_device();
    if (port.is_input) {
      stream_->copy(view.data, port.expected[slab_index].data(), view.bytes());
    } else if (find_named(pipeline_.steps[setup_.step].operation->outputs, port.name)->is_partial) {
      stream_->fill(view.data, 0, view.bytes());
    } else {
      inspector_.poison(view, port.expected[slab_index].data());
    }
    view.data = port.working.hand_out(view.bytes());
  }
  return slab;
}

std::optional<std::string> Bench::inspect(std::size_t slab_index, const Criterion& criterion, double& error) {
  for (PortMemory& port : ports_) {
    if (port.working.take_back()) continue;
    is_spoiled_ = true;
    return fmt::format("it writes outside '{}'", port.name);
  }
  for (auto& [name, output] : ragged_outputs_) {
    is_spoiled_ |= !output.take_back();
    if (is_spoiled_) return fmt::format("it writes outside '{}'", name);
    if (const auto objection = output.objection(slab_index, criterion, inspector_, error))
      return fmt::format("'{}' {}", name, *objection);
  }
  Slab slab = sample_.slabs()[slab_index];
  for (const PortMemory& port : ports_) {
    ArrayView& view = port.view_in(slab);
    view.data = port.working.on_device();
    const Comparison comparison = inspector_.compare(view, port.expected[slab_index].data());
    if (port.is_input) {
      if (comparison.different > 0) return fmt::format("it changes its input '{}'", port.name);
      continue;
    }
    error = std::max(error, comparison.relative_error());
    if (const auto objection = comparison.objection(criterion, view.dtype))
      return fmt::format("'{}' {}", port.name, *objection);
  }
  return std::nullopt;
}

Measurement Bench::set_reference(const Runnable& reference) {
  LoadedVariant& loaded = load(reference);
  is_checking_ = true;
  for (auto& [name, output] : ragged_outputs_) output.forget_reference();
  bool has_content = false;
  std::string flaw;
  for (std::size_t i = 0; i < sample_.slabs().size(); ++i) {
    loaded.run(prepare(i));
    for (auto& [name, output] : ragged_outputs_) {
      is_spoiled_ |= !output.take_back();
      has_content |= output.has_rows();
      if (const auto objection = output.keep_as_reference()) flaw = fmt::format("'{}' {}", name, *objection);
    }
    for (PortMemory& port : ports_) {
      is_spoiled_ |= !port.working.take_back();
      if (port.is_input) continue;
      stream_->copy(port.expected[i].data(), port.working.on_device(), port.expected[i].bytes());
      Slab slab = sample_.slabs()[i];
      ArrayView& view = port.view_in(slab);
      view.data = port.working.on_device();
      has_content |= inspector_.compare(view, port.expected[i].data()).peak > 0;
    }
  }
  stream_->synchronize();
  residents_.pop_back();
  if (is_spoiled_) return {Verdict::correctness, "it writes outside its arrays"};
  if (!flaw.empty()) return {Verdict::correctness, flaw};
  if (has_content) return {};
  return {Verdict::correctness,
          "it gives nothing but zeros on the slab, as wrong variants might; tune on other data"};
}

Measurement Bench::check(const Runnable& variant) {
  LoadedVariant& loaded = load(variant);
  is_checking_ = true;
  Measurement measurement = loaded.run(prepare(0));
  double error = 0;
  auto objection = inspect(0, variant.criterion, error);
  if (!objection && sample_.slabs().size() > 1) {
    loaded.run(prepare(1));
    objection = inspect(1, variant.criterion, error);
    if (objection) *objection += fmt::format(", on a slab of {} items", sample_.slabs()[1].items.size());
  }
  measurement.trace = loaded.end_trace();
  if (std::isfinite(error)) measurement.error = error;
  if (!objection) return measurement;
  residents_.pop_back();
  measurement.verdict = Verdict::correctness;
  measurement.reason = *objection;
  return measurement;
}

bool Bench::recover() {
  try {
    stream_->synchronize();
  } catch (const Error&) {
    return false;
  }
  residents_.clear();
  stream_->clear_marks();
  return true;
}

Measurement Bench::time(const Runnable& variant) {
  const auto resident = std::ranges::find(residents_, variant.macros, &Resident::macros);
  const bool is_warm = resident != residents_.end();
  LoadedVariant& loaded = is_warm ? *resident->variant : load(variant);
  is_checking_ = false;
  const Slab slab = prepare(0);
  if (!is_warm) {
    loaded.end_trace();
    loaded.run(slab);
  }
  std::vector<Measurement> runs;
  for (double total = 0; total < shortest_measurement_seconds && runs.size() < most_runs;)
    total += runs.emplace_back(loaded.run(slab)).seconds;
  std::ranges::sort(runs, {}, &Measurement::seconds);
  return runs[runs.size() / 2];
}

}  // namespace kiln::tune
