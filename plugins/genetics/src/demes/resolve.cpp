// Fills in a Demes file's defaults, and checks how its parts fit together.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <compare>
#include <numeric>

#include "common/demes.hpp"
#include "demes/entry.hpp"

namespace kiln::genetics {
namespace demes {
namespace {

constexpr double rounding = 1e-9;
constexpr std::size_t most_demes = 10'000;
constexpr std::size_t most_migrations = 250'000;

int index_of(const DemesModel& model, const Entry& entry, std::string_view key, const std::string& wanted) {
  const auto found = std::ranges::find(model.demes, wanted, &Deme::name);
  if (found == model.demes.end()) entry.reject(key, fmt::format("no deme '{}' is defined above", wanted));
  return static_cast<int>(found - model.demes.begin());
}

std::vector<int> indices_of(const DemesModel& model, const Entry& entry, std::string_view key) {
  std::vector<int> indices;
  for (const std::string& wanted : entry.texts(key)) {
    const int index = index_of(model, entry, key, wanted);
    if (std::ranges::count(indices, index) > 0)
      entry.reject(key, fmt::format("'{}' is listed twice", wanted));
    indices.push_back(index);
  }
  return indices;
}

std::string lifetime_of(const Deme& deme) {
  return fmt::format("'{}' exists from {} to {}", deme.name, deme.start_time(), deme.end_time());
}

double resolve_start(const DemesModel& model, const Entry& entry, const std::vector<int>& ancestors) {
  if (ancestors.size() > 1 && !entry.has("start_time")) {
    entry.reject("ancestors", "a deme with several ancestors needs a 'start_time'");
  }
  const double time = entry.number("start_time")
                          .value_or(ancestors.empty() ? HUGE_VAL : model.demes[ancestors[0]].end_time());
  if (ancestors.empty() && !std::isinf(time))
    entry.reject("start_time", "a deme that starts at a finite time needs ancestors");
  for (const int ancestor : ancestors) {
    if (!model.demes[ancestor].exists_at(time)) {
      entry.reject("start_time", fmt::format("the deme starts at {}, but its ancestor {}", time,
                                             lifetime_of(model.demes[ancestor])));
    }
  }
  return time;
}

/// `previous` is null for a deme's first epoch.
Epoch resolve_epoch(const Entry& entry, double start_time, const Epoch* previous, bool is_last) {
  if (!is_last && !entry.has("end_time"))
    entry.reject("end_time", "each epoch but the last needs an 'end_time'");
  if (previous == nullptr && !entry.has("start_size") && !entry.has("end_size")) {
    entry.reject("start_size", "a deme's first epoch needs a 'start_size' or an 'end_size'");
  }
  Epoch epoch;
  epoch.start_time = start_time;
  epoch.end_time = entry.number("end_time").value_or(0);
  epoch.start_size =
      entry.number("start_size")
          .value_or(previous != nullptr ? previous->end_size : entry.number("end_size").value_or(0));
  epoch.end_size = entry.number("end_size").value_or(epoch.start_size);
  const bool is_constant = epoch.start_size == epoch.end_size;
  epoch.size_function = entry.has("size_function") ? entry.text("size_function")
                        : is_constant              ? "constant"
                                                   : "exponential";
  epoch.selfing_rate = entry.number("selfing_rate").value_or(0);
  epoch.cloning_rate = entry.number("cloning_rate").value_or(0);

  if (epoch.end_time >= start_time) {
    entry.reject("end_time",
                 fmt::format("the epoch starts at {} and so must end below that, not at {}; times count "
                             "back from the present",
                             start_time, epoch.end_time));
  }
  if (!is_constant && std::isinf(start_time))
    entry.reject("end_size", "an epoch of infinite length cannot change its size");
  if (epoch.size_function != "constant" && std::isinf(start_time))
    entry.reject("size_function", "an epoch of infinite length must have the 'size_function' constant");
  if (!is_constant && epoch.size_function == "constant") {
    entry.reject("size_function", fmt::format("the size is not constant: it goes from {} to {}",
                                              epoch.start_size, epoch.end_size));
  }
  return epoch;
}

Deme resolve_deme(const DemesModel& model, const Entry& entry, const Entry& epoch_defaults) {
  Deme deme{.name = entry.required("name").as_string(),
            .description = entry.text("description"),
            .ancestors = indices_of(model, entry, "ancestors"),
            .proportions = entry.numbers("proportions"),
            .epochs = {}};
  if (std::ranges::count(model.demes, deme.name, &Deme::name) > 0)
    entry.reject("name", "another deme has this name");
  if (deme.ancestors.size() == 1 && !entry.has("proportions")) deme.proportions = {1};
  const double sum = std::accumulate(deme.proportions.begin(), deme.proportions.end(), 0.0);
  if (deme.proportions.size() != deme.ancestors.size() || (sum > 0 && std::abs(sum - 1) > rounding)) {
    entry.reject("proportions", "expected one of 'proportions' for each ancestor, adding up to 1");
  }

  const Entry defaults =
      entry.child("defaults", Kind::local_defaults).child("epoch", Kind::epoch).over(epoch_defaults);
  const std::vector<Entry> epochs =
      entry.has("epochs") ? entry.children("epochs", Kind::epoch) : std::vector{entry.blank()};
  if (epochs.empty()) entry.reject("epochs", "a deme needs at least one epoch");
  double time = resolve_start(model, entry, deme.ancestors);
  for (const Entry& epoch : epochs) {
    const Epoch* previous = deme.epochs.empty() ? nullptr : &deme.epochs.back();
    deme.epochs.push_back(resolve_epoch(epoch.over(defaults), time, previous, &epoch == &epochs.back()));
    time = deme.end_time();
  }
  return deme;
}

/// Adds up the rates into each deme, and counts the migrations from each source, from the present backwards.
/// `entries` has the one that each migration came from.
void check_migrations(const DemesModel& model, const std::vector<const Entry*>& entries) {
  struct Change {
    int dest;
    double time;
    bool joins;  ///< At one time, those that leave the sum come first.
    std::size_t index;
    auto operator<=>(const Change&) const = default;
  };
  std::vector<Change> changes;
  for (std::size_t i = 0; i < model.migrations.size(); ++i) {
    const Migration& migration = model.migrations[i];
    changes.push_back({migration.dest, migration.end_time, true, i});
    changes.push_back({migration.dest, migration.start_time, false, i});
  }
  std::ranges::sort(changes);
  double sum = 0;
  std::vector<int> under_way(model.demes.size());
  for (const auto& [dest, time, joins, index] : changes) {
    const Migration& migration = model.migrations[index];
    sum += joins ? migration.rate : -migration.rate;
    under_way[migration.source] += joins ? 1 : -1;
    if (under_way[migration.source] > 1) {
      entries[index]->reject("start_time",
                             fmt::format("this overlaps another migration from '{}' to '{}'",
                                         model.demes[migration.source].name, model.demes[dest].name));
    }
    if (sum > 1 + rounding) {
      entries[index]->reject(
          "rate", fmt::format("at time {}, the rates into '{}' add up to {:.10g}, which is more than 1", time,
                              model.demes[dest].name, sum));
    }
  }
}

void add_migration(DemesModel& model, const Entry& entry, int source, int dest) {
  const Deme& from = model.demes[source];
  const Deme& to = model.demes[dest];
  if (source == dest) entry.reject("dest", "a deme cannot migrate into itself");
  const double first = std::min(from.start_time(), to.start_time());
  const double last = std::max(from.end_time(), to.end_time());
  const Migration added{source, dest, entry.number("start_time").value_or(first),
                        entry.number("end_time").value_or(last), entry.required("rate").as_number()};
  if (added.start_time > first || added.end_time < last || added.start_time <= added.end_time) {
    entry.reject("start_time",
                 fmt::format("a migration cannot last from {} to {}: {}, and {}", added.start_time,
                             added.end_time, lifetime_of(from), lifetime_of(to)));
  }
  if (model.migrations.size() == most_migrations) {
    entry.reject("demes",
                 fmt::format("a model may have {} migrations, counted in each direction", most_migrations));
  }
  model.migrations.push_back(added);
}

void add_migrations(DemesModel& model, const Entry& entry) {
  const bool is_symmetric = entry.has("demes");
  if (entry.has("source") == is_symmetric || entry.has("dest") == is_symmetric) {
    entry.reject("demes", "a migration needs either 'demes', or 'source' and 'dest'");
  }
  if (!is_symmetric) {
    add_migration(model, entry, index_of(model, entry, "source", entry.text("source")),
                  index_of(model, entry, "dest", entry.text("dest")));
    return;
  }
  const std::vector<int> members = indices_of(model, entry, "demes");
  if (members.size() < 2) entry.reject("demes", "expected two or more demes");
  for (const int source : members) {
    for (const int dest : members) {
      if (source != dest) add_migration(model, entry, source, dest);
    }
  }
}

Pulse resolve_pulse(const DemesModel& model, const Entry& entry) {
  Pulse pulse{.sources = indices_of(model, entry, "sources"),
              .dest = index_of(model, entry, "dest", entry.required("dest").as_string()),
              .time = entry.required("time").as_number(),
              .proportions = entry.numbers("proportions")};
  if (entry.required("sources").as_list().size() != pulse.proportions.size()) {
    entry.reject("proportions", "expected one of 'proportions' for each source");
  }
  const auto reject_time = [&](const Deme& deme) {
    entry.reject("time", fmt::format("a pulse cannot happen at {}: {}", pulse.time, lifetime_of(deme)));
  };
  for (const int source : pulse.sources) {
    if (source == pulse.dest) entry.reject("sources", "a deme cannot be a source of its own pulse");
    if (!model.demes[source].exists_at(pulse.time)) reject_time(model.demes[source]);
  }
  // A deme can receive a pulse as it starts, but not as it ends.
  const Deme& dest = model.demes[pulse.dest];
  if (pulse.time > dest.start_time() || pulse.time <= dest.end_time()) reject_time(dest);
  return pulse;
}

DemesModel resolve(const Entry& root) {
  DemesModel model;
  model.description = root.text("description");
  model.doi = root.texts("doi");
  if (root.has("metadata")) model.metadata = root.required("metadata").as_map();
  model.time_units = root.required("time_units").as_string();
  model.generation_time = root.number("generation_time").value_or(1);
  if (model.time_units == "generations" ? model.generation_time != 1 : !root.has("generation_time")) {
    root.reject("generation_time",
                "'generation_time' must be 1 if the time units are generations, and must be given if not");
  }

  const Entry defaults = root.child("defaults", Kind::defaults);
  const Entry deme_defaults = defaults.child("deme", Kind::deme_defaults);
  const Entry epoch_defaults = defaults.child("epoch", Kind::epoch);
  const Entry migration_defaults = defaults.child("migration", Kind::migration);
  const Entry pulse_defaults = defaults.child("pulse", Kind::pulse);
  for (const Entry& entry : root.children("demes", Kind::deme)) {
    if (model.demes.size() == most_demes)
      entry.reject("name", fmt::format("a model may have {} demes", most_demes));
    model.demes.push_back(resolve_deme(model, entry.over(deme_defaults), epoch_defaults));
  }
  if (model.demes.empty()) root.reject("demes", "a model needs at least one deme under 'demes'");
  const std::vector<Entry> migrations = root.children("migrations", Kind::migration);
  std::vector<const Entry*> origins;
  for (const Entry& entry : migrations) {
    add_migrations(model, entry.over(migration_defaults));
    origins.resize(model.migrations.size(), &entry);
  }
  check_migrations(model, origins);
  for (const Entry& entry : root.children("pulses", Kind::pulse)) {
    model.pulses.push_back(resolve_pulse(model, entry.over(pulse_defaults)));
  }
  std::ranges::stable_sort(model.pulses, std::greater(), &Pulse::time);
  if (std::isinf(model.event_times().back() / model.generation_time))
    root.reject("generation_time", "the model's times are too large to be counted in generations");
  return model;
}

}  // namespace
}  // namespace demes

DemesModel read_demes(const std::filesystem::path& path) {
  const demes::Document document{path.string(), read_yaml_file(path)};
  return demes::resolve(demes::Entry(document));
}

}  // namespace kiln::genetics
