#include "reference.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

namespace kiln::test {
namespace {

using std::numbers::pi;
using Rows = std::vector<Numbers>;

Numbers times(const Rows& matrix, const Numbers& vector) {
  Numbers product;
  for (const Numbers& row : matrix)
    product.push_back(std::inner_product(row.begin(), row.end(), vector.begin(), 0.0));
  return product;
}

std::vector<int> degrees(int order) {
  std::vector<int> result;
  for (int l = 0; l <= order; l += 2) result.insert(result.end(), 2 * l + 1, l);
  return result;
}

Rows basis_at(int order, const std::vector<Position>& directions) {
  Rows basis;
  for (const Position& direction : directions) basis.push_back(harmonics(order, direction));
  return basis;
}

// (B'B + smoothing diag(l^2 (l + 1)^2))^-1 B', by Gauss-Jordan elimination.
Rows fit_of(const Rows& basis, int order, double smoothing) {
  const std::vector<int> l = degrees(order);
  const std::size_t count = l.size();
  Rows system(count, Numbers(count));
  for (std::size_t a = 0; a < count; ++a) {
    for (const Numbers& row : basis) {
      for (std::size_t b = 0; b < count; ++b) system[a][b] += row[a] * row[b];
      system[a].push_back(row[a]);
    }
    system[a][a] += smoothing * std::pow(l[a] * (l[a] + 1), 2);
  }
  for (std::size_t a = 0; a < count; ++a) {
    const double pivot = system[a][a];
    for (double& entry : system[a]) entry /= pivot;
    for (std::size_t b = 0; b < count; ++b) {
      const double factor = b == a ? 0 : system[b][a];
      for (std::size_t i = 0; i < system[b].size(); ++i) system[b][i] -= factor * system[a][i];
    }
  }
  for (Numbers& row : system) row.erase(row.begin(), row.begin() + static_cast<int>(count));
  return system;
}

std::array<std::uint32_t, 4> philox_words(std::array<std::uint32_t, 4> counter, std::uint64_t seed) {
  auto low = static_cast<std::uint32_t>(seed);
  auto high = static_cast<std::uint32_t>(seed >> 32);
  for (int round = 0; round < 10; ++round, low += 0x9E3779B9, high += 0xBB67AE85) {
    const std::uint64_t a = 0xD2511F53ULL * counter[0];
    const std::uint64_t b = 0xCD9E8D57ULL * counter[2];
    counter = {static_cast<std::uint32_t>(b >> 32) ^ counter[1] ^ low, static_cast<std::uint32_t>(b),
               static_cast<std::uint32_t>(a >> 32) ^ counter[3] ^ high, static_cast<std::uint32_t>(a)};
  }
  return counter;
}

struct Attempt {
  std::uint32_t seed_point, peak, half, step, number;
};

std::vector<int> draw(const Attempt& attempt, std::size_t count, std::uint64_t seed) {
  std::vector<int> drawn;
  for (std::uint32_t call = 0; drawn.size() < count; ++call) {
    const std::uint32_t purpose = attempt.peak << 8 | attempt.half << 16 | attempt.number << 24;
    for (const std::uint32_t word : philox_words({attempt.seed_point, purpose, attempt.step, call}, seed)) {
      const std::uint64_t two_digits = word * count * count >> 32;
      drawn.push_back(static_cast<int>(two_digits / count));
      drawn.push_back(static_cast<int>(two_digits % count));
    }
  }
  drawn.resize(count);
  return drawn;
}

Position opposite(const Position& a) { return {-a[0], -a[1], -a[2]}; }

Position forward_along(const Position& vertex, const Position& previous) {
  return dot(vertex, previous) < 0 ? opposite(vertex) : vertex;
}

Numbers thresholded(Numbers odf, double share) {
  const double least = share * std::ranges::max(odf);
  for (double& value : odf) value = share > 0 && value < least ? 0 : value;
  return odf;
}

/// Changes the direction, or names why there is none.
using Steer = std::function<const char*(const Position& at, Position& direction, Attempt attempt)>;

Line follow(const Image& stop_map, Position at, Position& direction, Attempt attempt, const Steer& steer,
            const Options& options, Tracked& tracked) {
  Line points;
  Position current = direction;
  const char* ending = nullptr;
  for (; ending == nullptr; ++attempt.step) {
    ending = std::ssize(points) == options.max_steps ? "ended_by_step_limit" : steer(at, current, attempt);
    for (int axis = 0; axis < 3 && ending == nullptr; ++axis) {
      const Position& side = stop_map.space.axes[axis];
      at[axis] += options.step_mm * current[axis] / std::sqrt(dot(side, side));
      if (at[axis] < -0.5 || at[axis] >= static_cast<double>(stop_map.space.shape[axis]) - 0.5)
        ending = "ended_outside_image";
    }
    if (ending == nullptr && !(stop_map.at(at)[0] > options.stop_threshold)) ending = "ended_by_stop_map";
    if (ending != nullptr) continue;
    if (points.empty()) direction = current;
    points.push_back(stop_map.space.to_world(at));
  }
  ++tracked.endings[ending];
  return points;
}

Tracked track_all(const std::function<Numbers(const Position&)>& first_odf, const Steer& steer,
                  const Hemisphere& sphere, const Image& stop_map, const Line& seeds,
                  const Options& options) {
  Tracked tracked;
  for (std::uint32_t seed = 0; seed < seeds.size(); ++seed) {
    const std::vector<int> peaks = peaks_of(first_odf(seeds[seed]), sphere, options);
    for (std::uint32_t peak = 0; peak < std::min<std::size_t>(peaks.size(), options.max_peaks); ++peak) {
      Position direction = sphere.vertices[peaks[peak]];
      const Line ahead =
          follow(stop_map, seeds[seed], direction, {seed, peak, 0, 0, 0}, steer, options, tracked);
      direction = opposite(direction);
      Line line = follow(stop_map, seeds[seed], direction, {seed, peak, 1, 0, 0}, steer, options, tracked);
      std::ranges::reverse(line);
      line.push_back(stop_map.space.to_world(seeds[seed]));
      line.insert(line.end(), ahead.begin(), ahead.end());
      tracked.streamlines.push_back(line);
    }
  }
  return tracked;
}

}  // namespace

double dot(const Position& a, const Position& b) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }

Numbers harmonics(int order, const Position& direction) {
  const double theta = std::acos(direction[2]);
  const double phi = std::atan2(direction[1], direction[0]);
  Numbers values;
  for (int l = 0; l <= order; l += 2) {
    for (int m = -l; m <= l; ++m) {
      const double around = m == 0 ? 1 : std::sqrt(2) * (m < 0 ? std::cos(m * phi) : std::sin(m * phi));
      values.push_back(std::sph_legendre(l, std::abs(m), theta) * around);
    }
  }
  return values;
}

std::vector<Position> spiral(int count) {
  std::vector<Position> points;
  for (int i = 0; i < count; ++i) {
    const double z = (i + 0.5) / count;
    const double phi = i * pi * (3 - std::sqrt(5));
    points.push_back({std::sqrt(1 - z * z) * std::cos(phi), std::sqrt(1 - z * z) * std::sin(phi), z});
  }
  return points;
}

Hemisphere::Hemisphere(int count) : vertices(spiral(count)), neighbours(count) {
  const double reach = std::cos(1.5 * std::sqrt(2 * pi / count));
  for (int a = 0; a < count; ++a) {
    for (int b = 0; b < count; ++b) {
      if (a != b && std::abs(dot(vertices[a], vertices[b])) > reach) neighbours[a].push_back(b);
    }
  }
}

std::string Hemisphere::json() const {
  std::string points;
  std::string edges;
  for (int a = 0; a < std::ssize(vertices); ++a) {
    points += fmt::format(",[{},{},{}]", vertices[a][0], vertices[a][1], vertices[a][2]);
    for (const int b : neighbours[a]) edges += a < b ? fmt::format(",[{},{}]", a, b) : "";
  }
  return fmt::format(R"({{"vertices": [{}], "edges": [{}]}})", points.substr(1), edges.substr(1));
}

Numbers Image::at(const Position& position) const {
  const std::size_t volumes = values.size() / space.voxels();
  Numbers result(volumes);
  for (int corner = 0; corner < 8; ++corner) {
    double weight = 1;
    std::int64_t voxel = 0;
    for (int axis = 0; axis < 3; ++axis) {
      const double index = std::floor(position[axis]) + (corner >> axis & 1);
      weight *= 1 - std::abs(position[axis] - index);
      voxel =
          voxel * space.shape[axis] + std::clamp<std::int64_t>(std::llround(index), 0, space.shape[axis] - 1);
    }
    for (std::size_t i = 0; i < volumes; ++i) result[i] += weight * values[voxel * volumes + i];
  }
  return result;
}

Bootstrap::Bootstrap(const Scan& scan, const Hemisphere& sphere, const Options& options)
    : scan_(scan), options_(options), sampling_(basis_at(options.order, sphere.vertices)) {
  const Rows basis = basis_at(options.order, scan.directions);
  const Rows plain = fit_of(basis, options.order, 0);
  inverse_ = fit_of(basis, options.order, 0.006);
  for (std::size_t i = 0; i < basis.size(); ++i) {
    Numbers column;
    for (const Numbers& row : plain) column.push_back(row[i]);
    hat_.push_back(times(basis, column));
  }
}

Numbers Bootstrap::odf(const Position& position, const std::vector<int>& drawn) const {
  const Numbers all = scan_.image.at(position);
  Numbers signals(all.begin() + scan_.b0_count, all.end());
  const std::size_t count = signals.size();
  if (!drawn.empty()) {
    const Numbers fitted = times(hat_, signals);
    Numbers residuals;
    for (std::size_t i = 0; i < count; ++i)
      residuals.push_back((signals[i] - fitted[i]) / std::sqrt(1 - hat_[i][i]));
    const double mean = std::reduce(residuals.begin(), residuals.end()) / static_cast<double>(count);
    for (std::size_t i = 0; i < count; ++i) signals[i] = fitted[i] + residuals[drawn[i]] - mean;
  }
  double b0 = 0;
  for (int i = 0; i < scan_.b0_count; ++i) b0 += std::max(all[i], 1.0) / scan_.b0_count;

  Numbers ratios;
  Numbers transformed;
  for (const double signal : signals) {
    const double ratio = ratios.emplace_back(std::max(signal, 1.0) / b0);
    const double decay = -std::log(options_.opdt ? ratio : std::clamp(ratio, 0.001, 0.999));
    transformed.push_back(options_.opdt ? decay * (1.5 - decay) * ratio : std::log(decay));
  }
  Numbers coefficients = times(inverse_, transformed);
  const Numbers plain = times(inverse_, ratios);
  const std::vector<int> l = degrees(options_.order);
  for (std::size_t k = 0; k < l.size(); ++k) {
    const double laplacian = -l[k] * (l[k] + 1);
    coefficients[k] = std::legendre(l[k], 0) * (options_.opdt ? 4 * coefficients[k] - laplacian * plain[k]
                                                              : laplacian / (8 * pi) * coefficients[k]);
  }
  if (!options_.opdt) coefficients[0] = 0.5 / std::sqrt(pi);
  return times(sampling_, coefficients);
}

std::vector<int> peaks_of(const Numbers& given, const Hemisphere& sphere, const Options& options) {
  const Numbers odf = thresholded(given, options.pmf_threshold);
  const auto [low, high] = std::ranges::minmax(odf);
  if (high <= 0 || high - low < 1e-9) return {};
  const double floor = std::max(low, 0.0);
  std::vector<int> maxima;
  for (int vertex = 0; vertex < std::ssize(odf); ++vertex) {
    const auto [lowest, highest] =
        std::ranges::minmax(sphere.neighbours[vertex], {}, [&](int neighbour) { return odf[neighbour]; });
    if (odf[vertex] >= odf[highest] && odf[vertex] > odf[lowest] &&
        odf[vertex] - floor >= options.relative_peak * (high - floor)) {
      maxima.push_back(vertex);
    }
  }
  std::ranges::sort(maxima, [&](int a, int b) { return odf[a] > odf[b]; });
  std::vector<int> kept;
  for (const int vertex : maxima) {
    const auto is_near = [&](int other) {
      return std::abs(dot(sphere.vertices[vertex], sphere.vertices[other])) >
             std::cos(options.min_separation * pi / 180);
    };
    if (std::ranges::none_of(kept, is_near)) kept.push_back(vertex);
  }
  return kept;
}

Tracked track_by_bootstrap(const Scan& scan, const Hemisphere& sphere, const Image& stop_map,
                           const Line& seeds, const Options& options) {
  const Bootstrap bootstrap(scan, sphere, options);
  const Steer steer = [&](const Position& at, Position& direction, Attempt attempt) -> const char* {
    const char* failure = nullptr;
    for (; static_cast<int>(attempt.number) < options.attempts; ++attempt.number) {
      const auto peaks = peaks_of(
          bootstrap.odf(at, draw(attempt, scan.directions.size(), options.random_seed)), sphere, options);
      failure = peaks.empty() ? "ended_without_direction" : "ended_by_angle";
      if (peaks.empty()) continue;
      const auto closeness = [&](int vertex) { return std::abs(dot(sphere.vertices[vertex], direction)); };
      const int closest = std::ranges::max(peaks, {}, closeness);
      if (closeness(closest) >= std::cos(options.max_angle * pi / 180)) {
        direction = forward_along(sphere.vertices[closest], direction);
        return nullptr;
      }
      if (!options.retries_turns) break;
    }
    return failure;
  };
  return track_all([&](const Position& at) { return bootstrap.odf(at); }, steer, sphere, stop_map, seeds,
                   options);
}

Tracked track_by_maximum(const Image& coefficients, const Hemisphere& sphere, const Image& stop_map,
                         const Line& seeds, const Options& options) {
  const Rows sampling = basis_at(options.order, sphere.vertices);
  const auto odf_at = [&](const Position& at) { return times(sampling, coefficients.at(at)); };
  const Steer steer = [&](const Position& at, Position& direction, Attempt /*attempt*/) -> const char* {
    Numbers odf = thresholded(odf_at(at), options.pmf_threshold);
    for (std::size_t vertex = 0; vertex < odf.size(); ++vertex) {
      if (std::abs(dot(sphere.vertices[vertex], direction)) < std::cos(options.max_angle * pi / 180))
        odf[vertex] = 0;
    }
    const auto best = std::ranges::max_element(odf);
    if (*best <= 0) return "ended_without_direction";
    direction = forward_along(sphere.vertices[best - odf.begin()], direction);
    return nullptr;
  };
  return track_all(odf_at, steer, sphere, stop_map, seeds, options);
}

}  // namespace kiln::test
