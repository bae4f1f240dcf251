#include <algorithm>
#include <set>

#include "author/covering_sample.hpp"
#include "engine/author/author_cli.hpp"
#include "engine/probe/test_plugins.hpp"

namespace kiln::test::test_plugin {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

// An argument picks the mistake, so that one compile serves for all of them.
constexpr const char* kernel = R"(
enum { none, overrun, underrun, skip, in_place, overread, accumulate, fault, hang, rough, idle };
extern "C" __global__ void step(float* in, float* out, long long count, long long stride, int mistake) {
  const long long i = blockIdx.x * 64LL + threadIdx.x;
  static_assert(MODE != 2, "the third mode is unfinished");
  if (i >= count + (mistake == overrun)) return;
  if (mistake == underrun && i == 0) out[-2] = 1;
  if (mistake == skip && i == count - 1) return;
  if (mistake == fault) *(volatile float*)(stride % 2 * 8) = 1;
  while (mistake == hang && *(volatile float*)in > 0) {}
  const float next = i + stride < count || mistake == overread ? in[i + stride] : 0;
  const float sum = in[i] + next + (MODE == 1 && i == 135) + (mistake == rough ? 1e-3f : 0);
  out[i] = mistake == accumulate ? out[i] + sum : mistake == idle ? 0 : sum;
  if (mistake == in_place && i == 0) in[0] = -1;
})";

class TestPlugin : public AuthorCli, public testing::WithParamInterface<std::string> {
 protected:
  /// Each element plus the one below it.
  void add_operation(const std::string& name, int mistake, const std::string& more = "",
                     const std::string& modes = "0") {
    operations_ += fmt::format(R"yaml(
  {0}: {{
    inputs: {{in: {{dtype: float32, rank: 2}}}}, outputs: {{out: {{like: in}}}}, {1}
    params: {{mistake: {{type: int32, default: {2}, max: {2}}}}},
    kernel: {{source: k.cu, entry: step, args: [in, out, size(in), "shape(in, 1)", mistake],
      macros: {{MODE: {{values: [{3}]}}}}, block: [64], grid: ["size(in) / 64 + processors"]}}}})yaml",
                               name, more, mistake, modes);
    folder.write("p/k.cu", kernel);
    folder.write("p/plugin.yaml", "name: p\nops:" + operations_);
  }

  void edit(const std::string& file, const std::string& from, const std::string& to) {
    std::string text = read_file(folder / file);
    folder.write(file, text.replace(text.find(from), from.size(), to));
  }

  Outcome test(Words words = {"p"}) const {
    words.insert(words.begin(), {"test-plugin", "--device", GetParam()});
    return kiln(words);
  }

 private:
  std::string operations_;
};
INSTANTIATE_TEST_SUITE_P(On, TestPlugin, testing::ValuesIn(devices()),
                         [](const auto& one) { return one.param; });

// The lines about one operation.
std::string part_of(const Outcome& outcome, const std::string& name) {
  const std::size_t start = std::min(outcome.out.find("p." + name + ": "), outcome.out.size());
  return outcome.out.substr(start, outcome.out.find("\np.", start) - start);
}

TEST_P(TestPlugin, NamesEachKindOfMistakeAndGoesOn) {
  const std::vector<std::pair<std::string, std::string>> mistakes = {
      {"overrun", "it writes outside 'out': to element 8777, counted flat, of 8777"},
      {"underrun", "it writes outside 'out': to element -2,"},
      {"skip", "it leaves 1 of the 8777 elements of 'out' unwritten; the first is [66, 130]"},
      {"in_place", "it changes its input 'in': element 0,"},
      {"overread", "it reads outside an input"},
      {"accumulate", "it uses what an output held before"},
      {"fault", GetParam() == "cpu" ? "it ended the process" : "illegal"}};
  for (int i = 0; i < std::ssize(mistakes); ++i) add_operation(mistakes[i].first, i + 1);
  add_operation("sound", 0, "split: [0], halo: 1,");
  add_operation("no_halo", 0, "split: any,");
  const Outcome outcome = test();
  EXPECT_THAT(outcome, exits(1, "p.overrun, p.underrun"));
  for (const auto& [name, message] : mistakes) {
    EXPECT_THAT(part_of(outcome, name), AllOf(HasSubstr("FAILED\n  MODE=0\n"),
                                              HasSubstr("in float32 (67, 131)"), HasSubstr(message)));
  }
  EXPECT_THAT(part_of(outcome, "sound"), HasSubstr("passed, 1 variant on 5 cases"));
  EXPECT_THAT(part_of(outcome, "no_halo"),
              AllOf(HasSubstr("in slabs of 23 along axis 0"), HasSubstr("first wrong element, [22, 0]")));
}

TEST_P(TestPlugin, EndsAVariantThatHangs) {
  add_operation("hang", 8);
  const Outcome outcome = test({"p", "--timeout", "200ms"});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.out, HasSubstr("still running after 0.2 s"));
}

TEST_P(TestPlugin, BlamesOnlyTheVariantsThatAreWrong) {
  add_operation("modes", 0, "", "0, 1, 2");
  const Outcome outcome = test();
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.out,
              AllOf(Not(HasSubstr("  MODE=0\n")),
                    ContainsRegex("  MODE=1\n[^\n]*\n *against the variant MODE=0[^\n]*element, \\[1, 4\\]"),
                    ContainsRegex("  MODE=2\n[^\n]*\n *it does not compile"), HasSubstr("k.cu:5")));
  const Outcome sample = test({"p", "--op", "modes", "--variants", "1"});
  EXPECT_EQ(sample.status, 0);
  EXPECT_THAT(sample.out, AllOf(HasSubstr("3 variants, of which a covering sample of 1 was tried"),
                                HasSubstr("MODE=1, MODE=2")));
}

TEST_P(TestPlugin, HoldsResultsAgainstFilesExpressionsAndOtherOperations) {
  add_operation("sound", 0);
  add_operation("rough", 9);
  folder.write("p/tests/notes.txt", "");
  save_npy(folder / "p/tests/in.npy", HostArray::of<double>(DType::float64, {2, 2}, {1, 2, 3, 4}));
  save_npy(folder / "p/tests/out.npy", HostArray::of<double>(DType::float64, {2, 2}, {4, 6, 3, 4}));
  for (const std::string text : {"inputs: {in: {file: in.npy}}, expect: {out: {file: out.npy}}",
                                 "inputs: {in: {shape: [1, 9], range: [-1, 1], seed: 4}}, expect: {out: "
                                 "{expression: in + 0 * mistake}}",
                                 "expect: {out: {op: p.sound, params: {mistake: 0}}}"}) {
    const auto with_case = [&](const std::string& start) {
      folder.write("p/tests/a.yaml",
                   fmt::format("version: 1\nmade_up: false\ncases: [{{op: {}, {}}}]", start, text));
      return test({"p", "--op", start.substr(0, 5)});
    };
    EXPECT_THAT(with_case("sound"), exits(0, "1 operation passed")) << text;
    EXPECT_THAT(with_case("rough, tolerance: 0.01"), exits(0)) << text;
    const Outcome outcome = with_case("rough");
    EXPECT_EQ(outcome.status, 1) << text;
    EXPECT_THAT(outcome.out, AllOf(HasSubstr("a.yaml:3:9"), HasSubstr("the first wrong element, [0, 0]")));
  }
}

TEST_P(TestPlugin, SaysWhatItCouldNotTest) {
  add_operation("idle", 10, "split: [depth],");
  const Outcome brief = test();
  EXPECT_THAT(brief, exits(0, "--op NAME says in full"));
  EXPECT_THAT(brief.out, testing::EndsWith(" cases\n  not tested: right results, empty outputs, slabs\n"));
  EXPECT_THAT(test({"p", "--op", "idle"}).out,
              AllOf(HasSubstr("no case in tests/ says what to expect"), HasSubstr("nothing but zeros"),
                    HasSubstr("no case could be cut")));
  const Outcome outcome = test({"io"});
  EXPECT_THAT(outcome, exits(1, "no operation of io could be tested"));
  EXPECT_THAT(outcome.out, AllOf(HasSubstr("io.read: NOT TESTED"), HasSubstr("its parameter 'path'"),
                                 HasSubstr("no output")));
}

TEST_P(TestPlugin, TakesAnInputFromAnOperation) {
  add_operation("sound", 0);
  folder.write("p/plugin.yaml", read_file(folder / "p/plugin.yaml") + R"(
  flat: {outputs: {out: {dtype: float32, shape: [1, 9]}}, params: {level: {type: float32}}, element: level})");
  folder.write("p/tests/a.yaml", R"(made_up: false
cases: [{op: sound, inputs: {in: {op: flat, params: {level: 7}}}, expect: {out: {expression: 7}}}])");
  EXPECT_EQ(test({"p", "--op", "sound"}).out, "p.sound: passed, 1 variant on 1 case\n");
  edit("p/tests/a.yaml", "level: 7", "level: 8");
  EXPECT_THAT(test({"p", "--op", "sound"}).out,
              AllOf(HasSubstr("in from p.flat"), HasSubstr("is 8 and not 7")));
}

TEST_P(TestPlugin, DoesNotFailHostCodeThatRefusesMadeUpContent) {
  const Outcome outcome = test({"genetics", "--op", "truncated_normal", "--variants", "1"});
  EXPECT_THAT(outcome.out, AllOf(Not(HasSubstr("FAILED")), HasSubstr("not tested: it refuses")));
}

TEST_P(TestPlugin, FailsALaunchThatIsAlwaysRefusedAndSaysSoOnce) {
  add_operation("sound", 0);
  edit("p/plugin.yaml", "type: int32", "type: int64");
  for (const char* cases : {"cases: []", "cases: [{op: sound}]"}) {
    folder.write("p/tests/a.yaml", cases);
    const Outcome outcome = test();
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.out, AllOf(HasSubstr("FAILED"), HasSubstr("argument 5 must be")));
    EXPECT_EQ(outcome.out.find("argument 5"), outcome.out.rfind("argument 5"));
  }
}

TEST_P(TestPlugin, FindsAMistakeThatOnlyAGreaterParameterShows) {
  add_operation("sound", 0);
  edit("p/plugin.yaml", "max: 0", "max: 3");
  EXPECT_THAT(test().out, HasSubstr("mistake = 3:\n    it leaves 1 of"));
  edit("p/plugin.yaml", "max: 3", "max: 1000000");
  EXPECT_THAT(test().out, HasSubstr("mistake = 1:\n    it writes outside"));
}

TEST_P(TestPlugin, RoundsAndRepeatsInAnExpressionAsElementWiseOperationsDo) {
  folder.write("p/plugin.yaml", R"(name: p
ops:
  mix: {inputs: {a: {dtype: int8}, b: {dtype: int8}}, outputs: {c: {like: a}}, element: 1.5f * a - b})");
  folder.write("p/tests/a.yaml", R"(made_up: false
cases:
  - op: mix
    inputs: {a: {shape: [40, 33], range: [-128, 127]}, b: {shape: [33]}}
    expect: {c: {expression: 1.5 * a - b}})");
  EXPECT_THAT(test(), exits(0, "1 operation passed"));
  edit("p/tests/a.yaml", "1.5 * a", "floor(1.5 * a)");
  EXPECT_THAT(test(), exits(1, "p.mix failed"));
}

TEST_P(TestPlugin, CompilesForAGpuWhatOnlyItsCompilerRefuses) {
  if (!has_nvrtc()) GTEST_SKIP() << "no NVRTC";
  add_operation("overrun", 1);
  const Words command = {"test-plugin", "p", "--arch", "sm_90"};
  EXPECT_EQ(kiln(command).out, "p.overrun: compiled for sm_90, 1 variant on 5 cases\n");
  edit("p/k.cu", "extern \"C\"", "");
  const Outcome outcome = kiln(command);
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.out, HasSubstr("step must be an extern \"C\""));
}

TEST_P(TestPlugin, PassesTheExampleAsItIs) {
  const Outcome outcome = test({test_plugins() / "tone"});
  EXPECT_THAT(outcome, exits(0));
  EXPECT_THAT(outcome.out, HasSubstr("tone.gamma: passed, 3 variants"));
}

TEST_P(TestPlugin, TakesAPartialOutputAsTheTunerDoes) {
  EXPECT_THAT(test({"image", "--op", "label_parts", "--variants", "1"}), exits(0));
  folder.write("p.yaml", R"(steps:
- {op: eikonal.model, shape: [20, 30]}
- {op: image.convert, dtype: uint8}
- {op: image.label}
- {op: io.write, path: a.npy})");
  EXPECT_THAT(kiln({"tune", "p.yaml", "--device", GetParam(), "--job", "number"}), exits(0));
}

TEST_P(TestPlugin, RefusesMistakesInItsUseAndInTestFiles) {
  add_operation("sound", 0);
  EXPECT_THAT(test({"."}), exits(2, "such as p"));
  EXPECT_THAT(test({"p", "--op", "sond"}), exits(2, "did you mean 'p.sound'?"));
  EXPECT_THAT(test({"p", "--variants", "0"}), exits(2, "--variants"));
  const std::map<std::string, std::string> mistakes = {
      {"inputs: {im: {}}", "no input 'im'"},
      {"inputs: {in: {shape: [0, 2]}}", "a size is"},
      {"inputs: {in: {shape: [2]}}", "does not take the rank 1"},
      {"inputs: {in: {dtype: float64}}", "does not take float64"},
      {"inputs: {in: {op: sound}}", "p.sound cannot make an input"},
      {"inputs: {in: {range: [2, 1]}}", "'range' takes"},
      {"inputs: {in: {file: absent.npy}}", "no such file"},
      {"params: {mistake: many}", "'mistake' must be"},
      {"expect: {out: {expression: 2 * im}}", "unknown name 'im'"},
      {"expect: {out: {}}", "give one of"}};
  for (const auto& [text, message] : mistakes) {
    folder.write("p/tests/a.yaml", "cases: [{op: sound, " + text + "}]");
    EXPECT_THAT(test(), AllOf(exits(2, message), exits(2, "a.yaml:1:")));
  }
  folder.write("p/tests/a.yaml", "version: 2\ncases: []");
  EXPECT_THAT(test(), exits(2, "reads version 1"));
}

TEST_P(TestPlugin, RefusesAConstantThatIsNotOfTheParametersAlone) {
  add_operation("sound", 0);
  edit("p/plugin.yaml", "block:", "let: {COUNT: size(in)}, block:");
  EXPECT_THAT(test(),
              exits(2, "COUNT is in capitals, so it is a macro, and may use only parameters, not 'in'"));
  folder.write("p/plugin.yaml", R"(name: p
ops:
  two:
    kernels:
      a: &a {source: k.cu, entry: step, block: 1, grid: 1, let: {SIDE: 1}}
      b: {<<: *a, let: {SIDE: 2}})");
  EXPECT_THAT(test(), exits(2, "another kernel gives the macro SIDE as '1'"));
}

TEST(CoveringSample, HoldsEveryPairOfValuesInFewVariants) {
  std::vector<Value::Map> variants;
  variants.reserve(1024);
  for (int i = 0; i < 1024; ++i)
    variants.push_back(
        {{"A", i & 3}, {"B", i >> 2 & 3}, {"C", i >> 4 & 3}, {"D", i >> 6 & 3}, {"E", i >> 8}});
  const std::vector<std::size_t> chosen = author::covering_sample(variants, {77}, 40);
  EXPECT_EQ(chosen.at(0), 77);
  std::set<std::string> pairs;
  for (const std::size_t index : chosen) {
    for (const auto& one : variants[index]) {
      for (const auto& other : variants[index]) pairs.insert(Value(Value::Map{one, other}).to_string());
    }
  }
  EXPECT_EQ(pairs.size(), 5 * 4 + 5 * 4 * 16);
  EXPECT_EQ(author::covering_sample(variants, {77}, 4).size(), 4);
  EXPECT_EQ(author::covering_sample(variants, {77}, 1024).size(), 1024);
}

}  // namespace
}  // namespace kiln::test::test_plugin
