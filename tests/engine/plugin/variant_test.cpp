#include "plugin/variant.hpp"

#include "engine/plugin/manifests.hpp"
#include "plugin/launch.hpp"

namespace kiln::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

constexpr const char* job_manifest = R"yaml(name: p
library: p.so
ops: {work: {jobs: [work]}}
jobs:
  work:
    kernels:
      plain:
        source: k.cu
        entry: plain
        args: [data, size(data), int32(width), float32(STEP), gain, width > 9]
        macros:
          PPT: {values: [1, 2, 4]}
          BLOCK: {values: [128, 256], default: 256}
          STEP: {values: [1, 0.5]}
        constraints: [PPT * BLOCK <= 512, PPT <= width]
        accuracy: "STEP < 1 ? 'exact' : 'standard'"
        block: [BLOCK]
        grid: ["ceil_div(shape(data, 1), PPT)", "shape(data, 0)"]
        shared_bytes: 4 * BLOCK
      rough: &rough {source: k.cu, entry: rough, block: 1, grid: 1, accuracy: fast, requires: {arch: sm_80}}
      hopper: {<<: *rough, accuracy: exact, requires: {backend: cuda, arch: sm_90a}}
    shipped:
      sm_90:
        - {KERNEL: rough}
        - {KERNEL: hopper, when: width >= 1000}
        - {PPT: 4, BLOCK: 128}
      cuda: {PPT: 2}
)yaml";

class Variants : public testing::Test {
 protected:
  static VariantQuery on(const std::string& target, int width = 100) {
    return {{.constants = {{"T", "float"}}, .facts = {{"width", width}}}, Target::parse(target)};
  }
  static VariantQuery pinning(Value::Map macros, const std::string& target = "cpu") {
    VariantQuery query = on(target);
    query.pinned = std::move(macros);
    return query;
  }
  std::string choice(const VariantQuery& query) {
    const Variant variant = choose_variant(*job, query);
    std::string text = name_of(variant.origin) + ":";
    for (const auto& macro : variant.macros) text += " " + macro.second.to_string();
    return text;
  }
  std::string refusal(const VariantQuery& query) {
    return error_of([&] { choice(query); });
  }

  TempFolder folder;
  std::shared_ptr<const Job> job = manifest_of(folder, job_manifest).operations[0].jobs[0];
};

TEST_F(Variants, PinnedBeatsTunedBeatsShippedBeatsDefault) {
  EXPECT_EQ(choice(on("cpu")), "default: plain 1 256 1");
  EXPECT_EQ(choice(on("sm_80")), "shipped: plain 2 256 1");
  VariantQuery query = on("sm_90");
  EXPECT_EQ(choice(query), "shipped: plain 4 128 1");
  query.tuned = {{"KERNEL", "plain"}, {"PPT", 1}, {"BLOCK", 128}, {"STEP", 0.5}};
  EXPECT_EQ(choice(query), "tuned: plain 1 128 0.5");
  query.pinned = {{"PPT", 2}};
  EXPECT_EQ(choice(query), "pinned: plain 2 128 0.5");
}

TEST_F(Variants, AStaleTuningResultIsPassedOver) {
  for (const Value::Map& tuned :
       {Value::Map{{"PPT", 8}}, {{"GONE", 1}}, {{"PPT", 4}, {"BLOCK", 256}}, {{"KERNEL", "rough"}}}) {
    VariantQuery query = on("sm_80");
    query.tuned = tuned;
    EXPECT_EQ(choice(query), "shipped: plain 2 256 1");
  }
}

TEST_F(Variants, ShippedSetsYieldToTheirConditionsAndToConstraints) {
  EXPECT_EQ(choice(on("sm_90", 1000)), "shipped: hopper");
  EXPECT_EQ(choice(on("sm_90", 3)), "shipped: plain 2 256 1");
  EXPECT_EQ(choice(on("sm_90", 1)), "default: plain 1 256 1");
}

TEST_F(Variants, NeverLeavesTheAccuracyClass) {
  VariantQuery query = on("sm_90");
  query.accuracy = Accuracy::fast;
  EXPECT_EQ(choice(query), "shipped: rough");
  query = on("cpu");
  query.accuracy = Accuracy::exact;
  EXPECT_EQ(choose_variant(*job, query).accuracy, Accuracy::exact);
  EXPECT_THAT(refusal(pinning({{"KERNEL", "rough"}})), HasSubstr("set 'accuracy: fast'"));
}

TEST_F(Variants, APinThatCannotBeMetIsRefusedWithAWayOut) {
  EXPECT_THAT(refusal(pinning({{"PPT", 4}})),
              AllOf(HasSubstr("'PPT * BLOCK <= 512' at"), HasSubstr("plugin.yaml:15:23"),
                    HasSubstr("try {KERNEL: plain, PPT: 4, BLOCK: 128, STEP: 1}")));
  EXPECT_THAT(refusal(pinning({{"KERNEL", "rough"}, {"PPT", 1}})), HasSubstr("no one kernel"));
  for (const std::string target : {"cpu", "sm_80", "sm_100"}) {
    EXPECT_THAT(refusal(pinning({{"KERNEL", "hopper"}}, target)), HasSubstr("runs on " + target));
  }
}

TEST_F(Variants, ListsThoseThatRunAndAreLegal) {
  EXPECT_EQ(all_variants(*job, on("sm_75")).size(), 12);
  EXPECT_EQ(all_variants(*job, on("cpu")).size(), 13);
  EXPECT_EQ(all_variants(*job, on("sm_90")).size(), 14);
  EXPECT_EQ(legal_variants(*job, on("cpu")).size(), 10);
  EXPECT_EQ(legal_variants(*job, pinning({{"PPT", 4}})).size(), 2);
}

TEST_F(Variants, CompilesWithTypedMacrosAndTheArchitectureThatItNeeds) {
  const CompileRequest plain = choose_variant(*job, pinning({{"STEP", 1}})).compile_request({});
  EXPECT_FALSE(find(plain.macros, "STEP")->is_int());
  EXPECT_EQ(*find(plain.macros, "T"), Value("float"));
  EXPECT_EQ(find(plain.macros, "width"), nullptr);
  const Target gpu{Target::Backend::cuda, 90};
  EXPECT_EQ(choose_variant(*job, on("sm_90", 1000)).compile_request(gpu).target.to_string(), "sm_90a");
}

TEST_F(Variants, WorksOutALaunchFromItsArguments) {
  const Launch launch =
      prepare_launch(choose_variant(*job, on("sm_80")), {{"data", nullptr, Shape{3, 9}}, {"gain", 0.5F}});
  EXPECT_EQ(launch.shape, (LaunchShape{{5, 3, 1}, {256, 1, 1}, 1024}));
  std::vector<std::size_t> sizes;
  sizes.reserve(launch.arguments.size());
  for (const Argument& argument : launch.arguments) sizes.push_back(argument.size());
  EXPECT_THAT(sizes, testing::ElementsAre(8, 8, 4, 4, 4, 1));
}

TEST(Launches, CanBeSizedByTheDevice) {
  const TempFolder folder;
  const Manifest manifest = manifest_of(folder, R"(name: p
library: p.so
ops: {work: {jobs: [work]}}
jobs: {work: {source: k.cu, entry: k, args: [], block: [32], grid: [2 * processors]}}
)");
  const Variant variant = choose_variant(*manifest.operations.at(0).jobs.at(0), {});
  EXPECT_EQ(prepare_launch(variant, {}, 132).shape.grid[0], 264);
}

TEST(Launches, SeeIntegersWithTheirOwnSigns) {
  const TempFolder folder;
  const Manifest manifest = manifest_of(folder, R"(name: p
library: p.so
ops: {work: {jobs: [work]}}
jobs: {work: {source: k.cu, entry: k, block: [32], grid: [count / 1000, width, -shift]}}
)");
  const Variant variant = choose_variant(*manifest.operations.at(0).jobs.at(0), {});
  const Launch launch = prepare_launch(
      variant, {{"count", 3'000'000'000U}, {"width", std::uint16_t{40'000}}, {"shift", std::int8_t{-3}}});
  EXPECT_THAT(launch.shape.grid, testing::ElementsAre(3'000'000, 40'000, 3));
}

}  // namespace
}  // namespace kiln::test
