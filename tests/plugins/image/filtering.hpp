// Runs one filter from in.npy to out.npy.
#pragma once

#include <string>

#include "support/pipelines.hpp"

namespace kiln::test::filtering {

inline HostArray noisy(const Shape& shape) {
  return HostArray::of(DType::float32, shape, noise(element_count(shape), 7));
}

inline Report run_step(const TempFolder& folder, const std::string& keys, const RunSettings& settings) {
  return run_steps(folder, "- {op: io.read, path: in.npy}\n- {" + keys + "}\n- {op: io.write, path: out.npy}",
                   settings);
}

inline HostArray result_of(const TempFolder& folder, const HostArray& image, const std::string& keys,
                           const RunSettings& settings) {
  save_npy(folder / "in.npy", image);
  run_step(folder, keys, settings);
  return load_npy(folder / "out.npy");
}

}  // namespace kiln::test::filtering
