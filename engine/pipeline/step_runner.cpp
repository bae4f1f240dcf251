#include "pipeline/step_runner.hpp"

#include <algorithm>
#include <new>
#include <span>
#include <utility>

#include "core/interrupt.hpp"
#include "core/named.hpp"
#include "core/stopwatch.hpp"
#include "kiln/error.hpp"

namespace kiln {

std::vector<CompileRequest> compile_requests(const PlannedStep& step, const Target& target) {
  std::vector<CompileRequest> requests;
  requests.reserve(step.variants.size());
  for (const Variant& variant : step.variants)
    requests.push_back(variant.compile_request(target, step.macro_set));
  return requests;
}

LoadedKernels load_kernels(const PlannedStep& step, Jit& jit, Device& device) {
  LoadedKernels kernels;
  for (const CompileRequest& request : compile_requests(step, device.target())) {
    kernels.push_back(device.load(*jit.get(request), request.entry));
  }
  return kernels;
}

StepReport blank_report(const PlannedStep& step) {
  StepReport report{step.id, step.operation->name, 0, {}, {}};
  for (const Variant& variant : step.variants) {
    report.kernels.push_back(
        {variant.job->name, variant.macros, name_of(variant.origin), name_of(variant.accuracy)});
  }
  return report;
}

StepRunner::StepRunner(Setup setup) : setup_(std::move(setup)) {
  for (const Variant& variant : setup_.step.variants)
    recipes_.emplace_back(variant, setup_.device.processors());
  continues_ = setup_.follows_lead;
  for (const Snapshot& snapshot : setup_.earlier) inherit_outputs(snapshot);
  const auto is_begun = [&](const std::string& output) { return setup_.outputs.is_begun(output); };
  const std::optional<Snapshot> within = setup_.saves.begin(setup_.first_items);
  if (within && std::ranges::all_of(within->outputs, is_begun)) inherit_outputs(*within);
  naming_the_step([&] { task_ = setup_.step.plan.start(*this); });
}

void StepRunner::inherit_outputs(const Snapshot& snapshot) {
  continues_ = true;
  for (const std::string& output : snapshot.outputs)
    setup_.outputs.stage(*outputs_.insert(resolve_output(output)).first);
}

void StepRunner::inherit_results(const Snapshot& snapshot) {
  for (const auto& [name, value] : snapshot.values) {
    if (find(setup_.report.values, name) == nullptr) report(name, value);
  }
  for (const std::string& warning : snapshot.warnings) warn(warning);
}

void StepRunner::restore_earlier(const Slab& whole_ports) {
  for (const Snapshot& snapshot : std::exchange(setup_.earlier, {})) restore(snapshot, whole_ports);
}

void StepRunner::restore(const Snapshot& snapshot, const Slab& whole_ports) {
  recent_launches_ = 0;
  inherit_results(snapshot);
  if (snapshot.end) end_at(*snapshot.end);
  naming_the_step([&] { task_->restore(snapshot.task, whole_ports); });
}

Snapshot StepRunner::save(const Slab& whole_ports) {
  recent_launches_ = 0;
  State task;
  naming_the_step([&] { task = task_->save(whole_ports); });
  Snapshot snapshot = results();
  snapshot.task = std::move(task);
  return snapshot;
}

Snapshot StepRunner::results() const {
  Snapshot snapshot{.values = setup_.report.values, .warnings = warnings_, .end = end()};
  for (const std::string& output : outputs_) {
    if (setup_.outputs.is_begun(output)) snapshot.outputs.push_back(output);
  }
  return snapshot;
}

// A save counts on the outputs as they were then, so it is of no use if they have been begun anew.
void StepRunner::take_up_slab(Range items) {
  saved_within_slab_.reset();
  std::optional<Snapshot> within = setup_.saves.begin(items);
  if (!within || (!within->outputs.empty() && !continues_)) return;
  inherit_results(*within);
  saved_within_slab_ = std::move(within->task);
  resumed_items_ += items.size();
}

void StepRunner::save_within_slab(const State& state) {
  if (!items_) fail("a task can save within a slab only in Task::run");
  Snapshot snapshot = results();
  snapshot.task = state;
  setup_.saves.save(snapshot);
}

// Nothing else fixes the size of such a step's slabs, so the last can end where the step does.
bool StepRunner::is_source_of_lists() const {
  const Plan& plan = setup_.step.plan;
  return setup_.split >= 0 && std::ranges::all_of(plan.splits[setup_.split].axes, [&](const auto& entry) {
           return plan.outputs.contains(entry.first) && plan.outputs.at(entry.first).is_ragged;
         });
}

void StepRunner::run(Slab slab) {
  if (asked_end_ && is_source_of_lists()) {
    slab.items.end = slab.owned.end = std::min(slab.items.end, *asked_end_);
    if (slab.items.size() <= 0) return skip();
  }
  take_up_slab(slab.items);
  items_ = slab.items;
  recent_launches_ = 0;
  naming_the_step([&] { timed(setup_.report.seconds, [&] { task_->run(slab); }); });
  items_.reset();
  skip();
}

void StepRunner::skip() {
  for (const Port& port : setup_.step.operation->outputs) {
    if (port.is_ragged && !contains(yielded_, port.name)) setup_.make_room(port.name, 0, 0);
  }
  yielded_.clear();
}

std::optional<std::int64_t> StepRunner::end() const {
  return asked_end_ ? std::optional(std::max(*asked_end_, earliest_end_)) : std::nullopt;
}

void StepRunner::finish(const Slab& whole_ports) {
  recent_launches_ = 0;
  naming_the_step([&] { timed(setup_.report.seconds, [&] { task_->finish(whole_ports); }); });
}

void StepRunner::collect_timings() {
  for (const Interval& interval : intervals_)
    *interval.total += stream().seconds_between(interval.from, interval.to);
  intervals_.clear();
}

// A task may launch millions of times in one call, and each mark holds an event of the driver's.
void StepRunner::collect_recent_launches() {
  stream().synchronize();
  const auto first = intervals_.end() - std::exchange(recent_launches_, 0);
  for (const Interval& interval : std::span(first, intervals_.end()))
    *interval.total += stream().seconds_between(interval.from, interval.to);
  stream().clear_marks_from(first->from);
  intervals_.erase(first, intervals_.end());
}

void StepRunner::timed(double& total, const std::function<void()>& work) {
  if (setup_.stream == nullptr) {
    const Stopwatch stopwatch;
    work();
    total += stopwatch.seconds();
    return;
  }
  const Stream::Mark from = stream().mark();
  work();
  intervals_.push_back({from, stream().mark(), &total});
}

void StepRunner::naming_the_step(const std::function<void()>& work) const {
  try {
    work();
  } catch (const Error& error) {
    if (error.status() == Status::interrupted) throw;
    throw Error(error.status(), setup_.step.about(error.what()));
  } catch (const std::bad_alloc&) {
    throw Error(Status::out_of_memory, setup_.step.about("out of host memory"));
  } catch (const std::exception& error) {
    throw Error(Status::failure, setup_.step.about(error.what()));
  }
}

Stream& StepRunner::stream() const {
  if (setup_.stream == nullptr) fail("an operation without jobs runs on the host, and cannot use the device");
  return *setup_.stream;
}

Buffer StepRunner::allocate(std::size_t bytes) {
  Buffer buffer = setup_.device.allocate(bytes);
  if (setup_.poison) stream().fill(buffer.data(), 0xff, bytes);
  return buffer;
}

std::unique_ptr<Texture> StepRunner::make_texture(const TextureSpec& spec) {
  return setup_.device.make_texture(spec);
}
std::unique_ptr<Fft> StepRunner::make_fft(const FftSpec& spec) { return stream().make_fft(spec); }

void StepRunner::upload(void* device, const void* host, std::size_t bytes) {
  stream().upload(device, host, bytes);
}

void StepRunner::download(void* host, const void* device, std::size_t bytes) {
  stream().download(host, device, bytes);
  stream().synchronize();
}

void StepRunner::copy(void* to, const void* from, std::size_t bytes) { stream().copy(to, from, bytes); }
void StepRunner::fill(void* device, std::uint8_t byte, std::size_t bytes) {
  stream().fill(device, byte, bytes);
}

void StepRunner::launch(std::string_view job, const std::vector<NamedArgument>& arguments) {
  check_cancelled();
  const auto& variants = setup_.step.variants;
  for (std::size_t i = 0; i < variants.size(); ++i) {
    if (variants[i].job->name != job) continue;
    const Launch launch = recipes_[i].prepare(arguments);
    KernelReport& report = setup_.report.kernels[i];
    timed(report.seconds, [&] { stream().launch(*setup_.kernels[i], launch.shape, launch.arguments); });
    ++report.launches;
    report.work += launch.work;
    if (++recent_launches_ == most_recent_launches) collect_recent_launches();
    return;
  }
  fail("the job '{}' was launched, but the plan did not call Step::use for it", job);
}

RaggedView StepRunner::ragged_output(std::string_view port, std::int64_t lists, std::int64_t rows) {
  const Port* output = find_named(setup_.step.operation->outputs, port);
  if (output == nullptr || !output->is_ragged) fail("the manifest declares no ragged output '{}'", port);
  if (!items_ || contains(yielded_, output->name))
    fail("the ragged output '{}' may be asked for once a slab, in Task::run", port);
  if (lists < 0 || rows < 0 || (lists == 0 && rows > 0))
    fail("the output '{}' cannot have {} lists with {} rows", port, lists, rows);
  yielded_.push_back(output->name);
  if (lists > 0) earliest_end_ = items_->begin + 1;
  return setup_.make_room(output->name, lists, rows);
}

void StepRunner::end_at(std::int64_t item) { asked_end_ = std::min(asked_end_.value_or(item), item); }

std::filesystem::path StepRunner::stage_output(const std::filesystem::path& path) {
  std::filesystem::path staged = setup_.outputs.stage(path);
  // An attempt that left no usable record may have begun it.
  if (outputs_.insert(resolve_output(path)).second && !setup_.follows_lead)
    std::filesystem::remove_all(staged);
  return staged;
}

void StepRunner::report(std::string_view name, Value value) {
  set(setup_.report.values, name, std::move(value));
}

void StepRunner::warn(std::string message) {
  if (contains(warnings_, message)) return;
  setup_.warn(setup_.step.about(message));
  warnings_.push_back(std::move(message));
}

void StepRunner::check_cancelled() const {
  if (setup_.is_cancelled()) throw_interrupted();
}

}  // namespace kiln
