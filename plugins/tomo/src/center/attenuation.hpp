#pragma once

#include <cstddef>
#include <cstdint>
#include <kiln/plan.hpp>
#include <optional>

#include "correct/calibrator.hpp"
#include "correct/normalizer.hpp"

namespace kiln::tomo {

/// A step's input `sinogram` as attenuation: itself or, if the step is given `flats`, a corrected copy.
/// Repairs are not reported, since the step that reconstructs the same counts does that for the whole scan.
class Attenuation {
 public:
  struct Setup {
    Shape shape;
    std::optional<Calibrator::Setup> flat_field;
  };

  /// With flats, declares the jobs `flat_means` and `normalize`.
  static Setup declare(Step& step);
  static std::size_t scratch_bytes(const Setup& setup, int split, std::int64_t max_items);

  /// The task must be cut along the rows, or not at all.
  Attenuation(Context& context, const Setup& setup);

  /// Valid until the next call.
  ArrayView of(const Slab& slab);

 private:
  struct Correction {
    Calibrator calibrator;
    Normalizer normalizer;
    Buffer rows;
  };
  std::optional<Correction> correction_;
};

}  // namespace kiln::tomo
