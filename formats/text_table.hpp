// Text tables with named columns:
//
//   const TextTable table(path, {"id", "yield"});
//   const std::size_t yield = table.column("yield");
//   for (std::int64_t i = 0; i < table.size(); ++i) total += table.number(table.row(i), yield);
#pragma once

#include "formats/text_rows.hpp"

namespace kiln::formats {

/// Every refusal names the file, the line and the cause.
class TextTable {
 public:
  /// `likely_columns` help to tell the header from titles above it; none of them has to be there.
  explicit TextTable(const std::filesystem::path& path, const std::vector<std::string>& likely_columns = {});

  [[nodiscard]] const std::string& name() const { return rows_.name(); }
  /// As the header spells them.
  [[nodiscard]] const std::vector<std::string>& columns() const { return header_.cells; }
  /// The column of this name, else the one that differs only in letter case. Refuses a name that fits two.
  [[nodiscard]] std::optional<std::size_t> find_column(std::string_view wanted) const;
  /// The same, but refuses a name that fits none.
  [[nodiscard]] std::size_t column(std::string_view wanted) const;
  /// The column of the first of these names that fits one.
  [[nodiscard]] std::optional<std::size_t> find_first_column(const std::vector<std::string>& wanted) const;

  /// The number of rows below the header, which may be 0.
  [[nodiscard]] std::int64_t size() const { return std::ssize(body_); }
  /// Has a cell for each column.
  [[nodiscard]] TextRow row(std::int64_t index) const;

  /// Nothing for a missing value: see `is_missing`.
  [[nodiscard]] std::optional<double> optional_number(const TextRow& row, std::size_t column) const;
  [[nodiscard]] double number(const TextRow& row, std::size_t column) const;
  [[nodiscard]] std::int64_t integer(const TextRow& row, std::size_t column) const;

  /// "file:line", to start a message with.
  [[nodiscard]] std::string place(const TextRow& row) const { return rows_.place(row); }

 private:
  [[nodiscard]] bool is_comment(std::int64_t index) const;
  /// As in R's tables, whose first column holds the names of the rows.
  [[nodiscard]] bool lacks_name_of_first_column() const;
  void refuse_totals(const TextRow& last) const;

  TextRows rows_;
  TextRow header_;
  std::vector<std::int64_t> body_;  ///< Indices into `rows_`.
  std::size_t least_cells_ = 0;     ///< A row may leave out only the columns that most rows leave empty.
};

}  // namespace kiln::formats
