#include "call/caller.hpp"

#include <algorithm>
#include <utility>

#include "call/keys.hpp"
#include "call/plan_call.hpp"
#include "call/whole_run.hpp"
#include "kiln/error.hpp"
#include "kiln/text.hpp"
#include "tune/winners.hpp"

namespace kiln {
namespace {

bool touches_files(const PlannedStep& step) {
  return !step.input_paths.empty() || !step.output_paths.empty();
}

bool needs_a_device(const Operation& operation) {
  return operation.runs_on_device() ||
         std::ranges::any_of(operation.inputs, [](const Port& port) { return !port.from_operation.empty(); });
}

}  // namespace

Caller::Caller(const std::vector<std::filesystem::path>& plugin_path, std::filesystem::path cache_folder)
    : engine_(silent_, plugin_path, std::move(cache_folder)) {}

std::vector<std::string> Caller::plugin_names() {
  std::vector<std::string> names;
  for (const Plugin& plugin : engine_.registry().plugins()) names.push_back(plugin.name());
  return names;
}

const Manifest& Caller::manifest(const std::string& plugin) {
  const std::lock_guard lock(mutex_);
  auto& plugins = engine_.registry().plugins();
  const auto found = std::ranges::find(plugins, plugin, &Plugin::name);
  if (found == plugins.end()) refuse("unknown plugin '{}'; {}", plugin, suggest(plugin, plugin_names()));
  return found->manifest();
}

Registry::Found Caller::find_operation(const std::string& name) {
  const std::lock_guard lock(mutex_);
  return engine_.registry().find(name);
}

std::shared_ptr<DeviceStock> Caller::open(const std::string& request) {
  const std::lock_guard lock(mutex_);
  if (const auto known = devices_.find(request); known != devices_.end()) return known->second;
  const std::shared_ptr<Device> device = open_device(request).device;
  const auto fresh = std::make_shared<DeviceStock>(device, tune::stored_winners(engine_, device->name()));
  return devices_[request] = devices_.emplace(device->id(), fresh).first->second;
}

std::shared_ptr<const CallPlan> Caller::find(const CallRequest& request) {
  return plans_.find(key_of(request));
}

std::shared_ptr<const CallPlan> Caller::plan(const CallRequest& request) {
  const Registry::Found found = find_operation(request.operation);
  const bool spares_the_gpu = request.device == "auto" && !needs_a_device(*found.operation);
  const std::shared_ptr<DeviceStock> stock = open(spares_the_gpu ? "cpu" : request.device);
  Device& device = *stock->device;
  const auto visit = borrow_stream(device);

  const auto plan = std::make_shared<CallPlan>(
      CallPlan{stock, plan_call(request, found, device.target(), stock->find_tuned), request.inputs.size(),
               engine_.cache_folder()});
  auto& steps = plan->pipeline.steps;
  for (const Port& port : found.operation->outputs)
    plan->outputs.push_back(std::make_shared<const ArraySpec>(plan->step().plan.outputs.at(port.name)));
  if (can_run_whole(*plan)) {
    for (const PlannedStep& step : steps) plan->kernels.push_back(load(step, device));
  }
  plan->warnings = engine_.take_warnings();
  for (PlannedStep& step : steps) {
    for (std::string& warning : std::exchange(step.warnings, {}))
      plan->warnings.push_back(std::move(warning));
  }
  if (std::ranges::none_of(steps, touches_files)) plans_.keep(key_of(request), plan);
  return plan;
}

// A file that a step reads may be part of its kernels' source.
std::vector<CallKernel> Caller::load(const PlannedStep& step, Device& device) {
  std::vector<CallKernel> kernels;
  std::vector<std::size_t> missing;
  std::vector<CompileRequest> requests;
  for (const Variant& variant : step.variants) {
    auto function = touches_files(step) ? nullptr : kernels_.find(key_of(variant, device));
    if (!function) {
      missing.push_back(kernels.size());
      requests.push_back(variant.compile_request(device.target(), step.macro_set));
    }
    kernels.push_back({std::move(function), {variant, device.processors()}});
  }
  if (missing.empty()) return kernels;
  const std::vector<Jit::Outcome> outcomes = engine_.jit().get_all(requests);
  for (std::size_t i = 0; i < missing.size(); ++i) {
    if (outcomes[i].error) std::rethrow_exception(outcomes[i].error);
    const auto& function = kernels[missing[i]].function = device.load(*outcomes[i].binary, requests[i].entry);
    if (!touches_files(step)) kernels_.keep(key_of(step.variants[missing[i]], device), function);
  }
  return kernels;
}

void Caller::release_memory() {
  const std::lock_guard lock(mutex_);
  std::vector<std::unique_ptr<Stream>> visits;
  visits.reserve(devices_.size());
  for (const auto& [request, stock] : devices_) visits.push_back(borrow_stream(*stock->device));
  plans_.clear();
  kernels_.clear();
  for (const auto& [request, stock] : devices_) {
    stock->ffts.clear();
    stock->staging.release();
    release_pool(*stock->device);
  }
}

}  // namespace kiln
