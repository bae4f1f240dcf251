// Four real models against scikit-fmm, in the shipped pipelines and over the solver's variants.
#include <algorithm>
#include <random>
#include <set>

#include "core/files.hpp"
#include "core/system.hpp"
#include "lab.hpp"
#include "pipeline/engine.hpp"
#include "plugin/variant.hpp"

namespace kiln::test::eikonal {
namespace {

struct RealModel {
  std::string name;
  Numbers spacing;
  Shape source;
  Shape stride;
};

const std::vector<RealModel> real_models = {{"marmousi", {10, 10}, {0, 500}, {4, 4}},
                                            {"tsunami", {2430, 2430}, {0, 0}, {1, 1}},
                                            {"imperial_valley", {1000, 1000, 1000}, {6, 40, 36}, {1, 2, 2}},
                                            {"brain", {2.2125, 2.95, 3.6875}, {24, 32, 26}, {2, 2, 2}}};

class RealModels : public Lab {
 protected:
  void SetUp() override {
    const auto found = test_data("eikonal");
    if (!found) GTEST_SKIP() << "no test data";
    data = *found;
  }

  Difference compare(const RealModel& model, int order, const std::string& macros = "{}") {
    run_shipped("eikonal_travel_time", {{"speed", (data / (model.name + "_speed.npy")).string()},
                                        {"spacing", list(model.spacing)},
                                        {"source", list(model.source)},
                                        {"order", std::to_string(order)},
                                        {"macros", macros},
                                        {"output", "@t.npy"}});
    return difference(load("t.npy").strided(model.stride),
                      load_volume(data / fmt::format("{}_t{}.npy", model.name, order)));
  }

  std::filesystem::path data;
};
INSTANTIATE_TEST_SUITE_P(On, RealModels, testing::ValuesIn(devices()),
                         [](const auto& test) { return test.param; });

TEST_P(RealModels, FirstOrderReachesTheSameNodesAtTheSameTimes) {
  for (const RealModel& model : real_models) EXPECT_LT(compare(model, 1).largest, 1e-5) << model.name;
}

// scikit-fmm's second order is only a guide: it takes a difference across the source, which sends the front
// off two thirds of a cell early on one side. So the bound is half of what separates the two orders.
TEST_P(RealModels, SecondOrderIsFastMarchingsAndNearScikitFmms) {
  for (const RealModel& model : real_models) {
    const auto stored = [&](const char* kind) { return load_volume(data / (model.name + kind)); };
    EXPECT_LT(compare(model, 2).mean, difference(stored("_t1.npy"), stored("_t2.npy")).mean / 2)
        << model.name;
    const Volume marched = march(stored("_speed.npy"), model.spacing, {{model.source, 0}}, 2);
    EXPECT_LT(difference(load("t.npy"), marched).mean, 2e-5) << model.name;
  }
}

// At one node in 270, scikit-fmm uses a held neighbour that is further from the surface than the node itself.
TEST_P(RealModels, TheSignedDistanceOfTheBrainAgrees) {
  Volume level_set = load_volume(data / "brain_speed.npy");
  for (double& value : level_set.values) value = 0.5 - value;
  give("image", level_set);
  run_shipped("eikonal_distance",
              {{"image", "@image.npy"}, {"spacing", list(real_models[3].spacing)}, {"output", "@d.npy"}});
  const Difference found =
      difference(load("d.npy").strided({2, 2, 2}), load_volume(data / "brain_sdist1.npy"));
  EXPECT_LT(found.mean, 1e-4);
  EXPECT_LT(found.largest, 1e-2);
}

/// A seeded sample in which each value of each macro occurs. KILN_TEST_VARIANTS=N adds N more.
std::vector<Variant> sample_variants(const Job& job, const VariantQuery& query) {
  std::vector<Variant> variants = legal_variants(job, query);
  std::shuffle(variants.begin(), variants.end(), std::mt19937(1));
  std::set<std::string> covered;
  int further = std::stoi(environment("KILN_TEST_VARIANTS").value_or("0"));
  std::erase_if(variants, [&](const Variant& variant) {
    const std::size_t before = covered.size();
    for (const auto& [name, value] : variant.macros) covered.insert(name + value.to_string());
    return covered.size() == before && further-- <= 0;
  });
  return variants;
}

// The CPU takes seconds to compile each, so unless asked for more it runs one that suits its fibers.
std::vector<std::string> variants_for(const std::string& device_name, std::size_t dimensions) {
  const Target target = device(device_name).target();
  if (!target.is_cuda() && !environment("KILN_TEST_VARIANTS")) {
    if (!has_barriers(device_name)) return {"{}"};
    return {fmt::format("{{KERNEL: warp, WARPS: 4, PASSES: 2, WINDOW: 16, SHORT_LIST: 16, {}}}",
                        dimensions == 2 ? "TILE_X: 32, TILE_Y: 1" : "TILE_X: 8")};
  }
  Listener silent;
  Engine engine(silent, {install_prefix() / "lib/kiln/plugins"}, cache_folder());
  const auto& jobs = engine.registry().find("eikonal.travel_time").operation->jobs;
  const Job& job = **std::ranges::find(jobs, "solve", &Job::name);
  const JobRequest request{{{"REAL", "float"},
                            {"DIMENSIONS", dimensions},
                            {"ORDER", 1},
                            {"FACTORED", false},
                            {"HAS_SPEED", true},
                            {"EQUAL_SPACING", true}},
                           {{"real_bytes", 4}, {"nodes", 1}, {"fields", 1}}};
  std::vector<std::string> macros;
  std::vector<CompileRequest> requests;
  for (const Variant& variant : sample_variants(job, {request, target})) {
    macros.push_back(Value(variant.macros).to_string());
    requests.push_back(variant.compile_request(target));
  }
  engine.jit().get_all(requests);
  return macros;
}

EIKONAL_SUITE(SolverVariants);

TEST_P(SolverVariants, AgreeWithFastMarching) {
  for (const Shape& shape : {Shape{75, 101}, Shape{35, 26, 37}}) {
    const Shape source(shape.size(), 16);
    Volume speed = Volume::random(shape, 1, 0.1, 2, 0.2);
    speed.at(source) = 1;
    const Volume expected = march(speed, {1, 1, 1}, {{source, 0}});
    for (const std::string& macros : variants_for(GetParam(), shape.size())) {
      const Volume times = solve(speed, fmt::format("source: {}, macros: {}", list(source), macros));
      EXPECT_LT(difference(times, expected).largest, 2e-6) << macros;
    }
  }
}

TEST_P(RealModels, FirstOrderIsRightInOtherVariants) {
  for (const RealModel& model : real_models) {
    for (const std::string& macros : variants_for(GetParam(), model.source.size()))
      EXPECT_LT(compare(model, 1, macros).largest, 1e-5) << model.name << " " << macros;
  }
}

}  // namespace
}  // namespace kiln::test::eikonal
