#include "formats/table_writer.hpp"

#include <fmt/core.h>

#include <cmath>

#include "formats/gzip_file.hpp"
#include "formats/staging.hpp"
#include "kiln/text.hpp"

namespace kiln::formats {
namespace {

template <class Real>
std::string spelling_of(Real value) {
  if (std::isnan(value)) return "NaN";
  if (std::isinf(value)) return value > 0 ? "Inf" : "-Inf";
  return fmt::format("{}", value);
}

/// Apostrophes in front are passed over, so that guarded text can be told from text that only looks so.
bool needs_formula_guard(std::string_view text) {
  const std::size_t start = text.find_first_not_of("' \t\r\n");
  return start != std::string_view::npos && text.find_first_of("=+-@", start) == start && !parse_number(text);
}

}  // namespace

Cell::Cell(float value) : text_(spelling_of(value)) {}
Cell::Cell(double value) : text_(spelling_of(value)) {}
Cell::Cell(std::string_view text) : text_((needs_formula_guard(text) ? "'" : "") + std::string(text)) {}

std::string without_formula_guard(std::string_view text) {
  return std::string(text.substr(text.starts_with('\'') && needs_formula_guard(text.substr(1)) ? 1 : 0));
}

TableWriter::TableWriter(const Destination& destination, const std::vector<std::string>& columns)
    : file_(destination) {
  const std::string name = to_lower(destination.shown.filename().string());
  separator_ = name.ends_with(".csv") || name.ends_with(".csv.gz") ? ',' : '\t';
  is_gzipped_ = name.ends_with(".gz");
  if (!columns.empty()) write({columns.begin(), columns.end()});
}

void TableWriter::write(const std::vector<Cell>& row) {
  for (const Cell& cell : row) {
    if (&cell != row.data()) pending_ += separator_;
    // A spreadsheet may split at any of these, and so start a formula inside the text. A # starts a comment.
    if (cell.text().find_first_of("\t,;\"\r\n") == std::string::npos && !cell.text().starts_with('#')) {
      pending_ += cell.text();
      continue;
    }
    pending_ += '"';
    for (const char c : cell.text()) pending_.append(c == '"' ? 2 : 1, c);
    pending_ += '"';
  }
  pending_ += '\n';
  if (pending_.size() > std::size_t{1} << 20) flush();
}

void TableWriter::save(State& state) {
  flush();
  state.put("table_bytes", written_);
}

void TableWriter::restore(const State& state) {
  pending_.clear();
  written_ = state.get<std::int64_t>("table_bytes");
  cut_back(file_, written_);
}

void TableWriter::close() {
  flush();
  cut_back(file_, written_);
  file_.close();
}

void TableWriter::flush() {
  if (is_gzipped_ && (!pending_.empty() || written_ == 0)) pending_ = gzip_member(pending_);
  file_.write(written_, pending_.data(), pending_.size());
  written_ += std::ssize(pending_);
  pending_.clear();
}

}  // namespace kiln::formats
