#include "common/prefix_sum.hpp"

#include <algorithm>
#include <kiln/sizes.hpp>

namespace kiln::tract {
namespace {

constexpr std::int64_t least_summed_part = 256;

/// Each part adds up the sums of all earlier ones, so there must not be many.
std::int64_t summed_parts(std::int64_t most) {
  return std::clamp<std::int64_t>(ceil_div(most, least_summed_part), 64, 1024);
}

}  // namespace

void PrefixSum::use(Step& step) { step.use("prefix_sum"); }

std::size_t PrefixSum::scratch_bytes(std::int64_t most) {
  return buffer_bytes<std::int64_t>(summed_parts(most));
}

PrefixSum::PrefixSum(Context& context, std::int64_t most)
    : context_(context), parts_(summed_parts(most)), part_sums_(context.allocate(scratch_bytes(most))) {}

std::int64_t PrefixSum::operator()(const std::int32_t* counts, std::int64_t count, std::int64_t* offsets) {
  if (count == 0) {
    context_.fill(offsets, 0, sizeof(*offsets));
    return 0;
  }
  const std::int64_t part_size = round_up(ceil_div(count, parts_), least_summed_part);
  for (const int scan : {0, 1}) {
    context_.launch("prefix_sum", {{"counts", counts},
                                   {"count", count},
                                   {"part_size", part_size},
                                   {"part_sums", part_sums_},
                                   {"offsets", offsets},
                                   {"scan", scan}});
  }
  return context_.download<std::int64_t>(offsets + count);
}

}  // namespace kiln::tract
