// Totals of a measured sinogram: magnitudes, second differences, the two edges, and samples that are not
// finite.
#include "sweep.cuh"

using namespace tomo;

extern "C" __global__ void __launch_bounds__(block) survey(Sweep sweep, Field measured) {
  const Plane sinogram(measured);
  const int last = sweep.columns - 1;
  double totals[5] = {};
  const auto read = [&](int line, int column) { return sinogram(line, column); };
  visit(sweep, read, [&](int line, int column, float raw) {
    float near[3];
    for (int i = 0; i < 3; ++i)
      near[i] = repaired(sinogram.line(line), min(max(column + i - 1, 0), last), sweep.columns);
    totals[0] += fabsf(near[1]);
    totals[1] += fabsf(near[0] - 2 * near[1] + near[2]);
    if (column == 0) totals[2] += near[1];
    if (column == last) totals[3] += near[1];
    if (!usable(raw)) totals[4] += 1;
  });
  leave_totals(sweep, totals);
}
