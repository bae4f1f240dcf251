#include "call/keys.hpp"

#include <gtest/gtest.h>

#include <set>
#include <thread>

namespace kiln::test {
namespace {

// Threads that follow one another tend to get one id, while the first may still have work queued.
TEST(FftKey, IsNeverSharedByTwoThreads) {
  const FftSpec spec{.shape = {64}, .batch = 3};
  const auto own_key = [&] { return key_of(spec, stream_of_this_thread); };
  std::set<std::string> keys = {own_key(), own_key()};
  EXPECT_EQ(keys.size(), 1);
  for (int i = 0; i < 5; ++i) std::jthread([&] { keys.insert(own_key()); }).join();
  EXPECT_EQ(keys.size(), 6);
}

}  // namespace
}  // namespace kiln::test
