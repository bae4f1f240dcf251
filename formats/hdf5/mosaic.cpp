#include "formats/hdf5/mosaic.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <utility>

#include "formats/boxes.hpp"
#include "formats/hdf5/dataset.hpp"
#include "formats/hdf5/sources.hpp"
#include "kiln/parts.hpp"

namespace kiln::formats::hdf5 {
namespace {

/// A box of the virtual dataset, and where it comes from.
struct Tile {
  ArrayView box;
  std::shared_ptr<const ArrayReader> source;
  Shape origin;  ///< Of the source, in the virtual dataset's indices. A source may lack the first axes.
};

/// Boxes of one shape that follow each other along the first axis.
struct BoxSeries {
  ArrayView first;
  std::int64_t count = 1;
  std::int64_t stride = 0;
};

/// Null for any other selection. `shape` is that of the array which it selects from.
std::optional<BoxSeries> boxes_of(hid_t selection, const Shape& shape) {
  BoxSeries series{whole_view(nullptr, DType::uint8, shape)};
  const H5S_sel_type type = H5Sget_select_type(selection);
  if (type == H5S_SEL_ALL) return series;
  if (type != H5S_SEL_HYPERSLABS || H5Sis_regular_hyperslab(selection) <= 0 ||
      H5Sget_simple_extent_ndims(selection) != std::ssize(shape)) {
    return std::nullopt;
  }
  std::array<hsize_t, H5S_MAX_RANK> start{}, stride{}, count{}, block{};
  H5Sget_regular_hyperslab(selection, start.data(), stride.data(), count.data(), block.data());
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    const bool has_gaps = count[axis] > 1 && stride[axis] != block[axis];
    if (count[axis] == H5S_UNLIMITED || block[axis] == H5S_UNLIMITED || (has_gaps && axis > 0))
      return std::nullopt;
    series.first.offset[axis] = static_cast<std::int64_t>(start[axis]);
    series.first.shape[axis] = static_cast<std::int64_t>(has_gaps ? block[axis] : count[axis] * block[axis]);
    if (!has_gaps) continue;
    series.count = static_cast<std::int64_t>(count[axis]);
    series.stride = static_cast<std::int64_t>(stride[axis]);
  }
  return series;
}

class TileFinder {
 public:
  TileFinder(const Dataset& dataset, hid_t properties) : dataset_(dataset), properties_(properties) {}

  /// False if the mapping is not one of boxes.
  bool add_mapping(std::size_t index) {
    const auto target = boxes_of(*Handle(H5Pget_virtual_vspace(properties_, index)), dataset_.spec.shape());
    const auto source = target ? open_source(index) : nullptr;
    if (!target || !source) return false;
    const auto taken = boxes_of(*Handle(H5Pget_virtual_srcspace(properties_, index)), source->spec().shape());
    const int added_axes = dataset_.spec.rank() - source->spec().rank();
    if (!taken || taken->count > 1 || added_axes < 0) return false;

    ArrayView from = taken->first;
    from.shape.insert(from.shape.begin(), added_axes, 1);
    from.offset.insert(from.offset.begin(), added_axes, 0);
    ArrayView box = target->first;
    Shape joined = box.shape;
    joined[0] *= target->count;
    if (joined != from.shape) return false;
    for (std::int64_t i = 0; i < target->count; ++i) {
      tiles_.push_back({box, source, relative_to(box, from.offset).offset});
      box.offset[0] += target->stride;
      from.offset[0] += box.shape[0];
    }
    return true;
  }

  std::vector<Tile> take_tiles() { return std::move(tiles_); }

 private:
  /// Null if it has another type, or if too many files would be open.
  std::shared_ptr<const ArrayReader> open_source(std::size_t index) {
    constexpr std::size_t most_sources = 128;
    const SourceName name = sources_of(*dataset_.id, properties_, index).at(0);
    auto& source = sources_[name];
    if (sources_.size() > most_sources) return nullptr;
    if (!source) {
      const std::filesystem::path path = find_source_file(*dataset_.id, name.first).value_or(name.first);
      const Handle file(H5Fopen(path.c_str(), H5F_ACC_RDONLY, H5P_DEFAULT));
      source = open_dataset(*file, name.second, path.string() + ":" + name.second, dataset_.unwritten);
    }
    return source->spec().dtype == dataset_.spec.dtype ? source : nullptr;
  }

  const Dataset& dataset_;
  hid_t properties_;
  std::map<SourceName, std::shared_ptr<const ArrayReader>> sources_;
  std::vector<Tile> tiles_;
};

class MosaicReader : public LibraryReader {
 public:
  MosaicReader(Dataset opened, std::vector<Tile> tiles, std::vector<std::byte> fill_value)
      : LibraryReader(std::move(opened)), tiles_(std::move(tiles)), fill_value_(std::move(fill_value)) {}

 private:
  void read_piece(const ArrayView& piece) const override {
    std::vector<const Tile*> touched;
    bool is_covered = false;
    for (const Tile& tile : tiles_) {
      const std::optional<ArrayView> common = common_box(tile.box, piece);
      if (!common) continue;
      touched.push_back(&tile);
      is_covered = is_covered || common->shape == piece.shape;
    }
    if (!is_covered) fill(piece);
    // In order, since a later mapping covers an earlier one.
    for (const Tile* tile : touched) {
      fill_overlap(tile->box, piece, [&](const ArrayView& part) { read_tile(*tile, part); });
    }
  }

  void fill(const ArrayView& piece) const {
    auto* bytes = piece.as<std::byte>();
    std::ranges::copy(fill_value_, bytes);
    for (std::size_t done = fill_value_.size(); done < piece.bytes(); done *= 2)
      std::copy_n(bytes, std::min(done, piece.bytes() - done), bytes + done);
  }

  void read_tile(const Tile& tile, const ArrayView& part) const {
    ArrayView taken = relative_to(part, tile.origin);
    const int added_axes = spec().rank() - tile.source->spec().rank();
    taken.shape.erase(taken.shape.begin(), taken.shape.begin() + added_axes);
    taken.offset.erase(taken.offset.begin(), taken.offset.begin() + added_axes);
    tile.source->read(taken);
  }

  std::vector<Tile> tiles_;
  std::vector<std::byte> fill_value_;
};

}  // namespace

std::unique_ptr<ArrayReader> open_mosaic(Dataset& dataset) {
  const Handle properties(H5Dget_create_plist(*dataset.id));
  std::size_t mappings = 0;
  std::vector<std::byte> fill_value(size_of(dataset.spec.dtype));
  if (dataset.spec.rank() == 0 || H5Pget_virtual_count(*properties, &mappings) < 0 ||
      H5Pget_fill_value(*properties, *dataset.memory_type, fill_value.data()) < 0) {
    return nullptr;
  }
  TileFinder finder(dataset, *properties);
  for (std::size_t i = 0; i < mappings; ++i) {
    if (!finder.add_mapping(i)) return nullptr;
  }
  return std::make_unique<MosaicReader>(std::move(dataset), finder.take_tiles(), std::move(fill_value));
}

}  // namespace kiln::formats::hdf5
