#include "common/vector_table.hpp"

#include <algorithm>
#include <kiln/error.hpp>
#include <kiln/text.hpp>
#include <numeric>

namespace kiln::tract {

VectorTable::VectorTable(const std::filesystem::path& path, const std::vector<std::string>& parts,
                         Layout layout, formats::NotANumber nan)
    : table_(formats::read_number_table(path, nan)) {
  std::vector<std::string>& header = table_.header;
  std::ranges::transform(header, header.begin(), to_lower);
  for (const std::string& part : parts) {
    if (std::ranges::count(header, part) == 1)
      places_.push_back(std::ranges::find(header, part) - header.begin());
  }
  if (places_.size() == parts.size()) return;

  const std::int64_t width = std::ssize(parts);
  const bool fits_rows = table_.columns == width;
  const bool fits_columns = table_.rows == width && layout != Layout::rows;
  if (!fits_rows && !fits_columns) {
    refuse("{} has {} rows of {} numbers, but should have {} {}, or a header that names the columns {}",
           path.string(), table_.rows, table_.columns, width,
           layout == Layout::rows ? "columns" : "rows or columns", join(parts));
  }
  is_in_rows_ = !fits_columns || (fits_rows && layout == Layout::rows_or_columns);
  places_.resize(width);
  std::iota(places_.begin(), places_.end(), 0);
}

double VectorTable::at(std::int64_t entry, int part) const {
  return table_
      .values[is_in_rows_ ? entry * table_.columns + places_[part] : places_[part] * table_.columns + entry];
}

std::vector<Vector> VectorTable::vectors() const {
  std::vector<Vector> vectors(size());
  for (std::int64_t i = 0; i < size(); ++i) vectors[i] = {at(i, 0), at(i, 1), at(i, 2)};
  return vectors;
}

}  // namespace kiln::tract
