// Places seed points in the voxels of a mask, and lists the streamlines that start from them.
#include "draws.cuh"
#include "position.cuh"

using namespace tract::track;

/// Any coordinate beyond these is outside every image, and still fits a `Position`.
__device__ int to_fixed_point(double coordinate) {
  return __double2int_rn(fmin(fmax(coordinate, -1.0), double{Position::largest_size}) * Position::one);
}

extern "C" __global__ void place_seeds(const __grid_constant__ Seeding seeding,
                                       const __grid_constant__ Rules rules, long long first_seed, int count,
                                       Position* seeds) {
  const int index = blockIdx.x * blockDim.x + threadIdx.x;
  if (index >= count) return;
  const long long seed = first_seed + index;
  const Draws draws = Draws::of_seed_point(seed);
  const uint4 bits = draws.bits(0, rules);
  double offsets[3] = {unit_interval(bits.x), unit_interval(bits.y), unit_interval(bits.z)};
  long long entry = seed;
  if (seeding.kind == Seeding::Kind::lattice) {
    for (int axis = 2; axis >= 0; --axis, entry /= seeding.per_voxel)
      offsets[axis] = (static_cast<double>(entry % seeding.per_voxel) + 0.5) / seeding.per_voxel;
  } else if (seeding.kind == Seeding::Kind::random_in_each) {
    entry /= seeding.per_voxel;
  } else {
    entry = __umul64hi(static_cast<uint64_t>(bits.w) << 32 | draws.bits(1, rules).x, seeding.voxel_count);
  }

  const unsigned voxel = seeding.voxels[entry];
  const unsigned row = voxel / seeding.shape[1];
  const double x = row / seeding.shape[0] + offsets[0] - 0.5;
  const double y = row % seeding.shape[0] + offsets[1] - 0.5;
  const double z = voxel % seeding.shape[1] + offsets[2] - 0.5;
  int at[3];
  for (int axis = 0; axis < 3; ++axis) {
    const double* map = seeding.to_scan + 4 * axis;
    at[axis] = to_fixed_point(fma(map[0], x, fma(map[1], y, fma(map[2], z, map[3]))));
  }
  seeds[index] = {at[0], at[1], at[2]};
}

/// `places` and `turns` are the prefix sums of the counts by seed point and by district.
extern "C" __global__ void list_streamlines(const __grid_constant__ Starts starts, int max_peaks,
                                            const long long* places, const long long* turns,
                                            Streamline* streamlines) {
  const int seed = blockIdx.x * blockDim.x + threadIdx.x;
  if (seed >= starts.count || starts.peak_counts[seed] == 0) return;
  const Position at = starts.positions[seed];
  Streamline* own = streamlines + turns[district_of(at, starts.district_shift)] + starts.ranks[seed];
  for (unsigned short peak = 0; peak < starts.peak_counts[seed]; ++peak) {
    const auto heading =
        static_cast<unsigned short>(2 * starts.peaks[static_cast<long long>(seed) * max_peaks + peak]);
    own[peak] = {at, seed, static_cast<int>(places[seed] + peak), heading, peak, {0, 0}};
  }
}
