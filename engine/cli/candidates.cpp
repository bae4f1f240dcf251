#include "cli/candidates.hpp"

#include <algorithm>

#include "core/files.hpp"
#include "core/named.hpp"
#include "core/system.hpp"
#include "device/cuda/cuda_device.hpp"
#include "kiln/error.hpp"
#include "pipeline/default_ids.hpp"
#include "pipeline/find_pipeline.hpp"

namespace kiln::cli::candidates {
namespace {

namespace fs = std::filesystem;

// The shell has not expanded anything yet.
fs::path with_home(const std::string& typed) {
  const auto home = environment("HOME");
  return home && typed.starts_with("~/") ? *home + typed.substr(1) : typed;
}

Node section_of(const Node& node, std::string_view key) {
  const Node* section = node.find(key);
  return section != nullptr ? *section : Node{};
}

Node read_pipeline(const std::string& typed) {
  Diagnostics ignored;
  return load_yaml(find_pipeline(with_home(typed)), ignored);
}

// A plugin that is broken offers nothing.
const std::vector<Operation>& operations_of(Plugin& plugin) {
  static const std::vector<Operation> none;
  try {
    return plugin.manifest().operations;
  } catch (const Error&) {
    return none;
  }
}

const Operation* operation_of(Engine& engine, const Node& step) {
  const std::string name = section_of(step, "op").text;
  for (Plugin& plugin : engine.registry().plugins()) {
    if (name.starts_with(plugin.name() + ".")) return find_named(operations_of(plugin), name);
  }
  return nullptr;
}

// The first that takes the variable as it is.
const Param* param_fed_by(Engine& engine, const Node& steps, const std::string& variable) {
  for (const Node& step : steps.items) {
    const Operation* operation = operation_of(engine, step);
    for (const auto& entry : step.entries) {
      if (operation == nullptr || entry.value.text != "${" + variable + "}") continue;
      if (const Param* param = find_named(operation->params, entry.key)) return param;
    }
  }
  return nullptr;
}

bool feeds_accuracy(const Node& steps, const std::string& variable) {
  return std::ranges::any_of(steps.items, [&](const Node& step) {
    return section_of(step, "accuracy").text == "${" + variable + "}";
  });
}

std::vector<std::string> words_for(const Param& param) {
  std::vector<std::string> words = param.choices;
  if (std::ranges::count(param.types, ParamType::Scalar::boolean, &ParamType::scalar) > 0)
    words.insert(words.end(), {"true", "false"});
  return words;
}

std::vector<std::string> values_of(Engine& engine, const Node& steps, const Node::Entry& variable) {
  if (feeds_accuracy(steps, variable.key)) return accuracy_names;
  const Param* param = param_fed_by(engine, steps, variable.key);
  std::vector<std::string> values = param != nullptr ? words_for(*param) : std::vector<std::string>{};
  if (variable.value.to_value().is_bool()) values.insert(values.end(), {"true", "false"});
  return values;
}

void add_macros(Candidates& found, const Job& job, const std::string& typed) {
  for (const std::string& name : job.macro_names()) {
    const std::string start = name + "=";
    if (typed.starts_with(start)) {
      for (const Value& value : job.values_of(name)) found.push_back({start + value.to_string()});
    } else {
      found.push_back({start, Value(job.values_of(name)).to_string()});
    }
  }
}

int gpu_count() {
  try {
    return count_cuda_devices();
  } catch (const Error&) {
    return 0;
  }
}

}  // namespace

Candidates pipelines(const std::string& typed) {
  Candidates found;
  for (const fs::path& path : shipped_pipelines()) found.push_back({path.stem(), "Comes with Kiln"});
  const std::string folder = typed.substr(0, typed.rfind('/') + 1);
  const bool wants_hidden = typed.substr(folder.size()).starts_with('.');
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator(with_home(folder.empty() ? "." : folder), ignored)) {
    const std::string name = entry.path().filename();
    if (name.starts_with('.') && !wants_hidden) continue;
    const bool is_folder = entry.is_directory(ignored);
    if (is_folder || names_a_yaml_file(name)) found.push_back({folder + name + (is_folder ? "/" : "")});
  }
  return found;
}

Candidates plugins_and_operations(Engine& engine) {
  Candidates found;
  for (Plugin& plugin : engine.registry().plugins()) {
    const std::vector<Operation>& operations = operations_of(plugin);
    if (!operations.empty()) found.push_back({plugin.name(), plugin.manifest().summary});
    for (const Operation& operation : operations) found.push_back({operation.name, operation.summary});
  }
  return found;
}

Candidates own_operations(Engine& engine, const std::string& plugin) {
  Registry in_folder({with_home(plugin.empty() ? "." : plugin)});
  const bool is_folder = in_folder.plugins().size() == 1;
  Candidates found;
  for (Plugin& one : (is_folder ? in_folder : engine.registry()).plugins()) {
    if (!is_folder && one.name() != plugin) continue;
    for (const Operation& operation : operations_of(one))
      found.push_back({operation.name.substr(one.name().size() + 1), operation.summary});
  }
  return found;
}

Candidates devices(const std::string& typed) {
  Candidates found = {{"auto", "A GPU if one is usable, else the CPU"},
                      {"cpu", "All cores"},
                      {"cuda", "The first GPU"},
                      {"cuda:all", "All GPUs"}};
  // The driver takes a while to start, so it is asked only once a number is due.
  const int count = typed.starts_with("cuda:") ? gpu_count() : 0;
  for (int ordinal = 0; ordinal < count; ++ordinal) found.push_back({fmt::format("cuda:{}", ordinal)});
  return found;
}

Candidates architectures() {
  return {{"cpu"},          {"sm_75", "Turing"}, {"sm_80", "Ampere"},     {"sm_86", "Ampere"},
          {"sm_89", "Ada"}, {"sm_90", "Hopper"}, {"sm_100", "Blackwell"}, {"sm_120", "Blackwell"}};
}

Candidates settings(Engine& engine, const std::string& pipeline, const std::string& typed) {
  const Node root = read_pipeline(pipeline);
  const Node variables = section_of(root, "vars");
  const Node steps = section_of(root, "steps");
  Candidates found;
  for (const auto& variable : variables.entries) {
    const std::string start = variable.key + "=";
    if (typed.starts_with(start)) {
      for (const std::string& value : values_of(engine, steps, variable)) found.push_back({start + value});
      continue;
    }
    const Param* param = param_fed_by(engine, steps, variable.key);
    const std::string fallback =
        variable.value.is_null() ? "" : "By default " + variable.value.to_value().to_string();
    found.push_back({start, param != nullptr ? param->summary : fallback});
  }
  return found;
}

Candidates steps(const std::string& pipeline) {
  const Node written = section_of(read_pipeline(pipeline), "steps");
  const std::vector<std::string> ids = ids_with_defaults(written.items);
  Candidates found;
  for (std::size_t i = 0; i < ids.size(); ++i)
    found.push_back({ids[i], section_of(written.items[i], "op").text});
  return found;
}

Candidates parameters(Engine& engine, const std::string& pipeline) {
  const Node written = section_of(read_pipeline(pipeline), "steps");
  const std::vector<std::string> ids = ids_with_defaults(written.items);
  Candidates found;
  for (std::size_t i = 0; i < ids.size(); ++i) {
    const Operation* operation = operation_of(engine, written.items[i]);
    if (operation == nullptr) continue;
    for (const Param& param : operation->params)
      found.push_back({ids[i] + "." + param.name + "=", param.summary});
  }
  return found;
}

Candidates jobs(Engine& engine, const std::string& pipeline) {
  const Node written = section_of(read_pipeline(pipeline), "steps");
  Candidates found;
  for (const Node& step : written.items) {
    const Operation* operation = operation_of(engine, step);
    if (operation == nullptr) continue;
    for (const auto& job : operation->jobs) found.push_back({job->name, operation->name});
  }
  return found;
}

Candidates macros(Engine& engine, const std::string& pipeline, const std::string& step,
                  const std::string& typed) {
  const Node written = section_of(read_pipeline(pipeline), "steps");
  const std::vector<std::string> ids = ids_with_defaults(written.items);
  Candidates found;
  for (std::size_t i = 0; i < ids.size(); ++i) {
    const Operation* operation = operation_of(engine, written.items[i]);
    if (operation == nullptr || (!step.empty() && ids[i] != step)) continue;
    for (const auto& job : operation->jobs) add_macros(found, *job, typed);
  }
  return found;
}

}  // namespace kiln::cli::candidates
