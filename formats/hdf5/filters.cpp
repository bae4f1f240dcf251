#include "formats/hdf5/filters.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <new>

#include "formats/hdf5/lz4_check.hpp"
#include "formats/header_checks.hpp"
#include "formats/inflate.hpp"
#include "kiln/error.hpp"

namespace kiln::formats::hdf5 {
namespace {

ChunkBytes inflate_chunk(const ChunkBytes& stored, std::size_t limit) {
  limit = std::min(limit, stored.size * best_deflate_ratio);
  ChunkBytes plain(limit);
  const auto bytes = inflate_whole({stored.data.get(), stored.size}, {plain.data.get(), limit});
  if (!bytes) refuse("it is not valid gzip data");
  plain.size = *bytes;
  return plain;
}

template <std::size_t Element>
void interleave(const unsigned char* __restrict planes, unsigned char* __restrict elements,
                std::size_t count) {
  for (std::size_t i = 0; i < count; ++i) {
    for (std::size_t byte = 0; byte < Element; ++byte)
      elements[i * Element + byte] = planes[byte * count + i];
  }
}

/// Shuffling stores the first bytes of all elements, then the second bytes, and so on.
ChunkBytes unshuffle(const ChunkBytes& shuffled, std::size_t element) {
  constexpr std::array by_size = {interleave<1>, interleave<2>, interleave<4>, interleave<8>, interleave<16>};
  ChunkBytes plain(shuffled.size);
  const std::size_t count = plain.size / element;
  by_size.at(std::countr_zero(element))(shuffled.data.get(), plain.data.get(), count);
  std::copy_n(shuffled.data.get() + count * element, plain.size % element,
              plain.data.get() + count * element);
  return plain;
}

/// Two running sums of big-endian 16-bit words, modulo 65535, follow the content.
ChunkBytes strip_checksum(ChunkBytes chunk) {
  constexpr std::uint64_t modulus = 65535;
  constexpr std::size_t run_bytes = 1 << 20;
  if (chunk.size < 4) refuse("it lacks its checksum");
  chunk.size -= 4;
  const unsigned char* bytes = chunk.data.get();
  std::uint64_t sum = 0;
  std::uint64_t sum_of_sums = 0;
  for (std::size_t first = 0; first < chunk.size; first += run_bytes) {
    for (std::size_t i = first; i < std::min(first + run_bytes, chunk.size); i += 2) {
      sum += bytes[i] << 8 | (i + 1 < chunk.size ? bytes[i + 1] : 0);
      sum_of_sums += sum;
    }
    sum %= modulus;
    sum_of_sums %= modulus;
  }
  const unsigned char* stored = bytes + chunk.size;
  const auto matches = [&](int low, int high) {
    return (stored[low] | stored[high] << 8) % modulus == sum &&
           (stored[2 + low] | stored[2 + high] << 8) % modulus == sum_of_sums;
  };
  // Before its release 1.6.3 the library took the words in the other byte order.
  if (!matches(0, 1) && !matches(1, 0)) refuse("its checksum does not match");
  return chunk;
}

ChunkBytes apply_plugin(ChunkBytes chunk, const Filter& filter, std::size_t limit) {
  const Stored stored(chunk.data.get(), chunk.size);
  if ((filter.id == filter_id::lz4 && !is_sound_lz4(stored, limit)) ||
      (filter.id == filter_id::bitshuffle && !is_sound_bitshuffle(stored, limit, filter.settings))) {
    refuse("it is not valid {} data", filter_name(filter.id));
  }
  // Every core has a chunk of its own already. The setting holds for this thread alone.
  if (filter.plugin->set_openmp_threads != nullptr) filter.plugin->set_openmp_threads(1);
  std::size_t capacity = chunk.size;
  void* buffer = chunk.data.release();
  chunk.size = filter.plugin->apply(filter.flags | H5Z_FLAG_REVERSE, filter.settings.size(),
                                    filter.settings.data(), chunk.size, &capacity, &buffer);
  chunk.data.reset(static_cast<unsigned char*>(buffer));
  if (chunk.size == 0) refuse("the filter {} ({}) rejects it", filter.id, filter_name(filter.id));
  return chunk;
}

ChunkBytes undo(const Filter& filter, ChunkBytes chunk, std::size_t limit) {
  switch (filter.id) {
    case H5Z_FILTER_DEFLATE:
      return inflate_chunk(chunk, limit);
    case H5Z_FILTER_SHUFFLE:
      return unshuffle(chunk, filter.settings[0]);
    case H5Z_FILTER_FLETCHER32:
      return strip_checksum(std::move(chunk));
    default:
      return apply_plugin(std::move(chunk), filter, limit);
  }
}

bool can_undo(const Filter& filter) {
  // Other plugins may keep state between calls.
  constexpr std::array reentrant = {filter_id::bzip2, filter_id::lzf, filter_id::lz4, filter_id::bitshuffle,
                                    filter_id::zstandard};
  if (filter.id == H5Z_FILTER_SHUFFLE)
    return filter.settings.size() == 1 && std::has_single_bit(filter.settings[0]) && filter.settings[0] <= 16;
  return filter.id == H5Z_FILTER_DEFLATE || filter.id == H5Z_FILTER_FLETCHER32 ||
         (filter.plugin != nullptr && std::ranges::count(reentrant, filter.id) > 0);
}

}  // namespace

ChunkBytes::ChunkBytes(std::size_t bytes)
    : data(static_cast<unsigned char*>(std::malloc(std::max<std::size_t>(bytes, 1)))), size(bytes) {
  if (!data) throw std::bad_alloc();
}

std::optional<std::vector<Filter>> find_filters(hid_t properties) {
  constexpr std::size_t most_settings = 32;
  std::vector<Filter> filters;
  for (int i = 0; i < H5Pget_nfilters(properties); ++i) {
    Filter& filter = filters.emplace_back(Filter{.settings = std::vector<unsigned>(most_settings)});
    std::size_t count = most_settings;
    filter.id =
        H5Pget_filter2(properties, i, &filter.flags, &count, filter.settings.data(), 0, nullptr, nullptr);
    filter.plugin = find_filter_plugin(filter.id);
    if (count > most_settings) return std::nullopt;
    filter.settings.resize(count);
    if (!can_undo(filter)) return std::nullopt;
  }
  return filters;
}

ChunkBytes decode_chunk(ChunkBytes stored, const std::vector<Filter>& filters, std::uint32_t skipped,
                        std::size_t bytes) {
  // An earlier filter may have made the chunk larger.
  const std::size_t limit = bytes + bytes / 4 + 1024;
  for (std::size_t i = filters.size(); i-- > 0;) {
    if ((skipped >> i & 1) == 0) stored = undo(filters[i], std::move(stored), limit);
  }
  if (stored.size != bytes) refuse("it holds {} bytes instead of {}", stored.size, bytes);
  return stored;
}

}  // namespace kiln::formats::hdf5
