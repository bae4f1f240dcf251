// Each block counts its share of the elements in shared memory, and then adds to the totals.
#include "bins.cuh"
#include "elements.cuh"

using namespace image::measure;

using Element = IMAGE_T;
using Total = unsigned long long;
constexpr int threads = THREADS;
constexpr int width = group_width<Element>;

__device__ __forceinline__ void add_one(unsigned* counter) {
  if constexpr (threads > 1) {
    atomicAdd(counter, 1);
  } else {
    ++*counter;
  }
}

/// Few bins have several counters each, so that the lanes of a warp do not meet in a bank.
struct FewBins {
  unsigned* counters;
  int copies;

  __device__ void add(int bin) const { add_one(&counters[bin * copies + (threadIdx.x & (copies - 1))]); }

  __device__ void add_to(Total* totals, int bins) const {
    for (int bin = threadIdx.x; bin < bins; bin += threads) {
      unsigned sum = 0;
      for (int copy = 0; copy < copies; ++copy) sum += counters[bin * copies + ((bin + copy) & (copies - 1))];
      if (sum > 0) atomicAdd(&totals[bin], Total{sum});
    }
  }
};

/// Of many bins, each counter goes to the first that asks for it. A crowded bin is likely to be that one.
struct ManyBins {
  static constexpr int slots = block_counters / 2;
  unsigned* counters;
  Total* totals;

  __device__ void add(int bin) const {
    const int slot = bin % slots;
    const unsigned tag = bin + 1;
    unsigned owner = counters[slots + slot];
    if (owner == 0) owner = atomicCAS(&counters[slots + slot], 0U, tag);
    if (owner == 0 || owner == tag) return add_one(&counters[slot]);
    atomicAdd(&totals[bin], Total{1});
  }

  __device__ void add_to(Total*, int) const {
    for (int slot = threadIdx.x; slot < slots; slot += threads) {
      if (counters[slot] > 0) atomicAdd(&totals[counters[slots + slot] - 1], Total{counters[slot]});
    }
  }
};

class BinFinder {
 public:
  __device__ explicit BinFinder(const Bins& bins)
      : edges_(bins.edges), low_(bins.low), scale_(bins.scale), margin_(bins.margin), count_(bins.count) {}

  /// Gives -1 or the count of bins for a value outside them.
  __device__ int operator()(Real<Element> value) const {
    if (edges_ == nullptr) return whole_below(value - low_);
    const Real<Element> position = (value - low_) * scale_;
    // A position that is NaN leaves all bins in doubt.
    int first = whole_below(position - margin_ > -1 ? position - margin_ : -1);
    int last = whole_below(position + margin_ < count_ ? position + margin_ : count_);
    while (first < last) {
      const int middle = (first + last + 1) >> 1;
      const bool is_beyond = value >= edges_[middle];
      first = is_beyond ? middle : first;
      last = is_beyond ? last : middle - 1;
    }
    return first;
  }

 private:
  __device__ static int whole_below(float number) { return __float2int_rd(number); }
  __device__ static int whole_below(double number) { return __double2int_rd(number); }

  const double* edges_;
  Real<Element> low_;
  Real<Element> scale_;
  Real<Element> margin_;
  Real<Element> count_;
};

template <class Counters>
__device__ __forceinline__ void count_with(const Counters& counters, const Element* image, const MASK_T* mask,
                                           long long count, const Bins& bins, Total* totals) {
  const BinFinder bin_of(bins);
  const Stretch<width, threads> stretch(count);
  for (long long at = stretch.first; at < stretch.end; at += stretch.step) {
    const auto group = Group<Element, width>::load(image + at, stretch.end - at);
    const unsigned chosen = stretch.chosen(mask, at);
#pragma unroll
    for (int i = 0; i < width; ++i) {
      const unsigned bin = bin_of(group[i]);
      if ((chosen >> i & 1) != 0 && bin < static_cast<unsigned>(bins.count)) counters.add(bin);
    }
  }
  meet<threads>();
  counters.add_to(totals, bins.count);
}

extern "C" __global__ void __launch_bounds__(THREADS)
    count_bins(const Element* image, const MASK_T* mask, long long count, Bins bins, Total* totals) {
  __shared__ unsigned counters[block_counters];
  for (int i = threadIdx.x; i < block_counters; i += threads) counters[i] = 0;
  meet<threads>();
  if (bins.count > block_counters)
    return count_with(ManyBins{counters, totals}, image, mask, count, bins, totals);
  const int copies = min(min(threads, 32), 1 << (31 - __clz(block_counters / bins.count)));
  count_with(FewBins{counters, copies}, image, mask, count, bins, totals);
}
