#include "tune/worker/inspector.hpp"

#include <algorithm>

namespace kiln::tune {
namespace {

constexpr std::int64_t most_blocks = 512;
constexpr std::int64_t elements_per_block = 16384;

std::vector<Argument> arguments_for(const ArrayView& actual, const void* expected) {
  const DType dtype = actual.dtype;
  const int parts = is_complex(dtype) ? 2 : 1;
  return {actual.data,
          expected,
          actual.elements() * parts,
          static_cast<int>(size_of(dtype)) / parts,
          is_floating(dtype) || is_complex(dtype),
          dtype == DType::int8 || dtype == DType::int16 || dtype == DType::int32 || dtype == DType::int64};
}

}  // namespace

Inspector::Inspector(Device& device, Stream& stream, const Binaries& binaries)
    : stream_(stream),
      threads_(device.target().is_cuda() ? 256 : 1),
      poison_(device.load(*binaries.at(0), "poison")),
      compare_(device.load(*binaries.at(1), "compare")),
      results_(device.allocate(most_blocks * threads_ * sizeof(Comparison))) {}

LaunchShape Inspector::shape_for(const ArrayView& array) const {
  return {{std::min(ceil_div(array.elements(), elements_per_block), most_blocks), 1, 1}, {threads_, 1, 1}};
}

void Inspector::poison(const ArrayView& actual, const void* expected) {
  stream_.launch(*poison_, shape_for(actual), arguments_for(actual, expected));
}

Comparison Inspector::compare(const ArrayView& actual, const void* expected) {
  const LaunchShape shape = shape_for(actual);
  std::vector<Argument> arguments = arguments_for(actual, expected);
  arguments.emplace_back(results_);
  stream_.launch(*compare_, shape, arguments);
  std::vector<Comparison> parts(shape.grid[0] * threads_);
  stream_.download(parts.data(), results_.data(), parts.size() * sizeof(Comparison));
  stream_.synchronize();

  Comparison total;
  for (const Comparison& part : parts) {
    total.squared_error += part.squared_error;
    total.squared_norm += part.squared_norm;
    total.worst_error = std::max(total.worst_error, part.worst_error);
    total.peak = std::max(total.peak, part.peak);
    total.different += part.different;
    total.invalid += part.invalid;
  }
  return total;
}

}  // namespace kiln::tune
