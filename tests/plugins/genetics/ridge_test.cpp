#include <cmath>
#include <numeric>
#include <random>

#include "plugins/genetics/helpers.hpp"
#include "plugins/genetics/single_site_sampler.hpp"
#include "support/dealing.hpp"
#include "support/saved_forms.hpp"

namespace kiln::test::genetics {
namespace {

KILN_ON_EVERY_DEVICE(RidgeRegression);

Report run_ridge(const TempFolder& folder, const std::string& device,
                 std::map<std::string, std::string> variables) {
  variables.insert({{"markers", folder / "x.tsv"},
                    {"phenotypes", folder / "y.tsv"},
                    {"trait", "y"},
                    {"output", folder / "g.tsv"}});
  return run_pipeline(shipped_pipeline("genetics_regression"), {.device = device, .variables = variables});
}

double ridge_posterior(const Report& report, const std::string& parameter) {
  return at(reported(report, "ridge", "parameters"), parameter, "mean").as_number();
}

/// Lines with markers, of which all but the last three have a phenotype. Two lines and two markers are twins.
struct Trial {
  Trial(const TempFolder& folder, int lines, int markers, bool is_probit)
      : x(lines, std::vector<double>(markers)) {
    std::mt19937 random(lines);
    const std::vector<float> effects = noise(markers + lines, 1);
    std::string table = "id";
    for (int j = 0; j < markers; ++j) table += fmt::format("\tm{}", j);
    std::string phenotypes;
    for (int i = 0; i < lines; ++i) {
      table += fmt::format("\nline {}", i);
      double value = 0.7 * effects[markers + i];
      for (int j = 0; j < markers; ++j) {
        x[i][j] = i == 1 ? x[0][j] : j == 1 ? x[i][0] : static_cast<double>(random() % 3);
        value += (x[i][j] - 1) * effects[j] / std::sqrt(markers);
        table += fmt::format("\t{}", x[i][j]);
      }
      if (i >= lines - 3) continue;
      y.push_back(is_probit ? 1 + (value > 0.3) : value + 10);
      phenotypes.insert(0, fmt::format("{}\tline {}\n", y.back(), i));
    }
    folder.write("x.tsv", table);
    folder.write("y.tsv", fmt::format("Y\tID\n{}NA\tline {}\n1\tstranger\n", phenotypes, lines - 1));
    for (int j = 0; j < markers; ++j) {
      double mean = 0;
      for (const auto& row : x) mean += row[j] / lines;
      for (auto& row : x) row[j] -= mean;
    }
  }

  std::vector<std::vector<double>> x;
  std::vector<double> y;
};

TEST_P(RidgeRegression, AgreesWithTheSingleSiteSampler) {
  for (const auto& [lines, markers, is_probit] :
       {std::tuple(36, 41, false), {75, 13, false}, {36, 41, true}, {75, 13, true}}) {
    SCOPED_TRACE(fmt::format("{} x {}, probit {}", lines, markers, is_probit));
    const Trial trial(folder, lines, markers, is_probit);
    const Report report =
        run_steps(folder,
                  fmt::format(R"(
- {{op: genetics.ridge, markers: x.tsv, phenotypes: y.tsv, trait: y, path: g.tsv, effects_path: b.tsv, response: {},
   prior_degrees: {}, marker_scale: {}, residual_scale: {}}})",
                              is_probit ? "probit" : "gaussian", SingleSiteSampler::degrees,
                              SingleSiteSampler::marker_scale, SingleSiteSampler::residual_scale),
                  {.device = GetParam()});
    const SingleSiteSampler reference(trial.x, trial.y, is_probit, 40'000);
    std::vector<double> values;
    values.reserve(trial.x.size());
    for (const auto& row : trial.x)
      values.push_back(std::inner_product(row.begin(), row.end(), reference.effects.begin(), 0.0));
    EXPECT_LT(relative_l2(column_of(folder / "g.tsv", "g"), values), 0.03);
    EXPECT_LT(relative_l2(column_of(folder / "b.tsv", "effect"), reference.effects), 0.03);
    EXPECT_NEAR(ridge_posterior(report, "marker_variance") / reference.marker_variance, 1, 0.06);
    if (!is_probit) {
      EXPECT_NEAR(ridge_posterior(report, "residual_variance") / reference.residual_variance, 1, 0.02);
    }
    EXPECT_THAT(report.warnings,
                testing::ElementsAre(HasSubstr("such as 'stranger'"), HasSubstr("3 lines have no value")));
  }
}

TEST_P(RidgeRegression, SolvesTheRidgeEquationsWhenThePriorsFixTheVariances) {
  for (const auto& [lines, markers] : {std::pair(134, 201), {201, 67}, {6, 3}, {9, 1}}) {
    const Trial trial(folder, lines, markers, false);
    run_steps(folder, R"(
- {op: genetics.ridge, markers: x.tsv, phenotypes: y.tsv, trait: y, path: g.tsv, effects_path: b.tsv, iterations: 20,
   prior_degrees: 1e18, marker_scale: 1e18, residual_scale: 2e18})",
              {.device = GetParam()});
    const std::vector<double> values = column_of(folder / "g.tsv", "g");
    std::vector<double> residuals = trial.y;
    for (int i = 0; i < lines - 3; ++i) residuals[i] -= values[i];
    const double intercept = std::reduce(residuals.begin(), residuals.end()) / (lines - 3);
    std::vector<double> gradient(markers);
    for (int i = 0; i < lines - 3; ++i) {
      for (int j = 0; j < markers; ++j) gradient[j] += trial.x[i][j] * (residuals[i] - intercept) / 2;
    }
    EXPECT_LT(relative_l2(column_of(folder / "b.tsv", "effect"), gradient), 1e-6)
        << lines << " x " << markers;
  }
}

TEST_P(RidgeRegression, VariantsAgreeWithinAnyMemoryThatIsAccepted) {
  const Trial trial(folder, 150, 70, false);
  const auto values_with = [&](const std::string& macros, std::size_t memory) {
    run_steps(folder,
              fmt::format("- {{op: genetics.ridge, markers: x.tsv, phenotypes: y.tsv, trait: y, path: g.tsv, "
                          "iterations: 2000, macros: {}}}",
                          macros),
              {.device = GetParam(), .memory = memory});
    return column_of(folder / "g.tsv", "g");
  };
  const std::vector<double> expected = values_with("{}", 0);
  std::size_t memory = 1 << 18;
  EXPECT_THAT(error_of([&] { values_with("{}", memory); }), HasSubstr("memory"));
  for (;; memory += 1 << 15) {
    try {
      EXPECT_EQ(values_with("{}", memory), expected);
      break;
    } catch (const Error& error) {
      ASSERT_EQ(error.status(), Status::bad_input) << error.what();
      ASSERT_LT(memory, 1 << 23);
    }
  }
  if (GetParam() == "cpu") return;
  for (const char* macros :
       {"{gibbs.BLOCK: 1, LANES: 1, rotate.WIDTH: 16, BATCH: 1}", "{gibbs.BLOCK: 64, product.WIDTH: 2}"}) {
    EXPECT_LT(relative_l2(values_with(macros, 0), expected), 0.01) << macros;
  }
}

TEST_P(RidgeRegression, TakesOrRefusesOddTables) {
  const auto run = [&](const std::string& markers, const std::string& phenotypes,
                       const std::string& response = "gaussian") {
    folder.write("x.tsv", markers);
    folder.write("y.tsv", phenotypes);
    return run_ridge(folder, GetParam(), {{"response", response}, {"iterations", "200"}});
  };
  const std::string markers = "id,m,n\na,0,1\nb,1,1\nc,2,1\n";
  run(markers, "id,y\na,1\nb,0\nc,1\n", "probit");
  const std::vector<double> plain = column_of(folder / "g.tsv", "g");
  const Report odd =
      run("\"\";m;n\n7.0;0;NA\nb;;1\nc;2,0;NA\nSee notes;;\n", "id y\nc TRUE\nb no\n7 Yes\n", "probit");
  EXPECT_EQ(column_of(folder / "g.tsv", "g"), plain);
  EXPECT_EQ(reported(odd, "ridge", "missing_genotypes").as_int(), 3);
  EXPECT_THAT(odd.warnings, Contains(HasSubstr("x.tsv:5: 'See notes' has no genotype")));
  EXPECT_THAT(run(markers, "id,y\na,100\nb,200\nc,400\n").warnings, Contains(HasSubstr("standardise it")));
  EXPECT_THAT(run("id,m\na,0\nb,100\nc,200\n", "id,y\na,1\nb,2\nc,3\n").warnings,
              Contains(HasSubstr("a 'marker_scale' near 0.00052")));

  EXPECT_THAT(error_of([&] { run(markers, "id,z\na,1\n"); }),
              HasSubstr("y.tsv:1: the header has no column 'y'"));
  EXPECT_THAT(error_of([&] { run(markers, "id,y\na,1\na,2\n"); }),
              HasSubstr("y.tsv:3: the id 'a' is already on line 2"));
  EXPECT_THAT(error_of([&] { run(markers, "id,y\nA,1\nB,2\n"); }),
              HasSubstr("no line with a value of 'y' has an id"));
  EXPECT_THAT(error_of([&] { run(markers, "id,y\na,1\nb,1\n"); }), HasSubstr("is the same for all lines"));
  EXPECT_THAT(error_of([&] { run(markers, "id,y\na,1\nb,2\nc,3\n", "probit"); }),
              HasSubstr("needs two classes"));
  EXPECT_THAT(error_of([&] { run("id,m\na,1\nb,1\n", "id,y\na,1\nb,2\n"); }), HasSubstr("no marker varies"));
  EXPECT_THAT(error_of([&] { run("id,m\na,1\nb,AA\n", "id,y\na,1\nb,2\n"); }),
              testing::AllOf(HasSubstr("x.tsv:3:"), HasSubstr("'AA'")));
  EXPECT_THAT(error_of([&] { run("id,m\na,1\nb,1e200\n", "id,y\na,1\nb,2\n"); }),
              HasSubstr("x.tsv:3: the value"));
  EXPECT_THAT(error_of([&] { run("id,m,y\na,1,1\nb,0,2\n", "id,y\na,1\nb,2\n"); }),
              HasSubstr("'y' would count as a marker"));
  EXPECT_THAT(error_of([&] { run(markers.substr(0, markers.size() - 3), "id,y\na,1\nb,2\n"); }),
              HasSubstr("x.tsv:4"));
}

TEST(RidgeTables, AreReadAlikeInEverySavedForm) {
  const TempFolder folder;
  const std::string markers = "id\tm\tn\na\t0\t0.5\nb\t1\tNA\n=c\t2\t1\n";
  const std::string phenotypes = "id\ty\n=c\t1.5\na\t-1\nb\t0.25\n";
  folder.write("x.tsv", markers);
  folder.write("y.tsv", phenotypes);
  const auto values_with = [&](std::map<std::string, std::string> variables) {
    variables.insert({{"iterations", "20"}, {"chains", "1"}});
    run_ridge(folder, "cpu", variables);
    return formats::read_text(folder / "g.tsv");
  };
  const std::string expected = values_with({});
  EXPECT_THAT(expected, HasSubstr("\n'=c\t"));
  for_each_saved_form(markers, {}, [&](const auto& path) {
    EXPECT_EQ(values_with({{"markers", path}}), expected);
  });
  for_each_saved_form(phenotypes, {}, [&](const auto& path) {
    EXPECT_EQ(values_with({{"phenotypes", path}}), expected);
  });
  const auto raw = folder.write(
      "x.raw",
      "FID IID PAT MAT SEX PHENOTYPE m n\n1 a 0 0 1 -9 0 0.5\n2 b 0 0 2 -9 1 NA\n3 =c 0 0 1 -9 2 1\n");
  folder.write("y.tsv", "I" + phenotypes);
  EXPECT_EQ(values_with({{"markers", raw}, {"id_column", "IID"}}), expected);
}

TEST(RidgeTables, ThatAnEarlierVersionWroteServeAsPhenotypes) {
  const TempFolder folder;
  folder.write("x.tsv", "id\tm\na\t0\nb, 2\t1\n=c\t2\n");
  for (const char* name : {"genetic_values.tsv", "genetic_values.csv"}) {
    const Report report = run_ridge(
        folder, "cpu", {{"phenotypes", stored_genetics(name)}, {"trait", "g"}, {"iterations", "20"}});
    EXPECT_EQ(reported(report, "ridge", "phenotyped_lines").as_int(), 3);
    EXPECT_THAT(column_of(stored_genetics(name), "g"),
                testing::ElementsAre(testing::Lt(0), 0, testing::Gt(0)));
  }
}

TEST_P(RidgeRegression, MeetsBglrOnWheat) {
  const auto reference = test_data("genetics/wheat599_bglr_reference.tsv");
  if (!reference) GTEST_SKIP() << "no test data";
  const auto fit = [&](const std::string& response, const std::string& trait) {
    const Report report = run_ridge(folder, GetParam(),
                                    {{"markers", reference->parent_path() / "wheat599_markers.tsv.gz"},
                                     {"phenotypes", reference->parent_path() / "wheat599_phenotypes.tsv"},
                                     {"trait", trait},
                                     {"response", response},
                                     {"chains", "2"}});
    return std::tuple(report, column_of(folder / "g.tsv", "g"), column_of(*reference, "g_" + response));
  };
  const auto inner = [](const auto& a, const auto& b) {
    return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
  };

  // BGLR's own two chains differ by an rms of 0.005.
  const auto [gaussian, values, expected] = fit("gaussian", "yield_env1");
  EXPECT_LT(relative_l2(values, expected) * std::sqrt(inner(expected, expected) / 599), 0.005);
  EXPECT_NEAR(ridge_posterior(gaussian, "marker_variance"), 0.00278, 0.0001);
  EXPECT_NEAR(ridge_posterior(gaussian, "residual_variance"), 0.550, 0.005);

  // The probit variance mixes slowly, and sets the scale of the values. BGLR's short chains gave 0.0090 and
  // 0.0097, and one of 90,000 sweeps 0.0077; expectation propagation gives 0.0078. The bound is three
  // standard errors.
  const auto [probit, ours, theirs] = fit("probit", "high_env1");
  EXPECT_GT(inner(ours, theirs) / std::sqrt(inner(ours, ours) * inner(theirs, theirs)), 0.999);
  EXPECT_NEAR(ridge_posterior(probit, "marker_variance"), 0.0078, 0.0009);
  EXPECT_NEAR(ridge_posterior(probit, "intercept"), 0.095, 0.02);
}

TEST_P(RidgeRegression, GoesOnFromACheckpointWithTheSameBits) {
  for (const char* response : {"gaussian", "probit"}) {
    const Trial trial(folder, 14, 5, true);
    const std::string steps = fmt::format(
        "- {{op: genetics.ridge, markers: x.tsv, phenotypes: y.tsv, trait: y, response: {}, chains: 2, "
        "iterations: 9000, path: g.tsv, effects_path: b.tsv, summary_path: s.tsv}}",
        response);
    expect_same_however_dealt({.device = GetParam()},
                              [&](auto& way) { return run_steps(folder, steps, way); });
  }
}

}  // namespace
}  // namespace kiln::test::genetics
