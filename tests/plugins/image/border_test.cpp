#include "../../../plugins/image/kernels/border.cuh"

#include <gtest/gtest.h>

#include <string>

namespace kiln::test::borders {
namespace {

using ::image::Border;

std::string extended(const std::string& letters, int by, Border border) {
  const int size = static_cast<int>(letters.size());
  std::string text;
  for (int index = -by; index < size + by; ++index) {
    const int within = ::image::index_within(index, size, border);
    text += within < 0 ? 'k' : letters.at(within);
  }
  return text;
}

TEST(Border, ExtendsAnAxisBeyondSeveralOfItsLengths) {
  EXPECT_EQ(extended("abc", 7, Border::reflect), "aabccbaabccbaabcc");
  EXPECT_EQ(extended("abc", 7, Border::mirror), "bcbabcbabcbabcbab");
  EXPECT_EQ(extended("abc", 7, Border::nearest), "aaaaaaaabcccccccc");
  EXPECT_EQ(extended("abc", 7, Border::wrap), "cabcabcabcabcabca");
  EXPECT_EQ(extended("abc", 2, Border::constant), "kkabckk");
  EXPECT_EQ(extended("a", 2, Border::mirror), "aaaaa");
}

}  // namespace
}  // namespace kiln::test::borders
