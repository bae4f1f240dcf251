#pragma once

#include <bit>
#include <optional>
#include <string>
#include <vector>

#include "formats/array_reader.hpp"
#include "formats/hdf5.hpp"
#include "formats/hdf5/library.hpp"
#include "formats/hdf5/storage.hpp"

namespace kiln::formats::hdf5 {

/// A dataset that is open, and has been checked.
struct Dataset {
  std::string name;  ///< For messages.
  ArraySpec spec;
  Storage storage;
  Handle id;
  Handle memory_type;
  std::optional<std::endian> byte_order;  ///< Set if nothing else sets the stored type apart from that.
  Unwritten unwritten;
};

/// Reads any dataset, on one thread at a time. Faster readers fall back on it.
class LibraryReader : public ArrayReader {
 public:
  explicit LibraryReader(Dataset dataset);

  [[nodiscard]] std::vector<StreamAxis> stream_axes() const override;

 protected:
  [[nodiscard]] const Dataset& dataset() const { return dataset_; }
  void read_piece(const ArrayView& piece) const override;

 private:
  void require_written(const ArrayView& piece) const;

  Dataset dataset_;
};

}  // namespace kiln::formats::hdf5
