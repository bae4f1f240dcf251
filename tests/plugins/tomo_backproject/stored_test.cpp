#include "plugins/tomo/stored_values.hpp"

namespace kiln::test {
namespace {

TEST(StoredTomography, ASolverResumes) {
  expect_stored_progress_resumes(
      {.name = "tomo_solving", .stops = {2, 5}, .compare = expect_same_output_and_values});
}

TEST(StoredTomography, LevelsResume) {
  expect_stored_progress_resumes(
      {.name = "tomo_levels", .stops = {2}, .compare = expect_same_output_and_values});
}

}  // namespace
}  // namespace kiln::test
