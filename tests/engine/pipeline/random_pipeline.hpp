#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "kiln/array.hpp"

namespace kiln::test {

/// A graph of the probe plugin's operations, with its results worked out on whole arrays and without the
/// engine.
struct RandomPipeline {
  Shape shape;
  std::size_t largest_bytes = 0;  ///< Of any array; a resampled one may exceed the shape.
  std::string steps;
  std::map<std::string, std::vector<double>> outputs;  ///< By file name.
};

RandomPipeline random_pipeline(unsigned seed);

}  // namespace kiln::test
