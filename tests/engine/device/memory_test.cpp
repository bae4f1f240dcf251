#include "device/device.hpp"
#include "support/fixtures.hpp"

namespace kiln::test {
namespace {

using ::testing::HasSubstr;

class FakeDevice final : public Device {
 public:
  [[nodiscard]] Target target() const override { return {}; }
  [[nodiscard]] std::string id() const override { return "fake"; }
  [[nodiscard]] std::string name() const override { return "fake"; }
  [[nodiscard]] std::size_t free_bytes() const override { return 5000; }
  [[nodiscard]] int processors() const override { return 1; }
  Buffer allocate_pinned(std::size_t) override { return {}; }
  std::unique_ptr<Stream> make_stream() override { return nullptr; }
  std::unique_ptr<Texture> make_texture(const TextureSpec&) override { return nullptr; }
  std::unique_ptr<Function> load(const Binary&, const std::string&) override { return nullptr; }

  std::weak_ptr<void> latest;

 private:
  Buffer allocate_unaccounted(std::size_t bytes) override {
    if (bytes > free_bytes()) throw Error(Status::out_of_memory, "the device is full");
    const auto memory = std::make_shared<char[]>(bytes);
    latest = memory;
    return {memory, bytes};
  }
};

TEST(DeviceMemory, IsCappedUntilTheLastCopyOfABufferGoes) {
  FakeDevice device;
  device.set_memory_limit(1000);
  Buffer first = device.allocate(600);
  EXPECT_EQ(first.data(), device.latest.lock().get());
  Buffer copy = first;
  first = {};
  EXPECT_THAT(error_of([&] { device.allocate(401); }, Status::out_of_memory),
              HasSubstr("600 B are in use and the limit is 1000 B"));
  copy = {};
  EXPECT_TRUE(device.latest.expired());
  EXPECT_EQ(device.allocate(1000).bytes(), 1000);
}

TEST(DeviceMemory, PeakStartsAgainWithTheLimit) {
  FakeDevice device;
  const Buffer kept = device.allocate(100);
  device.allocate(700);
  device.allocate(200);
  EXPECT_EQ(device.peak_bytes(), 800);
  device.set_memory_limit(50);
  EXPECT_EQ(device.peak_bytes(), 100);
  error_of([&] { device.allocate(1); }, Status::out_of_memory);
}

TEST(DeviceMemory, AFailedAllocationCountsForNothing) {
  FakeDevice device;
  device.set_memory_limit(6000);
  EXPECT_EQ(error_of([&] { device.allocate(5500); }, Status::out_of_memory), "the device is full");
  const Buffer buffer = device.allocate(4000);
  error_of([&] { device.allocate(SIZE_MAX); }, Status::out_of_memory);
  EXPECT_EQ(device.peak_bytes(), 4000);
}

}  // namespace
}  // namespace kiln::test
