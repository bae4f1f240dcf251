#include "core/named.hpp"
#include "engine/plugin/manifests.hpp"
#include "kiln/text.hpp"

namespace kiln::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

constexpr std::string_view sound_manifest = R"(name: p
ops:
  scale:
    inputs:
      image: {dtype: float32, rank: 2}
    outputs:
      result: {like: image}
    params:
      factor: {type: float32, default: 2, max: 9}
    split: any
    kernel:
      source: k.cu
      entry: scale
      args: [image, result, factor]
      macros:
        PPT: {values: [1, 2], default: 1}
      constraints: [PPT < 4]
      block: [64]
      grid: [size(image)]
      accuracy: exact
      requires: {arch: sm_80}
      shipped: {sm_90: {PPT: 2}}
)";

std::string edited(std::string text, const std::string& from, const std::string& to) {
  return text.replace(text.find(from), from.size(), to);
}

TEST(Manifest, DescribesItsOperations) {
  const TempFolder folder;
  const Operation operation = manifest_of(folder, std::string(sound_manifest)).operations.at(0);
  EXPECT_EQ(operation.name, "p.scale");
  EXPECT_FALSE(operation.has_host_code);
  EXPECT_EQ(operation.params.at(0).describe_type(), "a number of at most 9");
  EXPECT_EQ(operation.jobs.at(0)->kernels.at(0).source, folder / "k.cu");
  EXPECT_EQ(operation.jobs[0]->values_of("PPT"), (Value::List{1, 2}));
}

TEST(Manifest, TakesItsOwnWordsInAnyLetterCase) {
  std::string text(sound_manifest);
  for (const char* word :
       {"name", "ops", "inputs", "dtype", "float32", "like", "params", "type: float32", "default", "max",
        "split: any", "kernel", "values", "exact", "sm_80", "shipped", "sm_90"})
    text = edited(text, word, to_upper(word));
  const TempFolder folder;
  const Operation operation = manifest_of(folder, text).operations.at(0);
  EXPECT_EQ(operation.params.at(0).describe_type(), "a number of at most 9");
  EXPECT_THAT(operation.inputs.at(0).dtypes, ElementsAre(DType::float32));
  EXPECT_THAT(operation.split, ElementsAre(Value("any")));
  EXPECT_EQ(operation.jobs.at(0)->shipped.at("sm_90").at(0).macros, (Value::Map{{"PPT", 2}}));
}

TEST(Manifest, NamesThePlaceAndCauseOfAMistake) {
  struct Mistake {
    std::string from, to, place, cause;
  };
  const std::vector<Mistake> mistakes = {
      {"name: p", "name: a.b", "1:7", "cannot name a plugin"},
      {"name: p", "name: -p", "1:7", "cannot name a plugin"},
      {"name: p", "name: " + std::string(65, 'p'), "1:7", "up to 64"},
      {"  scale:", "  ../scale:", "3:3", "cannot name an operation"},
      {"result: {", "'r, int x': {", "7:7", "cannot name a port"},
      {"factor: {", "\"f\\n#x\": {", "9:7", "'f\\x0a#x' cannot name a parameter"},
      {"factor: {", "Factor: {type: bool}\n      factor: {", "10:7", "only in letter case"},
      {"ops:", "jobs: {a/b: {}}\nops:", "2:8", "cannot name a job"},
      {"      block:", "      let: {'A B': 1}\n      block:", "18:13", "cannot name an expression"},
      {"    split: any\n    kernel:\n", "      word: {type: string}\n    kernel:\n      let: {WORD: word}\n",
       "12:19", "give 'word' 'choices'"},
      {"max: 9", "max: 9, Max: 1", "9:51", "duplicate key 'Max'"},
      {"max: 9", "max:9", "9:43", "a space after the colon"},
      {"max: 9", "summary: Fast, but rough", "9:58", "in quotes"},
      {"max: 9", "length: 2", "9:51", "of a type list"},
      {"max: 9", "endings: [png]", "9:53", "such as .png"},
      {"PPT < 4", "'PPT < 4,5'", "17:21", "decimal point"},
      {"    split:", "    include: gone.yaml\n    split:", "10:14", "gone.yaml: No such file"},
      {"name: p", "summary: p", "1:1", "needs the key 'name'"},
      {"name: p", "format: 2\nname: p", "1:9", "reads format 1"},
      {"float32, rank", "flaot32, rank", "5:22", "did you mean 'float32'?"},
      {"rank: 2", "rank: two", "5:37", "a count of axes"},
      {"like: image", "like: imag", "7:7", "did you mean 'image'?"},
      {"like: image", "dtype: int8", "7:7", "needs 'like: INPUT'"},
      {"factor: {", "macros: {", "9:7", "a key of every step"},
      {"factor: {", "image: {", "3:3", "'image' names two things"},
      {"type: float32, default", "type: real, default", "9:22", "unknown type 'real'"},
      {"default: 2", "default: 10", "9:40", "at most 9"},
      {"default: 2", "optional: true", "14:29", "always have a value"},
      {"split: any", "split: 0.5", "10:12", "'split' takes"},
      {"kernel:", "kernal:", "11:5", "did you mean 'kernel'?"},
      {"k.cu", "gone.cu", "12:15", "gone.cu does not exist"},
      {"entry: scale", "entry: a;b", "13:14", "extern \"C\""},
      {"result, factor]", "result, facter]", "14:29", "did you mean 'factor'?"},
      {"PPT: {values", "KERNEL: {values", "16:9", "cannot name a macro"},
      {"PPT: {values: [1, 2]", "PPT: {values: [1, 2, x]", "16:30", "of one type"},
      {"[1, 2]", "[1, 2, 'f(); x']", "16:30", "one word"},
      {"default: 1", "default: 3", "16:40", "among its values [1, 2]"},
      {"PPT < 4", "PPT <", "17:21", "at the end"},
      {"[64]", "[1, 2, 3, 4]", "18:14", "one to three"},
      {"[size(image)]", "[ceil_div(size(image), 64)]", "19:14", "put the expression in quotes"},
      {"      block: [64]\n", "", "12:7", "needs the key 'block'"},
      {"exact", "exakt", "20:17", "did you mean 'exact'?"},
      {"sm_80", "hopper", "21:24", "like sm_80"},
      {"sm_90:", "h100:", "22:17", "unknown target"},
      {"{PPT: 2}", "{PPT: 3}", "22:30", "its values are [1, 2]"},
      {"{PPT: 2}", "{PTP: 2}", "22:25", "did you mean 'PPT'?"},
      {"ops:", "ops:\n  other: ops/gone.yaml", "3:10", "gone.yaml: No such file"},
      {"ops:", "ops:\n  other: {jobs: [none]}", "3:18", "unknown job 'none'"},
      {"ops:", "ops:\n  other: {}", "3:3", "the plugin needs a 'library'"}};
  const TempFolder folder;
  for (const Mistake& mistake : mistakes) {
    const std::string text = edited(std::string(sound_manifest), mistake.from, mistake.to);
    EXPECT_THAT(error_of([&] { manifest_of(folder, text); }),
                AllOf(HasSubstr((folder / "plugin.yaml:").string() + mistake.place + ": "),
                      HasSubstr(mistake.cause)));
  }
}

TEST(Manifest, ReportsTheMistakesOfAllItsFilesTogether) {
  const TempFolder folder;
  folder.write("ops/a.yaml", "summary: A\ninptus: {}\n");
  const std::string text = "name: p\nlibrary: p.so\nverison: 1\nops: {b: ops/b.yaml, a: ops/a.yaml}\n";
  EXPECT_THAT(
      error_of([&] { manifest_of(folder, text); }),
      AllOf(HasSubstr("ops/a.yaml:2:1: unknown key 'inptus'"), HasSubstr("plugin.yaml:3:1: unknown key"),
            HasSubstr("plugin.yaml:4:10: the file of 'b'")));
}

TEST(Manifest, TakesSharedDeclarationsAfterAnOperationsOwn) {
  const TempFolder folder;
  folder.write("shared/é one.yaml",
               "inputs: {mask: {dtype: [bool, integer]}}\njobs: [a, b]\n"
               "params: {size: {type: int32, default: 3, max: 9}, mode: {type: string}}\n");
  folder.write("two.yaml", "params: {size: {default: 4, min: 1}, last: {type: bool}}\n");
  const Manifest manifest = manifest_of(folder, R"(name: p
library: p.so
jobs: {a: &job {source: k.cu, entry: k, block: 1, grid: 1}, b: *job}
ops:
  own: {include: [shared/é one.yaml, two.yaml], inputs: {image: }, params: {size: {default: 5}}, jobs: b}
  plain: {include: shared/é one.yaml}
)");
  const Operation& own = manifest.operations.at(0);
  EXPECT_THAT(names_of(own.inputs), ElementsAre("image", "mask"));
  EXPECT_EQ(own.inputs[1].dtypes.size(), 9);
  EXPECT_THAT(names_of(own.params), ElementsAre("size", "mode", "last"));
  EXPECT_EQ(own.params[0].describe_type(), "an integer from 1 to 9");
  EXPECT_EQ(own.params[0].fallback.value().text, "5");
  ASSERT_EQ(own.jobs.size(), 2);
  EXPECT_EQ(own.jobs[0]->name, "b");
  EXPECT_EQ(manifest.operations.at(1).params.at(0).fallback.value().text, "3");

  folder.write("two.yaml", "include: two.yaml\n");
  EXPECT_THAT(error_of([&] { read_manifest(folder / "plugin.yaml"); }),
              HasSubstr("two.yaml:1:1: unknown key 'include'"));
}

TEST(Manifest, CountsItsFilesTogetherAgainstTheLimits) {
  const TempFolder folder;
  std::string text = "name: p\nlibrary: p.so\nops:\n";
  for (int i = 0; i < 1001; ++i) text += fmt::format("  op{}: {{}}\n", i);
  EXPECT_THAT(error_of([&] { manifest_of(folder, text); }), HasSubstr("1000 entries at most"));

  folder.write("long.yaml", fmt::format("params: {{p: {{type: any, default: [&a [{}], {}]}}}}",
                                        join(std::vector<std::string>(1000, "x")),
                                        join(std::vector<std::string>(99, "*a"))));
  EXPECT_THAT(error_of([&] {
                manifest_of(folder,
                            "name: p\nlibrary: p.so\nops: {a: long.yaml, b: long.yaml, c: long.yaml}");
              }),
              HasSubstr("too large with the files that it names"));
}

/// The value that a parameter of this declaration takes from `text`, or the refusal.
std::string param_value(const std::string& declaration, const std::string& text) {
  Diagnostics diagnostics;
  const Param param = read_param(parse_yaml("x: " + declaration, "m", diagnostics).entries[0], diagnostics);
  const auto read = read_param_value(param, parse_yaml(text, "p", diagnostics), diagnostics);
  return read ? read->value.to_string() : error_of([&] { diagnostics.throw_if_any(); });
}

TEST(Param, ReadsTextByItsDeclaredType) {
  EXPECT_EQ(param_value("{type: int32}", "010"), "10");
  EXPECT_EQ(param_value("{type: int32}", "1e3"), "1000");
  EXPECT_EQ(param_value("{type: int64}", "9007199254740993"), "9007199254740993");
  EXPECT_EQ(param_value("{type: string}", "010"), "010");
  EXPECT_EQ(param_value("{type: string}", "no"), "no");
  EXPECT_EQ(param_value("{type: bool}", "No"), "false");
  EXPECT_EQ(param_value("{type: float64, choices: [auto]}", "AUTO"), "auto");
  EXPECT_EQ(param_value("{type: [float64, list(float64)]}", "[1, 2.5]"), "[1, 2.5]");
}

TEST(Param, HoldsListsToTheirLengthAndPathsToTheirEndings) {
  EXPECT_EQ(param_value("{type: [float64, list(float64)], length: 2}", "3"), "3");
  EXPECT_EQ(param_value("{type: list(float64), length: 2}", "[1, 2]"), "[1, 2]");
  EXPECT_THAT(param_value("{type: list(float64), length: 2}", "[0,5,1,5]"),
              AllOf(HasSubstr("a list of 2"), HasSubstr("decimal point")));
  EXPECT_THAT(param_value("{type: list(int32)}", "10,10"), HasSubstr("'10,10'; a list goes in brackets"));
  EXPECT_THAT(param_value("{type: list(int32)}", "[10; 10]"), HasSubstr("with commas"));
  EXPECT_EQ(param_value("{type: output_path, endings: [.png, .nii.gz]}", "/a b.NII.gz"), "/a b.NII.gz");
  EXPECT_THAT(param_value("{type: output_path, endings: .png}", "a.jpg"), HasSubstr("that ends in .png"));
}

TEST(Param, TakesDtypesByTheirGroups) {
  EXPECT_EQ(param_value("{type: dtype}", "Complex64"), "complex64");
  EXPECT_EQ(param_value("{type: dtype, choices: real}", "float16"), "float16");
  EXPECT_THAT(param_value("{type: dtype, choices: real}", "bool"), HasSubstr("one of int8, "));
  EXPECT_THAT(param_value("{type: dtype, choices: [same, floating]}", "int8"),
              HasSubstr("one of same, float16, float32, float64, not"));
  EXPECT_EQ(param_value("{type: string, choices: [real]}", "real"), "real");
}

TEST(Param, RefusesWhatDoesNotFit) {
  for (const char* text : {"1.5", "2147483648", "1_000", "0x10", "[1]", "true"}) {
    EXPECT_THAT(param_value("{type: int32}", text), HasSubstr("p:1:1: 'x' must be an integer"));
  }
  for (const char* text : {".nan", "inf", "1e39"})
    EXPECT_THAT(param_value("{type: float32}", text), HasSubstr("must be a number"));
  EXPECT_THAT(param_value("{type: float32}", "0,5"), HasSubstr("decimal point: 0.5"));
  EXPECT_THAT(param_value("{type: list(int32), min: 1, max: 3}", "[1, 4]"), HasSubstr("from 1 to 3"));
  EXPECT_THAT(param_value("{type: string, choices: [ramp, hann]}", "rmap"),
              HasSubstr("did you mean 'ramp'?"));
}

}  // namespace
}  // namespace kiln::test
