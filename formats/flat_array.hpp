// Arrays whose elements lie packed in a file: raw files, and the bodies of NPY, HDF5 and TIFF files.
#pragma once

#include <bit>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "formats/array_reader.hpp"
#include "formats/array_writer.hpp"
#include "formats/binary_file.hpp"

namespace kiln::formats {

/// Elements in C order, from a byte offset on.
struct FlatLayout {
  DType dtype = DType::float32;
  Shape shape;
  std::int64_t offset = 0;
  std::endian byte_order = std::endian::native;
};

/// Fills `part` on the calling thread.
void read_flat(const BinaryFile& file, const FlatLayout& layout, const ArrayView& part);

class FlatReader : public ArrayReader {
 public:
  /// Refuses a file that is too short.
  FlatReader(std::string name, ArraySpec spec, std::unique_ptr<BinaryFile> file, std::int64_t offset,
             std::endian byte_order);

 private:
  void read_piece(const ArrayView& piece) const override;

  std::unique_ptr<BinaryFile> file_;
  FlatLayout layout_;
};

/// Writes in the machine's byte order.
class FlatWriter : public ArrayWriter {
 public:
  /// Leaves the bytes before `offset` as they are.
  FlatWriter(const Destination& destination, const ArraySpec& spec, std::int64_t offset, Opening opening);
  FlatWriter(const Destination& destination, const ArraySpec& spec, const std::string& header,
             Opening opening);

  static std::vector<int> stream_axes(int rank);
  void write(const ArrayView& part) override;
  void flush() override { file_.flush(); }
  void close() override { file_.close(); }

 private:
  SharedFile file_;
  Shape shape_;
  std::int64_t offset_;
};

/// Refuses a file that does not end where the array does, since that is how a wrong shape or type shows.
std::unique_ptr<ArrayReader> open_raw(const std::filesystem::path& path, const FlatLayout& layout);
WritePlan plan_raw(const std::filesystem::path& path, const ArraySpec& spec);

}  // namespace kiln::formats
