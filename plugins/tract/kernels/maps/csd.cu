// Constrained spherical deconvolution, by Tournier's method. A team of lanes takes a
// voxel.
//
// Each round finds the directions in which the distribution is too low, adds their penalties to the normal
// equations, or takes them out again, and solves by Cholesky's method. Lanes share the entries of a column,
// which they always take at full length, so that the loops have fixed bounds.
#include <kiln/device/lane_group.cuh>

#include "masked.cuh"

namespace {

using tract::constraint_count;

constexpr int lanes = LANES;
constexpr int count = COEFFICIENTS;
constexpr int table_pitch = (count + tract::row_multiple) / tract::row_multiple * tract::row_multiple;
/// A column has one more entry, the right-hand side, so that factoring also does the forward substitution.
constexpr int slot_multiple = lanes == 1 ? 8 : lanes;
constexpr int column_size = (count + slot_multiple) / slot_multiple * slot_multiple;
constexpr int slots = column_size / lanes;
constexpr int most_rounds = 50;
/// A list of known length would make GCC fuse its loop with the column's, into slow gathers.
constexpr int end_of_changes = constraint_count;

struct Workspace {
  float factor[count][column_size + 1];  ///< Column by column. The odd pitch spreads a row over the banks.
  float solution[column_size];
  int changes[constraint_count + 1];  ///< Directions to add, or the complements of those to take out.
};

using Team = kiln::LaneGroup<lanes>;

/// This lane's share of a vector.
template <int Slots>
struct Share {
  float at[Slots];

  __device__ void add(float factor, const float* vector) {
#pragma unroll
    for (int slot = 0; slot < Slots; ++slot) at[slot] += factor * vector[Team::lane() + slot * lanes];
  }
  __device__ void store(float factor, float* vector) const {
#pragma unroll
    for (int slot = 0; slot < Slots; ++slot) vector[Team::lane() + slot * lanes] = factor * at[slot];
  }
};

using Column = Share<slots>;
constexpr int direction_slots = constraint_count / lanes;

/// The samples times a table with a row for each volume, into `work.solution`.
__device__ void project(const float* samples, int volumes, const float* table, Workspace& work) {
  Column sums = {};
  for (int volume = 0; volume < volumes; ++volume) sums.add(samples[volume], table + volume * table_pitch);
  sums.store(1.0f, work.solution);
  Team::sync();
}

/// Lists the directions that have crossed the threshold since `is_low` was set, and returns how many they
/// are.
__device__ int find_changes(const float* amplitudes, float threshold, bool (&is_low)[direction_slots],
                            Workspace& work) {
  Share<direction_slots> values = {};
  for (int k = 0; k < count; ++k) values.add(work.solution[k], amplitudes + k * constraint_count);
  int changes = 0;
#pragma unroll(lanes > 1 ? direction_slots : 1)
  for (int slot = 0; slot < direction_slots; ++slot) {
    const bool was_low = is_low[slot];
    is_low[slot] = values.at[slot] < threshold;
    const unsigned changed = Team::ballot(is_low[slot] != was_low);
    const int direction = Team::lane() + slot * lanes;
    if (is_low[slot] != was_low) {
      work.changes[changes + __popc(changed & ((1u << Team::lane()) - 1))] = was_low ? ~direction : direction;
    }
    changes += __popc(changed);
  }
  if (Team::lane() == 0) work.changes[changes] = end_of_changes;
  Team::sync();
  return changes;
}

__device__ void update_and_factor(const float* penalties, Column (&normal)[count], Workspace& work) {
#pragma unroll 1
  for (int j = 0; j < count; ++j) {
    Column column = normal[j];
    for (int i = 0; work.changes[i] != end_of_changes; ++i) {
      const int change = work.changes[i];
      const float* row = penalties + (change < 0 ? ~change : change) * table_pitch;
      column.add(change < 0 ? -row[j] : row[j], row);
    }
    normal[j] = column;
    for (int k = 0; k < j; ++k) column.add(-work.factor[k][j], work.factor[k]);
      // Entries above the diagonal are of no use, but must stay finite.
#pragma unroll
    for (int slot = 0; slot < slots; ++slot)
      column.at[slot] = Team::lane() + slot * lanes < j ? 0.0f : column.at[slot];
    column.store(1.0f, work.factor[j]);
    Team::sync();
    const float pivot = work.factor[j][j];
    Team::sync();
    column.store(pivot > 0.0f ? rsqrtf(pivot) : 0.0f, work.factor[j]);
    Team::sync();
  }
}

__device__ void substitute_back(Workspace& work) {
  for (int j = count - 1; j >= 0; --j) {
    const float value = work.factor[j][j] > 0.0f ? work.factor[j][count] / work.factor[j][j] : 0.0f;
    if (Team::lane() == 0) work.solution[j] = value;
    for (int k = Team::lane(); k < j; k += lanes) work.factor[k][count] -= work.factor[k][j] * value;
    Team::sync();
  }
}

}  // namespace

/// `first_fit` and `design` have a row for each volume, `gram` for each coefficient, and `penalties` for each
/// direction. `amplitudes` is the transpose of `penalties`, without padding.
extern "C" __global__ void __launch_bounds__(TEAMS* LANES)
    deconvolve(tract::Voxels voxels, const float* __restrict__ first_fit, const float* __restrict__ design,
               const float* __restrict__ gram, const float* __restrict__ penalties,
               const float* __restrict__ amplitudes, float low_share, float* __restrict__ coefficients) {
  extern __shared__ float shared[];
  Workspace& work = reinterpret_cast<Workspace*>(shared)[threadIdx.x / lanes];
  const long long voxel = Team::index();
  if (voxel >= voxels.count) return;
  if (!tract::is_fitted(voxels, voxel)) {
    for (int k = Team::lane(); k < count; k += lanes) coefficients[voxel * count + k] = 0.0f;
    return;
  }
  const float* samples = voxels.dwi + voxel * voxels.volumes;

  project(samples, voxels.volumes, design, work);
  Column normal[count];
#pragma unroll 1
  for (int j = 0; j < count; ++j) {
    Column column = {};
    column.add(1.0f, gram + j * table_pitch);
    if (Team::lane() == count % lanes) column.at[count / lanes] = work.solution[j];
    normal[j] = column;
  }
  Team::sync();

  project(samples, voxels.volumes, first_fit, work);
  const float threshold = low_share * amplitudes[0] * work.solution[0];
  bool is_low[direction_slots] = {};
  for (int round = 0; round < most_rounds; ++round) {
    const int changes = find_changes(amplitudes, threshold, is_low, work);
    if (changes == 0 && round > 0) break;
    update_and_factor(penalties, normal, work);
    substitute_back(work);
  }
  for (int k = Team::lane(); k < count; k += lanes) coefficients[voxel * count + k] = work.solution[k];
}
