#include "jit/macros.hpp"

#include <bit>
#include <charconv>
#include <cmath>
#include <random>

#include "support/fixtures.hpp"

namespace kiln::test {
namespace {

using ::testing::HasSubstr;

std::map<std::string, std::string> render(Value::Map macros) {
  CompileRequest request;
  request.name = "demo.fill";
  request.macros = std::move(macros);
  return render_macros(request);
}

std::string text_of(const Value& value) { return render({{"X", value}}).at("X"); }

TEST(Macros, AreRenderedByType) {
  EXPECT_EQ(text_of(true), "1");
  EXPECT_EQ(text_of(false), "0");
  EXPECT_EQ(text_of(4096), "4096");
  EXPECT_EQ(text_of(-3), "(-3)");
  EXPECT_EQ(text_of(INT64_MIN), "(-9223372036854775807 - 1)");
  EXPECT_EQ(text_of(2.0), "2.0f");
  EXPECT_EQ(text_of(0.1), "0.1f");
  EXPECT_EQ(text_of(-0.0), "(-0.0f)");
  EXPECT_EQ(text_of(1e20), "1e+20f");
  EXPECT_EQ(text_of("fast"), "fast");
  EXPECT_EQ(text_of("kiln::Half"), "kiln::Half");
}

TEST(Macros, EveryFloat32ReadsBackExactly) {
  std::mt19937 random(7);
  for (int trial = 0; trial < 5000; ++trial) {
    const float value = std::abs(std::bit_cast<float>(static_cast<std::uint32_t>(random())));
    if (!std::isfinite(value)) continue;
    const std::string text = text_of(static_cast<double>(value));
    float parsed = -1;
    EXPECT_STREQ(std::from_chars(text.data(), text.data() + text.size(), parsed).ptr, "f");
    EXPECT_EQ(parsed, value) << text;
  }
}

TEST(Macros, RefuseValuesThatAreNotOneConstantOrWord) {
  const std::vector<Value> values = {"",       "a b",     "1\n#include <x>",
                                     "x;y",    "x\\",     "x//",
                                     "\"x\"",  "0,5",     "::x",
                                     "x::",    "a::b::c", "a<b>",
                                     1e39,     1e-60,     std::nan(""),
                                     HUGE_VAL, Value(),   Value::List{1, 2}};
  for (const Value& value : values) {
    EXPECT_THAT(error_of([&] { text_of(value); }), HasSubstr("kernel demo.fill: macro X is"));
  }
}

TEST(Macros, RefuseBadAndRepeatedNames) {
  for (const char* name : {"", "X Y", "X(a)", "1X", "X\n"}) {
    EXPECT_THAT(error_of([&] { render({{name, 1}}); }), HasSubstr("cannot name a macro"));
  }
  EXPECT_THAT(error_of([] { render({{"X", 1}, {"X", 2}}); }), HasSubstr("twice"));
}

}  // namespace
}  // namespace kiln::test
