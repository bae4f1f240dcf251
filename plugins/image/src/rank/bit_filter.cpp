#include "rank/bit_filter.hpp"

#include <algorithm>
#include <kiln/sizes.hpp>
#include <limits>

namespace kiln::image::ranks {
namespace {

using ::image::ranks::Bundle;
using ::image::ranks::mask_word_bits;
using ::image::ranks::RowOffsets;

constexpr std::int64_t max_bits_width = 257;
/// A box with more rows is faster axis by axis.
constexpr std::int64_t max_bits_box_rows = 400;
/// After the padded copy: a thread reads all its words, also those past the end of a row.
constexpr std::int64_t spare_words = 16;
/// What a thread loads at once.
constexpr std::int64_t aligned_words = 4;

std::int64_t extra_words(const Sizes& window) { return ceil_div(window[last_axis] - 1, mask_word_bits); }

Sizes in_words(Sizes sizes) {
  sizes[last_axis] = ceil_div(sizes[last_axis], mask_word_bits);
  return sizes;
}

Sizes padded_words(const Sizes& results, const Sizes& window) {
  Sizes sizes = with_windows(in_words(results), {window[0], window[1], window[2], extra_words(window) + 1});
  sizes[last_axis] = ceil_div(sizes[last_axis], aligned_words) * aligned_words;
  return sizes;
}

/// No two bundles have one length, and each may leave its last offsets unfilled.
std::size_t most_row_offsets(const Sizes& window, std::size_t runs) {
  return runs / RowOffsets::count + window[last_axis];
}

}  // namespace

bool BitFilter::suits(const Footprint& footprint, const Sizes& shape) {
  const Sizes& window = footprint.window;
  const Sizes strides = strides_of(padded_words(shape, window));
  double span = 0;
  for (int axis = 0; axis < last_axis; ++axis) span += (window[axis] - 1.0) * strides[axis];
  return window[last_axis] <= max_bits_width && span < std::numeric_limits<int>::max() &&
         (!footprint.is_box() || product(window) / window[last_axis] <= max_bits_box_rows);
}

void BitFilter::declare_jobs(Step& step, JobRequest request, const Sizes& window) {
  step.use("rank_bits_unpack", request);
  request.constants.emplace_back("GAP", 1);
  step.use("rank_bits_pack", request);
  request.constants.emplace_back("EXTRA_WORDS", extra_words(window));
  step.use("rank_bits_erode", request);
}

std::size_t BitFilter::scratch_bytes(const Sizes& window, std::size_t runs, const Sizes& results) {
  return buffer_bytes<std::uint32_t>(product(padded_words(results, window)) + spare_words) +
         buffer_bytes<std::uint32_t>(product(in_words(results))) + buffer_bytes<Bundle>(window[last_axis]) +
         buffer_bytes<RowOffsets>(most_row_offsets(window, runs));
}

BitFilter::BitFilter(Context& context, const Sizes& window, const std::vector<Run>& runs,
                     const Sizes& results)
    : context_(context),
      window_(window),
      runs_(runs),
      words_(
          context.allocate((product(padded_words(results, window)) + spare_words) * sizeof(std::uint32_t))),
      eroded_(context.allocate(product(in_words(results)) * sizeof(std::uint32_t))),
      bundles_(context.allocate(window[last_axis] * sizeof(Bundle))),
      offsets_(context.allocate(most_row_offsets(window, runs.size()) * sizeof(RowOffsets))) {}

void BitFilter::upload_rows(const Sizes& strides) {
  std::vector<Bundle> bundles;
  std::vector<int> offsets;
  for (auto run = runs_.begin(); run != runs_.end();) {
    const Run& first = *run;
    for (; run != runs_.end() && run->length == first.length; ++run) {
      offsets.push_back(static_cast<int>(run->start[0] * strides[0] + run->start[1] * strides[1] +
                                         run->start[2] * strides[2]));
    }
    // Taking a row twice changes nothing.
    while (offsets.size() % RowOffsets::count != 0) offsets.push_back(offsets.back());
    bundles.push_back(
        {first.start[last_axis], first.length, static_cast<int>(offsets.size() / RowOffsets::count)});
  }
  context_.upload(bundles_.data(), bundles.data(), bundles.size() * sizeof(Bundle));
  context_.upload(offsets_.data(), offsets.data(), offsets.size() * sizeof(int));
  bundle_count_ = static_cast<int>(bundles.size());
  strides_ = strides;
}

void BitFilter::run(std::vector<NamedArgument> padding, const Rule& rule, void* results,
                    const Sizes& counts) {
  const Sizes words = padded_words(counts, window_);
  if (strides_ != strides_of(words)) upload_rows(strides_of(words));
  padding.insert(
      padding.end(),
      {{"words", words_}, {"row_words", words[last_axis]}, {"row_count", product(words) / words[last_axis]}});
  context_.launch("rank_bits_pack", padding);

  ::image::ranks::Padded padded{};
  std::ranges::copy(in_words(counts), padded.counts);
  std::ranges::copy(strides_, padded.strides);
  context_.launch("rank_bits_erode", {{"words", words_},
                                      {"eroded", eroded_},
                                      {"padded", padded},
                                      {"bundles", bundles_},
                                      {"bundle_count", bundle_count_},
                                      {"offsets", offsets_},
                                      {"row_words", in_words(counts)[last_axis]},
                                      {"row_count", product(counts) / counts[last_axis]}});
  context_.launch("rank_bits_unpack", {{"eroded", eroded_},
                                       {"results", results},
                                       {"count", product(counts)},
                                       {"columns", counts[last_axis]},
                                       {"rule", rule}});
}

}  // namespace kiln::image::ranks
