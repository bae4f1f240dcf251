#include "marching.hpp"

#include <algorithm>
#include <cmath>
#include <queue>
#include <random>

namespace kiln::test::eikonal {
namespace {

class Marcher {
 public:
  Marcher(const Volume& speed, const Numbers& spacing, int order)
      : speed_(speed), spacing_(spacing), order_(order), times_(Volume::filled(speed.shape, inf)) {}

  Volume run(const std::map<Shape, double>& sources) {
    for (const auto& [node, time] : sources) {
      is_source_[speed_.offset(node)] = true;
      heap_.emplace(time, speed_.offset(node));
    }
    while (!heap_.empty()) {
      const auto [time, at] = heap_.top();
      heap_.pop();
      if (times_.values[at] < inf || (!is_source_[at] && time != tentative_[at])) continue;
      times_.values[at] = time;
      for (std::size_t axis = 0; axis < speed_.shape.size(); ++axis) {
        // A node two away gains a second-order difference if this one ties with the node between.
        for (const int steps : {-2, -1, 1, 2}) {
          const std::int64_t next = moved(at, axis, steps);
          if (next < 0 || is_source_[next] || times_.values[next] < inf || !(speed_.values[next] > 0))
            continue;
          const double candidate = solve(next);
          if (candidate != tentative_[next]) heap_.emplace(tentative_[next] = candidate, next);
        }
      }
    }
    return times_;
  }

 private:
  /// -1 off the grid.
  [[nodiscard]] std::int64_t moved(std::int64_t at, std::size_t axis, int steps) const {
    std::int64_t stride = 1;
    for (std::size_t later = axis + 1; later < speed_.shape.size(); ++later) stride *= speed_.shape[later];
    const std::int64_t index = at / stride % speed_.shape[axis] + steps;
    return index < 0 || index >= speed_.shape[axis] ? -1 : at + steps * stride;
  }
  [[nodiscard]] double time_at(std::int64_t at) const { return at < 0 ? inf : times_.values[at]; }

  [[nodiscard]] double solve(std::int64_t at) const {
    std::vector<std::pair<long double, long double>> terms;  // A time and a spacing.
    for (std::size_t axis = 0; axis < speed_.shape.size(); ++axis) {
      const int side = time_at(moved(at, axis, -1)) <= time_at(moved(at, axis, 1)) ? -1 : 1;
      const double near = time_at(moved(at, axis, side));
      const double far = time_at(moved(at, axis, 2 * side));
      if (near == inf) continue;
      const bool is_second = order_ == 2 && far <= near && !is_source_[moved(at, axis, side)];
      terms.emplace_back(is_second ? (4 * near - far) / 3 : near, spacing_[axis] * (is_second ? 2.0 / 3 : 1));
    }
    std::ranges::sort(terms);
    long double time = inf;
    long double a = 0;
    long double b = 0;
    long double c = -1 / (speed_.values[at] * speed_.values[at]);
    for (const auto& [known, step] : terms) {
      if (time <= known) break;
      const long double lag = known - terms[0].first;
      a += 1 / (step * step);
      b += lag / (step * step);
      c += lag * lag / (step * step);
      time = terms[0].first + (b + std::sqrt(b * b - a * c)) / a;
    }
    return static_cast<double>(time);
  }

  using Entry = std::pair<double, std::int64_t>;
  const Volume& speed_;
  const Numbers& spacing_;
  int order_;
  Volume times_;
  Numbers tentative_ = times_.values;
  std::vector<bool> is_source_ = std::vector<bool>(times_.values.size());
  std::priority_queue<Entry, std::vector<Entry>, std::greater<>> heap_;
};

}  // namespace

Volume Volume::of(const Shape& shape, const std::function<double(const Numbers&)>& value) {
  Volume volume = filled(shape, 0);
  Numbers index(shape.size());
  for (double& element : volume.values) {
    element = value(index);
    for (std::size_t axis = shape.size(); axis-- > 0 && ++index[axis] == static_cast<double>(shape[axis]);)
      index[axis] = 0;
  }
  return volume;
}

Volume Volume::filled(const Shape& shape, double value) {
  return {shape, Numbers(element_count(shape), value)};
}

Volume Volume::random(const Shape& shape, unsigned seed, double low, double high, double walls) {
  std::mt19937 bits(seed);
  const auto uniform = [&] { return (static_cast<double>(bits()) + 0.5) / 0x1p32; };
  return of(shape, [&](const Numbers&) {
    return uniform() < walls ? 0 : static_cast<float>(low + (high - low) * uniform());
  });
}

std::int64_t Volume::offset(const Shape& node) const {
  std::int64_t at = 0;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) at = at * shape[axis] + node.at(axis);
  return at;
}

Volume Volume::item(std::int64_t index) const {
  const std::int64_t size = std::ssize(values) / shape[0];
  return {{shape.begin() + 1, shape.end()},
          {values.begin() + index * size, values.begin() + (index + 1) * size}};
}

Volume Volume::strided(const Shape& strides) const {
  Shape sizes = shape;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) sizes[axis] = ceil_div(shape[axis], strides[axis]);
  return of(sizes, [&](const Numbers& index) {
    Shape node = strides;
    for (std::size_t axis = 0; axis < shape.size(); ++axis) node[axis] *= std::lround(index[axis]);
    return at(node);
  });
}

double Volume::largest() const {
  double largest = 0;
  for (const double value : values)
    largest = std::isfinite(value) ? std::max(largest, std::abs(value)) : largest;
  return largest;
}

double Volume::mean() const {
  double sum = 0;
  for (const double value : values) sum += std::isfinite(value) ? value : 0;
  return sum / static_cast<double>(
                   std::ranges::count_if(values, [](double value) { return std::isfinite(value); }));
}

Volume march(const Volume& speed, const Numbers& spacing, const std::map<Shape, double>& sources, int order) {
  return Marcher(speed, spacing, order).run(sources);
}

Difference difference(const Volume& actual, const Volume& expected) {
  if (actual.shape != expected.shape) return {inf, inf};
  Volume gaps = expected;
  for (std::size_t i = 0; i < gaps.values.size(); ++i) {
    if (std::isinf(expected.values[i]) && actual.values[i] == expected.values[i]) continue;
    gaps.values[i] = std::abs(actual.values[i] - expected.values[i]);
    if (!std::isfinite(gaps.values[i])) return {inf, inf};
  }
  const double scale = expected.largest() > 0 ? expected.largest() : 1;
  return {gaps.largest() / scale, gaps.mean() / scale};
}

double distance(const Numbers& a, const Numbers& b, const Numbers& spacing) {
  double sum = 0;
  for (std::size_t axis = 0; axis < a.size(); ++axis) sum += std::pow((a[axis] - b[axis]) * spacing[axis], 2);
  return std::sqrt(sum);
}

}  // namespace kiln::test::eikonal
