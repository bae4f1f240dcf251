#pragma once

#include <cstdint>
#include <filesystem>
#include <kiln/task.hpp>
#include <map>
#include <optional>
#include <string_view>
#include <vector>

namespace kiln::tomo {

/// How each slice converged. Slices are kept apart until the end, and then added up in their order, so the
/// totals are the same however the slabs were dealt out.
class History {
 public:
  struct Notes {
    std::int64_t repaired_samples;
    std::int64_t margin;
  };

  /// `squares` are those of the data, and then of each residual. A row that comes twice counts once.
  void record(std::int64_t row, Notes notes, std::vector<double> squares);
  [[nodiscard]] State save() const;
  void restore(const State& state);
  /// Reports the step's values, and draws the plot if there is a path.
  void publish(Context& context, std::string_view algorithm,
               const std::optional<std::filesystem::path>& plot) const;

 private:
  struct Entry {
    Notes notes;
    std::vector<double> squares;
  };

  [[nodiscard]] std::vector<double> relative_residuals() const;

  std::map<std::int64_t, Entry> rows_;
};

}  // namespace kiln::tomo
