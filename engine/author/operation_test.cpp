#include "author/operation_test.hpp"

#include <algorithm>
#include <functional>
#include <set>

#include "author/heats.hpp"
#include "author/made_up_cases.hpp"
#include "core/named.hpp"
#include "kiln/error.hpp"
#include "kiln/text.hpp"

namespace kiln::author {
namespace {

std::string describe_case(const TestCase& settled) {
  std::vector<std::string> parts;
  for (const Port& port : settled.operation->inputs) {
    if (!settled.inputs.contains(port.name)) continue;
    const TestInput& input = settled.inputs.at(port.name);
    parts.push_back(
        input.shape
            ? fmt::format("{} {} {}", port.name, name_of(input.dtype.value()), describe_shape(*input.shape))
            : fmt::format("{} from {}", port.name,
                          input.maker ? input.maker->name : input.file.filename().string()));
  }
  for (const auto& [name, value] : settled.params) parts.push_back(name + " = " + value.to_string());
  return fmt::format("{}{}{}", settled.where ? "the case at " + settled.where->to_string() : "a made-up case",
                     parts.empty() ? "" : ", with ", join(parts));
}

std::optional<std::string> obstacle_to_testing(const Operation& operation) {
  if (std::ranges::any_of(operation.inputs, &Port::is_ragged) ||
      std::ranges::any_of(operation.outputs, &Port::is_ragged))
    return "it has ragged ports; `kiln tune` checks its variants on real data";
  if (operation.outputs.empty()) return "it has no output to compare";
  return std::nullopt;
}

class OperationTest {
 public:
  OperationTest(Stand& stand, const Operation& operation, const TestLimits& limits)
      : stand_(stand),
        operation_(operation),
        target_(limits.compile_only.value_or(stand.device().target())),
        limits_(limits) {}

  Findings run(const WrittenCases& written) {
    std::vector<TestCase> cases;
    std::ranges::copy_if(written.cases, std::back_inserter(cases),
                         [&](const TestCase& one) { return one.operation == &operation_; });
    const bool has_expectation =
        std::ranges::any_of(cases, [](const TestCase& one) { return !one.expected.empty(); });
    if (!contains(written.complete_operations, &operation_)) add_made_up_cases(cases);
    for (const TestCase& one : cases) run_on_all_shapes(one);

    findings_.variants = tried_.size();
    if (findings_.failures.empty()) note_refusals();
    if (findings_.failures.empty() && findings_.cases > 0) {
      if (!limits_.compile_only) note_gaps_in_data(has_expectation);
      note_gaps_in_variants();
    }
    return std::move(findings_);
  }

 private:
  using Check = std::function<std::optional<Flaw>(const Contestant&)>;
  /// Of a job that has too many variants to try them all.
  struct Sample {
    std::size_t legal = 0;
    std::set<std::string> tried;
  };

  void add_made_up_cases(std::vector<TestCase>& cases) {
    try {
      const std::vector<TestCase> made_up = make_up_cases(operation_);
      // Each set of inputs is compiled apart.
      const std::size_t kinds = std::ranges::count(made_up, made_up[0].params, &TestCase::params);
      limits_.variants = std::max<std::size_t>(limits_.variants / kinds, 1);
      cases.insert(cases.end(), made_up.begin(), made_up.end());
    } catch (const Error& error) {
      if (cases.empty()) note("made-up cases", fmt::format("{}; write a case in tests/", error.what()));
    }
  }

  // An operation may refuse some of the shapes that were made up for it.
  void run_on_all_shapes(const TestCase& open) {
    const std::vector<TestCase> cases = with_shapes(open);
    const std::size_t cases_before = findings_.cases;
    std::vector<Failure> refusals;
    TypicalSizes typical;
    was_launch_refused_ = false;
    for (const TestCase& settled : cases) {
      try {
        limits_.compile_only ? compile_case(settled) : run_case(settled, typical);
        ++findings_.cases;
      } catch (const Error& error) {
        if (error.status() == Status::interrupted) throw;
        if (error.status() != Status::bad_input) return add_failure(describe_case(settled), error.what(), "");
        refusals.push_back({describe_case(settled), error.what(), {}});
      }
    }
    // Host code may well refuse made-up content. Without it, a launch that suits no shape is a mistake.
    const bool must_run = open.where || (was_launch_refused_ && !operation_.has_host_code);
    if (!must_run || findings_.cases > cases_before) {
      refusals_.insert(refusals_.end(), refusals.begin(), refusals.end());
    } else if (std::ranges::count(findings_.failures, refusals[0].text, &Failure::text) == 0) {
      findings_.failures.push_back(refusals[0]);
    }
    for (const auto& [port, size] : typical) {
      if (size > 0) ports_with_content_.insert(port);
    }
  }

  void run_case(const TestCase& settled, TypicalSizes& typical) {
    const StagedCase staged = stand_.set_up(settled);
    CaseCheck check(stand_, settled, staged, typical);
    for (Heat& heat : heats_of(staged.pipeline)) {
      check.forget_reference();
      run_heat(heat, describe_case(settled), [&](const Contestant& one) { return check.check(one); });
    }
    has_cut_ |= check.has_cut();
  }

  void compile_case(const TestCase& settled) {
    for (Heat& heat : heats_of(stand_.plan(settled, target_)))
      run_heat(heat, describe_case(settled), [](const Contestant&) { return std::nullopt; });
  }

  std::vector<Heat> heats_of(const Pipeline& pipeline) {
    const bool is_supplied = operation_.is_element_wise && !limits_.varies_element_wise;
    std::vector<Heat> heats = plan_heats(pipeline, target_, is_supplied ? 1 : limits_.variants);
    for (const Heat& heat : heats) {
      if (heat.is_sample) samples_[heat.job].legal = std::max(samples_[heat.job].legal, heat.legal_variants);
    }
    return heats;
  }

  void run_heat(Heat& heat, const std::string& circumstance, const Check& check) {
    // One failure of a variant is enough, and a hang is costly.
    std::erase_if(heat.contestants, [&](const Contestant& one) { return failed_.contains(one.name); });
    Progress progress{operation_.name, "variant", 0, std::ssize(heat.contestants)};
    if (progress.total > 0) stand_.engine().progress(progress);
    const std::vector<std::string> complaints = compile_heat(heat, stand_.engine(), target_);
    for (const Contestant& contestant : heat.contestants) {
      const std::string& complaint = complaints[progress.done];
      const std::optional<Flaw> flaw = complaint.empty() ? check(contestant) : Flaw{complaint};
      if (flaw && flaw->is_refusal && progress.done == 0 && failed_.empty()) {
        was_launch_refused_ = true;
        refuse("{}", flaw->text);
      }
      count_as_tried(contestant, heat.job);
      if (flaw) {
        add_failure(circumstance, flaw->text, contestant.name);
        failed_.insert(contestant.name);
      }
      ++progress.done;
      stand_.engine().progress(progress);
    }
  }

  void count_as_tried(const Contestant& contestant, const Job* job) {
    tried_.insert(contestant.name);
    if (samples_.contains(job)) samples_[job].tried.insert(contestant.name);
    for (const Variant& variant : contestant.step.variants) {
      std::set<std::string>& values = tried_values_[variant.kernel];
      for (const auto& [name, value] : variant.macros) values.insert(name + "=" + value.to_string());
    }
  }

  void add_failure(const std::string& circumstance, const std::string& text, const std::string& variant) {
    auto& failures = findings_.failures;
    auto known = std::ranges::find_if(
        failures, [&](const Failure& one) { return one.circumstance == circumstance && one.text == text; });
    if (known == failures.end()) known = failures.insert(known, {circumstance, text, {}});
    if (!variant.empty()) known->variants.push_back(variant);
  }

  void note(const char* subject, std::string detail) {
    findings_.untested.push_back({subject, std::move(detail)});
  }

  void note_refusals() {
    if (refusals_.empty()) return;
    const std::string example = fmt::format("{}: {}", refusals_[0].circumstance, refusals_[0].text);
    note("refused cases", findings_.cases == 0
                              ? "it refuses all that is made up, so write a case in tests/; on " + example
                              : fmt::format("it refuses {} of {} cases, such as {}", refusals_.size(),
                                            refusals_.size() + findings_.cases, example));
  }

  void note_gaps_in_data(bool has_expectation) {
    if (!has_expectation) note("right results", "no case in tests/ says what to expect");
    for (const Port& port : operation_.outputs) {
      if (!ports_with_content_.contains(port.name))
        note("empty outputs",
             fmt::format(
                 "'{}' held nothing but zeros or NaNs, which proves little; write a case with other inputs",
                 port.name));
    }
    if (!operation_.split.empty() && !has_cut_)
      note("slabs",
           "no case could be cut along an axis of 'split'; a case names its inputs' axes with 'axes'");
  }

  void note_gaps_in_variants() {
    if (operation_.is_element_wise) return;
    for (const auto& job : operation_.jobs) note_gaps_of(*job);
  }

  void note_gaps_of(const Job& job) {
    std::vector<std::string> missed;
    bool is_used = false;
    for (const Kernel& kernel : job.kernels) {
      if (tried_values_.contains(&kernel)) {
        is_used = true;
        add_missed_values(missed, kernel);
      } else if (kernel.runs_on(target_)) {
        missed.push_back("KERNEL=" + kernel.name);
      } else {
        note("other devices' kernels",
             fmt::format("the job '{}'{}: its 'requires' rules out {}", job.name,
                         kernel.name.empty() ? "" : " with KERNEL=" + kernel.name, target_.to_string()));
      }
    }
    if (const auto sample = samples_.find(&job); sample != samples_.end()) {
      note("some variants",
           fmt::format("the job '{}' has {} variants, of which a covering sample of {} was tried{}; "
                       "--variants raises the limit",
                       job.name, sample->second.legal, sample->second.tried.size(),
                       missed.empty() ? "" : ", and none with " + join(missed)));
    } else if (!missed.empty()) {
      note(is_used ? "some variants" : "some jobs",
           fmt::format("the job '{}'{}: no case uses it", job.name, is_used ? " with " + join(missed) : ""));
    }
  }

  void add_missed_values(std::vector<std::string>& missed, const Kernel& kernel) const {
    for (const Macro& macro : kernel.macros) {
      for (const Value& value : macro.values) {
        const std::string setting = macro.name + "=" + value.to_string();
        if (tried_values_.at(&kernel).contains(setting)) continue;
        missed.push_back(kernel.name.empty() ? setting : setting + " in " + kernel.name);
      }
    }
  }

  Stand& stand_;
  const Operation& operation_;
  Target target_;
  TestLimits limits_;
  Findings findings_;
  std::set<std::string> tried_;
  std::set<std::string> failed_;
  std::map<const Kernel*, std::set<std::string>> tried_values_;
  std::map<const Job*, Sample> samples_;
  std::vector<Failure> refusals_;
  std::set<std::string> ports_with_content_;
  bool was_launch_refused_ = false;
  bool has_cut_ = false;
};

}  // namespace

Findings test_operation(Stand& stand, const Operation& operation, const WrittenCases& written,
                        const TestLimits& limits) {
  if (const auto obstacle = obstacle_to_testing(operation)) return {.untested = {{"anything", *obstacle}}};
  return OperationTest(stand, operation, limits).run(written);
}

}  // namespace kiln::author
