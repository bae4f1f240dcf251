#include "label/chunk_labeller.hpp"

#include <algorithm>
#include <bit>
#include <kiln/error.hpp>
#include <kiln/sizes.hpp>
#include <numeric>

namespace kiln::image::label {
namespace {

// The kernels number a chunk's bits with an int.
constexpr std::int64_t most_chunk_words = (std::int64_t{1} << 26) - 1;
constexpr std::int64_t usual_chunk_words = std::int64_t{1} << 24;

/// The elements of each buffer.
struct ChunkSizes {
  std::int64_t words;
  std::int64_t runs;
  std::int64_t sections;
  std::int64_t chapters;
  std::int64_t merges;

  ChunkSizes(const LabelSetup& setup, std::int64_t planes) : words(planes * setup.plane_words()) {
    const std::int64_t word_runs =
        ceil_div(std::min<std::int64_t>(setup.columns, word_bits), setup.by_value ? 1 : 2);
    runs = words * word_runs;
    sections = ceil_div(words, section_size);
    chapters = ceil_div(sections, section_size);
    merges = setup.plane_words() * word_runs;
  }
};

// Tiles are four words long, and as nearly square across that as the chunk allows.
TileShape tile_for(const Chunk& chunk) {
  const auto power_for = [](int size) { return static_cast<int>(std::bit_width(size - 1U)); };
  const int powers = power_for(tile_words);
  const int rows = power_for(chunk.rows);
  const int planes = power_for(chunk.planes);
  const int x = std::min(power_for(chunk.row_words), std::max(2, powers - rows - planes));
  const int y = std::min(rows, std::max((powers - x) / 2, powers - x - planes));
  return {x, y, powers - x - y};
}

}  // namespace

LabelSetup LabelSetup::of(Step& step) {
  const ArraySpec& image = step.input("image");
  const Shape shape = image.shape();
  const LabelSetup setup{.dtype = image.dtype,
                         .planes = shape[0],
                         .rows = image.rank() == 3 ? shape[1] : 1,
                         .columns = image.rank() > 1 ? shape.back() : 1,
                         .connectivity = static_cast<int>(step.param("connectivity").as_int()),
                         .by_value = step.param("by_value").as_bool()};
  if (2 * setup.plane_words() > most_chunk_words)
    refuse("a plane of {} is too large to label; put the longest axis first", image.to_string());

  const auto typed = [&](DType dtype) {
    return JobRequest{.constants = {{"IMAGE_T", kernel_type_of(dtype)}, {"BY_VALUE", setup.by_value}}};
  };
  step.use("pack", typed(image.dtype));
  // Unless they compare values, one variant serves all types.
  for (const char* job : {"join_tiles", "join_borders"})
    step.use(job, typed(setup.by_value ? image.dtype : DType::boolean));
  for (const char* job : {"find_roots", "sum_sections", "number", "paint"}) step.use(job);
  return setup;
}

std::int64_t LabelSetup::chunk_planes(std::int64_t slab_planes) const {
  return std::max<std::int64_t>(
      std::min(slab_planes, usual_chunk_words / std::max<std::int64_t>(plane_words(), 1)), 1);
}

std::size_t ChunkLabeller::scratch_bytes(const LabelSetup& setup, std::int64_t most_planes) {
  const ChunkSizes sizes(setup, most_planes + 1);
  return buffer_bytes<Word>(sizes.words) + buffer_bytes<unsigned>(sizes.runs) +
         buffer_bytes<Roots>(sizes.words) + buffer_bytes<unsigned>(sizes.sections) +
         buffer_bytes<unsigned>(1 + sizes.chapters) + buffer_bytes<Merge>(sizes.merges);
}

ChunkLabeller::ChunkLabeller(Context& context, const LabelSetup& setup, std::int64_t most_planes)
    : context_(context), setup_(setup) {
  const ChunkSizes sizes(setup, most_planes + 1);
  words_ = context.allocate(sizes.words * sizeof(Word));
  parents_ = context.allocate(sizes.runs * sizeof(unsigned));
  roots_ = context.allocate(sizes.words * sizeof(Roots));
  sections_ = context.allocate(sizes.sections * sizeof(unsigned));
  counts_ = context.allocate((1 + sizes.chapters) * sizeof(unsigned));
  merges_ = context.allocate(sizes.merges * sizeof(Merge));
}

ChunkLabeller::Found ChunkLabeller::label(const std::byte* image, std::int64_t planes,
                                          const std::int32_t* known_labels, std::int64_t used,
                                          std::int32_t* labels) {
  const int known_planes = known_labels != nullptr ? 1 : 0;
  const ChunkSizes sizes(setup_, planes + known_planes);
  const Chunk chunk{.words = words_.as<Word>(),
                    .parents = parents_.as<unsigned>(),
                    .roots = roots_.as<Roots>(),
                    .sections = sections_.as<unsigned>(),
                    .chapters = counts_.as<unsigned>() + 1,
                    .planes = static_cast<int>(planes + known_planes),
                    .rows = static_cast<int>(setup_.rows),
                    .columns = static_cast<int>(setup_.columns),
                    .row_words = static_cast<int>(ceil_div(setup_.columns, word_bits)),
                    .all_words = static_cast<unsigned>(sizes.words),
                    .known_words = static_cast<unsigned>(known_planes * setup_.plane_words()),
                    .connectivity = setup_.connectivity};
  const TileShape tile = tile_for(chunk);
  const std::vector<NamedArgument> arguments = {
      {"image", image - known_planes * setup_.plane_size() * size_of(setup_.dtype)},
      {"chunk", chunk},
      {"tile", tile},
      {"tiles", ceil_div(chunk.row_words, 1 << tile.x) * ceil_div(chunk.rows, 1 << tile.y) *
                    ceil_div(chunk.planes, 1 << tile.z)},
      {"words", sizes.words},
      {"new_words", sizes.words - chunk.known_words},
      {"sections", sizes.sections},
      {"chapters", sizes.chapters},
      {"known_labels", known_labels},
      {"used", used},
      {"merges", merges_},
      {"merge_count", counts_},
      {"labels", labels}};
  context_.fill(counts_.data(), 0, counts_.bytes());
  for (const char* job :
       {"pack", "join_tiles", "join_borders", "find_roots", "sum_sections", "number", "paint"})
    context_.launch(job, arguments);

  std::vector<unsigned> counts(1 + sizes.chapters);
  context_.download(counts.data(), counts_.data(), counts.size() * sizeof(unsigned));
  Found found{std::accumulate(counts.begin() + 1, counts.end(), std::int64_t{0}),
              std::vector<Merge>(counts[0])};
  if (counts[0] > 0) context_.download(found.merges.data(), merges_.data(), counts[0] * sizeof(Merge));
  return found;
}

}  // namespace kiln::image::label
