#include "read/gradient_files.hpp"

#include <kiln/error.hpp>
#include <kiln/text.hpp>

#include "formats/number_table.hpp"

namespace kiln::tract {
namespace gradient_files {
namespace {

namespace fs = std::filesystem;

/// A file of `width` numbers for each volume, in rows or in columns.
class Entries {
 public:
  /// A square table has a row for each volume only if `in_rows_if_square`.
  Entries(const fs::path& path, int width, bool in_rows_if_square)
      : table_(formats::read_number_table(path, formats::NotANumber::allowed)),
        in_rows_(table_.columns == width && (table_.rows != width || in_rows_if_square)) {
    if (!in_rows_ && table_.rows != width) {
      refuse("{} has {} rows of {} numbers, but should have {} rows or {} columns", path.string(),
             table_.rows, table_.columns, width, width);
    }
  }

  [[nodiscard]] std::int64_t count() const { return in_rows_ ? table_.rows : table_.columns; }
  [[nodiscard]] double at(std::int64_t volume, int part) const {
    return table_.values[in_rows_ ? volume * table_.columns + part : part * table_.columns + volume];
  }
  [[nodiscard]] Vector vector(std::int64_t volume) const {
    return {at(volume, 0), at(volume, 1), at(volume, 2)};
  }

 private:
  formats::NumberTable table_;
  bool in_rows_;
};

/// The parameter's file, or else the one that BIDS and dcm2niix put beside the scan.
fs::path given_or_beside(const Step& step, std::string_view name, std::string_view ending) {
  if (!step.param(name).is_null()) return step.path(name);
  fs::path path = step.path("path");
  if (to_lower(path.extension().string()) == ".gz") path.replace_extension();
  std::error_code ignored;
  if (!fs::exists(path.replace_extension(ending), ignored)) {
    refuse("{} needs its gradients, and there is no {}; set `bvals` and `bvecs`, or `gradients`",
           step.path("path").string(), path.filename().string());
  }
  return path;
}

ListedGradients read_fsl(const fs::path& bvals, const fs::path& bvecs, const Grid& grid) {
  ListedGradients listed{formats::read_number_list(bvals), {}, bvals.string(), bvecs.string()};
  const Entries entries(bvecs, 3, false);
  for (std::int64_t volume = 0; volume < entries.count(); ++volume) {
    // FSL sees every image as left-handed, by reversing x where it is not.
    listed.vectors.push_back(entries.vector(volume));
    if (grid.to_world.determinant() > 0) listed.vectors.back()[0] *= -1;
  }
  return listed;
}

ListedGradients read_mrtrix(const fs::path& path, const Grid& grid) {
  ListedGradients listed{{}, {}, path.string(), path.string()};
  const Entries entries(path, 4, true);
  const Affine to_voxel_axes = grid.orientation().inverse();
  for (std::int64_t volume = 0; volume < entries.count(); ++volume) {
    listed.vectors.push_back(to_voxel_axes(entries.vector(volume)));
    listed.b_values.push_back(entries.at(volume, 3));
  }
  return listed;
}

ListedGradients read_either(const Step& step, const Grid& grid) {
  if (step.param("gradients").is_null()) {
    const fs::path bvals = given_or_beside(step, "bvals", ".bval");
    return read_fsl(bvals, given_or_beside(step, "bvecs", ".bvec"), grid);
  }
  if (!step.param("bvals").is_null() || !step.param("bvecs").is_null()) {
    step.refuse_param("gradients", "give either this, or `bvals` and `bvecs`");
  }
  return read_mrtrix(step.path("gradients"), grid);
}

}  // namespace
}  // namespace gradient_files

ListedGradients read_gradient_files(const Step& step, const Grid& grid, std::int64_t volumes) {
  ListedGradients listed = gradient_files::read_either(step, grid);
  const auto check_count = [&](const std::string& file, std::int64_t count, const char* what) {
    if (count == volumes) return;
    refuse("{} has {} {}, but {} has {} volumes", file, count, what, step.path("path").string(), volumes);
  };
  check_count(listed.b_value_file, std::ssize(listed.b_values), "b-values");
  check_count(listed.vector_file, std::ssize(listed.vectors), "directions");
  return listed;
}

}  // namespace kiln::tract
