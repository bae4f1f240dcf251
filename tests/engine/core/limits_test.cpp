// Input past the limits of docs/limits.md is refused, and input just below them is read, under a cap on
// memory and processor time that work of quadratic cost would not meet.
#include <sys/resource.h>

#include <cstdlib>
#include <iostream>

#include "core/expression.hpp"
#include "core/fields.hpp"
#include "kiln/json.hpp"
#include "kiln/yaml.hpp"
#include "support/fixtures.hpp"

namespace kiln::test::limits {
namespace {

/// Ends the process with status 0, or 2 and the message of a refusal.
[[noreturn]] void run_capped(const std::function<void()>& work) {
#ifndef KILN_SANITIZED
  const rlimit memory{400 << 20, 400 << 20};
  const rlimit seconds{20, 20};
  if (setrlimit(RLIMIT_DATA, &memory) != 0 || setrlimit(RLIMIT_CPU, &seconds) != 0) std::abort();
#endif
  try {
    work();
  } catch (const Error& error) {
    std::cerr << error.what();
    std::_Exit(error.status() == Status::bad_input ? 2 : 1);
  }
  std::_Exit(0);
}

void expect_refused(const std::function<void()>& work, const std::string& message) {
  EXPECT_EXIT(run_capped(work), testing::ExitedWithCode(2), message);
}

void expect_done(const std::function<void()>& work) {
  EXPECT_EXIT(run_capped(work), testing::ExitedWithCode(0), "");
}

/// `{}` in the pattern stands for the count so far.
std::string repeated(const std::string& pattern, int count) {
  std::string text;
  for (int i = 0; i < count; ++i) text += fmt::format(fmt::runtime(pattern), i);
  return text;
}

class Limits : public testing::Test {
 protected:
  std::function<void()> reading(const std::string& yaml) {
    return [path = folder_.write("a.yaml", yaml)] { read_yaml_file(path); };
  }

 private:
  TempFolder folder_;
};

TEST_F(Limits, AFileWithoutEndIsRefused) {
  expect_refused([] { read_yaml_file("/dev/zero"); }, "/dev/zero: .* too large; the limit is 2.0 MiB");
}

TEST_F(Limits, DeepYamlIsRefused) {
  expect_refused(reading(std::string(max_yaml_bytes, '[')), "too large");
  expect_refused(reading(std::string(200'000, '[')), "nested more than 64");
  expect_refused(reading(repeated("- ", 1'000'000)), "nested more than 64");
}

TEST_F(Limits, ManyValuesAreRefused) {
  expect_refused(reading("[" + repeated("1,", 1'000'000) + "]"), "too large");
  expect_refused(reading(repeated("-\n", 250'001)), "the limit is 250000 keys and values");
}

TEST_F(Limits, AliasesCountAsWhatTheyStandFor) {
  std::string bomb = "a0: &a0 [x, x]\n";
  for (int i = 1; i < 50; ++i) bomb += fmt::format("a{0}: &a{0} [*a{1}, *a{1}]\n", i, i - 1);
  expect_refused(reading(bomb), "once its aliases are expanded");
  const std::string long_text = "- &a " + std::string(100'000, 'x') + "\n";
  expect_refused(reading(long_text + repeated("- *a\n", 100'000)), "once its aliases are expanded");
  const std::string mapping = "- &a {" + repeated("k{}: 1, ", 1000) + "}\n";
  expect_refused(reading(mapping + repeated("- <<: *a\n", 100'000)), "once its aliases are expanded");
}

TEST_F(Limits, YamlBelowThemIsRead) {
  expect_done(reading(repeated("k{}: 1\n", 100'000)));
  expect_done(reading(repeated("- &a{0} x\n- *a{0}\n", 30'000)));
  expect_done(reading("a: '" + std::string(max_yaml_bytes - 5, 'x') + "'"));
  expect_done(reading("? " + std::string(500'000, 'k') + "\n: [" + repeated("1, ", 10'000) + "]"));
}

TEST_F(Limits, TheSearchForMistakesEnds) {
  expect_refused(
      [] {
        Diagnostics diagnostics;
        const Node root = parse_yaml(repeated("key{}: 1\n", 20'000), "a.yaml", diagnostics);
        const Fields fields(root, "a test", std::vector<std::string>(50, "choice"), diagnostics);
      },
      "a.yaml:1:1: unknown key 'key0'");
}

TEST_F(Limits, ExpressionsHaveALengthAndADepth) {
  const auto value_of = [](const std::string& text) { return Expression(text).integer({}); };
  EXPECT_EQ(value_of("1" + repeated("+1", 999)), 1000);
  EXPECT_EQ(value_of(repeated("(", 64) + "1" + repeated(")", 64)), 1);
  expect_refused([&] { value_of(repeated("1+", 1'000'000)); }, "2000 characters at most");
  for (const char* level : {"(", "-", "!", "abs(", "1?1:"})
    expect_refused([&] { value_of(repeated(level, 65) + "1"); }, "nested more than 64");
}

TEST_F(Limits, JsonHasADepthButAnyNumberOfKeys) {
  EXPECT_TRUE(from_json(repeated("[", 256) + repeated("]", 256)).is_list());
  for (const char* level : {"[", "{{\"a\":"})
    expect_refused([&] { from_json(repeated(level, 1'000'000), "a.json"); },
                   "a.json: .*nested more than 256");
  expect_done([] {
    const std::string text = "{" + repeated("\"k{}\":1,", 100'000) + "\"last\":2}";
    if (to_compact_json(from_json(text)) != text) fail("it changed");
  });
}

}  // namespace
}  // namespace kiln::test::limits
