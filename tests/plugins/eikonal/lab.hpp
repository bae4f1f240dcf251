#pragma once

#include <fmt/ranges.h>

#include "marching.hpp"
#include "support/pipelines.hpp"

namespace kiln::test::eikonal {

/// Runs the plugin's steps on volumes.
class Lab : public DeviceTest {
 protected:
  /// Writes NAME.npy, and has later runs read it as the step NAME.
  void give(const std::string& name, const Volume& volume, DType dtype = DType::float32);
  /// Runs these steps after the readers, and returns the last one's first output.
  Volume run(const std::vector<std::string>& steps);
  /// eikonal.travel_time, as the step `solve`, with these keys.
  Volume solve(const Volume& speed, const std::string& keys, DType dtype = DType::float32);
  /// Runs configs/NAME.yaml. A value that starts with `@` names a file in the folder.
  void run_shipped(const std::string& name, std::map<std::string, std::string> variables);

  [[nodiscard]] Volume load(const std::string& name) const;
  /// The rows of a table that tabs separate.
  [[nodiscard]] std::vector<std::vector<std::string>> load_table(const std::string& name) const;
  [[nodiscard]] bool is_gpu() const { return device(GetParam()).target().is_cuda(); }

  RunSettings settings{GetParam()};
  Report report;

 private:
  std::map<std::string, std::string> readers_;
};

Volume load_volume(const std::filesystem::path& path);

template <class Number>
std::string list(const std::vector<Number>& numbers) {
  return fmt::format("[{}]", fmt::join(numbers, ", "));
}

// NOLINTBEGIN(bugprone-macro-parentheses): the argument names a type.
#define EIKONAL_SUITE(Suite)                                                    \
  using Suite = Lab;                                                            \
  INSTANTIATE_TEST_SUITE_P(On, Suite, testing::ValuesIn(kiln::test::devices()), \
                           [](const auto& case_info) { return case_info.param; })
// NOLINTEND(bugprone-macro-parentheses)

}  // namespace kiln::test::eikonal
