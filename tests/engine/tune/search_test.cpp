// Replays the sweeps in sweeps/. docs/tuning.md says how to add one.
#include "tune/search.hpp"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <fstream>
#include <set>
#include <sstream>

#include "core/files.hpp"
#include "kiln/text.hpp"

namespace kiln::tune {
namespace {

struct Recording {
  std::vector<Value::Map> variants;
  std::vector<std::optional<double>> times;

  explicit Recording(const std::filesystem::path& path) {
    std::ifstream file(path);
    for (std::string line; std::getline(file, line);) {
      std::istringstream words(line);
      std::string word;
      if (!(words >> word) || word.starts_with('#')) continue;
      times.push_back(parse_number(word));
      Value::Map& macros = variants.emplace_back();
      while (words >> word) {
        const std::string text = word.substr(word.find('=') + 1);
        const auto number = parse_number(text);
        macros.emplace_back(word.substr(0, word.find('=')), number ? Value(*number) : Value(text));
      }
    }
  }

  /// Each variant's speed as a share of the best, from the highest down.
  [[nodiscard]] std::vector<double> speeds_of(const std::vector<std::size_t>& indices) const {
    double best = INFINITY;
    for (const auto& time : times) best = std::min(best, time.value_or(INFINITY));
    std::vector<double> speeds(indices.size());
    std::ranges::transform(indices, speeds.begin(),
                           [&](std::size_t i) { return best / times[i].value_or(INFINITY); });
    std::ranges::sort(speeds, std::greater());
    return speeds;
  }
};

// As on a GPU, each batch is proposed before the one ahead of it is measured.
std::vector<std::size_t> replay(const Recording& recording, std::size_t trials, unsigned seed) {
  constexpr std::size_t batch_size = 4;
  GuidedSearch search(recording.variants, seed);
  std::vector<std::size_t> tried;
  for (auto batch = search.propose(batch_size); !batch.empty() && tried.size() < trials;) {
    auto next = search.propose(batch_size);
    for (const std::size_t index : batch) search.record(tried.emplace_back(index), recording.times[index]);
    batch = std::move(next);
  }
  tried.resize(std::min(tried.size(), trials));
  return tried;
}

// The exact expectation of the best among `trials` drawn without replacement.
double expected_at_random(const Recording& recording, std::size_t trials) {
  std::vector<std::size_t> all(recording.times.size());
  for (std::size_t i = 0; i < all.size(); ++i) all[i] = i;
  double expected = 0;
  double none_better_drawn = 1;
  auto left = static_cast<double>(all.size());
  for (const double speed : recording.speeds_of(all)) {
    const double drawn = std::min(1.0, static_cast<double>(trials) / left--);
    expected += speed * none_better_drawn * drawn;
    none_better_drawn *= 1 - drawn;
  }
  return expected;
}

TEST(GuidedSearch, BeatsRandomSearchOnEveryRecordedSweep) {
  constexpr int seeds = 100;
  int recordings = 0;
  for (const auto& file : std::filesystem::directory_iterator(install_prefix() / "lib/kiln/test-sweeps")) {
    const Recording recording(file.path());
    for (const std::size_t trials : {20, 40}) {
      double guided = 0;
      for (int seed = 0; seed < seeds; ++seed)
        guided += recording.speeds_of(replay(recording, trials, seed))[0] / seeds;
      const double at_random = expected_at_random(recording, trials);
      fmt::print("{}: {} of {} variants reach {:.3f} of the best speed; at random, {:.3f}\n",
                 file.path().stem().string(), trials, recording.times.size(), guided, at_random);
      EXPECT_GT(guided, at_random) << file.path();
    }
    ++recordings;
  }
  EXPECT_GE(recordings, 2);
}

TEST(GuidedSearch, ProposesEachVariantOnceEvenIfAllFail) {
  std::vector<Value::Map> variants = {{{"KERNEL", "bare"}}};
  for (int i = 0; i < 200; ++i) variants.push_back({{"KERNEL", "tiled"}, {"X", i / 10}, {"Y", i % 10}});
  GuidedSearch search(variants, 1);
  search.reserve(7);
  std::set<std::size_t> seen = {7};
  for (auto batch = search.propose(8); !batch.empty(); batch = search.propose(8)) {
    for (const std::size_t index : batch) {
      EXPECT_TRUE(seen.insert(index).second);
      search.record(index, std::nullopt);
    }
  }
  EXPECT_EQ(seen.size(), variants.size());
}

}  // namespace
}  // namespace kiln::tune
