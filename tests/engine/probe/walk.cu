enum Mode { good, parted, drifting, shuffled, skip, overrun, bad_offsets };
constexpr Mode mode = MODE;

// A random walk for each list, which starts at the length of the given list, if there is one.
extern "C" __global__ void walk(const long long* given, float* points, long long* offsets, long long lists,
                                long long steps) {
  const long long list = static_cast<long long>(blockIdx.x) * blockDim.x + threadIdx.x;
  if (list >= lists) return;
  if (list == 0) offsets[0] = mode == bad_offsets ? 1 : 0;
  offsets[list + 1] = (list + 1) * steps;
  if (mode == overrun && list == 0) points[lists * steps] = 0;
  unsigned long long state =
      (list + 1) * (mode == parted && list % 5 == 0 ? 0x2545f4914f6cdd1dULL : 0x9e3779b97f4a7c15ULL);
  float place = given != nullptr ? static_cast<float>(given[list + 1] - given[list]) : 0;
  for (long long step = 0; step < steps; ++step) {
    state = (state ^ state >> 29) * 0xbf58476d1ce4e5b9ULL + 1;
    place += static_cast<float>(state >> 40) / (1 << 24) - (mode == drifting ? 0.4f : 0.5f);
    if (mode == skip && list == 7 && step == 3) continue;
    points[list * steps + (mode == shuffled ? step * 7 % steps : step)] = place;
  }
}
