#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>

#include "backproject/reconstructor.hpp"
#include "iterative/solvers.hpp"

namespace kiln::tomo {

struct IterativeSetup {
  const Algorithm* algorithm;
  Problem::Setup problem;
  GridRule grids;
  int iterations;
  ::tomo::Bounds bounds;
  double regularization;
  std::optional<Reconstructor::Setup> start;
  std::optional<CircularMask> mask;
  bool masks_the_field;  ///< As in `Reconstructor::Setup`.
  std::optional<std::filesystem::path> plot;
};

std::size_t iterative_scratch_bytes(const IterativeSetup& setup, std::int64_t max_rows);
std::unique_ptr<Task> start_iterative(Context& context, const IterativeSetup& setup, std::int64_t max_rows);

}  // namespace kiln::tomo
