#include "streamlines/picture.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <complex>
#include <kiln/array.hpp>
#include <map>

#include "common/vector.hpp"
#include "kiln/parts.hpp"

namespace kiln::tract {
namespace picture {
namespace {

using ::tract::Canvas;
using ::tract::Ink;
using Colour = Vector;
using Box = std::array<Range, 3>;

/// Seen from the left, from behind and from above, so that the subject's left is on the left.
struct View {
  int along;
  int across;
  int up;
  bool mirrored;
  const char* sides;  ///< Left, right, top and bottom.
};
constexpr std::array<View, 3> views = {
    {{0, 1, 2, true, "APSI"}, {1, 0, 2, false, "LRSI"}, {2, 0, 1, false, "LRAP"}}};

class Projections {
 public:
  Projections(const Canvas& canvas, const std::vector<Ink>& ink) : canvas_(canvas), ink_(ink) {}

  [[nodiscard]] Colour at(const View& view, std::int64_t across, std::int64_t up) const {
    if (across < 0 || across >= canvas_.size[view.across] || up < 0 || up >= canvas_.size[view.up]) return {};
    return colour_of(ink_[canvas_.first_pixel[view.along] + across * canvas_.size[view.up] + up]);
  }

  /// A little blurred, which takes the stairs out of single lines.
  [[nodiscard]] Colour smoothed(const View& view, std::int64_t across, std::int64_t up) const {
    constexpr std::array<double, 3> weights = {0.15, 0.7, 0.15};
    Colour sum{};
    for (int i = 0; i < 3; ++i) {
      for (int j = 0; j < 3; ++j)
        sum = moved(sum, weights[i] * weights[j], at(view, across + i - 1, up + j - 1));
    }
    return sum;
  }

  /// The pixels that hold ink; all of them if none does.
  [[nodiscard]] Box content() const {
    Box box;
    for (int axis = 0; axis < 3; ++axis) box[axis] = {canvas_.size[axis], 0};
    const auto include = [&](int axis, std::int64_t i) {
      box[axis] = {std::min(box[axis].begin, i), std::max(box[axis].end, i + 1)};
    };
    for (const View& view : views) {
      for (int across = 0; across < canvas_.size[view.across]; ++across) {
        for (int up = 0; up < canvas_.size[view.up]; ++up) {
          if (at(view, across, up) == Colour{}) continue;
          include(view.across, across);
          include(view.up, up);
        }
      }
    }
    for (int axis = 0; axis < 3; ++axis) {
      if (box[axis].size() <= 0) box[axis] = {0, canvas_.size[axis]};
    }
    return box;
  }

  /// The ink that is shown at full brightness.
  [[nodiscard]] double white_point() const {
    std::vector<double> amounts;
    for (const Ink& ink : ink_) {
      if (const double amount = std::ranges::max(colour_of(ink)); amount > 0) amounts.push_back(amount);
    }
    if (amounts.empty()) return 1;
    const auto nearly_the_most = amounts.begin() + std::ssize(amounts) * 994 / 1000;
    std::ranges::nth_element(amounts, nearly_the_most);
    return *nearly_the_most;
  }

 private:
  static Colour colour_of(const Ink& ink) {
    return {static_cast<double>(ink.red_and_green & UINT32_MAX), static_cast<double>(ink.red_and_green >> 32),
            static_cast<double>(ink.blue)};
  }

  const Canvas& canvas_;
  const std::vector<Ink>& ink_;
};

/// From ink, in units of the white point, to the screen's values.
Colour tone(const Colour& ink) {
  const double amount = std::ranges::max(ink);
  if (amount == 0) return {};
  const double brightness = std::sqrt(std::min(amount, 1.0));
  const double glare = amount > 1 ? 0.5 * (1 - 1 / amount) : 0;  // The densest bundles turn paler.
  Colour shown = scaled(ink, 1 / amount);
  // Pure blue is too dark to see on black.
  shown[1] = std::max(shown[1], 0.3 * shown[2]);
  for (double& channel : shown) channel = brightness * std::lerp(channel, 1.0, glare);
  return shown;
}

void paint(ProjectionPicture& picture, std::int64_t x, std::int64_t y, const Colour& colour) {
  for (int channel = 0; channel < 3; ++channel) {
    picture.rgb[3 * (y * picture.width + x) + channel] = std::lround(255 * colour[channel]);
  }
}

using Point = std::complex<double>;

/// One stroke each, in a box 4 wide and 6 high, with y pointing down.
const std::vector<Point>& stroke_of(char letter) {
  static const std::map<char, std::vector<Point>> strokes = {
      {'A', {{0, 6}, {2, 0}, {4, 6}, {3.4, 4.2}, {0.6, 4.2}}},
      {'I', {{1, 0}, {3, 0}, {2, 0}, {2, 6}, {1, 6}, {3, 6}}},
      {'L', {{0.5, 0}, {0.5, 6}, {4, 6}}},
      {'P', {{0.3, 6}, {0.3, 0}, {2.8, 0}, {3.8, 0.8}, {3.8, 2.5}, {2.8, 3.3}, {0.3, 3.3}}},
      {'R',
       {{0.3, 6}, {0.3, 0}, {2.8, 0}, {3.8, 0.8}, {3.8, 2.4}, {2.8, 3.2}, {0.3, 3.2}, {2.2, 3.2}, {3.9, 6}}},
      {'S',
       {{3.7, 0.8},
        {2.8, 0},
        {1.2, 0},
        {0.3, 0.9},
        {0.3, 1.9},
        {1.1, 2.7},
        {2.9, 3.3},
        {3.7, 4.1},
        {3.7, 5.1},
        {2.8, 6},
        {1.2, 6},
        {0.3, 5.2}}}};
  return strokes.at(letter);
}

double distance_to(const std::vector<Point>& stroke, Point point) {
  double nearest = INFINITY;  // Squared.
  for (std::size_t i = 1; i < stroke.size(); ++i) {
    const Point step = stroke[i] - stroke[i - 1];
    const double share = std::clamp(((point - stroke[i - 1]) / step).real(), 0.0, 1.0);
    nearest = std::min(nearest, std::norm(stroke[i - 1] + share * step - point));
  }
  return std::sqrt(nearest);
}

/// In the square of side `room` whose top left corner is at (left, top).
void draw_letter(ProjectionPicture& picture, char letter, std::int64_t left, std::int64_t top, int room) {
  const double unit = room / 18.0;
  for (int y = 0; y < room; ++y) {
    for (int x = 0; x < room; ++x) {
      const Point point = Point(x + 0.5 - room / 2.0, y + 0.5 - room / 2.0) / unit + Point(2, 3);
      const double cover = std::min(0.5 + (0.35 - distance_to(stroke_of(letter), point)) * unit, 1.0);
      if (cover > 0) paint(picture, left + x, top + y, scaled({0.62, 0.65, 0.7}, cover));
    }
  }
}

}  // namespace
}  // namespace picture

ProjectionPicture compose_projections(const ::tract::Canvas& canvas, const std::vector<::tract::Ink>& ink) {
  using namespace picture;
  const Projections projections(canvas, ink);
  const Box box = projections.content();
  const double exposure = 1 / projections.white_point();
  const int margin = std::max(std::ranges::max(canvas.size) / 18, 24);

  ProjectionPicture result;
  for (const View& view : views) {
    result.width += static_cast<int>(box[view.across].size()) + 2 * margin;
    result.height = std::max(result.height, static_cast<int>(box[view.up].size()) + 2 * margin);
  }
  result.rgb.resize(std::size_t{3} * result.width * result.height);

  std::int64_t left = margin;
  for (const View& view : views) {
    const Range across = box[view.across];
    const Range up = box[view.up];
    const std::int64_t top = (result.height - up.size()) / 2;
    parallel_for(across.size(), [&](std::int64_t x) {
      const std::int64_t column = view.mirrored ? across.end - 1 - x : across.begin + x;
      for (std::int64_t y = 0; y < up.size(); ++y) {
        paint(result, left + x, top + y,
              tone(scaled(projections.smoothed(view, column, up.end - 1 - y), exposure)));
      }
    });
    const std::int64_t middle_x = left + (across.size() - margin) / 2;
    const std::int64_t middle_y = (result.height - margin) / 2;
    draw_letter(result, view.sides[0], left - margin, middle_y, margin);
    draw_letter(result, view.sides[1], left + across.size(), middle_y, margin);
    draw_letter(result, view.sides[2], middle_x, top - margin, margin);
    draw_letter(result, view.sides[3], middle_x, top + up.size(), margin);
    left += across.size() + 2 * std::int64_t{margin};
  }
  return result;
}

}  // namespace kiln::tract
