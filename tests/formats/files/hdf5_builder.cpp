#include "formats/files/hdf5_builder.hpp"

#include <map>

namespace kiln::test {
namespace {

std::vector<hsize_t> sizes_of(const Shape& shape) { return {shape.begin(), shape.end()}; }

hid_t checked(hid_t result) {
  if (result < 0) fail("a test's HDF5 file could not be written");
  return result;
}

}  // namespace

Hdf5Builder::Hdf5Builder(const std::filesystem::path& path, hsize_t user_block) {
  const hid_t creation = keep(H5Pcreate(H5P_FILE_CREATE));
  H5Pset_userblock(creation, user_block);
  file_ = keep(H5Fcreate(path.c_str(), H5F_ACC_TRUNC, creation, H5P_DEFAULT));
  links_ = keep(H5Pcreate(H5P_LINK_CREATE));
  H5Pset_create_intermediate_group(links_, 1);
}

Hdf5Builder::~Hdf5Builder() {
  for (; !ids_.empty(); ids_.pop_back()) H5Idec_ref(ids_.back());
}

hid_t Hdf5Builder::keep(hid_t id) { return ids_.emplace_back(checked(id)); }

hid_t Hdf5Builder::space(const Shape& shape) {
  return keep(H5Screate_simple(static_cast<int>(shape.size()), sizes_of(shape).data(), nullptr));
}

hid_t Hdf5Builder::text_type(const std::string& text) {
  const hid_t type = keep(H5Tcopy(H5T_C_S1));
  H5Tset_size(type, text.size() + 1);
  return type;
}

Hdf5Builder& Hdf5Builder::array(const std::string& path, const HostArray& array, const Hdf5Storage& storage) {
  const hid_t native = std::map<DType, hid_t>{
      {DType::uint16, H5T_NATIVE_UINT16},
      {DType::int32, H5T_NATIVE_INT32},
      {DType::float32, H5T_NATIVE_FLOAT},
      {DType::float64,
       H5T_NATIVE_DOUBLE}}.at(array.dtype);
  const hid_t stored = keep(H5Tcopy(native));
  if (storage.big_endian) H5Tset_order(stored, H5T_ORDER_BE);
  const hid_t creation = keep(H5Pcreate(H5P_DATASET_CREATE));
  if (!storage.chunk.empty())
    H5Pset_chunk(creation, static_cast<int>(storage.chunk.size()), sizes_of(storage.chunk).data());
  if (storage.adjust) storage.adjust(creation);
  if (storage.gzip) H5Pset_deflate(creation, 1);
  const hid_t dataset =
      keep(H5Dcreate2(file_, path.c_str(), stored, space(array.shape), links_, creation, H5P_DEFAULT));
  if (array.bytes.empty()) return *this;
  Shape written = array.shape;
  const hid_t target = space(array.shape);
  if (!written.empty()) {
    written[0] = written[0] * array.bytes.size() / (element_count(written) * size_of(array.dtype));
    H5Sselect_hyperslab(target, H5S_SELECT_SET, sizes_of(Shape(written.size())).data(), nullptr,
                        sizes_of(written).data(), nullptr);
  }
  checked(H5Dwrite(dataset, native, space(written), target, H5P_DEFAULT, array.bytes.data()));
  return *this;
}

Hdf5Builder& Hdf5Builder::numbers(const std::string& path, const std::vector<double>& values) {
  return array(path, HostArray::of(DType::float64, {std::ssize(values)}, values));
}

Hdf5Builder& Hdf5Builder::text(const std::string& path, const std::string& text) {
  const hid_t type = text_type(text);
  const hid_t dataset =
      keep(H5Dcreate2(file_, path.c_str(), type, space({}), links_, H5P_DEFAULT, H5P_DEFAULT));
  checked(H5Dwrite(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, text.c_str()));
  return *this;
}

Hdf5Builder& Hdf5Builder::attribute(const std::string& path, const std::string& name,
                                    const std::string& text) {
  const hid_t type = text_type(text);
  const hid_t object = keep(H5Oopen(file_, path.c_str(), H5P_DEFAULT));
  checked(H5Awrite(keep(H5Acreate2(object, name.c_str(), type, space({}), H5P_DEFAULT, H5P_DEFAULT)), type,
                   text.c_str()));
  return *this;
}

Hdf5Builder& Hdf5Builder::soft_link(const std::string& path, const std::string& target) {
  checked(H5Lcreate_soft(target.c_str(), file_, path.c_str(), links_, H5P_DEFAULT));
  return *this;
}

Hdf5Builder& Hdf5Builder::external_link(const std::string& path, const std::string& file,
                                        const std::string& target) {
  checked(H5Lcreate_external(file.c_str(), target.c_str(), file_, path.c_str(), links_, H5P_DEFAULT));
  return *this;
}

Hdf5Builder& Hdf5Builder::joined(const std::string& path, const std::vector<std::string>& files,
                                 const Shape& part) {
  Shape whole = part;
  whole[0] *= std::ssize(files);
  const auto map_sources = [&](hid_t creation) {
    std::vector<hsize_t> offset(part.size(), 0);
    for (const std::string& file : files) {
      const hid_t target = space(whole);
      H5Sselect_hyperslab(target, H5S_SELECT_SET, offset.data(), nullptr, sizes_of(part).data(), nullptr);
      checked(H5Pset_virtual(creation, target, file.c_str(), "/data", space(part)));
      offset[0] += part[0];
    }
  };
  return array(path, {DType::uint16, whole, {}}, {.adjust = map_sources});
}

Hdf5Builder& Hdf5Builder::series(const std::string& path, const std::string& pattern, const Shape& part) {
  const std::vector<hsize_t> block = sizes_of(part);
  const std::vector<hsize_t> start(part.size(), 0);
  std::vector<hsize_t> count(part.size(), 1);
  std::vector<hsize_t> limits = block;
  count[0] = limits[0] = H5S_UNLIMITED;
  const hid_t whole = keep(H5Screate_simple(static_cast<int>(part.size()), block.data(), limits.data()));
  H5Sselect_hyperslab(whole, H5S_SELECT_SET, start.data(), block.data(), count.data(), block.data());
  const hid_t creation = keep(H5Pcreate(H5P_DATASET_CREATE));
  checked(H5Pset_virtual(creation, whole, pattern.c_str(), "/data", space(part)));
  keep(H5Dcreate2(file_, path.c_str(), H5T_NATIVE_UINT16, whole, links_, creation, H5P_DEFAULT));
  return *this;
}

}  // namespace kiln::test
