// Files of streamlines. Whatever a format stores, points are float32 triples in RAS+ millimetres here.
#pragma once

#include <cstdint>
#include <filesystem>
#include <kiln/state.hpp>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "common/grid.hpp"
#include "formats/binary_file.hpp"

namespace kiln::tract {

enum class TractogramFormat { trk, tck, trx };

/// By the ending, in any letter case.
std::optional<TractogramFormat> tractogram_format(const std::filesystem::path& path);

class TractogramWriter {
 public:
  virtual ~TractogramWriter() = default;
  virtual void append(const RaggedView& streamlines) = 0;
  /// What has been appended so far.
  [[nodiscard]] virtual State save() const = 0;
  /// Goes on from there, whatever else has reached the file since, even from `close`.
  virtual void restore(const State& state) = 0;
  /// The file is complete only once this has returned.
  virtual void close() = 0;
};

std::unique_ptr<TractogramWriter> create_trk(const formats::Destination& destination, const Grid& grid);
std::unique_ptr<TractogramWriter> create_tck(const formats::Destination& destination);
std::unique_ptr<TractogramWriter> create_trx(const formats::Destination& destination, const Grid& grid);

struct TractogramHeader {
  std::optional<Grid> grid = {};
  std::optional<std::int64_t> streamlines = {};  ///< Where the file says how many it has.
  std::int64_t most_points = 0;                  ///< In the whole file.
  bool has_extra_data = false;                   ///< Values or groups beside the points, which are not read.
};

/// Making one reads only the header.
class TractogramReader {
 public:
  virtual ~TractogramReader() = default;
  [[nodiscard]] virtual TractogramHeader header() const = 0;
  /// Appends the next streamline's coordinates, if there is one. Refuses any that is not finite, and a file
  /// that ends with another number of streamlines than its header gives.
  bool read_next(std::vector<float>& coordinates);
  [[nodiscard]] std::int64_t streamlines_read() const { return streamlines_read_; }
  [[nodiscard]] const std::string& name() const { return name_; }

 protected:
  explicit TractogramReader(std::string name) : name_(std::move(name)) {}

 private:
  virtual bool decode_next(std::vector<float>& coordinates) = 0;

  std::string name_;
  std::int64_t streamlines_read_ = 0;
};

/// `reference` places a file whose header has no affine.
std::unique_ptr<TractogramReader> open_trk(const std::filesystem::path& path,
                                           const std::optional<Grid>& reference);
std::unique_ptr<TractogramReader> open_tck(const std::filesystem::path& path);
/// An archive or a folder.
std::unique_ptr<TractogramReader> open_trx(const std::filesystem::path& path);
/// Whichever of those the name calls for.
std::unique_ptr<TractogramReader> open_tractogram(const std::filesystem::path& path,
                                                  const std::optional<Grid>& reference);

/// Refuses a grid from the header of `file` that is empty or has no proper affine.
Grid checked_grid(const Grid& grid, const std::string& file);

}  // namespace kiln::tract
