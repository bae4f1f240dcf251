// The singular value decomposition of the phenotyped lines' markers, centred among them: X = U D V'.
#pragma once

#include "regression/panel.hpp"

namespace kiln::genetics {

class Design {
 public:
  static void declare(Step& step);
  static std::size_t scratch_bytes(const Panel& panel);

  Design(Context& context, const Panel& panel);

  /// The singular values that are not zero.
  [[nodiscard]] const std::vector<double>& lengths() const { return lengths_; }
  /// U', with padded rows.
  [[nodiscard]] const std::vector<double>& directions() const { return directions_; }
  /// U' times a value for each phenotyped line.
  [[nodiscard]] std::vector<double> project(const std::vector<double>& values) const;
  /// V times a value for each direction.
  [[nodiscard]] std::vector<double> marker_effects(const std::vector<double>& coordinates) const;

 private:
  Buffer upload_markers(Context& context, bool by_marker) const;

  const Panel& panel_;
  std::int64_t lines_;
  std::int64_t markers_;
  std::vector<double> means_;
  std::vector<double> lengths_;
  std::vector<double> directions_;
};

}  // namespace kiln::genetics
