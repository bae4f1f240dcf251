#include "plugins/genetics/helpers.hpp"

namespace kiln::test::genetics {
namespace {

TEST(StoredGenetics, DrawsResume) { expect_stored_progress_resumes({.name = "genetics_draws"}); }

TEST(StoredGenetics, ChainsResume) { expect_stored_progress_resumes({.name = "genetics_chains"}); }

TEST(StoredGenetics, RidgeResumes) {
  const auto compare = [](const std::filesystem::path& resumed, const std::filesystem::path& fresh) {
    EXPECT_LT(relative_l2(column_of(resumed, "g"), column_of(fresh, "g")), 1e-4);
  };
  expect_stored_progress_resumes({.name = "genetics_ridge", .compare = compare});
}

// The first stop is between two generations, and the second has the writers' states too.
TEST(StoredGenetics, SimulationResumes) {
  expect_stored_progress_resumes({.name = "genetics_simulate", .stops = {1, 5}});
}

}  // namespace
}  // namespace kiln::test::genetics
