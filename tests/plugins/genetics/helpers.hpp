#pragma once

#include "formats/text_table.hpp"
#include "kiln/json.hpp"
#include "kiln/text.hpp"
#include "support/pipelines.hpp"
#include "support/stored.hpp"

namespace kiln::test::genetics {

using testing::Contains;
using testing::HasSubstr;

inline Value load_json(const std::filesystem::path& path) { return from_json(formats::read_text(path)); }

/// One of the files in tests/stored/genetics.
inline std::filesystem::path stored_genetics(const std::string& name) {
  return stored_samples() / "genetics" / name;
}

/// The part of `value` that these keys lead to.
template <class... Keys>
const Value& at(const Value& value, const Keys&... keys) {
  const Value* part = &value;
  ((part = &member(*part, keys)), ...);
  return *part;
}

/// `actual` must have all that `expected` has, with numbers equal to this share of their size.
inline void expect_includes(const Value& actual, const Value& expected, double tolerance,
                            const std::string& where = "") {
  if (expected.is_map()) {
    for (const auto& [key, part] : expected.as_map()) {
      expect_includes(member(actual, key), part, tolerance, fmt::format("{}.{}", where, key));
    }
  } else if (expected.is_list()) {
    ASSERT_EQ(actual.as_list().size(), expected.as_list().size()) << where;
    for (std::size_t i = 0; i < expected.as_list().size(); ++i) {
      expect_includes(actual.as_list()[i], expected.as_list()[i], tolerance, fmt::format("{}[{}]", where, i));
    }
  } else if (expected.is_number()) {
    EXPECT_NEAR(actual.as_number(), expected.as_number(), tolerance * std::abs(expected.as_number()))
        << where;
  } else {
    EXPECT_EQ(actual.to_string(), expected.to_string()) << where;
  }
}

inline std::vector<double> column_of(const std::filesystem::path& path, const std::string& name) {
  const formats::TextTable table(path);
  std::vector<double> values(table.size());
  for (std::int64_t i = 0; i < table.size(); ++i) values[i] = table.number(table.row(i), table.column(name));
  return values;
}

/// A VCF file's text. Each record is "CHROM POS REF ALT" and its genotypes, with spaces between.
inline std::string vcf_text(int samples, const std::vector<std::string>& records) {
  std::string text = "##fileformat=VCFv4.2\n#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT";
  for (int i = 0; i < samples; ++i) text += fmt::format("\ts{}", i);
  for (const std::string& record : records) {
    text += '\n';
    int spaces = 0;
    for (const char c : record) {
      spaces += c == ' ';
      text += c != ' ' ? std::string(1, c) : spaces == 2 ? "\t.\t" : spaces == 4 ? "\t.\t.\t.\tGT\t" : "\t";
    }
  }
  return text + '\n';
}

}  // namespace kiln::test::genetics
