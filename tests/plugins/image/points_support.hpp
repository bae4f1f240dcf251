// Runs one step of the image plugin on arrays.
#pragma once

#include <map>
#include <string>

#include "support/pipelines.hpp"

namespace kiln::test::points {

using Arrays = std::map<std::string, HostArray>;

/// `step` is the content of a YAML mapping, and `inputs` are connected to the ports of their names.
inline std::string steps_around(const TempFolder& folder, const std::string& step, const Arrays& inputs) {
  std::string steps;
  std::string ports;
  for (const auto& [port, array] : inputs) {
    save_npy(folder / (port + ".npy"), array);
    steps += fmt::format("- {{id: {0}_file, op: io.read, path: {0}.npy}}\n", port);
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

}  // namespace kiln::test::points
