// What the tests of the measuring operations share.
#pragma once

#include <numeric>
#include <random>

#include "support/dealing.hpp"

namespace kiln::test::measuring {

/// Saves `values` as NAME.npy, and returns the step that reads them.
template <class T>
std::string given(const TempFolder& folder, const std::string& name, DType dtype, const Shape& shape,
                  const std::vector<T>& values) {
  save_npy(folder / (name + ".npy"), HostArray::of(dtype, shape, values));
  return fmt::format("- {{id: {0}, op: io.read, path: {0}.npy}}\n", name);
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

}  // namespace kiln::test::measuring
