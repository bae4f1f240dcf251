// The solver that eikonal.travel_time, eikonal.distance and eikonal.segment share.
#pragma once

#include <array>
#include <kiln/plan.hpp>
#include <span>
#include <vector>

#include "grid/sites.hpp"

namespace kiln::eikonal {

/// Where a solve's fronts start.
enum class Seeding { points, plane, image, level_set };

/// What planning settles. It reads the step's ports `speed` and `mask`, and the parameters that all three
/// have.
struct SolverPlan {
  struct Request {
    DType real;
    Seeding seeding;
    DType image = DType::uint8;  ///< Of the seeds or the level set.
    bool factored = false;
    std::int64_t fields = 1;  ///< In all.
  };
  SolverPlan(Step& step, Domain grid, const Request& request);

  [[nodiscard]] std::int64_t tiles_per_field() const;
  [[nodiscard]] std::size_t scratch_bytes(std::int64_t fields, std::int64_t sources) const;

  Domain domain;
  DType real;
  Seeding seeding;
  double stop;
  double tolerance;
  bool nan_is_wall;
  std::int64_t max_rounds;
  /// The fields of a batch that are solved together. They share an order of visits, which shows in their last
  /// bits, so this number depends on nothing but the grid and the variant.
  std::int64_t fields_at_once;
  Queue tiling{};  ///< Without its memory.
};

/// One solve's sources, all of the kind that was planned.
struct Fronts {
  /// Adds a field that starts at these points.
  void add_field(const SolverPlan& plan, std::span<const Site> points);
  /// Adds one that starts at the plane, at the image's nodes with this label, or at its level set.
  void add_field(const SolverPlan& plan, int label = 0);

  std::vector<Field> fields;
  std::vector<Source> sources;
  std::vector<const Site*> sites;  ///< For each source.
  bool hold = true;                ///< Otherwise an earlier front may overtake a point.
  Plane plane;
  const void* image = nullptr;
  Level level{};
};

class Solver {
 public:
  /// Allocates for solves of up to so many fields and points.
  Solver(Context& context, SolverPlan plan, std::int64_t fields, std::int64_t sources);

  [[nodiscard]] const SolverPlan& plan() const { return plan_; }
  /// Fills `times` with the fields, on the slab's `speed` and `mask`. Refuses bad input, and fails if they do
  /// not converge.
  void solve(const Slab& slab, const Fronts& fronts, void* times);
  /// The last solve's, on the device.
  [[nodiscard]] const Buffer& fields() const { return fields_; }
  /// The last solve's largest finite time since a field's start. Waits for the device.
  [[nodiscard]] double latest();

  /// The counts behind `report`.
  [[nodiscard]] State save() const;
  void restore(const State& state);
  void report() const;

 private:
  void run_rounds(const std::vector<NamedArgument>& arguments, const Fronts& fronts);
  void refuse_bad_input(const Progress& progress, const Fronts& fronts) const;
  void refuse_overflow(const Progress& progress) const;
  [[nodiscard]] Progress download_progress() const;

  Context& context_;
  SolverPlan plan_;
  Buffer progress_;
  Buffer tiles_;
  Buffer claims_;
  Buffer fields_;
  Buffer sources_;
  std::int64_t rounds_ = 0;
  std::int64_t visits_ = 0;
  std::int64_t sweeps_ = 0;
  std::int64_t solved_tiles_ = 0;
};

}  // namespace kiln::eikonal
