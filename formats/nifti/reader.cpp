#include <sys/mman.h>

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <mutex>
#include <utility>

#include "formats/convert.hpp"
#include "formats/header_checks.hpp"
#include "formats/nifti.hpp"
#include "formats/nifti/geometry.hpp"
#include "formats/nifti/voxels.hpp"
#include "kiln/error.hpp"

namespace kiln::formats {
namespace nifti {
namespace {

using Content = std::shared_ptr<const std::byte[]>;

/// The file's first `bytes`, which the system pages in and out as needed.
Content map_file(const BinaryFile& file, std::size_t bytes) {
  void* start = ::mmap(nullptr, bytes, PROT_READ, MAP_PRIVATE, file.descriptor(), 0);
  if (start == MAP_FAILED) fail("cannot read {}: {}", file.name(), system_message(errno));
  return {static_cast<const std::byte*>(start), [start, bytes](const std::byte*) { ::munmap(start, bytes); }};
}

[[noreturn]] void refuse_truncated(const std::string& name, std::size_t held, std::size_t needed) {
  refuse("{} is truncated: it holds {} bytes, but its header describes {}", name, held, needed);
}

/// Inflates the file to find out, unless its end confirms the `expected` size. That holds only the last
/// member's size, modulo 4 GiB.
std::size_t inflated_size(const BinaryFile& file, std::size_t expected) {
  const std::string end = file.read(file.size() - 4, 4);
  std::uint32_t recorded = 0;
  for (auto byte = end.rbegin(); byte != end.rend(); ++byte)
    recorded = recorded << 8 | static_cast<unsigned char>(*byte);
  const bool is_possible = std::cmp_less_equal(expected / best_deflate_ratio, file.size());
  return is_possible && recorded == static_cast<std::uint32_t>(expected)
             ? expected
             : GzipReader(file.name()).skip_rest();
}

Content inflate_file(const std::filesystem::path& path, std::size_t bytes) {
  auto content = std::make_unique_for_overwrite<std::byte[]>(bytes);
  GzipReader file(path);
  if (const std::size_t count = file.read(content.get(), bytes); count < bytes)
    refuse_truncated(file.name(), count, bytes);
  // The checksum is at the end.
  file.skip_rest();
  return content;
}

const VoxelType& type_of(const Header& header, const std::string& name) {
  const auto* type = std::ranges::find(voxel_types, header.datatype, &VoxelType::code);
  if (type == voxel_types.end())
    refuse("{} has voxels of type {}, which Kiln cannot read", name, header.datatype);
  return *type;
}

Shape shape_of(const Header& header, const std::string& name) {
  const double rank = header.dim[0];
  if (rank < 1 || rank >= header.dim.size()) refuse("{} has a damaged header: it counts {} axes", name, rank);
  Shape shape;
  for (int axis = 1; axis <= rank; ++axis) {
    if (header.dim[axis] < 1 || header.dim[axis] > 0x1p53) {
      refuse("{} has a damaged header: axis {} has size {}", name, axis - 1, header.dim[axis]);
    }
    shape.push_back(static_cast<std::int64_t>(header.dim[axis]));
  }
  return shape;
}

bool is_scaled(const Header& header, const VoxelType& type) {
  return type.channels == 1 && std::isfinite(header.scl_slope) && header.scl_slope != 0 &&
         (header.scl_slope != 1 || header.scl_inter != 0);
}

/// The narrowest that holds every stored value.
DType scaled_type(DType stored) {
  if (is_floating(stored) || is_complex(stored)) return stored;
  return size_of(stored) <= 2 ? DType::float32 : DType::float64;
}

template <class Real>
void rescale(const ArrayView& view, double slope, double intercept) {
  Real* values = view.as<Real>();
  std::transform(values, values + view.bytes() / sizeof(Real), values,
                 [=](Real value) { return static_cast<Real>(value * slope + intercept); });
}

class ImageReader : public ArrayReader {
 public:
  /// Neighbours along x are neighbours in the file, so pieces and slabs keep a cache line of them together.
  static constexpr std::int64_t run = 16;

  ImageReader(const std::filesystem::path& path, ArraySpec spec, const Header& header, const VoxelType& type)
      : ArrayReader(path.string(), std::move(spec), {run}),
        path_(path),
        file_(path),
        header_(header),
        type_(type),
        strides_(file_strides(this->spec().shape(), type)),
        offset_(static_cast<std::int64_t>(header.vox_offset)),
        bytes_(this->spec().elements() * size_of(type.dtype)) {
    add_files({path});
    const std::size_t needed = offset_ + bytes_;
    const std::size_t held = is_gzip(file_) ? inflated_size(file_, needed) : file_.size();
    if (held < needed) refuse_truncated(name(), held, needed);
    // Other programs ignore bitpix, and some write it wrongly. The file's size shows whether the type is
    // right.
    if (held > needed && header.bitpix > 8.0 * size_of(type.dtype) * type.channels) {
      refuse("{} has a damaged header: its voxels have {} bits, but the type {}", name(), header.bitpix,
             name_of(type.dtype));
    }
  }

  [[nodiscard]] std::vector<StreamAxis> stream_axes() const override {
    std::vector<StreamAxis> axes = {{0, std::min(run, spec().axes[0].size)}};
    for (int axis = 1; axis < spec().rank(); ++axis) axes.push_back({axis});
    return axes;
  }

 private:
  /// Every slab has voxels all over the file, so a compressed one is inflated once, when first needed.
  const std::byte* voxels() const {
    const std::lock_guard lock(mutex_);
    if (!content_) {
      content_ = is_gzip(file_) ? inflate_file(path_, offset_ + bytes_) : map_file(file_, offset_ + bytes_);
    }
    return content_.get() + offset_;
  }

  void read_piece(const ArrayView& piece) const override {
    ArrayView stored = piece;
    stored.dtype = type_.dtype;
    std::unique_ptr<std::byte[]> buffer;
    if (stored.dtype != piece.dtype) {
      buffer = std::make_unique_for_overwrite<std::byte[]>(stored.bytes());
      stored.data = buffer.get();
    }
    gather(voxels(), strides_, stored);
    if (header_.byte_order != std::endian::native) swap_bytes(stored);
    if (buffer) convert(stored, piece, name());
    if (!is_scaled(header_, type_)) return;
    const bool is_single = piece.dtype == DType::float32 || piece.dtype == DType::complex64;
    (is_single ? rescale<float> : rescale<double>)(piece, header_.scl_slope, header_.scl_inter);
  }

  std::filesystem::path path_;
  BinaryFile file_;
  Header header_;
  VoxelType type_;
  Shape strides_;
  std::int64_t offset_;
  std::size_t bytes_;
  mutable std::mutex mutex_;
  mutable Content content_;
};

}  // namespace
}  // namespace nifti

std::unique_ptr<ArrayReader> open_nifti(const std::filesystem::path& path) {
  GzipReader file(path);
  nifti::Header header = nifti::read_header(file);
  if (!std::isfinite(header.scl_inter)) header.scl_inter = 0;
  const nifti::VoxelType& type = nifti::type_of(header, file.name());
  ArraySpec spec = ArraySpec::of(nifti::is_scaled(header, type) ? nifti::scaled_type(type.dtype) : type.dtype,
                                 nifti::shape_of(header, file.name()));
  nifti::read_geometry(header, spec);
  if (!std::ranges::all_of(*spec.affine, [](double entry) { return std::isfinite(entry); })) {
    refuse("{} has a damaged header: its transform to the world is not finite", file.name());
  }
  if (type.channels > 1) spec.axes.push_back({"channel", type.channels});
  return std::make_unique<nifti::ImageReader>(path, std::move(spec), header, type);
}

}  // namespace kiln::formats
