// Runs steps of the image plugin on arrays, and makes those arrays.
#pragma once

#include <cmath>
#include <map>
#include <numeric>
#include <random>
#include <string>

#include "support/dealing.hpp"

namespace kiln::test::imaging {

/// Saves the array as NAME.npy, and returns the step that reads it.
inline std::string given(const TempFolder& folder, const std::string& name, const HostArray& array) {
  save_npy(folder / (name + ".npy"), array);
  return fmt::format("- {{id: {0}, op: io.read, path: {0}.npy}}\n", name);
}

template <class T>
std::string given(const TempFolder& folder, const std::string& name, DType dtype, const Shape& shape,
                  const std::vector<T>& values) {
  return given(folder, name, HostArray::of(dtype, shape, values));
}

/// The step that writes a port as NAME.npy.
inline std::string kept(const std::string& port, const std::string& name) {
  return fmt::format("- {{op: io.write, inputs: {{array: {}}}, path: {}.npy}}\n", port, name);
}

inline std::vector<double> values_in(const TempFolder& folder, const std::string& name) {
  return load_npy(folder / (name + ".npy")).values();
}

inline double number(const Report& report, const std::string& step, const std::string& name) {
  return reported(report, step, name).as_number();
}

using Arrays = std::map<std::string, HostArray>;

/// `step` is the content of a YAML mapping, and `inputs` are connected to the ports of their names.
inline std::string steps_around(const TempFolder& folder, const std::string& step, const Arrays& inputs) {
  std::string steps;
  std::string ports;
  for (const auto& [port, array] : inputs) {
    steps += given(folder, port + "_file", array);
    ports += fmt::format("{0}: {0}_file, ", port);
  }
  return steps +
         fmt::format("- {{id: step, inputs: {{{}}}, {}}}\n- {{op: io.write, path: out.npy}}\n", ports, step);
}

inline HostArray result_of(const TempFolder& folder, const std::string& step, const Arrays& inputs,
                           const RunSettings& settings = {}) {
  run_steps(folder, steps_around(folder, step, inputs), settings);
  return load_npy(folder / "out.npy");
}

inline std::string refusal_of(const std::string& step, const Arrays& inputs) {
  const TempFolder folder;
  return error_of([&] { result_of(folder, step, inputs); });
}

template <class T>
HostArray row_of(DType dtype, const std::vector<T>& values) {
  return HostArray::of(dtype, {std::ssize(values)}, values);
}

inline HostArray noisy(const Shape& shape, unsigned seed = 1) {
  return HostArray::of(DType::float32, shape, noise(element_count(shape), seed));
}

/// Ones with the chance `share`, else zeros.
inline std::vector<std::uint8_t> speckles(std::int64_t count, double share, unsigned seed) {
  std::mt19937 random(seed);
  std::vector<std::uint8_t> values(count);
  for (std::uint8_t& value : values) value = random() < share * std::mt19937::max() ? 1 : 0;
  return values;
}

inline std::pair<double, double> mean_and_deviation(const std::vector<double>& values) {
  const long double mean = std::accumulate(values.begin(), values.end(), 0.0L) / values.size();
  long double squares = 0;
  for (const double value : values) squares += (value - mean) * (value - mean);
  return {mean, std::sqrt(squares / values.size())};
}

inline Report run_however_dealt(const TempFolder& folder, const std::string& steps,
                                const RunSettings& settings, const std::set<std::string>& unchecked = {}) {
  return expect_same_however_dealt(
      settings, [&](const RunSettings& dealt) { return run_steps(folder, steps, dealt); }, unchecked);
}

}  // namespace kiln::test::imaging
