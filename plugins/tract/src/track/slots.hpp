// A sphere as the kernels want it. kernels/track/records.cuh describes the tables.
#pragma once

#include <cstdint>
#include <vector>

#include "common/sphere.hpp"

namespace kiln::tract::track {

/// The vertices in the order of a walk along the edges, which passes each at least once.
class Slots {
 public:
  explicit Slots(Sphere sphere);

  [[nodiscard]] int count() const { return static_cast<int>(walk_.size()); }
  [[nodiscard]] int vertex_count() const { return static_cast<int>(first_slots_.size()); }
  [[nodiscard]] int vertex_in(int slot) const { return walk_[slot]; }
  [[nodiscard]] int slot_of(int vertex) const { return first_slots_[vertex]; }
  /// The most neighbours that a vertex has.
  [[nodiscard]] int degree() const;

  [[nodiscard]] std::vector<Vector> vectors() const;
  [[nodiscard]] std::vector<std::uint16_t> neighbours() const;
  [[nodiscard]] std::vector<std::uint32_t> cones(double turn_cosine) const;

 private:
  Sphere sphere_;
  std::vector<int> walk_;
  std::vector<int> first_slots_;  // By vertex.
};

}  // namespace kiln::tract::track
