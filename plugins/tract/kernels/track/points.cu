// Replays the headings of each streamline, and writes its points in world coordinates.
#include <kiln/device/lane_group.cuh>

#include "position.cuh"

using namespace tract::track;

using Group = kiln::LaneGroup<LANES>;

__device__ void write_point(const tract::GridMap& to_world, Position at, float* point) {
  // Rounding must not carry a point over the image's border, or DIPY refuses the whole tractogram.
  constexpr int reach = Position::one / 2 - Position::one / 2048;
  const auto kept_in = [&](int coordinate, int axis) {
    return static_cast<float>(
        min(max(coordinate, -reach), (to_world.shape[axis] - 1) * Position::one + reach));
  };
  const float x = kept_in(at.x, 0);
  const float y = kept_in(at.y, 1);
  const float z = kept_in(at.z, 2);
#pragma unroll
  for (int axis = 0; axis < 3; ++axis) {
    const float* row = to_world.rows + 4 * axis;
    point[axis] = fmaf(row[0], x, fmaf(row[1], y, fmaf(row[2], z, row[3])));
  }
}

extern "C" __global__ void write_points(const __grid_constant__ Batch batch, const float* vectors,
                                        const __grid_constant__ Rules rules,
                                        const __grid_constant__ tract::GridMap to_world,
                                        const long long* offsets, float* points) {
  const long long index = Group::index();
  if (index >= batch.count) return;
  const Streamline streamline = batch.streamlines[index];
  float* seed_point = points + 3 * (offsets[streamline.place] + streamline.steps[1]);
  if (Group::lane() == 0) write_point(to_world, streamline.start, seed_point);
#pragma unroll
  for (int half = 0; half < 2; ++half) {
    const unsigned short* headings = batch.headings + (2 * index + half) * rules.max_steps;
    Position reached = streamline.start;
    for (int first = 0; first < streamline.steps[half]; first += LANES) {
      const int step = first + Group::lane();
      const bool is_taken = step < streamline.steps[half];
      const Position move = is_taken ? step_along(headings[step], vectors, rules) : Position{};
      const Position at = reached + Position{Group::running_sum(move.x), Group::running_sum(move.y),
                                             Group::running_sum(move.z)};
      if (is_taken) write_point(to_world, at, seed_point + 3 * (half == 0 ? step + 1 : -step - 1));
      reached = {Group::from_last_lane(at.x), Group::from_last_lane(at.y), Group::from_last_lane(at.z)};
    }
  }
}
