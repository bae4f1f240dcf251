#include "sweep/contact_sheet.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <utility>

#include "formats/canvas.hpp"

namespace kiln::tomo {

using formats::Canvas;

ContactSheet::ContactSheet(int side, int tile)
    : side_(side),
      shrink_(static_cast<int>(ceil_div(side, tile))),
      shrunk_side_(side / shrink_),
      // A label needs this much room, and small slices are easier to judge enlarged.
      zoom_(std::max(1, std::min(tile, 256) / side)) {}

void ContactSheet::add(std::span<const float> slice, std::string label) {
  std::vector<double> sums(static_cast<std::size_t>(shrunk_side_) * shrunk_side_);
  for (std::int64_t y = 0; y < std::int64_t{shrunk_side_} * shrink_; ++y) {
    const float* pixel = &slice[y * side_];
    for (double& sum : std::span(sums).subspan(y / shrink_ * shrunk_side_, shrunk_side_)) {
      for (int i = 0; i < shrink_; ++i) sum += *pixel++;
    }
  }
  for (double& sum : sums) sum /= shrink_ * shrink_;
  tiles_.push_back({{sums.begin(), sums.end()}, std::move(label)});
}

GreyWindow ContactSheet::usual_window(float masked) const {
  std::vector<float> values;
  for (const Tile& tile : tiles_) {
    std::ranges::copy_if(tile.pixels, std::back_inserter(values),
                         [&](float value) { return std::isfinite(value) && value != masked; });
  }
  return GreyWindow::of_percentiles(std::move(values), {0.5, 99.5});
}

void ContactSheet::write(const formats::Destination& destination, const GreyWindow& window) const {
  constexpr int gap = 6;
  constexpr int label_height = Canvas::letter_height + gap;
  const int count = static_cast<int>(tiles_.size());
  const int across = static_cast<int>(std::ceil(std::sqrt(count)));
  const int side = shrunk_side_ * zoom_;
  int width = side;
  for (const Tile& tile : tiles_)
    width = std::max(width, static_cast<int>(tile.label.size()) * Canvas::letter_width);
  const int height = label_height + side;

  Canvas canvas(gap + across * (width + gap),
                gap + static_cast<int>(ceil_div(count, across)) * (height + gap));
  for (int i = 0; i < count; ++i) {
    const int left = gap + i % across * (width + gap);
    const int top = gap + i / across * (height + gap);
    canvas.text(left, top + gap / 2, tiles_[i].label, {0, 0, 0});
    for (int y = 0; y < side; ++y) {
      for (int x = 0; x < side; ++x) {
        const double share = (tiles_[i].pixels[y / zoom_ * shrunk_side_ + x / zoom_] - window.low) /
                             (window.high - window.low);
        const auto grey = static_cast<std::uint8_t>(share > 0 ? std::lround(255 * std::min(share, 1.0)) : 0);
        canvas.dot(left + x, top + label_height + y, {grey, grey, grey});
      }
    }
  }
  canvas.write_png(destination);
}

}  // namespace kiln::tomo
