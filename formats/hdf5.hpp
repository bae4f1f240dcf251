// HDF5 files. The library is not thread-safe, so every call into it takes one process-wide lock.
#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "formats/array_reader.hpp"
#include "formats/array_writer.hpp"

namespace kiln::formats {

namespace hdf5 {
class Handle;
}

struct Hdf5Dataset {
  std::vector<std::string> paths;  ///< Links give a dataset several.
  Shape shape;
  bool is_numeric = false;
};

struct Hdf5Contents {
  std::vector<Hdf5Dataset> datasets;
  std::vector<std::string> missing_files;  ///< Those that external links name in vain.
};

/// What becomes of elements that were never written, as an aborted scan leaves them, in a dataset that
/// declares no fill value. The library would give zeros.
enum class Unwritten {
  refused,
  refused_when_read,  ///< The rest can be read, if there is any.
  zero,
};

/// A file open for reading. Paths inside it may pass through soft and external links.
class Hdf5File {
 public:
  explicit Hdf5File(const std::filesystem::path& path);
  ~Hdf5File();

  [[nodiscard]] const std::string& name() const { return name_; }
  /// Also true where a link on the way is broken, so that opening `path` reports it.
  [[nodiscard]] bool has(const std::string& path) const;
  /// Whether `path` is a dataset without a fill value, of which nothing was ever written.
  [[nodiscard]] bool is_blank(const std::string& path) const;
  /// Everything that links lead to.
  [[nodiscard]] Hdf5Contents contents() const;

  /// The content of a dataset of one string, if `path` leads to such.
  [[nodiscard]] std::optional<std::string> text(const std::string& path) const;
  /// Likewise for an attribute.
  [[nodiscard]] std::optional<std::string> attribute(const std::string& path, const std::string& name) const;
  /// The value of a dataset that holds one finite number, once or repeated, or spells it as text.
  [[nodiscard]] std::optional<double> number(const std::string& path) const;

  /// Refuses a dataset that needs a missing file or filter. The reader may outlive this object.
  [[nodiscard]] std::unique_ptr<ArrayReader> open(const std::string& path,
                                                  Unwritten unwritten = Unwritten::refused_when_read) const;
  /// The NeXus default signal, or else the only array. Otherwise refuses, and lists the candidates.
  [[nodiscard]] std::string default_dataset() const;

 private:
  std::string name_;
  std::unique_ptr<hdf5::Handle> file_;
};

/// For messages: the first few datasets, with their shapes.
std::string list_datasets(const std::vector<Hdf5Dataset>& datasets);

/// One contiguous dataset that keeps all of `spec`. If `dataset` is empty it is /data, or in a .nxs file the
/// default signal /entry/data/data.
WritePlan plan_hdf5(const std::filesystem::path& path, const ArraySpec& spec, const std::string& dataset);

}  // namespace kiln::formats
