#include "plugins/tomo/stored_values.hpp"

namespace kiln::test {
namespace {

TEST(StoredMeasuring, ResumesInEachPass) {
  expect_stored_progress_resumes(
      {.name = "image_measuring", .stops = {2, 5, 8, 11}, .compare = expect_same_output_and_values});
}

}  // namespace
}  // namespace kiln::test
