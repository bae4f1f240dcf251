#include "device/choice.hpp"
#include "device/cuda/cuda_device.hpp"
#include "device/device.hpp"
#include "support/fixtures.hpp"

namespace kiln::test {
namespace {

using ::testing::HasSubstr;
using ::testing::StartsWith;

TEST(Target, ReadsWhatItWrites) {
  for (const char* text : {"cpu", "sm_75", "sm_90", "sm_90a", "sm_120"}) {
    EXPECT_EQ(Target::parse(text).value_or(Target{Target::Backend::cuda}).to_string(), text);
  }
  EXPECT_EQ(Target::parse("sm_90a"), (Target{Target::Backend::cuda, 90, true}));
}

TEST(Target, RejectsOtherSpellings) {
  for (const char* text : {"", "sm_", "sm_a", "sm_9", "sm_090", "sm_+90", "sm_-90", "sm_80a", "sm_90b",
                           "sm_90aa", "sm_1000", "SM_90", "90", "sm_90 ", "cuda"}) {
    EXPECT_EQ(Target::parse(text), std::nullopt) << text;
  }
}

TEST(OpenDevice, RefusesMalformedRequests) {
  for (const char* request :
       {"", "gpu", "cuda:", "cuda:-1", "cuda:+0", "cuda:x", "cuda:4294967296", "cpu:0"}) {
    EXPECT_THAT(error_of([&] { open_device(request); }), HasSubstr("auto, cpu, cuda or cuda:N")) << request;
  }
}

TEST(OpenDevice, GivesNoReasonForANamedDevice) {
  const auto [device, reason] = open_device("cpu");
  EXPECT_EQ(device->id(), "cpu");
  EXPECT_EQ(reason, "");
}

TEST(OpenDevice, FailsOnAGpuThatIsNotThere) {
  EXPECT_THAT(error_of([] { open_device("cuda:999"); }, Status::failure),
              StartsWith("cannot use the device 'cuda:999': "));
}

TEST(OpenDevice, AutoTakesTheCpuOnlyForTheCauseThatStopsCuda) {
  const auto [device, reason] = open_device("auto");
  EXPECT_NE(reason, "");
  if (device->target().is_cuda()) {
    EXPECT_EQ(device->id(), "cuda:0");
  } else {
    EXPECT_THAT(error_of([] { open_device("cuda"); }, Status::failure), HasSubstr(reason));
  }
}

TEST(DeviceList, NamesEachEntryInFull) {
  using ::testing::ElementsAre;
  EXPECT_THAT(split_device_list("cuda:0,12,cuda:0"), ElementsAre("cuda:0", "cuda:12", "cuda:0"));
  EXPECT_THAT(split_device_list("auto"), ElementsAre("auto"));
}

TEST(DeviceList, RanksOfANodeTakeItsEntriesInTurn) {
  EXPECT_EQ(open_device_of_rank("cpu,cuda:999", 2).device->id(), "cpu");
  EXPECT_THAT(error_of([] { open_device_of_rank("cpu,cuda:999", 3); }, Status::failure),
              HasSubstr("'cuda:999'"));
}

TEST(DescribeCuda, SaysSomethingOnAnyMachine) { EXPECT_THAT(describe_cuda().at(0), StartsWith("CUDA")); }

}  // namespace
}  // namespace kiln::test
