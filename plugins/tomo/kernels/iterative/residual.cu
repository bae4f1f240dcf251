// What each ray misses, per pixel of its length, blended with what it missed before. The total is the squared
// residual.
#include "sweep.cuh"

using namespace tomo;

extern "C" __global__ void __launch_bounds__(block)
    residual(Sweep sweep, Field data, Field projected, Field weights, Field lengths, Field earlier,
             float novelty, Field out) {
  const Plane wanted(data);
  const Plane found(projected);
  const Plane weight(weights);
  const Plane length(lengths);
  const Plane before(earlier);
  double totals[1] = {};
  assign(sweep, Plane(out), [&](int line, int column) {
    const float missing = wanted(line, column) - found(line, column);
    const float weighted = weight(line, column) * missing;
    totals[0] += static_cast<double>(weighted) * missing;
    // A ray that only grazes a corner would otherwise amplify its noise without limit.
    const float per_pixel = weighted * kiln::quick_reciprocal(kiln::larger(length(line, column), 1.0f));
    return (1 - novelty) * before(line, column) + novelty * per_pixel;
  });
  leave_totals(sweep, totals);
}
