#include "tune/worker/list_statistics.hpp"

#include <algorithm>
#include <cmath>
#include <type_traits>

#include "kiln/error.hpp"

namespace kiln::tune {
namespace {

// Sums are taken about the first value, so that a large mean does not swamp a small spread.
class MomentSums {
 public:
  void add(double value) {
    if (count_ == 0) origin_ = value;
    ++count_;
    sum_ += value - origin_;
    squares_ += (value - origin_) * (value - origin_);
  }

  [[nodiscard]] ListStatistics::Moments moments() const {
    if (count_ == 0) return {};
    const double shift = sum_ / count_;
    return {origin_ + shift, std::sqrt(std::max(squares_ / count_ - shift * shift, 0.0))};
  }

 private:
  double count_ = 0;
  double origin_ = 0;
  double sum_ = 0;
  double squares_ = 0;
};

template <class T>
bool is_invalid(T value) {
  if constexpr (std::is_floating_point_v<T>) return !std::isfinite(value);
  return value == static_cast<T>(-1);
}

template <class T>
ListStatistics statistics_of(const RaggedView& lists, std::size_t row_bytes) {
  const std::size_t width = row_bytes / sizeof(T);
  ListStatistics statistics{lists.lists, lists.rows};
  MomentSums lengths;
  std::vector<MomentSums> values(width);
  std::vector<double> squared_strides(width);
  for (std::int64_t list = 0; list < lists.lists; ++list) {
    const Range rows{lists.offsets[list], lists.offsets[list + 1]};
    lengths.add(static_cast<double>(rows.size()));
    for (std::size_t column = 0; column < width; ++column) {
      const auto at = [&](std::int64_t row) { return lists.as<T>()[row * width + column]; };
      for (std::int64_t row = rows.begin; row < rows.end; ++row) {
        const auto value = static_cast<double>(at(row));
        const double stride = value - static_cast<double>(at(std::max(row - 1, rows.begin)));
        statistics.invalid += is_invalid(at(row)) ? 1 : 0;
        if (!std::isfinite(stride)) continue;
        values[column].add(value);
        squared_strides[column] += stride * stride;
      }
    }
  }
  statistics.lengths = lengths.moments();
  const auto rows = static_cast<double>(std::max<std::int64_t>(lists.rows, 1));
  for (std::size_t column = 0; column < width; ++column)
    statistics.columns.push_back({values[column].moments(), std::sqrt(squared_strides[column] / rows)});
  return statistics;
}

}  // namespace

ListStatistics ListStatistics::of(const RaggedView& lists, const ArraySpec& spec) {
  switch (spec.dtype) {
    case DType::float32:
      return statistics_of<float>(lists, spec.row_bytes());
    case DType::float64:
      return statistics_of<double>(lists, spec.row_bytes());
    case DType::int32:
      return statistics_of<std::int32_t>(lists, spec.row_bytes());
    case DType::uint32:
      return statistics_of<std::uint32_t>(lists, spec.row_bytes());
    case DType::int64:
      return statistics_of<std::int64_t>(lists, spec.row_bytes());
    case DType::uint64:
      return statistics_of<std::uint64_t>(lists, spec.row_bytes());
    default:
      fail("'verify: statistical' needs real elements of 32 or 64 bits, not {}", name_of(spec.dtype));
  }
}

Discrepancy largest_discrepancy(const ListStatistics& actual, const ListStatistics& reference) {
  Discrepancy largest;
  const auto compare = [&](const std::string& figure, double found, double wanted, double scale) {
    const double size = found == wanted ? 0 : std::abs(found - wanted) / scale;
    if (size > largest.size) largest = {figure, size};
  };
  const auto compare_counts = [&](const std::string& figure, std::int64_t found, std::int64_t wanted) {
    compare(figure, static_cast<double>(found), static_cast<double>(wanted), static_cast<double>(wanted));
  };
  compare_counts("number of lists", actual.lists, reference.lists);
  compare_counts("number of rows", actual.rows, reference.rows);
  // Where nearly all lists have one length, a single other list would double the deviation.
  compare("spread of lengths", actual.lengths.deviation, reference.lengths.deviation,
          std::hypot(reference.lengths.mean, reference.lengths.deviation));
  for (std::size_t i = 0; i < reference.columns.size(); ++i) {
    const auto& [found, found_stride] = actual.columns[i];
    const auto& [wanted, wanted_stride] = reference.columns[i];
    // A constant column may still be rounded differently.
    const double scale = std::max(wanted.deviation, 1e-4 * std::abs(wanted.mean));
    compare(fmt::format("mean of column {}", i), found.mean, wanted.mean, scale);
    compare(fmt::format("spread of column {}", i), found.deviation, wanted.deviation, scale);
    compare(fmt::format("stride in column {}", i), found_stride, wanted_stride,
            std::max(wanted_stride, 1e-4 * scale));
  }
  return largest;
}

// About four standard errors of a mean, if a quarter of the lists have parted ways.
double sampling_allowance(const ListStatistics& reference) {
  return 3 / std::sqrt(static_cast<double>(std::max<std::int64_t>(reference.lists, 1)));
}

}  // namespace kiln::tune
