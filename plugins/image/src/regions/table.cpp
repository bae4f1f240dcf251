#include "regions/table.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cerrno>
#include <charconv>
#include <cmath>
#include <fstream>
#include <kiln/error.hpp>
#include <kiln/text.hpp>

#include "measure/statistics.hpp"

namespace kiln::image::regions {
namespace {

using measure::WideDigit;

double from_ordered(Number key) {
  return std::bit_cast<double>(key >> 63 != 0 ? key ^ Number{1} << 63 : ~key);
}

/// All pieces of a region.
class WholeRegion {
 public:
  void add(const Piece& piece) {
    const Region& region = piece.region;
    size_ += static_cast<std::int64_t>(region.size);
    for (int axis = 0; axis < 3; ++axis) {
      const std::int64_t offset = axis == 0 ? piece.first_plane : 0;
      index_sums_[axis] += region.index_sums[axis] + WideDigit{offset} * region.size;
      begin_[axis] = std::min(begin_[axis], offset + ~region.inverted_begin[axis]);
      end_[axis] = std::max(end_[axis], offset + region.end[axis]);
    }
    inverted_least_ = std::max(inverted_least_, region.inverted_least);
    greatest_ = std::max(greatest_, region.greatest);
    moments_.merge(region.moments);
  }

  void append_geometry(const TableLayout& layout, std::vector<double>& cells) const {
    const auto size = static_cast<double>(size_);
    cells.insert(cells.end(), {size, size * layout.element_volume});
    const std::size_t rank = layout.shape.size();
    const std::size_t first = cells.size();
    cells.resize(first + 3 * rank);
    bool touches_border = false;
    for (std::size_t k = 0; k < rank; ++k) {
      const std::size_t axis = rank == 2 ? 2 * k : k;
      cells[first + k] = static_cast<double>(index_sums_[axis]) / size;
      cells[first + rank + k] = static_cast<double>(begin_[axis]);
      cells[first + 2 * rank + k] = static_cast<double>(end_[axis]);
      touches_border |= begin_[axis] == 0 || end_[axis] == layout.shape[k];
    }
    cells.push_back(touches_border ? 1 : 0);
  }

  void append_intensities(std::vector<double>& cells) const {
    const double least = from_ordered(~inverted_least_);
    const double greatest = from_ordered(greatest_);
    if (std::isfinite(least) && std::isfinite(greatest)) {
      const auto [sum, mean, deviation] = measure::statistics_of(moments_, size_);
      cells.insert(cells.end(), {least, greatest, mean, least == greatest ? 0 : deviation, sum});
    } else {
      cells.insert(cells.end(), {least, greatest, least + greatest, NAN, least + greatest});
    }
  }

 private:
  std::int64_t size_ = 0;
  std::array<WideDigit, 3> index_sums_ = {};
  std::array<std::int64_t, 3> begin_ = {INT64_MAX, INT64_MAX, INT64_MAX};
  std::array<std::int64_t, 3> end_ = {};
  Number inverted_least_ = 0;
  Number greatest_ = 0;
  measure::Moments<WideDigit> moments_;
};

// The shortest spelling that reads back exactly, but with no exponent for a count.
void append_number(std::string& text, double number) {
  if (std::isnan(number)) return static_cast<void>(text += "NaN");
  if (std::isinf(number)) return static_cast<void>(text += number > 0 ? "Inf" : "-Inf");
  std::array<char, 32> letters{};
  const bool is_count = std::abs(number) < 0x1p53 && number == std::trunc(number);
  char* end = is_count ? std::to_chars(letters.begin(), letters.end(), static_cast<std::int64_t>(number)).ptr
                       : std::to_chars(letters.begin(), letters.end(), number).ptr;
  text.append(letters.data(), end);
}

}  // namespace

std::vector<std::string> TableLayout::columns() const {
  std::vector<std::string> names = {"label", "size", "volume"};
  for (const char* kind : {"centroid", "begin", "end"}) {
    for (std::size_t axis = 0; axis < shape.size(); ++axis) names.push_back(fmt::format("{}_{}", kind, axis));
  }
  names.emplace_back("touches_border");
  if (!has_image) return names;
  for (const char* kind : {"min", "max", "mean", "std", "sum"})
    names.push_back(fmt::format("intensity_{}", kind));
  return names;
}

Table::Table(const std::vector<Piece>& pieces, const TableLayout& layout) : layout_(layout) {
  order_.reserve(pieces.size());
  for (const Piece& piece : pieces) order_.emplace_back(piece.region.label, &piece);
  std::ranges::sort(order_);
  for (std::size_t i = 0; i < order_.size(); ++i)
    rows_ += i == 0 || order_[i].first != order_[i - 1].first ? 1 : 0;
}

template <class Take>
void Table::for_each_row(const Take& take) const {
  std::vector<double> cells;
  for (auto next = order_.begin(); next != order_.end();) {
    const Number label = next->first;
    WholeRegion region;
    for (; next != order_.end() && next->first == label; ++next) region.add(*next->second);
    cells.assign(1, static_cast<double>(label));
    region.append_geometry(layout_, cells);
    if (layout_.has_image) region.append_intensities(cells);
    take(label, cells);
  }
}

void Table::copy_to(double* cells) const {
  for_each_row([&](Number, const std::vector<double>& row) { cells = std::ranges::copy(row, cells).out; });
}

void Table::write(const std::filesystem::path& staged, const std::filesystem::path& name) const {
  const char* separator = to_lower(name.extension().string()) == ".csv" ? "," : "\t";
  std::ofstream file(staged, std::ios::binary);
  file << join(layout_.columns(), separator) << '\n';
  std::string line;
  for_each_row([&](Number label, const std::vector<double>& row) {
    if (!file) return;
    line = std::to_string(label);
    for (std::size_t column = 1; column < row.size(); ++column) append_number(line += separator, row[column]);
    file << line << '\n';
  });
  file.close();
  if (!file) fail("{}: cannot write it: {}", name.string(), system_message(errno));
}

}  // namespace kiln::image::regions
