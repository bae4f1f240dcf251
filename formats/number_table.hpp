// Numbers in text files, as editors, scripts and spreadsheets save them. docs/io.md lists the forms.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

namespace kiln::formats {

struct NumberTable {
  std::int64_t rows = 0;
  std::int64_t columns = 0;
  std::vector<double> values;  ///< Row by row; all are finite, unless NaN was allowed.
  /// The cells of the line or comment just above the numbers, if it has one for each column.
  std::vector<std::string> header;
};

enum class NotANumber { refused, allowed };

/// Refuses, with the line and the cause, a file without numbers and whatever could be read in two ways.
NumberTable read_number_table(const std::filesystem::path& path, NotANumber nan = NotANumber::refused);

/// The numbers of a table of one row or one column.
std::vector<double> read_number_list(const std::filesystem::path& path);

}  // namespace kiln::formats
