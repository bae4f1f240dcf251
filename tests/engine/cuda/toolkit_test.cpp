#include "device/cuda/toolkit.hpp"

#include "engine/jit/workshop.hpp"

namespace kiln::test {
namespace {

TEST(Toolkit, HasTheVersionOfTheChosenNvrtc) {
  const TempFolder folder;
  for (const int major : {12, 13}) {
    const auto link = folder / fmt::format("nvrtc{}.so", major);
    std::filesystem::create_symlink(folder.write(fmt::format("libnvrtc.so.{}.0.88", major), ""), link);
    const ScopedVariable chosen("KILN_NVRTC", link);
    EXPECT_EQ(cuda::toolkit_major_version(), major);
  }
}

}  // namespace
}  // namespace kiln::test
