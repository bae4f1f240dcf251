#include "tune/worker/ragged_output.hpp"

#include <algorithm>
#include <cmath>

#include "kiln/error.hpp"
#include "pipeline/ragged_buffer.hpp"

namespace kiln::tune {
namespace {

constexpr const char* unsound_offsets = "has offsets that do not rise from 0 to its number of rows";

std::optional<std::string> statistical_objection(const ListStatistics& actual,
                                                 const ListStatistics& reference, double tolerance,
                                                 double& error) {
  if (actual.invalid > 0 && reference.invalid == 0) {
    error = INFINITY;
    return fmt::format("has elements that are unwritten, NaN or infinite: {}", actual.invalid);
  }
  const Discrepancy discrepancy = largest_discrepancy(actual, reference);
  error = std::max(error, discrepancy.size);
  const double bound = tolerance + sampling_allowance(reference);
  if (discrepancy.size <= bound) return std::nullopt;
  return fmt::format("differs in its {} by {:.2g}, above {:.2g}", discrepancy.figure, discrepancy.size,
                     bound);
}

}  // namespace

RaggedOutput::RaggedOutput(ArraySpec spec, Memory memory, Device& device, Stream& stream)
    : spec_(std::move(spec)), memory_(memory), device_(device), stream_(stream) {}

RaggedView RaggedOutput::hand_out(std::int64_t lists, std::int64_t rows, bool poison) {
  lists_ = lists;
  rows_ = rows;
  const auto fill = poison ? std::optional(nan_byte) : std::nullopt;
  void* offsets = hand_out(offsets_, (lists + 1) * sizeof(std::int64_t), lists == 0 ? std::uint8_t{0} : fill);
  return {hand_out(data_, rows * spec_.row_bytes(), fill), static_cast<std::int64_t*>(offsets), lists, rows};
}

void* RaggedOutput::hand_out(std::optional<GuardedArray>& array, std::size_t bytes,
                             std::optional<std::uint8_t> fill) {
  if (!array || array->capacity() < bytes)
    array.emplace(device_, stream_, memory_, bytes + bytes / 4, output_guard);
  if (fill) stream_.fill(array->on_device(), *fill, bytes);
  return array->hand_out(bytes);
}

bool RaggedOutput::take_back() { return data_.value().take_back() && offsets_.value().take_back(); }

std::optional<std::vector<std::int64_t>> RaggedOutput::read_offsets() const {
  std::vector<std::int64_t> offsets(lists_ + 1);
  stream_.download(offsets.data(), offsets_.value().on_device(), offsets.size() * sizeof offsets[0]);
  stream_.synchronize();
  if (!has_sound_offsets({nullptr, offsets.data(), lists_, rows_})) return std::nullopt;
  return offsets;
}

ListStatistics RaggedOutput::statistics_of(const void* data, std::vector<std::int64_t> offsets) const {
  std::vector<std::byte> rows(offsets.back() * spec_.row_bytes());
  stream_.download(rows.data(), data, rows.size());
  stream_.synchronize();
  return ListStatistics::of({rows.data(), offsets.data(), std::ssize(offsets) - 1, offsets.back()}, spec_);
}

std::optional<std::string> RaggedOutput::keep_as_reference() {
  auto offsets = read_offsets();
  if (!offsets) return unsound_offsets;
  expected_.push_back({std::move(*offsets), device_.allocate(rows_ * spec_.row_bytes())});
  stream_.copy(expected_.back().data.data(), data_.value().on_device(), expected_.back().data.bytes());
  return std::nullopt;
}

std::optional<std::string> RaggedOutput::objection(std::size_t slab, const Criterion& criterion,
                                                   Inspector& inspector, double& error) {
  Expected& expected = expected_.at(slab);
  void* data = data_.value().on_device();
  const auto offsets = read_offsets();
  if (!offsets) return unsound_offsets;
  if (criterion.statistical_tolerance) {
    if (!expected.statistics) expected.statistics = statistics_of(expected.data.data(), expected.offsets);
    return statistical_objection(statistics_of(data, *offsets), *expected.statistics,
                                 *criterion.statistical_tolerance, error);
  }
  if (*offsets != expected.offsets) return "has lists of other lengths than the reference's";
  const auto elements = static_cast<std::int64_t>(expected.data.bytes() / size_of(spec_.dtype));
  const Comparison comparison = inspector.compare({data, spec_.dtype, {elements}, {0}}, expected.data.data());
  error = std::max(error, comparison.relative_error());
  return comparison.objection(criterion, spec_.dtype);
}

}  // namespace kiln::tune
