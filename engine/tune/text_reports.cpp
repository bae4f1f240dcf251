#include <algorithm>
#include <array>
#include <cmath>

#include "core/figures.hpp"
#include "jit/macros.hpp"
#include "kiln/error.hpp"
#include "kiln/json.hpp"
#include "kiln/text.hpp"
#include "tune/reports.hpp"
#include "tune/statistics.hpp"

namespace kiln::tune {
namespace {

// A longer one leaves out the variants that constraints rule out.
constexpr std::size_t longest_full_table = 64;

// Giga is the largest prefix, so that a table seldom mixes two.
std::string format_rate(double rate, const std::string& unit) {
  constexpr std::array prefixes = {"", "k", "M", "G"};
  std::size_t prefix = 0;
  for (; rate >= 1000 && prefix + 1 < prefixes.size(); ++prefix) rate /= 1000;
  return fmt::format("{} {}{}", three_digits(rate), prefixes.at(prefix), unit);
}

// Of a compiler's log, the line that says the most.
std::string gist_of(const Measurement& check) {
  const std::string& text = check.reason;
  const std::size_t error = check.verdict == Verdict::compile ? text.find("error") : std::string::npos;
  const std::size_t begin = error == std::string::npos ? 0 : error;
  return text.substr(begin, text.find('\n', begin) - begin);
}

std::string remarks_on(const Sweep& sweep, const Trial& trial) {
  std::vector<std::string> remarks;
  if (trial.is_winner) remarks.emplace_back("winner");
  if (trial.is_tied) remarks.emplace_back("tie");
  if (trial.is_default) remarks.emplace_back("default");
  if (trial.macros == sweep.reference) remarks.emplace_back("reference");
  if (trial.same_as) remarks.push_back("same as " + describe_macros(*trial.same_as));
  if (const auto local = sweep.cost_of(trial).local_bytes; local > 0)
    remarks.push_back(format_bytes(local) + " of local memory");
  if (!trial.check.is_correct()) remarks.push_back(gist_of(trial.check));
  return join(remarks);
}

}  // namespace

std::vector<std::vector<std::string>> ranked_table(const Sweep& sweep) {
  std::vector<std::vector<std::string>> rows = {
      {"rank", "time", "spread", "throughput", "error", "registers", "shared", "macros", "remarks"}};
  for (const Trial& trial : sweep.trials) {
    if (trial.check.verdict == Verdict::constraints && sweep.trials.size() > longest_full_table) continue;
    const JobCost& cost = sweep.cost_of(trial);
    std::vector<std::string> row = {name_of(trial.check.verdict), "", "", ""};
    if (trial.check.is_correct()) {
      const double seconds = median(trial.seconds);
      row = {trial.is_winner || trial.is_tied ? "1" : std::to_string(rows.size()), format_seconds(seconds),
             trial.seconds.size() > 1 && seconds > 0
                 ? fmt::format("{:.1f}%", 100 * spread(trial.seconds) / seconds)
                 : "-",
             format_rate(sweep.throughput(trial), sweep.throughput_unit())};
    }
    const bool has_run = !trial.check.jobs.empty();
    row.insert(row.end(), {trial.check.error ? fmt::format("{:.2g}", *trial.check.error) : "",
                           cost.registers > 0 ? std::to_string(cost.registers)
                           : has_run          ? "-"
                                              : "",
                           has_run ? format_bytes(cost.shared_bytes) : "", describe_macros(trial.macros),
                           remarks_on(sweep, trial)});
    rows.push_back(std::move(row));
  }
  return rows;
}

std::vector<std::string> summary_of(const Sweep& sweep) {
  std::vector<std::string> lines = {fmt::format("Tried {} of {} legal variants in the class {}, on {}.",
                                                sweep.tried_variants, sweep.legal_variants, sweep.accuracy,
                                                sweep.slab)};
  if (!sweep.idle_macros.empty())
    lines.push_back(
        fmt::format("Neither the binaries nor the launches change with {}.", join(sweep.idle_macros)));
  const Trial* winner = sweep.winner();
  const auto usual = std::ranges::find_if(sweep.trials, &Trial::is_default);
  if (winner == nullptr) {
    lines.push_back(fmt::format("There is no winner: {}", sweep.failure));
  } else if (sweep.tried_variants == 1) {
    lines.emplace_back("The budget left time for the default alone, so nothing is stored.");
  } else if (winner->is_default) {
    lines.push_back(fmt::format("The default, {}, stays: no variant is clearly faster.",
                                describe_macros(winner->macros)));
  } else if (!usual->check.is_correct()) {
    lines.push_back(fmt::format("{} wins. The default fails.", describe_macros(winner->macros)));
  } else {
    lines.push_back(fmt::format("{} wins: the step is {:.2f} times as fast as with the default.",
                                describe_macros(winner->macros),
                                median(usual->seconds) / median(winner->seconds)));
  }
  return lines;
}

std::string to_macro_set(const Results& results, const Operation& operation) {
  // JSON's strings are YAML too.
  std::string macros;
  for (const Sweep& sweep : results.sweeps) {
    const Trial* winner = sweep.winner();
    if (winner == nullptr) continue;
    for (const auto& [name, value] : winner->macros) {
      const std::string key = operation.jobs.size() > 1 ? sweep.job + "." + name : name;
      macros += fmt::format("\n  {}: {}", is_identifier(sweep.job) ? key : to_compact_json(key),
                            to_compact_json(value));
    }
  }
  return fmt::format("version: 1\nsummary: {}\nmacros:{}\n",
                     to_compact_json(fmt::format("{}, tuned on {}.", operation.name, results.device)),
                     macros.empty() ? " {}" : macros);
}

}  // namespace kiln::tune
