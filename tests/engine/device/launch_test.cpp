#include "device/device.hpp"
#include "support/fixtures.hpp"

namespace kiln::test {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using Kind = Argument::Kind;

class FakeFunction final : public Function {
 public:
  [[nodiscard]] const std::string& name() const override { return name_; }
  [[nodiscard]] const std::vector<Parameter>& parameters() const override { return parameters_; }
  [[nodiscard]] Usage usage() const override { return {}; }

 private:
  std::string name_ = "blur";
  std::vector<Parameter> parameters_ = {
      {Kind::pointer, 8}, {Kind::integer, 4}, {Kind::real, 4}, {Kind::record, 8}};
};

class CountingStream final : public Stream {
 public:
  void upload(void*, const void*, std::size_t) override {}
  void download(void*, const void*, std::size_t) override {}
  void copy(void*, const void*, std::size_t) override {}
  void fill(void*, std::uint8_t, std::size_t) override {}
  std::unique_ptr<Fft> make_fft(const FftSpec&) override { return nullptr; }
  void synchronize() override {}
  Mark mark() override { return 0; }
  [[nodiscard]] double seconds_between(Mark, Mark) const override { return 0; }
  void clear_marks_from(Mark) override {}

  int launches = 0;

 private:
  void enqueue(const Function&, const LaunchShape&, std::span<const Argument>) override { ++launches; }
};

struct Launch : ::testing::Test {
  void launch(const LaunchShape& shape = {}) { stream.launch(FakeFunction(), shape, arguments); }
  std::string refusal(const LaunchShape& shape = {}) {
    std::string message = error_of([&] { launch(shape); });
    EXPECT_EQ(stream.launches, 0);
    return message;
  }

  CountingStream stream;
  std::vector<Argument> arguments = {nullptr, 3, 0.5F, std::array{1, 2}};
};

TEST_F(Launch, AcceptsTheLargestShapes) {
  launch({.grid = {2147483647, 65535, 65535}, .block = {1024, 1, 1}, .shared_bytes = 232448});
  launch({.block = {4, 4, 64}});
  EXPECT_EQ(stream.launches, 2);
}

TEST_F(Launch, SkipsAnEmptyGrid) {
  launch({.grid = {5, 0, 2}});
  EXPECT_EQ(stream.launches, 0);
}

TEST_F(Launch, RefusesAnotherNumberOfArgumentsEvenOnAnEmptyGrid) {
  arguments.pop_back();
  EXPECT_EQ(refusal({.grid = {0, 1, 1}}), "kernel blur takes 4 arguments, but was given 3");
}

TEST_F(Launch, RefusesAnotherKindOfTheSameSize) {
  arguments[2] = 1;
  EXPECT_EQ(
      refusal(),
      "kernel blur: argument 3 must be a floating-point number of 32 bits, but is an integer of 32 bits");
}

TEST_F(Launch, RefusesAnotherSizeOfTheSameKind) {
  arguments[3] = std::array{1, 2, 3};
  EXPECT_THAT(refusal(), AllOf(HasSubstr("argument 4"), HasSubstr("record of 12 bytes")));
  arguments[1] = std::int64_t{3};
  EXPECT_THAT(refusal(), AllOf(HasSubstr("argument 2"), HasSubstr("integer of 64 bits")));
}

TEST_F(Launch, RefusesShapesBeyondCudasLimits) {
  EXPECT_THAT(refusal({.grid = {2147483648, 1, 1}}), HasSubstr("kernel blur: grid x is 2147483648"));
  EXPECT_THAT(refusal({.grid = {1, 65536, 1}}), HasSubstr("grid y"));
  EXPECT_THAT(refusal({.grid = {0, 1, -1}}), HasSubstr("grid z"));
  EXPECT_THAT(refusal({.block = {0, 1, 1}}), HasSubstr("block x"));
  EXPECT_THAT(refusal({.block = {1, 1, 65}}), HasSubstr("block z"));
  EXPECT_THAT(refusal({.block = {32, 33, 1}}), HasSubstr("threads in a block is 1056"));
  EXPECT_THAT(refusal({.shared_bytes = -1}), HasSubstr("shared memory"));
  EXPECT_THAT(refusal({.shared_bytes = 232449}), HasSubstr("shared memory"));
}

}  // namespace
}  // namespace kiln::test
