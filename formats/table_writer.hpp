// Writes text tables that spreadsheets, R and pandas read.
#pragma once

#include <concepts>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "formats/binary_file.hpp"
#include "kiln/state.hpp"

namespace kiln::formats {

/// A number in its shortest exact spelling (NaN, Inf and -Inf as R spells them), or text. Text that a
/// spreadsheet would take for a formula gets an apostrophe in front, which `TextTable` removes.
class Cell {
 public:
  template <std::integral T>
  Cell(T value) : text_(std::to_string(value)) {}
  Cell(float value);
  Cell(double value);
  Cell(std::string_view text);
  Cell(const std::string& text) : Cell(std::string_view(text)) {}
  Cell(const char* text) : Cell(std::string_view(text)) {}

  [[nodiscard]] const std::string& text() const { return text_; }

 private:
  std::string text_;
};

/// Undoes what `Cell` does to text.
std::string without_formula_guard(std::string_view text);

/// Commas separate the cells if the name that the user gave ends in .csv, and tabs otherwise. A further
/// .gz compresses the table.
class TableWriter {
 public:
  /// With no columns, no header is written.
  TableWriter(const Destination& destination, const std::vector<std::string>& columns);

  void write(const std::vector<Cell>& row);
  /// Hands the file every row so far, and says so in `state`.
  void save(State& state);
  /// Goes on from there. Rows that reached the file later are dropped.
  void restore(const State& state);
  /// The file is complete only once this has returned.
  void close();

 private:
  void flush();

  BinaryFile file_;
  char separator_;
  bool is_gzipped_;
  std::string pending_;
  std::int64_t written_ = 0;
};

}  // namespace kiln::formats
