#include <sched.h>
#include <sys/mount.h>

#include <thread>

#include "formats/files/arrays.hpp"

namespace kiln::test::full_disk {
namespace {

using testing::AllOf;
using testing::HasSubstr;

constexpr std::array outputs = {"result.npy", "result.raw", "result.h5",     "result.tif",
                                "result",     "result.nii", "result.nii.gz", "result.png"};

/// Runs `action` with a tmpfs of this size on `folder`, which no other thread sees. False if that is not
/// allowed.
bool on_small_disk(const TempFolder& folder, std::size_t bytes, const std::function<void()>& action) {
  bool is_mounted = false;
  std::thread([&] {
    is_mounted =
        unshare(CLONE_NEWNS) == 0 && mount(nullptr, "/", nullptr, MS_REC | MS_PRIVATE, nullptr) == 0 &&
        mount("tmpfs", folder.path().c_str(), "tmpfs", 0, fmt::format("size={}", bytes).c_str()) == 0;
    if (is_mounted) {
      EXPECT_NO_THROW(action());
    }
  }).join();
  return is_mounted;
}

void write_whole(const std::string& name, const std::filesystem::path& staged, HostArray& array) {
  const auto writer =
      formats::plan_array_output(name, ArraySpec::of(array.dtype, array.shape)).create(staged);
  writer->write({array.bytes.data(), array.dtype, array.shape, Shape(array.shape.size(), 0)});
  writer->close();
}

TEST(FullDisk, ALimitOnTheSizeOfFilesIsReportedUnderTheUsersName) {
  for (const std::string name : outputs) {
    for (const std::size_t room : {10, 9000}) {
      EXPECT_THAT(full_disk_error(name, random_array(DType::uint16, {2, 200, 100}), room),
                  AllOf(HasSubstr("cannot write " + name), HasSubstr("File too large")));
    }
  }
}

TEST(FullDisk, IsReportedUnderTheUsersName) {
  const TempFolder folder;
  HostArray array = random_array(DType::uint16, {1, 1500, 1001});
  // Full at once, in the first huge page, and after it.
  for (const std::size_t room : {4096, 1 << 20, 5 << 19}) {
    const bool has_run = on_small_disk(folder, room, [&] {
      folder.write("other", "takes a page");
      for (const std::string name : outputs) {
        EXPECT_THAT(error_of([&] { write_whole(name, folder / "staged", array); }, Status::failure),
                    AllOf(HasSubstr("cannot write " + name), HasSubstr("No space left")));
        std::filesystem::remove_all(folder / "staged");
      }
    });
    if (!has_run) GTEST_SKIP() << "mounting is not allowed";
  }
}

TEST(FullDisk, AFileThatJustFitsIsWritten) {
  const TempFolder folder;
  HostArray array = random_array(DType::uint16, {3, 700, 1001});
  const bool has_run = on_small_disk(folder, array.bytes.size(), [&] {
    write_whole("result.raw", folder / "staged", array);
    EXPECT_TRUE(content_of(folder / "staged") == array.bytes);
  });
  if (!has_run) GTEST_SKIP() << "mounting is not allowed";
}

}  // namespace
}  // namespace kiln::test::full_disk
