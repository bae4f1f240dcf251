#include <algorithm>
#include <numeric>
#include <utility>

#include "formats/convert.hpp"
#include "formats/nifti.hpp"
#include "formats/nifti/geometry.hpp"
#include "formats/nifti/voxels.hpp"
#include "kiln/error.hpp"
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

/// Every slab has voxels all over the file, so the image is put together in memory.
class ImageWriter : public ArrayWriter {
 public:
  ImageWriter(Destination destination, const ArraySpec& spec)
      : destination_(std::move(destination)),
        type_(stored_type(spec.dtype)),
        strides_(file_strides(spec.shape(), type_)),
        content_(header_of(spec)),
        header_bytes_(content_.size()) {
    content_.resize(header_bytes_ + spec.elements() * size_of(type_.dtype));
  }

  void write(const ArrayView& part) override {
    ArrayView stored = part;
    stored.dtype = type_.dtype;
    std::vector<std::byte> buffer(stored.dtype == part.dtype ? 0 : stored.bytes());
    if (!buffer.empty()) {
      stored.data = buffer.data();
      convert(part, stored, destination_.shown.string());
    }
    scatter(stored, reinterpret_cast<std::byte*>(&content_[header_bytes_]), strides_);
  }

  void close() override {
    if (to_lower(destination_.shown.extension().string()) == ".gz") {
      GzipWriter file(destination_);
      file.write(content_);
      file.close();
    } else {
      BinaryFile file(destination_);
      file.write(0, content_.data(), content_.size());
      file.close();
    }
  }

 private:
  Destination destination_;
  VoxelType type_;
  Shape strides_;
  std::string content_;
  std::size_t header_bytes_;
};

}  // namespace
}  // namespace nifti

WritePlan plan_nifti(const std::filesystem::path& path, const ArraySpec& spec) {
  constexpr int most_axes = 7;
  if (spec.rank() < 1 || spec.rank() > most_axes || spec.elements() == 0) {
    refuse("cannot write {}: NIfTI holds 1 to {} axes that are not empty, and this is {}", path.string(),
           most_axes, spec.to_string());
  }
  std::vector<int> axes(spec.rank());
  std::iota(axes.begin(), axes.end(), 0);
  return {axes, [path, spec](const auto& staged) {
            return std::make_unique<nifti::ImageWriter>(Destination{staged, path}, spec);
          }};
}

}  // namespace kiln::formats
