#include "kiln/value.hpp"

#include "kiln/json.hpp"
#include "kiln/params.hpp"
#include "kiln/sizes.hpp"
#include "kiln/state.hpp"
#include "kiln/text.hpp"
#include "support/fixtures.hpp"

namespace kiln::test::values {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

std::string failure_of(const std::function<void()>& action) { return error_of(action, Status::failure); }

TEST(Value, TakesTheTypeThatIsAskedFor) {
  EXPECT_EQ(Value(3).as<float>(), 3);
  EXPECT_EQ(Value("int16").as<DType>(), DType::int16);
  EXPECT_EQ(Value("a/b").as<std::filesystem::path>().filename(), "b");
  EXPECT_EQ(Value().as<std::optional<int>>(), std::nullopt);
  EXPECT_EQ(Value().value_or(7), 7);
  EXPECT_EQ(Value(2).value_or(7), 2);
  EXPECT_THAT(Value().as<Shape>(), IsEmpty());
  EXPECT_THAT(Value(5).as<Shape>(), ElementsAre(5));
  using Rows = std::vector<std::array<double, 2>>;
  EXPECT_EQ(from_json("[[1, 2.5], [3, 4]]").as<Rows>(), (Rows{{1, 2.5}, {3, 4}}));
}

TEST(Value, IsNeverCutToFit) {
  EXPECT_THAT(failure_of([] { static_cast<void>(Value(1LL << 31).as<int>()); }), HasSubstr("2147483648"));
  EXPECT_THAT(failure_of([] { static_cast<void>(Value(-1).as<std::size_t>()); }), HasSubstr("range"));
  EXPECT_THAT(failure_of([] { static_cast<void>(Value(1.5).value_or(1)); }), HasSubstr("an integer"));
  EXPECT_THAT(failure_of([] { static_cast<void>(from_json("[1]").as<std::array<int, 2>>()); }),
              HasSubstr("a list of 2"));
}

TEST(Json, KeepsOrderAndLargeNumbersAndNamesThePlaceOfAMistake) {
  EXPECT_EQ(to_compact_json(from_json(R"({"b": 1, "a": [true, null, {}], "b": "é"})")),
            R"({"b":"é","a":[true,null,{}]})");
  EXPECT_EQ(from_json("18446744073709551615").as_number(), 0x1p64);
  EXPECT_THAT(error_of([] { from_json("{\n\"a\": x}", "a.json"); }),
              testing::AllOf(HasSubstr("a.json: "), HasSubstr("line 2, column 6")));
}

TEST(State, GivesAnEntryOnlyAtItsOwnSize) {
  State state;
  state.put_bytes("five", "12345");
  state.put_bytes("none", "");
  EXPECT_THAT(failure_of([&] { static_cast<void>(state.get<int>("five")); }), HasSubstr("'five'"));
  EXPECT_THAT(failure_of([&] { static_cast<void>(state.get_vector<int>("five")); }), HasSubstr("'five'"));
  EXPECT_THAT(failure_of([&] { static_cast<void>(state.get<int>("none")); }), HasSubstr("0 bytes, not 4"));
  EXPECT_THAT(state.get_vector<int>("none"), IsEmpty());
}

TEST(BufferLayout, PlacesWhatItCounts) {
  const auto memory = std::make_shared<std::array<std::byte, 1536>>();
  BufferLayout counting;
  BufferLayout placing(Buffer(memory, memory->size()));
  EXPECT_EQ(counting.place<double>(65), nullptr);
  EXPECT_EQ(counting.bytes(), 1024);
  EXPECT_EQ(static_cast<void*>(placing.place<double>(65)), memory->data());
  EXPECT_EQ(placing.place<int>(0), nullptr);
  EXPECT_EQ(placing.place<std::byte>(1), memory->data() + 1024);
}

TEST(Text, IsSplitAndShortened) {
  EXPECT_THAT(split_at(":a::b:", ':'), ElementsAre("", "a", "", "b", ""));
  EXPECT_THAT(split_at("", ':'), IsEmpty());
  EXPECT_EQ(excerpt(std::string(79, 'x') + "€€"), std::string(79, 'x') + "€...");
  EXPECT_EQ(excerpt("a\x1b[0m"), "a\\x1b[0m");
}

/// A step whose every parameter has one value, given as JSON.
class OneParam : public Step {
 public:
  explicit OneParam(const std::string& json) : value_(from_json(json)) {}

  [[nodiscard]] const Value& param(std::string_view /*name*/) const override { return value_; }
  [[nodiscard]] bool has_input(std::string_view /*port*/) const override { return false; }
  [[nodiscard]] const ArraySpec& input(std::string_view /*port*/) const override { fail("no input"); }
  [[nodiscard]] std::optional<std::int64_t> item_limit() const override { return {}; }
  Value::Map use(std::string_view /*job*/, const JobRequest& /*request*/) override { return {}; }
  void also_reads(const std::filesystem::path& /*path*/) override {}
  [[noreturn]] void refuse_param(std::string_view name, const std::string& message) const override {
    refuse("at {}: {}", name, message);
  }
  void warn(std::string /*message*/) override {}

 private:
  Value value_;
};

TEST(Params, NameAxesByNameOrFromEitherEnd) {
  const ArraySpec array{DType::uint8, {{"", 2}, {"row", 3}, {"column", 4}}};
  const auto axes = [&](const char* json) { return axes_param(OneParam(json), "p", array); };
  EXPECT_THAT(axes(R"([-1, "row", "0"])"), ElementsAre(2, 1, 0));
  EXPECT_THAT(axes("null"), IsEmpty());
  EXPECT_EQ(axis_param(OneParam("-3"), "p", array), 0);
  for (const char* json : {"3", "-4", "1.5", R"("")", "[[0]]"})
    EXPECT_THAT(error_of([&] { axes(json); }), HasSubstr("has no axis")) << json;
  EXPECT_THAT(error_of([&] { axes(R"("colum")"); }), HasSubstr("did you mean 'column'?"));
  EXPECT_EQ(error_of([&] { axes(R"([1, "row"])"); }), "at p: 'p' names axis 1 twice");
}

TEST(Params, GivePairsAndOneValueForEachAxis) {
  EXPECT_THAT(rising_pair_param(OneParam("[1, 2.5]"), "p"), ElementsAre(1, 2.5));
  for (const char* json : {"[2, 1]", "[1, 1]", "[1, 2, 3]", "1", "null", R"([1, "a"])"})
    EXPECT_THAT(error_of([&] { rising_pair_param(OneParam(json), "p"); }), HasSubstr("at p: ")) << json;
  EXPECT_THAT(per_axis_param(OneParam("2"), "p", 3).as<Shape>(), ElementsAre(2, 2, 2));
  EXPECT_THAT(per_axis_param(OneParam("[1, 2]"), "p", 2).as<Shape>(), ElementsAre(1, 2));
  EXPECT_THAT(error_of([&] { per_axis_param(OneParam("[1, 2]"), "p", 3); }),
              HasSubstr("2 values for 3 axes"));
}

}  // namespace
}  // namespace kiln::test::values
