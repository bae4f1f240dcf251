#include "iterative/sweeper.hpp"

#include <kiln/sizes.hpp>

namespace kiln::tomo {
namespace {

using ::tomo::blocks_per_slice;

constexpr std::int64_t most_totals = 5;

}  // namespace

std::size_t Sweeper::scratch_bytes(std::int64_t max_slices) {
  return buffer_bytes<double>(max_slices * blocks_per_slice * most_totals) + buffer_bytes<float>(max_slices);
}

Sweeper::Sweeper(Context& context, std::int64_t max_slices)
    : context_(context),
      totals_(context.allocate(max_slices * blocks_per_slice * most_totals * sizeof(double))),
      factors_(context.allocate(max_slices * sizeof(float))) {}

void Sweeper::run(std::string_view job, const Extent& extent, std::vector<NamedArgument> arguments,
                  float* peaks) {
  if (peaks != nullptr) context_.fill(peaks, 0, extent.slices * sizeof(float));
  arguments.push_back({"sweep", ::tomo::Sweep{totals_.as<double>(), peaks, extent.lines, extent.columns}});
  arguments.push_back({"blocks", blocks_per_slice});
  arguments.push_back({"slices", extent.slices});
  context_.launch(job, arguments);
  slices_ = extent.slices;
}

std::vector<std::vector<double>> Sweeper::totals(int count) {
  std::vector<double> parts(slices_ * blocks_per_slice * count);
  context_.download(parts.data(), totals_.data(), parts.size() * sizeof(double));
  std::vector sums(count, std::vector<double>(slices_));
  for (std::int64_t block = 0; block < slices_ * blocks_per_slice; ++block) {
    for (int i = 0; i < count; ++i) sums[i][block / blocks_per_slice] += parts[block * count + i];
  }
  return sums;
}

NamedArgument Sweeper::factors(const std::vector<double>& values) {
  const std::vector<float> rounded(values.begin(), values.end());
  context_.upload(factors_.data(), rounded.data(), rounded.size() * sizeof(float));
  return {"factors", factors_};
}

}  // namespace kiln::tomo
