// For samples of progress whose saved states show in the steps' `values` rather than in the outputs.
#pragma once

#include <cmath>

#include "core/files.hpp"
#include "kiln/json.hpp"
#include "support/fixtures.hpp"
#include "support/stored.hpp"

namespace kiln::test {

inline void expect_close_values(const Value& actual, const Value& expected) {
  if (expected.is_map()) {
    for (const auto& [name, value] : expected.as_map()) {
      SCOPED_TRACE(name);
      expect_close_values(member(actual, name), value);
    }
  } else if (expected.is_list()) {
    ASSERT_EQ(actual.as_list().size(), expected.as_list().size());
    for (std::size_t i = 0; i < expected.as_list().size(); ++i)
      expect_close_values(actual.as_list()[i], expected.as_list()[i]);
  } else if (expected.is_number()) {
    EXPECT_NEAR(actual.as_number(), expected.as_number(), 1e-4 * std::abs(expected.as_number()));
  }
}

inline void expect_same_output_and_values(const std::filesystem::path& resumed,
                                          const std::filesystem::path& fresh) {
  const auto values_beside = [](const std::filesystem::path& output) {
    const Value record = from_json(read_file(output.string() + ".kiln.json"));
    Value::Map values;
    for (const Value& step : member(record, "steps").as_list())
      values.emplace_back(member(step, "id").as_string(), member(step, "values"));
    return values;
  };
  expect_same_output(resumed, fresh);
  expect_close_values(values_beside(resumed), values_beside(fresh));
}

}  // namespace kiln::test
