#include "regression/eigensystem.hpp"

#include <algorithm>
#include <cmath>
#include <kiln/error.hpp>
#include <kiln/sizes.hpp>
#include <limits>

namespace kiln::genetics {
namespace {

using ::genetics::Rotation;
using ::genetics::RotationRun;

constexpr std::int64_t rotations_per_launch = 1 << 16;

/// The QL algorithm with implicit shifts. It finds the eigenvalues, and notes the rotations for the vectors.
class Tridiagonal {
 public:
  /// `bands` holds the diagonal, then the entries beside it, and a zero.
  explicit Tridiagonal(const std::vector<double>& bands)
      : diagonal(bands.begin(), bands.begin() + std::ssize(bands) / 2),
        beside_(bands.begin() + std::ssize(bands) / 2, bands.end()) {
    for (const double entry : bands)
      negligible_ = std::max(negligible_, std::abs(entry) * std::numeric_limits<double>::epsilon());
  }

  /// Replaces `runs` and `rotations` by the next of them. There are none once the matrix is diagonal.
  void advance() {
    runs.clear();
    rotations.clear();
    const auto order = static_cast<int>(diagonal.size());
    while (low_ + 1 < order && std::ssize(rotations) < rotations_per_launch) {
      int high = low_;
      while (high + 1 < order && std::abs(beside_[high]) > negligible_) ++high;
      if (high == low_) {
        ++low_;
        attempts_ = 0;
      } else {
        if (++attempts_ > 100) fail("the eigenvalues of the markers' products do not converge");
        chase_bulge(high);
      }
    }
  }

  std::vector<double> diagonal;
  std::vector<RotationRun> runs;
  std::vector<Rotation> rotations;

 private:
  void chase_bulge(int high) {
    // Wilkinson's shift: the eigenvalue of the top corner that is nearer to its first entry.
    const double gap = (diagonal[low_ + 1] - diagonal[low_]) / (2 * beside_[low_]);
    const double shift = diagonal[low_] - beside_[low_] / (gap + std::copysign(std::hypot(gap, 1.0), gap));
    double pivot = diagonal[high] - shift;
    double bulge = beside_[high - 1];
    for (int i = high - 1; i >= low_; --i) {
      const double length = std::sqrt(pivot * pivot + bulge * bulge);
      const auto [cosine, sine] =
          rotations.emplace_back(length > 0 ? Rotation{pivot / length, bulge / length} : Rotation{1, 0});
      if (i + 1 < high) beside_[i + 1] = length;
      const double mixed = sine * (diagonal[i] - diagonal[i + 1]) + 2 * cosine * beside_[i];
      diagonal[i] -= sine * mixed;
      diagonal[i + 1] += sine * mixed;
      pivot = beside_[i] = cosine * mixed - beside_[i];
      if (i == low_) break;
      bulge = sine * beside_[i - 1];
      beside_[i - 1] *= cosine;
    }
    runs.push_back({low_, high});
  }

  std::vector<double> beside_;
  double negligible_ = 0;
  int low_ = 0;
  int attempts_ = 0;
};

}  // namespace

void Eigensystem::declare(Step& step) {
  for (const char* job : {"tridiagonalize", "reflect", "rotate"}) step.use(job);
}

std::size_t Eigensystem::scratch_bytes(std::int64_t order) {
  return 2 * buffer_bytes<double>(order * padded_row(order)) + buffer_bytes<double>(2 * order) +
         buffer_bytes<Rotation>(rotations_per_launch + order) +
         buffer_bytes<RotationRun>(rotations_per_launch);
}

Eigensystem::Eigensystem(Context& context, const Buffer& matrix, int order)
    : vectors(context.allocate(matrix.bytes())) {
  const std::int64_t stride = padded_row(order);
  const Buffer work = context.allocate(matrix.bytes());
  const Buffer bands = context.allocate(2 * sizeof(double) * order);
  for (int step = -1; step + 1 < order; ++step) {
    for (const bool updates : {false, true}) {
      if (step < 0 && !updates) continue;
      context.launch("tridiagonalize", {{"matrix", matrix},
                                        {"products", work},
                                        {"bands", bands},
                                        {"order", order},
                                        {"stride", stride},
                                        {"step", step},
                                        {"updates", updates}});
    }
    context.check_cancelled();
  }
  Tridiagonal reduced(context.download<double>(bands.data(), 2 * std::int64_t{order}));
  context.fill(vectors.data(), 0, vectors.bytes());
  context.launch(
      "reflect",
      {{"matrix", matrix}, {"work", work}, {"vectors", vectors}, {"order", order}, {"stride", stride}});

  const Buffer runs = context.allocate(rotations_per_launch * sizeof(RotationRun));
  const Buffer rotations = context.allocate((rotations_per_launch + order) * sizeof(Rotation));
  for (reduced.advance(); !reduced.runs.empty(); reduced.advance()) {
    context.upload(runs.data(), reduced.runs.data(), reduced.runs.size() * sizeof(RotationRun));
    context.upload(rotations.data(), reduced.rotations.data(), reduced.rotations.size() * sizeof(Rotation));
    context.launch("rotate", {{"vectors", vectors},
                              {"runs", runs},
                              {"rotations", rotations},
                              {"run_count", std::ssize(reduced.runs)},
                              {"stride", stride}});
    context.check_cancelled();
  }
  values = std::move(reduced.diagonal);
}

}  // namespace kiln::genetics
