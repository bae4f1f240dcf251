#include "author/stand.hpp"

#include <cmath>
#include <random>

#include "core/files.hpp"
#include "core/named.hpp"
#include "kiln/error.hpp"
#include "kiln/json.hpp"
#include "kiln/text.hpp"

namespace kiln::author {
namespace fs = std::filesystem;
namespace {

// Positive unless the case says otherwise, so that roots, logarithms and quotients are finite.
std::vector<double> random_numbers(const TestInput& input) {
  const DType dtype = input.dtype.value();
  const bool is_whole = !is_floating(dtype) && !is_complex(dtype);
  std::vector<double> range =
      is_whole ? std::vector{0.0, dtype == DType::boolean ? 1.0 : 100.0} : std::vector{0.1, 1.0};
  if (!input.range.empty()) range = input.range;
  std::mt19937_64 engine(input.seed.value());
  std::vector<double> numbers(element_count(input.shape.value()) * (is_complex(dtype) ? 2 : 1));
  for (double& number : numbers) {
    // The standard's distributions differ between libraries.
    const double share = std::ldexp(static_cast<double>(engine() >> 11), -53);
    number = range[0] + share * (range[1] - range[0] + (is_whole ? 1 : 0));
    if (is_whole) number = std::floor(number);
  }
  return numbers;
}

// A step would else take its first input from the one before.
Value::Map no_connections(const Operation& operation) {
  if (operation.inputs.empty()) return {};
  return {{operation.inputs[0].name, Value::List{}}};
}

Value::Map step_of(const Operation& operation, const Value::Map& params, const Value::Map& connections) {
  // The widest class leaves no variant out.
  Value::Map step = {{"op", operation.name}, {"inputs", connections}, {"accuracy", "fast"}};
  step.insert(step.end(), params.begin(), params.end());
  return step;
}

// Places in a file that the author never sees would only mislead.
std::string without_places(const std::string& message, const fs::path& pipeline) {
  std::vector<std::string> lines = split_at(message, '\n');
  for (std::string& line : lines) {
    if (line.starts_with(pipeline.string())) line.erase(0, line.find(": ", pipeline.string().size()) + 2);
    if (line.starts_with("step '")) line.erase(0, line.find("': ") + 3);
  }
  return join(lines, "\n");
}

}  // namespace

Stand::Stand(Engine& engine, Device& device, double timeout_seconds)
    : engine_(engine), device_(device), timeout_seconds_(timeout_seconds), worker_(engine) {}

fs::path Stand::new_file(std::string_view ending, std::string_view content) {
  fs::path path = folder_.path() / fmt::format("{}{}", ++files_, ending);
  write_file_atomically(path, content);
  return path;
}

Value::Map Stand::reading_step(const TestInput& input) {
  Value::Map step = {{"op", "io.read"}, {"path", input.file.string()}};
  if (input.dtype) set(step, "dtype", name_of(*input.dtype));
  if (!input.axes.empty()) set(step, "axes", Value::list_of(input.axes));
  if (!input.file.empty()) return step;
  set(step, "path", new_file(".raw", SmallArray::of({}, random_numbers(input)).bytes).string());
  set(step, "shape", Value::list_of(input.shape.value()));
  set(step, "raw_dtype", is_complex(input.dtype.value()) ? "complex128" : "float64");
  return step;
}

Pipeline Stand::plan_steps(const Value::List& steps, const Target& target) {
  std::string text = to_json(Value::Map{{"steps", steps}});
  for (std::size_t at = 0; (at = text.find("${", at)) != std::string::npos; at += 3) text.insert(at, "$");
  const fs::path path = new_file(".yaml", text);
  try {
    return load_pipeline({path, {}, target}, engine_.registry());
  } catch (const Error& error) {
    throw Error(error.status(), without_places(error.what(), path));
  }
}

StagedCase Stand::fetch_inputs(const Pipeline& pipeline) {
  try {
    StagedCase staged{pipeline, {}};
    tune::SampleShape whole;
    const tune::Sample sample =
        tune::capture_sample(engine_, staged.pipeline, staged.step(), whole, device_, {});
    for (const auto& [port, view] : sample.slabs()[0].inputs)
      staged.inputs[port] = {view.dtype, view.shape, {view.as<char>(), view.bytes()}};
    return staged;
  } catch (const Error& error) {
    throw Error(error.status(), without_places(error.what(), pipeline.path));
  }
}

Pipeline Stand::plan(const TestCase& settled, const Target& target) {
  Value::List steps;
  Value::Map connections = no_connections(*settled.operation);
  for (const Port& port : settled.operation->inputs) {
    if (!settled.inputs.contains(port.name)) continue;
    const TestInput& input = settled.inputs.at(port.name);
    const Operation* maker = input.maker;
    Value::Map step = maker ? step_of(*maker, input.params, no_connections(*maker)) : reading_step(input);
    const std::string id = port.name + " input";
    set(step, "id", id);
    steps.emplace_back(step);
    set(connections, port.name, maker && find_named(maker->outputs, port.name) ? id + "." + port.name : id);
  }
  steps.emplace_back(step_of(*settled.operation, settled.params, connections));
  return plan_steps(steps, target);
}

StagedCase Stand::set_up(const TestCase& settled) { return fetch_inputs(plan(settled, device_.target())); }

SmallArray Stand::read_array(const fs::path& file) {
  const Value::Map unused_writer = {{"op", "io.write"}, {"path", (folder_.path() / "unused.npy").string()}};
  return fetch_inputs(plan_steps({reading_step({file}), unused_writer}, device_.target())).inputs.at("array");
}

Stand::Outcome Stand::run(const StagedCase& staged, const tune::Runnable& variant, const Run& how) {
  tune::GuardedRun request{device_.id(), {},        staged.pipeline.path, staged.step(),  {},
                           variant,      how.slabs, how.poison,           how.input_guard};
  for (const Plugin& plugin : engine_.registry().plugins()) request.plugins.push_back(plugin.folder());
  for (const auto& [port, array] : staged.inputs) request.inputs.push_back(array.bytes);
  auto [measurement, contents] = worker_.exchange(request.to_message(), timeout_seconds_);
  Outcome outcome{std::move(measurement), {}};
  outcome.measurement.reason = without_places(outcome.measurement.reason, staged.pipeline.path);
  if (!outcome.measurement.is_correct()) return outcome;
  for (const auto& [port, spec] : staged.pipeline.steps.back().plan.outputs)
    outcome.outputs.emplace(
        port, SmallArray{spec.dtype, spec.shape(), std::move(contents.at(outcome.outputs.size()))});
  return outcome;
}

}  // namespace kiln::author
