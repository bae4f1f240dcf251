#include "engine/pipeline/random_pipeline.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <random>

#include "kiln/text.hpp"

namespace kiln::test {
namespace {

struct Result {
  std::string step;
  std::vector<std::uint32_t> values;
};

class Builder {
 public:
  explicit Builder(unsigned seed) : random_(seed) {}

  RandomPipeline build() {
    // Equal sizes tempt a scheduler to mistake one axis for another.
    pipeline_.shape = below(3) == 0 ? Shape{7, 7, 7} : Shape{1 + below(13), 1 + below(9), 1 + below(9)};
    pipeline_.largest_bytes = 4 * element_count(pipeline_.shape);
    count();
    constexpr std::array kinds = {&Builder::count, &Builder::smear, &Builder::smear, &Builder::smear,
                                  &Builder::add,   &Builder::total, &Builder::write, &Builder::resample};
    for (int steps = 1 + below(8); steps > 0; --steps) (this->*kinds[below(kinds.size())])();
    write_out(volumes_.back());
    if (!sums_.empty()) write_out(sums_.back());
    return pipeline_;
  }

 private:
  int below(std::size_t bound) { return static_cast<int>(random_() % bound); }

  Result any_volume() { return below(3) > 0 ? volumes_.back() : volumes_[below(volumes_.size())]; }

  /// Mostly every axis, so that passes grow long; sometimes one, or none.
  std::string any_cut() {
    std::vector<std::string> axes = {"0", "1", "2"};
    std::rotate(axes.begin(), axes.begin() + below(3), axes.end());
    axes.resize(std::min(below(7), 3));
    return "cut: [" + join(axes) + "]";
  }

  [[nodiscard]] std::int64_t stride(int axis) const {
    return element_count({pipeline_.shape.begin() + axis + 1, pipeline_.shape.end()});
  }
  [[nodiscard]] std::int64_t item_of(std::int64_t element, int axis) const {
    return element / stride(axis) % pipeline_.shape[axis];
  }

  std::string append(const std::string& op, const std::string& keys) {
    std::string id = fmt::format("s{}", ++steps_);
    pipeline_.steps += fmt::format("- {{id: {}, op: {}, {}}}\n", id, op, keys);
    return id;
  }

  void count() {
    const Shape& shape = pipeline_.shape;
    std::vector<std::uint32_t> values(element_count(shape));
    std::iota(values.begin(), values.end(), below(1000));
    const auto keys =
        fmt::format("shape: [{}, {}, {}], first: {}, {}", shape[0], shape[1], shape[2], values[0], any_cut());
    volumes_.push_back({append("probe.count", keys), values});
  }

  void smear() {
    const Result from = any_volume();
    const int axis = below(3);
    const int reach = below(3);
    const Result* bias = !sums_.empty() && below(2) == 0 ? &sums_.back() : nullptr;
    std::vector<std::uint32_t> values;
    for (std::int64_t i = 0; i < std::ssize(from.values); ++i) {
      const std::int64_t before = std::min<std::int64_t>(reach, item_of(i, axis));
      const std::int64_t after = std::min<std::int64_t>(reach, pipeline_.shape[axis] - 1 - item_of(i, axis));
      values.push_back(2 * from.values[i - before * stride(axis)] + 3 * from.values[i] +
                       4 * from.values[i + after * stride(axis)] + (bias != nullptr ? bias->values[0] : 0));
    }
    const int granule = 1 + below(3);
    const auto keys = fmt::format(
        "inputs: {{volume: {}, bias: {}}}, axis: {}, reach: {}, granule: {}, sharing: {}, {}", from.step,
        bias != nullptr ? bias->step : "null", axis, reach, granule,
        std::array{"parallel", "parallel", "parallel", "resumable", "none"}[(steps_ + axis + reach) % 5],
        any_cut());
    volumes_.push_back({append(below(3) == 0 ? "probe.host_smear" : "probe.smear", keys), values});
  }

  // To another size and back, so that later steps fit.
  void resample() {
    Result volume = any_volume();
    const int axis = below(3);
    const std::int64_t inner = stride(axis);
    std::int64_t extent = pipeline_.shape[axis];
    for (const std::int64_t size : {std::int64_t{1} + below(15), extent}) {
      const int start = below(7) - 4;
      const int step = 1 + below(3);
      const int repeat = 1 + below(3);
      std::vector<std::uint32_t> values(volume.values.size() / extent * size);
      for (std::int64_t i = 0; i < std::ssize(values); ++i) {
        const std::int64_t item = start + i / inner % size * step / repeat;
        if (item >= 0 && item < extent)
          values[i] = volume.values[(i / inner / size * extent + item) * inner + i % inner];
      }
      const auto keys =
          fmt::format("inputs: {{volume: {}}}, axis: {}, size: {}, start: {}, step: {}, repeat: {}, {}",
                      volume.step, axis, size, start, step, repeat, any_cut());
      volume = {append(below(3) == 0 ? "probe.host_resample" : "probe.resample", keys), values};
      pipeline_.largest_bytes = std::max(pipeline_.largest_bytes, 4 * values.size());
      extent = size;
    }
    volumes_.push_back(volume);
  }

  void add() {
    Result a = any_volume();
    const Result b = volumes_[below(volumes_.size())];
    for (std::size_t i = 0; i < a.values.size(); ++i) a.values[i] += 7 * b.values[i];
    volumes_.push_back(
        {append("probe.add", fmt::format("inputs: {{a: {}, b: {}}}", a.step, b.step)), a.values});
  }

  void total() {
    const Result from = any_volume();
    const bool takes_sample = below(2) == 0;
    const int axis = below(3);
    const int item = below(pipeline_.shape[axis]);
    std::uint32_t sum = 0;
    for (std::int64_t i = 0; i < std::ssize(from.values); ++i) {
      if (!takes_sample || item_of(i, axis) == item) sum += from.values[i];
    }
    const std::string part = takes_sample ? fmt::format("item: {}, cut: [{}]", item, axis) : any_cut();
    sums_.push_back(
        {append("probe.total", fmt::format("inputs: {{volume: {}}}, {}", from.step, part)), {sum}});
  }

  void write() { write_out(any_volume()); }

  void write_out(const Result& result) {
    const std::string file = fmt::format("out{}.npy", steps_);
    append("io.write", fmt::format("inputs: {{array: {}}}, path: {}", result.step, file));
    pipeline_.outputs[file] = {result.values.begin(), result.values.end()};
  }

  std::mt19937 random_;
  RandomPipeline pipeline_;
  int steps_ = 0;
  std::vector<Result> volumes_;
  std::vector<Result> sums_;
};

}  // namespace

RandomPipeline random_pipeline(unsigned seed) { return Builder(seed).build(); }

}  // namespace kiln::test
