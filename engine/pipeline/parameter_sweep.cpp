#include "pipeline/parameter_sweep.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "core/named.hpp"
#include "kiln/text.hpp"
#include "pipeline/implied_steps.hpp"
#include "pipeline/limits.hpp"

namespace kiln {
namespace fs = std::filesystem;
namespace {

std::string spelling_of(const Node& value, bool is_path) {
  if (value.is_null()) return "null";
  if (value.is_scalar()) return is_path ? fs::path(value.text).stem().string() : value.text;
  std::vector<std::string> parts;
  parts.reserve(value.items.size());
  for (const Node& item : value.items) parts.push_back(spelling_of(item, is_path));
  return join(parts, ",");
}

bool suits_a_file_name(const std::string& label) {
  constexpr std::string_view plain = "abcdefghijklmnopqrstuvwxyz0123456789_.,+-";
  return !label.empty() && label.size() <= 40 &&
         to_lower(label).find_first_not_of(plain) == std::string::npos;
}

Value with_renamed_outputs(const Value& value, const std::vector<fs::path>& outputs,
                           const std::string& suffix) {
  if (value.is_string() && contains(outputs, fs::path(value.as_string())))
    return with_suffix(value.as_string(), suffix).string();
  if (!value.is_list()) return value;
  Value::List list = value.as_list();
  for (Value& entry : list) entry = with_renamed_outputs(entry, outputs, suffix);
  return list;
}

// A copy needs only the places of its keys, and not, say, the list of all the values.
Node keys_of_step(const Node& step) {
  Node keys{.kind = step.kind, .where = step.where};
  for (const auto& entry : step.entries)
    keys.entries.push_back({entry.key, entry.where, {.where = entry.value.where}});
  return keys;
}

std::size_t weight_of(const Value& value) {
  std::size_t weight = sizeof value + (value.is_string() ? value.as_string().size() : 0);
  if (value.is_list()) {
    for (const Value& item : value.as_list()) weight += weight_of(item);
  } else if (value.is_map()) {
    for (const auto& [key, item] : value.as_map()) weight += key.size() + weight_of(item);
  }
  return weight;
}

class Expansion {
 public:
  Expansion(Pipeline& pipeline, const std::vector<ParameterSweep>& sweeps,
            const std::optional<Target>& target, Diagnostics& diagnostics)
      : pipeline_(pipeline),
        written_(std::exchange(pipeline.steps, {})),
        sweeps_(sweeps),
        target_(target),
        diagnostics_(diagnostics) {
    for (PlannedStep& step : written_) {
      step.node = keys_of_step(step.node);
      std::set<std::size_t> followed;
      for (std::size_t sweep = 0; sweep < sweeps.size(); ++sweep) {
        if (sweeps[sweep].step == step.id) followed.insert(sweep);
      }
      for (const auto& [name, source] : step.inputs)
        followed.insert(followed_[source.step].begin(), followed_[source.step].end());
      followed_.push_back(std::move(followed));
    }
  }

  // One combination's steps stand together, so that what passes between them need not be kept.
  void run() {
    if (!is_within_limits()) return;
    std::vector<std::size_t> choices(sweeps_.size());
    do {
      for (int step = 0; step < std::ssize(written_); ++step) {
        if (!written_[step].is_implied && !copies_.contains(key_of(step, choices)) &&
            !add_copy(step, choices))
          return;
      }
    } while (advance(choices));
  }

 private:
  using Key = std::pair<int, std::vector<std::size_t>>;

  bool is_within_limits() {
    constexpr std::size_t most_copied_bytes = std::size_t{256} << 20;
    std::size_t steps = 0;
    std::size_t weight = 0;
    for (std::size_t step = 0; step < written_.size(); ++step) {
      std::size_t copies = 1;
      for (const std::size_t sweep : followed_[step]) copies *= sweeps_[sweep].choices.size();
      steps += copies;
      weight += copies * weight_of(written_[step].params);
    }
    if (steps > max_planned_steps) {
      diagnostics_.add(sweeps_[0].where,
                       "the sweeps would make {} steps, and a run may have {}; run them in parts", steps,
                       max_planned_steps);
    } else if (weight > most_copied_bytes) {
      diagnostics_.add(sweeps_[0].where,
                       "the parameters are too large to copy for each value; sweep in parts");
    }
    return steps <= max_planned_steps && weight <= most_copied_bytes;
  }

  [[nodiscard]] Key key_of(int step, const std::vector<std::size_t>& choices) const {
    Key key{step, {}};
    for (const std::size_t sweep : followed_[step]) key.second.push_back(choices[sweep]);
    return key;
  }

  bool advance(std::vector<std::size_t>& choices) const {
    for (std::size_t sweep = choices.size(); sweep-- > 0;) {
      if (++choices[sweep] < sweeps_[sweep].choices.size()) return true;
      choices[sweep] = 0;
    }
    return false;
  }

  [[nodiscard]] std::string name_of_sweep(const ParameterSweep& sweep) const {
    const bool is_alone = std::ranges::count(sweeps_, sweep.parameter, &ParameterSweep::parameter) == 1;
    return is_alone ? sweep.parameter
                    : fmt::format("{}{}", sweep.parameter,
                                  1 + std::ranges::count(sweeps_.data(), &sweep, sweep.parameter,
                                                         &ParameterSweep::parameter));
  }

  void take_choices(StepSpec& spec, int step, const std::vector<std::size_t>& choices) const {
    std::vector<std::string> labels;
    for (const std::size_t index : followed_[step]) {
      const ParameterSweep& sweep = sweeps_[index];
      const ParameterSweep::Choice& choice = sweep.choices[choices[index]];
      labels.push_back(name_of_sweep(sweep) + "=" + choice.label);
      if (sweep.step != spec.id) continue;
      set(spec.params, sweep.parameter, choice.value);
      spec.input_paths.insert(spec.input_paths.end(), choice.input_paths.begin(), choice.input_paths.end());
    }
    if (labels.empty()) return;
    spec.is_copy = true;
    spec.id += "[" + join(labels) + "]";
    const std::string suffix = "_" + join(labels, "_");
    for (auto& [name, value] : spec.params) {
      if (find_named(spec.operation->params, name)->names_outputs())
        value = with_renamed_outputs(value, spec.output_paths, suffix);
    }
    for (fs::path& path : spec.output_paths) path = with_suffix(path, suffix);
  }

  bool add_copy(int step, const std::vector<std::size_t>& choices) {
    StepSpec spec = written_[step];
    std::erase_if(spec.inputs, [&](const auto& input) { return written_[input.second.step].is_implied; });
    for (auto& [name, source] : spec.inputs) source.step = copies_.at(key_of(source.step, choices));
    take_choices(spec, step, choices);
    pipeline_.steps.push_back({std::move(spec), {}, {}, {}});
    const int last = static_cast<int>(pipeline_.steps.size()) - 1;
    const int copy = copies_[key_of(step, choices)] =
        plan_with_implied_steps(pipeline_, last, target_, diagnostics_);
    return pipeline_.steps[copy].plan.start != nullptr;
  }

  Pipeline& pipeline_;
  std::vector<PlannedStep> written_;
  const std::vector<ParameterSweep>& sweeps_;
  const std::optional<Target>& target_;
  Diagnostics& diagnostics_;
  std::vector<std::set<std::size_t>> followed_;  // For each written step, the sweeps that change it.
  std::map<Key, int> copies_;
};

}  // namespace

std::vector<std::string> labels_of(const std::vector<Node>& values, bool are_paths) {
  std::vector<std::string> labels;
  std::set<std::string> distinct;  // Also where a file system ignores case.
  for (const Node& value : values)
    distinct.insert(to_lower(labels.emplace_back(spelling_of(value, are_paths))));
  if (distinct.size() == labels.size() && std::ranges::all_of(labels, suits_a_file_name)) return labels;
  for (std::size_t i = 0; i < labels.size(); ++i) labels[i] = std::to_string(i + 1);
  return labels;
}

fs::path with_suffix(const fs::path& path, const std::string& suffix) {
  if (!path.has_extension()) {
    const fs::path bare = (path.has_filename() ? path : path.parent_path()).string() + suffix;
    // A point in the suffix must not pass for an ending.
    return path.has_filename() && !bare.has_extension() ? bare : bare / "";
  }
  const bool is_compressed = to_lower(path.extension().string()) == ".gz";
  const fs::path inner = is_compressed ? path.stem() : path.filename();
  return path.parent_path() / (inner.stem().string() + suffix + inner.extension().string() +
                               (is_compressed ? path.extension().string() : ""));
}

void expand_sweeps(Pipeline& pipeline, const std::vector<ParameterSweep>& sweeps,
                   const std::optional<Target>& target, Diagnostics& diagnostics) {
  if (sweeps.size() > max_swept_parameters) {
    return diagnostics.add(sweeps.back().where, "a run may sweep {} parameters, not {}", max_swept_parameters,
                           sweeps.size());
  }
  std::size_t combinations = 1;
  for (const ParameterSweep& sweep : sweeps) {
    combinations *= sweep.choices.size();
    if (combinations <= max_sweep_combinations) continue;
    return diagnostics.add(sweep.where, "the sweeps have over {} combinations of values; run them in parts",
                           max_sweep_combinations);
  }
  if (!sweeps.empty()) Expansion(pipeline, sweeps, target, diagnostics).run();
}

}  // namespace kiln
