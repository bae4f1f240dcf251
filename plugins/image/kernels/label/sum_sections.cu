// Turns each section's count of roots into the count before it. A group of lanes takes a chapter.
#include <kiln/device/lane_group.cuh>

#include "records.cuh"

using namespace image::label;

constexpr int lanes = LANES;
using Group = kiln::LaneGroup<lanes, true>;

extern "C" __global__ void __launch_bounds__(LANES) sum_sections(Chunk chunk, long long sections) {
  const int chapter = blockIdx.x;
  unsigned total = 0;
  for (int earlier = Group::lane(); earlier < chapter; earlier += lanes) total += chunk.chapters[earlier];
  total = Group::sum(total);
  for (int i = Group::lane(); i < section_size; i += lanes) {
    const int section = chapter * section_size + i;
    const unsigned own = section < sections ? chunk.sections[section] : 0;
    const unsigned through = Group::running_sum(own);
    if (section < sections) chunk.sections[section] = total + through - own;
    total += Group::from_last_lane(through);
  }
}
