// One body for every kernel family, over its variants, on every device.
#include <algorithm>
#include <cmath>
#include <random>
#include <set>

#include "core/files.hpp"
#include "core/system.hpp"
#include "jit/compiler.hpp"
#include "pipeline/engine.hpp"
#include "plugin/variant.hpp"
#include "plugins/tomo/reference.hpp"
#include "plugins/tomo_backproject/scan.hpp"

namespace kiln::test {
namespace {

const std::vector<std::string> kernels = {"alu", "texture", "hybrid", "mma", "wgmma", "direct"};

Engine& engine() {
  static Listener silent;
  static Engine shared(silent, {install_prefix() / "lib/kiln/plugins"}, cache_folder());
  return shared;
}

const Job& back_projector() {
  for (const auto& job : engine().registry().find("tomo.backproject").operation->jobs) {
    if (job->name == "backproject") return *job;
  }
  fail("tomo.backproject has no job of its own name");
}

// A seeded sample in which each value of each macro occurs, and each SLICE_BLOCK with each value of the
// macros that change the arithmetic. KILN_TEST_VARIANTS=N adds N more for each kernel.
std::vector<Variant> variants_of(const std::string& kernel, const Target& target) {
  const Value::Map facts = {{"size", 64}, {"angles", 64}, {"slices", 1}, {"group", 1}};
  auto variants =
      legal_variants(back_projector(), {{{}, facts}, target, Accuracy::fast, {{"KERNEL", kernel}}});
  std::shuffle(variants.begin(), variants.end(), std::mt19937(1));
  std::set<std::string> covered;
  int further = std::stoi(environment("KILN_TEST_VARIANTS").value_or("0"));
  std::erase_if(variants, [&](const Variant& variant) {
    const std::size_t before = covered.size();
    for (const auto& [name, value] : variant.macros) {
      const bool is_paired = kernel != "hybrid" && (name == "STORAGE" || name == "OVERSAMPLE");
      covered.insert(name + value.to_string() +
                     (is_paired ? find(variant.macros, "SLICE_BLOCK")->to_string() : ""));
    }
    return covered.size() == before && further-- <= 0;
  });
  return variants;
}

double bound_of(const Variant& variant) {
  if (variant.accuracy == Accuracy::fast)
    return variant.kernel->tolerance->evaluate(variant.variables()).as_number();
  return variant.accuracy == Accuracy::exact ? 1e-4 : 3e-3;
}

class EveryVariant : public testing::TestWithParam<std::tuple<std::string, std::string>> {
 protected:
  void SetUp() override {
    const Target target = device(device_name).target();
    const std::string& kernel = std::get<1>(GetParam());
    if (kernel != "direct" && !has_barriers(device_name)) GTEST_SKIP() << "built without Boost.Context";
    variants = variants_of(kernel, target);
    if (variants.empty()) GTEST_SKIP() << "this kernel does not run on " << target.to_string();
    std::vector<CompileRequest> requests;
    requests.reserve(variants.size());
    for (const Variant& variant : variants) requests.push_back(variant.compile_request(target));
    engine().jit().get_all(requests);
  }

  std::vector<double> run(const Scan& scan, const Variant& variant,
                          const std::string& op = "tomo.backproject") {
    const auto result =
        reconstruct(scan, "accuracy: fast, op: " + op + ", macros: " + Value(variant.macros).to_string(),
                    {.device = device_name});
    EXPECT_EQ(result.kernel().macros, variant.macros);
    return result.volume;
  }

  void expect_reference(const Scan& scan) {
    const auto expected = reference_backprojection(scan);
    for (const Variant& variant : variants) {
      EXPECT_LT(worst_slice_error(run(scan, variant), expected, scan.rows), bound_of(variant))
          << Value(variant.macros).to_string();
    }
  }

  std::string device_name = std::get<0>(GetParam());
  std::vector<Variant> variants;
};

TEST_P(EveryVariant, MatchesFloat64OnOddSizesAndAnyScale) {
  Scan scan = noisy_scan(45, 7, 37, 1);
  const std::vector<float> scales = {1, 1e-20f, 1e20f, -3, 1e5f, 1e-5f, 0};
  for (std::size_t i = 0; i < scan.sinogram.size(); ++i)
    scan.sinogram[i] *= scales[i / scan.columns % scan.rows];
  expect_reference(scan);
}

TEST_P(EveryVariant, MatchesFloat64OnCloseAnglesAndMoreSlicesThanAGroup) {
  Scan scan = noisy_scan(40, 67, 19, 2);
  // Runs of nearly parallel projections, in directions where a patch needs few bins and many.
  for (int i = 0; i < 40; ++i)
    scan.degrees[i] = std::array{-0.3, 20.0, 44.7, 135.0, 262.0}[i / 8] + 0.09 * (i % 8);
  expect_reference(scan);
}

TEST_P(EveryVariant, KeepsEachRowsOwnCentre) {
  Scan scan = noisy_scan(13, 7, 30, 3);
  scan.centers = {14.25, 17.25, 14.5, 9.25, 14.25, 15.731, 20.5};
  scan.size = 17;
  expect_reference(scan);
}

TEST_P(EveryVariant, ReturnsADiscsOwnValue) {
  Scan scan{even_angles(48, 0, 3.75), 1, 41, {20.6}, {}, 15};
  scan.sinogram = project_discs({{0, 0, 17, 0.25}}, scan.degrees, scan.columns, scan.centers[0]);
  for (const Variant& variant : variants) {
    const auto slice = run(scan, variant, "tomo.fbp");
    EXPECT_THAT(slice, testing::Each(testing::DoubleNear(0.25, 0.002))) << Value(variant.macros).to_string();
  }
}

INSTANTIATE_TEST_SUITE_P(On, EveryVariant,
                         testing::Combine(testing::ValuesIn(devices()), testing::ValuesIn(kernels)),
                         [](const auto& each) {
                           return std::get<0>(each.param) + "_" + std::get<1>(each.param);
                         });

class Nvrtc : public testing::TestWithParam<int> {};

TEST_P(Nvrtc, CompilesEveryFamily) {
  try {
    make_nvrtc_compiler({})->describe();
  } catch (const Error& error) {
    GTEST_SKIP() << error.what();
  }
  const Target target{Target::Backend::cuda, GetParam()};
  std::vector<CompileRequest> requests;
  for (const std::string& kernel : kernels) {
    auto variants = variants_of(kernel, target);
    variants.resize(std::min<std::size_t>(variants.size(), 3));
    for (const Variant& variant : variants) requests.push_back(variant.compile_request(target));
  }
  EXPECT_EQ(requests.size(), GetParam() == 90 ? 15 : 12);
  for (const Jit::Outcome& outcome : engine().jit().get_all(requests)) {
    if (outcome.error) std::rethrow_exception(outcome.error);
    EXPECT_FALSE(outcome.binary->cubin.empty());
  }
}

INSTANTIATE_TEST_SUITE_P(Sm, Nvrtc, testing::Values(80, 90), testing::PrintToStringParamName());

}  // namespace
}  // namespace kiln::test
