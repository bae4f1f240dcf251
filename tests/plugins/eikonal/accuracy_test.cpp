// Second order and the factored form, against theory and fast marching.
#include <algorithm>
#include <cmath>

#include "lab.hpp"

namespace kiln::test::eikonal {
namespace {

class Orders : public Lab {
 protected:
  /// The largest error for speed 1 + gradient * z, from a source near the middle of the unit square or cube.
  double largest_error(const Shape& shape, double gradient, const std::string& scheme, double off_node = 0) {
    const auto size = static_cast<double>(shape[0]);
    const Numbers source(shape.size(), size / 2 + off_node);
    const auto speed_at = [&](const Numbers& at) { return 1 + gradient * at[0] / size; };
    const Volume exact = Volume::of(shape, [&](const Numbers& at) {
      const double r = distance(at, source) / size;
      return gradient == 0
                 ? r
                 : std::acosh(1 + std::pow(gradient * r, 2) / (2 * speed_at(source) * speed_at(at))) /
                       gradient;
    });
    const Volume times = solve(Volume::of(shape, speed_at),
                               fmt::format("source: {}, spacing: {}, {}", list(source), 1 / size, scheme));
    return difference(times, exact).largest * exact.largest();
  }

  double observed_order(std::int64_t size, std::size_t rank, const std::string& scheme, double off_node = 0) {
    return std::log2(largest_error(Shape(rank, size), 0.5, scheme, off_node) /
                     largest_error(Shape(rank, 4 * size), 0.5, scheme, off_node)) /
           2;
  }
};
INSTANTIATE_TEST_SUITE_P(On, Orders, testing::ValuesIn(devices()),
                         [](const auto& test) { return test.param; });

TEST_P(Orders, UnfactoredErrorsAreThoseOfScikitFmm) {
  for (const auto& [gradient, order, size, expected] : {std::tuple{0, 1, 32, 5.245e-2},
                                                        {0, 1, 64, 3.176e-2},
                                                        {1, 1, 32, 3.855e-2},
                                                        {1, 1, 64, 2.281e-2},
                                                        {0, 2, 32, 1.942e-2},
                                                        {0, 2, 64, 9.708e-3}}) {
    EXPECT_NEAR(largest_error(Shape(3, size), gradient, fmt::format("order: {}", order)), expected,
                expected * (order == 1 ? 1e-3 : 2e-2))
        << gradient << " " << order << " " << size;
  }
  // Here scikit-fmm takes a second-order difference across the source, and is worse for it.
  EXPECT_LT(largest_error(Shape(3, 32), 1, "order: 2"), 2.046e-2);
  EXPECT_LT(largest_error(Shape(3, 64), 1, "order: 2"), 1.033e-2);
}

TEST_P(Orders, TheFactoredFormIsExactForConstantSpeed) {
  const std::vector<Numbers> sources = {{0, 0, 0},       {11, 9, 30},   {10.3, 9.8, 20.1},
                                        {4.5, 4.5, 4.5}, {22, 0.25, 7}, {3 + 1e-9, 5, 6}};
  for (const Shape& shape : {Shape{23, 20, 31}, Shape{70, 90}}) {
    for (const int order : {1, 2}) {
      for (Numbers source : sources) {
        source.resize(shape.size());
        Numbers spacing = {2, 0.5, 1.5};
        spacing.resize(shape.size());
        const Volume exact =
            Volume::of(shape, [&](const Numbers& at) { return 7 + distance(at, source, spacing) / 3; });
        const Volume times = solve(Volume::filled(shape, 3),
                                   fmt::format("source: {}, spacing: {}, start: 7, factored: true, order: {}",
                                               list(source), list(spacing), order));
        EXPECT_LT(difference(times, exact).largest, 3e-6) << list(source) << " order " << order;
      }
    }
  }
}

TEST_P(Orders, TheFactoredFormHasTheOrderOfItsDifferences) {
  for (const double off_node : {0.0, 0.3}) {
    for (const int order : {1, 2}) {
      const std::string scheme = fmt::format("factored: true, order: {}", order);
      EXPECT_NEAR(observed_order(32, 2, scheme, off_node), order, 0.25) << off_node;
      EXPECT_NEAR(observed_order(16, 3, scheme, off_node), order, 0.25) << off_node;
    }
  }
}

TEST_P(Orders, FactoredTimesAreContinuousInTheSourceAcrossAContrast) {
  for (const double beyond : {100.0, 3.0, 0.01}) {
    const Volume speed = Volume::of({41, 61}, [&](const Numbers& at) { return at[1] > 30 ? beyond : 1; });
    for (const int order : {1, 2}) {
      // In crossing times of the far side.
      const auto time_from = [&](double column) {
        const std::string keys = fmt::format("source: [20, {}], factored: true, order: {}", column, order);
        return solve(speed, keys).at({20, 60}) * beyond;
      };
      const double on_node = time_from(30);
      // The pace takes some nodes to catch up with a slower side, as it does far from the source.
      EXPECT_NEAR(on_node, 30, beyond > 1 ? 0.01 : 1) << beyond << " " << order;
      for (const double column : {29.99999, 30.00001})
        EXPECT_NEAR(time_from(column), on_node, 0.05) << beyond << " " << order << " " << column;
    }
  }
}

TEST_P(Orders, AFactoredSourceInAThinTopLayerTakesEachLayersSpeed) {
  const auto times_under = [&](double top) {
    return solve(Volume::of({41, 61}, [&](const Numbers& at) { return at[0] == 0 ? top : 6000; }),
                 "source: [0, 30], spacing: 100, factored: true, order: 2");
  };
  EXPECT_NEAR(times_under(340).at({30, 30}), 0.5, 1e-4);
  EXPECT_NEAR(times_under(60000).at({0, 60}), 0.05, 1e-5);
}

TEST_P(Orders, AFactoredSourceMidwayBetweenNodesGivesMirrorImages) {
  const auto mirrored = [](Volume volume) {
    std::ranges::reverse(volume.values);
    return volume;
  };
  const Volume speed =
      Volume::of({42, 62}, [](const Numbers& at) { return 1 + 0.5 * std::sin(at[0] / 4 + at[1] / 3); });
  for (const int order : {1, 2}) {
    const std::string keys = fmt::format("source: [20.5, 30.5], factored: true, order: {}", order);
    const Difference apart = difference(mirrored(solve(mirrored(speed), keys)), solve(speed, keys));
    // Second order may choose another stencil where two neighbours tie.
    EXPECT_LT(order == 1 ? apart.largest : apart.mean, 1e-5) << order;
  }
}

TEST_P(Orders, SecondOrderIsFastMarchingsOnRoughSpeeds) {
  for (const Shape& shape : {Shape{100, 83}, Shape{21, 30, 26}}) {
    const Shape source(shape.size(), 11);
    Volume speed = Volume::random(shape, 1, 0.2, 2, 0.15);
    speed.at(source) = 1;
    const Numbers spacing = shape.size() == 2 ? Numbers{1, 1.5} : Numbers{1, 1.5, 0.8};
    const Volume times =
        solve(speed, fmt::format("source: {}, spacing: {}, order: 2", list(source), list(spacing)));
    EXPECT_LT(difference(times, march(speed, spacing, {{source, 0}}, 2)).mean, 1e-5);
  }
}

TEST_P(Orders, EverySchemeIsFiniteAndPositiveOnUniformlyRandomSpeed) {
  const Volume speed = Volume::random({512, 512}, 2, 0, 1);
  const Volume first = solve(speed, "source: [256, 256]");
  for (const char* scheme : {"order: 2", "factored: true", "order: 2, factored: true"}) {
    const Volume times = solve(speed, fmt::format("source: [256, 256], {}", scheme));
    EXPECT_EQ(std::ranges::count_if(times.values, [](double time) { return time > 0 && time < inf; }),
              512 * 512 - 1);
    EXPECT_NEAR(times.at({0, 0}) / first.at({0, 0}), 1, 0.15) << scheme;
  }
}

// Nodes behind the barrier hold each other at too early a time, and could creep up one crossing at a time.
TEST_P(Orders, EverySchemeGetsQuicklyThroughNearlySolidBarriers) {
  Volume speed = Volume::random({120, 130}, 3, 0.5, 2);
  const Volume rings = Volume::of(speed.shape, [](const Numbers& at) {
    return std::fmod(distance(at, {55, 70}), 20) > 16 ? 1e-5 : 1;
  });
  for (std::size_t i = 0; i < rings.values.size(); ++i)
    speed.values[i] = static_cast<float>(speed.values[i] * rings.values[i]);
  const Volume expected = march(speed, {1, 1}, {{{50, 64}, 0}}, 2);
  for (const std::string scheme : {"order: 2", "factored: true", "order: 2, factored: true"}) {
    const Volume times = solve(speed, "source: [50, 64], max_rounds: 3000, " + scheme);
    EXPECT_LT(difference(times, expected).mean, scheme == "order: 2" ? 1e-3 : 0.1) << scheme;
  }
}

}  // namespace
}  // namespace kiln::test::eikonal
