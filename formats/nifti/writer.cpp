#include <algorithm>
#include <functional>

#include "formats/convert.hpp"
#include "formats/draft.hpp"
#include "formats/flat_array.hpp"
#include "formats/nifti.hpp"
#include "formats/nifti/geometry.hpp"
#include "formats/nifti/voxels.hpp"
#include "kiln/error.hpp"
#include "kiln/parts.hpp"
#include "kiln/text.hpp"

namespace kiln::formats {
namespace nifti {
namespace {

/// NIfTI has neither booleans nor halves.
const VoxelType& stored_type(DType dtype) {
  const DType stored = dtype == DType::boolean   ? DType::uint8
                       : dtype == DType::float16 ? DType::float32
                                                 : dtype;
  return *std::ranges::find(voxel_types, stored, &VoxelType::dtype);
}

std::string header_of(const ArraySpec& spec) {
  const VoxelType& type = stored_type(spec.dtype);
  Header header;
  header.dim.fill(1);
  header.dim[0] = spec.rank();
  std::ranges::copy(spec.shape(), header.dim.begin() + 1);
  header.datatype = type.code;
  header.bitpix = 8.0 * size_of(type.dtype);
  write_geometry(spec, header);
  return encode_header(header);
}

Shape mirrored(const Shape& shape) { return {shape.rbegin(), shape.rend()}; }

/// The voxels as they lie in the file, as an array in C order.
ArraySpec stored_spec(const ArraySpec& spec) {
  return ArraySpec::of(stored_type(spec.dtype).dtype, mirrored(spec.shape()));
}

/// Slabs along x would have voxels all over the file.
std::vector<int> stream_axes(const Shape& shape) {
  std::vector<int> axes;
  for (int axis = 1; axis < std::ssize(shape); ++axis) {
    if (shape[axis] > 1) axes.push_back(axis);
  }
  return axes.empty() ? std::vector{0} : axes;
}

class ImageWriter : public FlatWriter {
 public:
  /// `start` is a header, or the offset of the voxels.
  template <class Start>
  ImageWriter(const Destination& destination, const ArraySpec& spec, const Start& start, Opening opening)
      : FlatWriter(destination, stored_spec(spec), start, opening) {}

  void write(const ArrayView& part) override {
    // Neighbours along the last axis are neighbours in `part`, so pieces keep a cache line of them together.
    Shape block(part.shape.size(), 1);
    block[0] = 16;
    const ArrayView mirror{part.data, part.dtype, mirrored(part.shape), Shape(block.size(), 0)};
    const Shape strides = file_strides(mirror.shape, {0, part.dtype});
    const std::vector<ArrayView> pieces = cut_into_pieces(mirror, block);
    parallel_for(pieces.size(), [&](std::size_t i) {
      ArrayView piece = pieces[i];
      const auto buffer = std::make_unique_for_overwrite<std::byte[]>(piece.bytes());
      piece.data = buffer.get();
      gather(part.as<std::byte>(), strides, piece);
      std::ranges::transform(piece.offset, mirrored(part.offset), piece.offset.begin(), std::plus());
      write_converted(piece);
    });
  }

 private:
  void write_converted(const ArrayView& piece) {
    ArrayView stored = piece;
    stored.dtype = stored_type(piece.dtype).dtype;
    std::vector<std::byte> buffer(stored.dtype == piece.dtype ? 0 : stored.bytes());
    if (!buffer.empty()) {
      stored.data = buffer.data();
      convert(piece, stored, "a NIfTI image");
    }
    FlatWriter::write(stored);
  }
};

Draft gzip_draft(const ArraySpec& spec) {
  const std::string header = header_of(spec);
  const auto bytes = static_cast<std::int64_t>(stored_spec(spec).bytes());
  // At its fastest, deflate may spend nine bits on a byte.
  const std::int64_t offset = bytes + bytes / 4 + 2 * std::ssize(header);
  const auto open = [=](const Destination& destination, Opening opening) {
    return std::make_unique<ImageWriter>(destination, spec, offset, opening);
  };
  const auto encode = [=](const BinaryFile& file, const Destination& destination) {
    constexpr std::int64_t step = std::int64_t{8} << 20;
    GzipWriter result(destination);
    result.write(header);
    for (std::int64_t done = 0; done < bytes; done += step) {
      result.write(file.read(offset + done, std::min(step, bytes - done)));
    }
    return result.close();
  };
  return {offset, open, encode};
}

}  // namespace
}  // namespace nifti

WritePlan plan_nifti(const std::filesystem::path& path, const ArraySpec& spec) {
  constexpr int most_axes = 7;
  if (spec.rank() < 1 || spec.rank() > most_axes || spec.elements() == 0) {
    refuse("cannot write {}: NIfTI holds 1 to {} axes that are not empty, and this is {}", path.string(),
           most_axes, spec.to_string());
  }
  const std::vector<int> axes = nifti::stream_axes(spec.shape());
  if (to_lower(path.extension().string()) == ".gz")
    return plan_with_draft(path, axes, nifti::gzip_draft(spec));
  return {axes, [path, spec](const auto& staged, Opening opening) {
            return std::make_unique<nifti::ImageWriter>(Destination{staged, path}, spec,
                                                        nifti::header_of(spec), opening);
          }};
}

}  // namespace kiln::formats
