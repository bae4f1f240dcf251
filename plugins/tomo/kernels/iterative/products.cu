// The weighted inner products of two fields: first with first, first with second, and second with second.
#include "sweep.cuh"

using namespace tomo;

extern "C" __global__ void __launch_bounds__(block)
    products(Sweep sweep, Field first, Field second, Field weights) {
  const Plane a(first);
  const Plane b(second);
  const Plane weight(weights);
  double totals[3] = {};
  const auto read = [&](int line, int column) {
    return make_float3(a(line, column), b(line, column), weight(line, column));
  };
  visit(sweep, read, [&](int, int, float3 sample) {
    const double x = sample.x;
    const double y = sample.y;
    const double w = sample.z;
    totals[0] += w * x * x;
    totals[1] += w * x * y;
    totals[2] += w * y * y;
  });
  leave_totals(sweep, totals);
}
