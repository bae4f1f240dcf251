#include "pipeline/page/preview.hpp"

#include <algorithm>
#include <cmath>
#include <complex>
#include <cstring>

#include "kiln/state.hpp"
#include "kiln/text.hpp"

namespace kiln {
namespace {

constexpr std::int64_t longest_side = 512;

/// Every `step`th index of two axes, at the middle of all others. A line has no row axis.
struct Plane {
  int row_axis = -1;
  int column_axis = -1;
  std::int64_t step = 1;

  // The last axes, passing over short ones such as a vector's components if there is a choice.
  explicit Plane(const ArraySpec& array) {
    std::vector<int> axes;
    for (const std::int64_t least : {5, 2, 1}) {
      if (axes.size() >= 2 || (least == 1 && !axes.empty())) break;
      axes.clear();
      for (int axis = 0; axis < array.rank(); ++axis) {
        if (array.axes[axis].size >= least) axes.push_back(axis);
      }
    }
    column_axis = axes.back();
    if (axes.size() > 1 && array.axes[column_axis].size > 1) row_axis = axes[axes.size() - 2];
    step = ceil_div(std::max(array.axes[column_axis].size, row_axis < 0 ? 1 : array.axes[row_axis].size),
                    longest_side);
  }

  [[nodiscard]] bool holds(int axis) const { return axis == row_axis || axis == column_axis; }

  /// The preview's rows or columns that lie in the slab.
  [[nodiscard]] Range within(const ArrayView& slab, int axis) const {
    if (axis < 0) return {0, 1};
    return {ceil_div(slab.range(axis).begin, step), ceil_div(slab.range(axis).end, step)};
  }
};

template <class T>
float read_as(const std::byte* element) {
  T value;
  std::memcpy(&value, element, sizeof value);
  if constexpr (std::is_arithmetic_v<T>) {
    return static_cast<float>(value);
  } else {
    return static_cast<float>(std::abs(value));
  }
}

float read_half(const std::byte* element) {
  const auto bits = static_cast<int>(read_as<std::uint16_t>(element));
  const int exponent = bits >> 10 & 31;
  const int fraction = bits & 1023;
  const float size = exponent == 31
                         ? NAN
                         : std::ldexp(static_cast<float>(exponent > 0 ? fraction + 1024 : fraction),
                                      std::max(exponent, 1) - 25);
  return bits >> 15 != 0 ? -size : size;
}

float read_element(DType dtype, const std::byte* element) {
  // In the order of DType.
  constexpr std::array readers = {read_as<std::uint8_t>,
                                  read_as<std::int8_t>,
                                  read_as<std::uint8_t>,
                                  read_as<std::int16_t>,
                                  read_as<std::uint16_t>,
                                  read_as<std::int32_t>,
                                  read_as<std::uint32_t>,
                                  read_as<std::int64_t>,
                                  read_as<std::uint64_t>,
                                  read_half,
                                  read_as<float>,
                                  read_as<double>,
                                  read_as<std::complex<float>>,
                                  read_as<std::complex<double>>};
  return readers.at(static_cast<std::size_t>(dtype))(element);
}

std::string key_of(std::size_t step, const Preview& preview) {
  return fmt::format("{} {}", step, preview.port);
}

}  // namespace

void begin_previews(StepReport& report, const PlannedStep& step) {
  if (!report.previews.empty()) return;
  for (const Port& port : step.operation->outputs) {
    const ArraySpec& array = step.plan.outputs.at(port.name);
    if (array.is_ragged || array.elements() <= 1) continue;
    const Plane plane(array);
    std::vector<std::string> place;
    for (int axis = 0; axis < array.rank(); ++axis) {
      const Axis& fixed = array.axes[axis];
      if (plane.holds(axis) || fixed.size == 1) continue;
      place.push_back(fixed.name.empty() ? fmt::format("index {} of axis {}", fixed.size / 2, axis)
                                         : fmt::format("{} {}", fixed.name, fixed.size / 2));
    }
    const std::int64_t rows = plane.row_axis < 0 ? 1 : ceil_div(array.axes[plane.row_axis].size, plane.step);
    const std::int64_t columns = ceil_div(array.axes[plane.column_axis].size, plane.step);
    report.previews.push_back(
        {port.name, array.to_string(), join(place), rows, columns, std::vector<float>(rows * columns, NAN)});
  }
}

void fill_in(Preview& preview, const ArraySpec& array, const ArrayView& slab, Stream* stream) {
  const Plane plane(array);
  const Range rows = plane.within(slab, plane.row_axis);
  const Range columns = plane.within(slab, plane.column_axis);
  if (rows.size() == 0 || columns.size() == 0) return;

  const auto width = static_cast<std::int64_t>(size_of(slab.dtype));
  std::int64_t first = 0;
  Shape pitches(array.rank());
  for (std::int64_t axis = array.rank() - 1, pitch = width; axis >= 0; pitch *= slab.shape[axis--]) {
    const std::int64_t index = axis == plane.row_axis      ? rows.begin * plane.step
                               : axis == plane.column_axis ? columns.begin * plane.step
                                                           : array.axes[axis].size / 2;
    if (index < slab.offset[axis] || index >= slab.offset[axis] + slab.shape[axis]) return;
    first += (index - slab.offset[axis]) * pitch;
    pitches[axis] = pitch * plane.step;
  }

  const std::int64_t column_pitch = pitches[plane.column_axis];
  std::vector<std::byte> fetched(stream != nullptr ? (columns.size() - 1) * column_pitch + width : 0);
  for (std::int64_t row = 0; row < rows.size(); ++row) {
    const std::byte* line = slab.as<std::byte>() + first + (row > 0 ? row * pitches[plane.row_axis] : 0);
    if (stream != nullptr) {
      stream->download(fetched.data(), line, fetched.size());
      stream->synchronize();
      line = fetched.data();
    }
    float* values = &preview.values[(rows.begin + row) * preview.columns + columns.begin];
    for (std::int64_t column = 0; column < columns.size(); ++column)
      values[column] = read_element(slab.dtype, line + column * column_pitch);
  }
}

void gather_previews(Crew& crew, Report& report) {
  State mine;
  for (std::size_t step = 0; !crew.leads() && step < report.steps.size(); ++step) {
    for (const Preview& preview : report.steps[step].previews)
      mine.put(key_of(step, preview), preview.values);
  }
  for (const std::string& message : all_gather(crew, mine.pack())) {
    const State theirs = State::unpack(message);
    for (std::size_t step = 0; crew.leads() && step < report.steps.size(); ++step) {
      for (Preview& preview : report.steps[step].previews) {
        if (!theirs.has(key_of(step, preview))) continue;
        std::ranges::transform(preview.values, theirs.get_vector<float>(key_of(step, preview)),
                               preview.values.begin(),
                               [](float own, float other) { return std::isnan(own) ? other : own; });
      }
    }
  }
}

}  // namespace kiln
