// Demographic models in the Demes format (Gower et al. 2022), with every default filled in. Times count back
// from the present, so a `start_time` is greater than its `end_time`, and may be infinite.
#pragma once

#include <filesystem>
#include <kiln/value.hpp>
#include <string>
#include <vector>

namespace kiln::genetics {

struct Epoch {
  double start_time = 0;
  double end_time = 0;
  double start_size = 0;
  double end_size = 0;
  std::string size_function;  ///< "constant", "exponential" or "linear".
  double selfing_rate = 0;
  double cloning_rate = 0;
};

struct Deme {
  std::string name;
  std::string description;
  std::vector<int> ancestors;  ///< Indices of earlier demes.
  std::vector<double> proportions;
  std::vector<Epoch> epochs;  ///< The oldest first; at least one.

  [[nodiscard]] double start_time() const { return epochs.front().start_time; }
  [[nodiscard]] double end_time() const { return epochs.back().end_time; }
  [[nodiscard]] bool exists_at(double time) const { return start_time() > time && time >= end_time(); }
  /// The epoch with start_time > `time` >= end_time, or the nearest.
  [[nodiscard]] const Epoch& epoch_at(double time) const;
  /// Not rounded, and 0 where the deme does not exist.
  [[nodiscard]] double size_at(double time) const;
};

/// While start_time > time >= end_time, a child in `dest` has its parents in `source` with the chance `rate`.
struct Migration {
  int source = 0;
  int dest = 0;
  double start_time = 0;
  double end_time = 0;
  double rate = 0;
};

/// At one time, these proportions of `dest` are replaced from `sources`.
struct Pulse {
  std::vector<int> sources;
  int dest = 0;
  double time = 0;
  std::vector<double> proportions;
};

struct DemesModel {
  std::string description;
  std::string time_units;
  double generation_time = 1;
  std::vector<std::string> doi;
  Value::Map metadata;
  std::vector<Deme> demes;
  std::vector<Migration> migrations;  ///< Each in one direction.
  std::vector<Pulse> pulses;          ///< The oldest first, and at one time in the order of the file.

  /// The finite times at which something begins or ends, rising; at least one.
  [[nodiscard]] std::vector<double> event_times() const;
  /// The same model with its times divided by the generation time.
  [[nodiscard]] DemesModel in_generations() const;
  /// The specification's machine data model, for JSON.
  [[nodiscard]] Value to_value() const;
};

/// Reads YAML or JSON. Refuses, with the line and the cause, all that the specification forbids.
DemesModel read_demes(const std::filesystem::path& path);

}  // namespace kiln::genetics
