#pragma once

#include <kiln/plan.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "kernels/records.cuh"

namespace kiln::eikonal {

using namespace ::eikonal;

/// One number for each of the array's axes.
using Position = std::vector<double>;

/// The nodes of a 2-D or 3-D array, and how kernels see them: without the axes of length 1.
class Domain {
 public:
  /// Of a solver's input, with the step's `spacing` and `origin` where it has them.
  static Domain of_input(const Step& step, std::string_view port);
  /// Of a solver's result: one field, or a batch along a first axis called `source`.
  static Domain of_fields(const ArraySpec& times);
  /// Axes without a spacing get 1.
  explicit Domain(ArraySpec spec);

  [[nodiscard]] int rank() const { return spec_.rank(); }
  [[nodiscard]] const Axis& axis(int index) const { return spec_.axes.at(index); }
  [[nodiscard]] double spacing(int index) const { return axis(index).spacing.value_or(1); }
  /// An array on these nodes.
  [[nodiscard]] ArraySpec array(DType dtype) const;

  [[nodiscard]] const Grid& grid() const { return grid_; }
  /// 2 or 3: of the kernels' stencil.
  [[nodiscard]] int dimensions() const { return grid_.size[1] > 1 ? 3 : 2; }
  [[nodiscard]] bool has_cubic_cells() const;
  /// The kernels' axis for one of the array's, or -1 if its length is 1.
  [[nodiscard]] int slot(int index) const { return slots_.at(index); }

  /// `index` must lie on the grid.
  [[nodiscard]] Point point_at(const Position& index) const;
  /// "[2, 0, 7]", for messages.
  [[nodiscard]] std::string describe_node(unsigned long long offset) const;
  /// Refuses an input of another shape, or one that lies elsewhere in the world.
  void require_same_nodes(const Step& step, std::string_view port) const;

 private:
  void place_at(const Position& origin);

  ArraySpec spec_;
  std::vector<int> slots_;
  Grid grid_{};
};

/// Whether the first axis numbers fields.
bool is_batch(const ArraySpec& times);

}  // namespace kiln::eikonal
