// Text files of vectors: gradients, a sphere's vertices and seed points.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "common/vector.hpp"
#include "formats/number_table.hpp"

namespace kiln::tract {

class VectorTable {
 public:
  /// Where a file without a header may have its entries, the likelier way first.
  enum class Layout { rows, rows_or_columns, columns_or_rows };

  /// Each entry has the numbers that `parts` names, starting with x, y and z. A header with all those names
  /// says which columns hold them; without one they are in that order, and the file has no others.
  VectorTable(const std::filesystem::path& path, const std::vector<std::string>& parts, Layout layout,
              formats::NotANumber nan = formats::NotANumber::refused);

  [[nodiscard]] std::int64_t size() const { return is_in_rows_ ? table_.rows : table_.columns; }
  [[nodiscard]] double at(std::int64_t entry, int part) const;
  [[nodiscard]] std::vector<Vector> vectors() const;

 private:
  formats::NumberTable table_;
  std::vector<std::int64_t> places_;  ///< The column of each part, or its row.
  bool is_in_rows_ = true;
};

}  // namespace kiln::tract
