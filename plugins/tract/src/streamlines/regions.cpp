#include "streamlines/regions.hpp"

#include <algorithm>
#include <kiln/error.hpp>
#include <kiln/sizes.hpp>
#include <utility>

#include "streamlines/image_values.hpp"

namespace kiln::tract {

RegionImage::RegionImage(const Step& step, std::string port, Use use) : port_(std::move(port)), use_(use) {
  const std::string param = port_ + "_labels";
  const Value& labels = step.param(param);
  if (!step.has_input(port_)) {
    if (!labels.is_null())
      step.refuse_param(param, fmt::format("this needs a label image as the input `{}`", port_));
    return;
  }
  const ArraySpec& image = step.input(port_);
  const std::string what = fmt::format("the image `{}`", port_);
  grid_ = labels.is_null() ? grid_of(image, what) : grid_of_volume(image, what);
  volumes_ = image.elements() / grid_->voxels();
  if (!labels.is_null()) {
    labels_ = labels.as<std::vector<double>>();
    std::ranges::sort(labels_);
    labels_.erase(std::unique(labels_.begin(), labels_.end()), labels_.end());
    if (labels_.empty() || std::ranges::binary_search(labels_, 0.0)) {
      step.refuse_param(param, "expected at least one label, and not 0, which is the background");
    }
  }
  constexpr int most_regions = 32;
  if (regions() > most_regions) {
    refuse("{} gives {} regions, but a step takes {}; share them among several steps", what, regions(),
           most_regions);
  }
}

int RegionImage::regions() const {
  return use_ == Use::any ? 1 : static_cast<int>(std::max(volumes_, std::ssize(labels_)));
}

std::string RegionImage::name_of_region(int region) const {
  if (regions() == 1) return "the region";
  return labels_.empty() ? fmt::format("volume {}", region) : fmt::format("label {}", labels_[region]);
}

std::size_t RegionImage::scratch_bytes() const { return grid_ ? buffer_bytes<unsigned>(grid_->voxels()) : 0; }

::tract::Regions RegionImage::upload(Context& context, const Slab& slab) {
  if (!grid_) return {};
  std::vector<unsigned> bits(grid_->voxels());
  unsigned present = 0;
  for_each_marked(slab.input(port_), [&](std::int64_t element, double value) {
    const auto label = std::ranges::lower_bound(labels_, value);
    if (!labels_.empty() && (label == labels_.end() || *label != value)) return;
    const std::int64_t region = labels_.empty() ? element % volumes_ : label - labels_.begin();
    const unsigned bit = use_ == Use::any ? 1U : 1U << region;
    bits[element / volumes_] |= bit;
    present |= bit;
  });
  for (int region = 0; region < regions(); ++region) {
    if ((present >> region & 1) == 0)
      context.warn(fmt::format("{} of `{}` is empty", name_of_region(region), port_));
  }
  bits_ = context.upload(bits);
  return {bits_.as<unsigned>(), ~0U >> (32 - regions()), map_onto(*grid_, Affine())};
}

}  // namespace kiln::tract
