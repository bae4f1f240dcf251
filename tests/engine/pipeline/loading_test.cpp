#include <sstream>

#include "core/files.hpp"
#include "engine/probe/test_plugins.hpp"
#include "pipeline/pipeline.hpp"
#include "pipeline/preload.hpp"
#include "support/fixtures.hpp"

namespace kiln::test {
namespace {

namespace fs = std::filesystem;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

class Loading : public testing::Test {
 protected:
  Loading() { save_npy(folder / "in.npy", HostArray::of<float>(DType::float32, {2}, {1, 2})); }

  Pipeline load(const std::string& text, std::vector<Setting> settings = {}) {
    return load_pipeline({folder.write("p.yaml", text), std::move(settings)}, registry);
  }

  /// The lines of the refusal, without the folder's name in front.
  std::vector<std::string> mistakes(const std::string& text, const std::vector<Setting>& settings = {}) {
    std::istringstream message(error_of([&] { load(text, settings); }));
    std::vector<std::string> lines;
    for (std::string line; std::getline(message, line);)
      lines.push_back(line.substr(folder.path().native().size() + 1));
    return lines;
  }

  /// A pipeline whose second step has these macros.
  static std::string with_macros(const std::string& macros, const std::string& op = "probe.smear") {
    return "vars: {m: null}\nmacro_sets: {own: {BLOCK: 128}}\nsteps:\n- {op: probe.count, shape: [1, 1, "
           "1]}\n- op: " +
           op + "\n  macros: " + macros + "\n";
  }
  Value block(const std::string& macros, std::vector<Setting> settings = {}) {
    return *find(load(with_macros(macros), std::move(settings)).steps[1].variants.at(0).macros, "BLOCK");
  }

  TempFolder folder;
  Registry registry{{test_plugins(), install_prefix() / "lib/kiln/plugins"}};
};

auto says(const std::string& place, const std::string& words) {
  return AllOf(testing::StartsWith(place + ": "), HasSubstr(words));
}

TEST_F(Loading, ReportsAllMistakesTogetherWithPlacesAndSuggestions) {
  const auto lines = mistakes(R"(version: 1
vars: {input: null, level: 1}
step: 3
steps:
  - {id: read, op: io.read, path: "${input}"}
  - {op: io.read, path: im.npy}
  - {op: tone.gama}
  - {op: tone.gamma, powr: 2, accuracy: exat}
  - {op: tone.gamma, power: -1, macros: {BLOCK: 100}}
  - {op: tone.gamma, power: "${levle}", inputs: {image: raed.array}}
  - {id: read, op: io.write, path: nowhere/out.npy, inputs: {array: read.aray}}
)",
                              {{"inptu", "x"}});
  EXPECT_THAT(
      lines, testing::ElementsAreArray(
                 {says("p.yaml:2:7", "did you mean 'input'?"), says("p.yaml:3:1", "did you mean 'steps'?"),
                  says("p.yaml:5:35", "--set input="), says("p.yaml:6:25", "did you mean 'in.npy'?"),
                  says("p.yaml:7:10", "did you mean 'tone.gamma'?"),
                  says("p.yaml:8:22", "did you mean 'power'?"), says("p.yaml:8:41", "did you mean 'exact'?"),
                  says("p.yaml:9:29", "at least 0"), says("p.yaml:9:49", "128, 256, 512"),
                  says("p.yaml:10:29", "did you mean 'level'?"), says("p.yaml:10:57", "did you mean 'read'?"),
                  says("p.yaml:11:10", "duplicate id"), says("p.yaml:11:36", "does not exist; create it"),
                  says("p.yaml:11:69", "did you mean 'array'?")}));
  EXPECT_THAT(folder.names(), ElementsAre("in.npy", "p.yaml"));
}

TEST_F(Loading, PreloadingLoadsTheNamedPluginsAlone) {
  for (const std::string name : {"used", "spare"}) {
    fs::copy(test_plugins() / "tone", folder / name, fs::copy_options::recursive);
    std::string manifest = read_file(folder / name / "plugin.yaml");
    folder.write(name + "/plugin.yaml", manifest.replace(manifest.find("name: tone"), 10, "name: " + name));
  }
  Registry own({folder.path()});
  preload_plugins(folder.write("p.yaml", "steps: [3, {op: '${x}'}, {op: [spare.x]}, {OP: Used.x}]"), own);
  for (const std::string name : {"used", "spare"}) fs::remove(folder / name / "plugin.yaml");
  EXPECT_EQ(own.plugin_of("used.x")->manifest().name, "used");
  EXPECT_THAT(error_of([&] { own.plugin_of("spare.x")->manifest(); }), HasSubstr("plugin.yaml"));
}

TEST_F(Loading, PreloadingLeavesEveryMistakeToBeReported) {
  folder.write("broken/plugin.yaml", "name: broken\nnonsense: 1");
  for (const std::string text : {"steps: [{op: broken.x}]", "steps: [", "steps: 3", "[]", ""}) {
    const fs::path path = folder.write("p.yaml", text);
    Registry fresh({folder.path()});
    Registry preloaded({folder.path()});
    preload_plugins(path, preloaded);
    EXPECT_EQ(error_of([&] { load_pipeline({path}, preloaded); }),
              error_of([&] { load_pipeline({path}, fresh); }));
  }
}

TEST_F(Loading, RefusesMalformedOutlines) {
  const std::vector<std::array<std::string, 3>> cases = {
      {"", "1:1", "needs the key 'steps'"},
      {"- op: io.read", "1:1", "must be a mapping"},
      {"steps: []", "1:8", "one or more steps"},
      {"steps: [io.read]", "1:9", "needs the key 'op'"},
      {"version: 2\nsteps: [{op: io.read, path: in.npy}]", "1:10", "reads version 1"},
      {"steps: [{op: io.read}]", "1:9", "needs the parameter 'path'"},
      {"steps: [{op: tone.gamma}]", "1:9", "'image' of tone.gamma is not connected"},
      {"steps: [{op: tone.gamma, inputs: {image: gamma}}]", "1:42", "must come before"},
      {"steps: [{op: probe.count, shape: [1]}]", "1:34", "step 'count': a volume has three sizes"},
      {"steps: [{op: probe.count, shape: [1e9, 1e9, 1e9]}]", "1:9", "impossible"},
      {"steps: [{op: probe.count, shape: [1, 1, 1], cut: [3]}]", "1:9", "absent axis 3"},
      {"steps: [{op: io.read, path: in.npy, dtype: int8}, {op: tone.gamma}]", "1:51", "add 'dtype: float32'"},
      {"steps: [{op: io.read, path: in.npy, dtype: uint32}, {op: probe.smear}]", "1:53", "must be 3-D"},
      {"vars: {a: '${b}', b: in.npy}\nsteps: [{op: io.read, path: '${b}'}]", "1:11", "only those above it"}};
  for (const auto& [text, place, words] : cases)
    EXPECT_THAT(mistakes(text), ElementsAre(says("p.yaml:" + place, words)));
}

TEST_F(Loading, StepsFollowEachOtherUnlessInputsSayOtherwise) {
  const Pipeline pipeline = load(R"(steps:
- {op: probe.count, shape: [1, 1, 1]}
- {op: probe.smear}
- {op: probe.add, inputs: {b: count.result}}
- {op: probe.smear, inputs: {volume: count}})");
  EXPECT_EQ(pipeline.steps[2].inputs,
            (std::map<std::string, PortId>{{"a", {1, "result"}}, {"b", {0, "result"}}}));
  EXPECT_EQ(pipeline.steps[3].inputs.at("volume").step, 0);
  EXPECT_EQ(pipeline.steps[3].id, "smear_2");
}

TEST_F(Loading, VariablesTakeYamlValuesAndUnsetOnesLeaveDefaults) {
  const std::string text = R"(vars: {side: 2, shape: ["${side}", 1, 1], first: null, note: "$${side} ${side}"}
steps: [{op: probe.count, shape: "${shape}", first: "${first}"}])";
  const auto shape_with = [&](std::vector<Setting> settings) {
    return load(text, std::move(settings)).spec({0, "result"}).shape();
  };
  EXPECT_THAT(shape_with({}), ElementsAre(2, 1, 1));
  EXPECT_THAT(shape_with({{"side", "4"}, {"side", "5"}}), ElementsAre(5, 1, 1));
  EXPECT_THAT(shape_with({{"shape", "[3,4,5]"}}), ElementsAre(3, 4, 5));
  EXPECT_EQ(*find(load(text).steps[0].params, "first"), Value(0));
  EXPECT_EQ(*find(load(text).variables, "note"), Value("${side} 2"));
  EXPECT_THAT(mistakes(text, {{"first", "x"}}),
              ElementsAre(says("p.yaml:2:53", "not 'x' (from --set first)")));
  EXPECT_THAT(mistakes(text, {{"shape", "[1, 2"}}), ElementsAre(says("p.yaml:1:17", "not valid YAML")));
}

TEST_F(Loading, InputPathsStartWhereTheyWereWritten) {
  const std::string text = R"(vars: {dir: ., name: in, input: "${dir}/${name}.npy"}
steps: [{op: io.read, path: "${input}"}, {op: io.write, path: out.npy}])";
  const auto input_with = [&](std::vector<Setting> settings) {
    return fs::canonical(load(text, std::move(settings)).steps[0].input_paths.at(0));
  };
  const fs::path awkward = folder.write("sub/scan #2: ${a}.npy", read_file(folder / "in.npy"));
  folder.write("sub/in.npy", read_file(awkward));
  const fs::path earlier = fs::current_path();
  fs::current_path(folder / "sub");
  EXPECT_EQ(input_with({}), fs::canonical(folder / "in.npy"));
  EXPECT_EQ(input_with({{"name", "in"}}), fs::canonical(folder / "in.npy"));
  EXPECT_EQ(input_with({{"input", "in.npy"}}), fs::canonical("in.npy"));
  EXPECT_EQ(input_with({{"dir", "."}}), fs::canonical("in.npy"));
  EXPECT_EQ(input_with({{"input", awkward.filename()}}), fs::canonical(awkward));
  EXPECT_THAT(load(text).steps[1].output_paths, ElementsAre(fs::absolute("out.npy")));
  fs::current_path(earlier);
}

TEST_F(Loading, AnOutputMayNotReplaceAnInputOrAnotherOutput) {
  const std::string text = R"(vars: {a: null, b: null}
steps:
- {op: io.read, path: in.npy}
- {op: io.write, path: "${a}"}
- {op: io.write, path: "${b}", inputs: {array: read}})";
  fs::create_symlink("in.npy", folder / "soft.npy");
  fs::create_hard_link(folder / "in.npy", folder / "hard.npy");
  for (const auto& [name, words] : {std::pair("./in.npy", "replace the input"),
                                    {"soft.npy", "replace the input"},
                                    {"hard.npy", "replace the input"},
                                    {"./a.npy", "is an output too"}}) {
    EXPECT_THAT(mistakes(text, {{"a", folder / "a.npy"}, {"b", folder / name}}),
                ElementsAre(says("p.yaml:5:24", words)));
  }
}

TEST_F(Loading, MacrosComeInlineByNameOrFromAFile) {
  folder.write("macros/beside.yaml", "version: 1\nmacros: {BLOCK: 128}\n");
  folder.write("macros/own.yaml", "macros: {BLOCK: 64}\n");
  EXPECT_EQ(block("${m}"), Value(64));
  EXPECT_EQ(block("{BLOCK: '${m}'}"), Value(64));
  for (const char* macros :
       {"{BLOCK: 128}", "{BLOCK: '128'}", "{smear.BLOCK: 128}", "own", "beside", "macros/beside.yaml"}) {
    EXPECT_EQ(block(macros), Value(128)) << macros;
  }
  EXPECT_EQ(block("${m}", {{"m", "{BLOCK: 128}"}}), Value(128));
}

TEST_F(Loading, AMacroSetsFileMayHaveEitherEndingInAnyCase) {
  for (const std::string name : {"a.yml", "b.YAML"}) {
    folder.write(name, "macros: {BLOCK: 128}");
    folder.write("macros/" + name, "macros: {BLOCK: 128}");
    EXPECT_EQ(block(name), Value(128));
    EXPECT_EQ(block(name.substr(0, 1)), Value(128));
  }
}

TEST_F(Loading, APinGoesToEveryJobUnlessItNamesOne) {
  const auto pinned = load(with_macros("{BLOCK: 64, total.BLOCK: 128}", "probe.gate")).steps[1].pinned;
  EXPECT_EQ(pinned, (MacrosByJob{{"smear", {{"BLOCK", 64}}}, {"total", {{"BLOCK", 128}}}}));
  EXPECT_EQ(load(with_macros("{total.BLOCK: 128, BLOCK: 64}", "probe.gate")).steps[1].pinned, pinned);
}

TEST_F(Loading, AMistakeInAMacroSetPointsIntoTheSet) {
  folder.write("macros/odd.yaml", "version: 2\nmacros: {BLOK: 128}\n");
  EXPECT_THAT(mistakes(with_macros("odd")),
              ElementsAre(says("macros/odd.yaml:1:10", "reads version 1"),
                          says("macros/odd.yaml:2:10", "did you mean 'BLOCK'?")));
  EXPECT_THAT(mistakes(with_macros("onw")), ElementsAre(says("p.yaml:6:11", "did you mean 'own'?")));
  EXPECT_THAT(mistakes(with_macros("[1]")), ElementsAre(says("p.yaml:6:11", "must be a mapping")));
  EXPECT_THAT(mistakes(with_macros("{}\n  sweep: {BLOCK: [64, 65]}")),
              ElementsAre(says("p.yaml:7:23", "64, 128")));
}

TEST_F(Loading, ShippedMacroSetsAreFoundByName) {
  std::error_code none_shipped;
  int found = 0;
  for (const auto& file :
       fs::directory_iterator(install_prefix() / "share/kiln/configs/macros", none_shipped)) {
    // They are for other operations, so each is read and then refused macro by macro.
    EXPECT_THAT(error_of([&] { load(with_macros(file.path().stem(), "probe.add")); }),
                AllOf(HasSubstr(file.path().string() + ":"), HasSubstr("probe.add has no macro"),
                      testing::Not(HasSubstr("unknown key"))));
    ++found;
  }
  if (found == 0) GTEST_SKIP() << "no macro set ships";
}

}  // namespace
}  // namespace kiln::test
