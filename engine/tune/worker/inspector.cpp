#include "tune/worker/inspector.hpp"

#include <algorithm>
#include <cmath>

#include "kiln/error.hpp"

namespace kiln::tune {
namespace {

constexpr std::int64_t most_blocks = 512;
constexpr std::int64_t elements_per_block = 16384;
// One wrong element among millions hardly moves the L2 error, so each has a bound of its own: this many
// tolerances of the largest expected value.
constexpr double element_tolerances = 100;

bool is_real_or_complex(DType dtype) { return is_floating(dtype) || is_complex(dtype); }

std::vector<Argument> arguments_for(const ArrayView& actual, const void* expected) {
  const DType dtype = actual.dtype;
  const int parts = is_complex(dtype) ? 2 : 1;
  return {actual.data,
          expected,
          actual.elements() * parts,
          static_cast<int>(size_of(dtype)) / parts,
          is_real_or_complex(dtype),
          dtype == DType::int8 || dtype == DType::int16 || dtype == DType::int32 || dtype == DType::int64};
}

std::string elements(std::int64_t count) {
  return count == 1 ? "1 element that is" : fmt::format("{} elements that are", count);
}

}  // namespace

double Comparison::relative_error() const {
  if (invalid > 0) return INFINITY;
  return squared_error == 0 ? 0 : std::sqrt(squared_error / squared_norm);
}

std::optional<std::string> Comparison::objection(const Criterion& criterion, DType dtype) const {
  if (invalid > 0) return fmt::format("has {} unwritten, or wrongly NaN or infinite", elements(invalid));
  const bool is_bitwise =
      criterion.is_bitwise || (criterion.integers_are_bitwise && !is_real_or_complex(dtype));
  if (is_bitwise && different > 0)
    return fmt::format("has {} not equal to the reference", elements(different));
  if (!(relative_error() <= criterion.tolerance))
    return fmt::format("has an error of {:.2g}, above {:g}", relative_error(), criterion.tolerance);
  if (worst_error > element_tolerances * criterion.tolerance * peak)
    return fmt::format("has an element that is off by {:.2g} of the largest", worst_error / peak);
  return std::nullopt;
}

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
