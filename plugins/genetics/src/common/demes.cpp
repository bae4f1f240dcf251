#include "common/demes.hpp"

#include <algorithm>
#include <cmath>

namespace kiln::genetics {
namespace {

Value time_value(double time) { return std::isinf(time) ? Value("Infinity") : Value(time); }

Value epoch_value(const Epoch& epoch) {
  return Value::Map{{"end_time", epoch.end_time},         {"start_size", epoch.start_size},
                    {"end_size", epoch.end_size},         {"size_function", epoch.size_function},
                    {"selfing_rate", epoch.selfing_rate}, {"cloning_rate", epoch.cloning_rate}};
}

template <class Item, class Convert = std::identity>
Value list_value(const std::vector<Item>& items, Convert convert = {}) {
  Value::List list;
  for (const Item& item : items) list.emplace_back(convert(item));
  return list;
}

}  // namespace

const Epoch& Deme::epoch_at(double time) const {
  return *std::partition_point(epochs.begin(), epochs.end() - 1,
                               [&](const Epoch& epoch) { return time < epoch.end_time; });
}

double Deme::size_at(double time) const {
  if (!exists_at(time)) return 0;
  const Epoch& epoch = epoch_at(time);
  if (epoch.start_size == epoch.end_size || time == epoch.end_time) return epoch.end_size;
  const double elapsed = (epoch.start_time - time) / (epoch.start_time - epoch.end_time);
  if (epoch.size_function == "linear") return std::lerp(epoch.start_size, epoch.end_size, elapsed);
  return epoch.start_size * std::pow(epoch.end_size / epoch.start_size, elapsed);
}

std::vector<double> DemesModel::event_times() const {
  std::vector<double> times;
  for (const Deme& deme : demes) {
    for (const Epoch& epoch : deme.epochs) times.insert(times.end(), {epoch.start_time, epoch.end_time});
  }
  for (const Migration& migration : migrations)
    times.insert(times.end(), {migration.start_time, migration.end_time});
  for (const Pulse& pulse : pulses) times.push_back(pulse.time);
  std::erase_if(times, [](double time) { return std::isinf(time); });
  std::ranges::sort(times);
  return times;
}

DemesModel DemesModel::in_generations() const {
  DemesModel model = *this;
  for (Deme& deme : model.demes) {
    for (Epoch& epoch : deme.epochs) {
      epoch.start_time /= generation_time;
      epoch.end_time /= generation_time;
    }
  }
  for (Migration& migration : model.migrations) {
    migration.start_time /= generation_time;
    migration.end_time /= generation_time;
  }
  for (Pulse& pulse : model.pulses) pulse.time /= generation_time;
  model.time_units = "generations";
  model.generation_time = 1;
  return model;
}

Value DemesModel::to_value() const {
  const auto name_at = [&](int index) { return demes[index].name; };
  const auto deme_value = [&](const Deme& deme) {
    return Value::Map{{"name", deme.name},
                      {"description", deme.description},
                      {"start_time", time_value(deme.start_time())},
                      {"epochs", list_value(deme.epochs, epoch_value)},
                      {"proportions", list_value(deme.proportions)},
                      {"ancestors", list_value(deme.ancestors, name_at)}};
  };
  const auto migration_value = [&](const Migration& migration) {
    return Value::Map{{"rate", migration.rate},
                      {"start_time", time_value(migration.start_time)},
                      {"end_time", migration.end_time},
                      {"source", name_at(migration.source)},
                      {"dest", name_at(migration.dest)}};
  };
  const auto pulse_value = [&](const Pulse& pulse) {
    return Value::Map{{"sources", list_value(pulse.sources, name_at)},
                      {"dest", name_at(pulse.dest)},
                      {"time", pulse.time},
                      {"proportions", list_value(pulse.proportions)}};
  };
  return Value::Map{{"time_units", time_units},
                    {"generation_time", generation_time},
                    {"doi", list_value(doi)},
                    {"description", description},
                    {"metadata", metadata},
                    {"demes", list_value(demes, deme_value)},
                    {"migrations", list_value(migrations, migration_value)},
                    {"pulses", list_value(pulses, pulse_value)}};
}

}  // namespace kiln::genetics
