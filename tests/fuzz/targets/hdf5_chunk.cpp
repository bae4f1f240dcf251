// One stored chunk of an HDF5 dataset. Four bytes go before it: a bit for each filter, the binary logarithm
// of an element's size, and the number of elements, low byte first.
#include <algorithm>
#include <array>

#include "formats/hdf5/filters.hpp"
#include "formats/hdf5/lz4_check.hpp"
#include "fuzz/harness.hpp"

namespace kiln::fuzz {
namespace {

namespace hdf5 = formats::hdf5;

/// Leaves LZ4 out if its plugin is not installed.
std::vector<hdf5::Filter> chosen_filters(unsigned bits, unsigned element_bytes) {
  const hdf5::Lock lock;
  static const hdf5::FilterPlugin* lz4 = hdf5::find_filter_plugin(hdf5::filter_id::lz4);
  std::vector<hdf5::Filter> filters;
  if ((bits & 1) != 0) filters.push_back({.id = H5Z_FILTER_SHUFFLE, .settings = {element_bytes}});
  if ((bits & 2) != 0) filters.push_back({.id = H5Z_FILTER_DEFLATE});
  if ((bits & 4) != 0 && lz4 != nullptr) filters.push_back({.id = hdf5::filter_id::lz4, .plugin = lz4});
  if ((bits & 8) != 0) filters.push_back({.id = H5Z_FILTER_FLETCHER32});
  return filters;
}

KILN_FUZZ_TARGET(hdf5_chunk) {
  if (input.size() < 4) return;
  const auto byte = [&](int index) { return unsigned{static_cast<unsigned char>(input[index])}; };
  const unsigned element_bytes = 1U << byte(1) % 5;
  const std::size_t bytes = std::size_t{element_bytes} * (byte(2) | byte(3) << 8);
  hdf5::ChunkBytes stored(input.size() - 4);
  std::ranges::copy(input.substr(4), stored.data.get());
  // Few systems have bitshuffle's plugin, so the check that guards it is called directly.
  hdf5::is_sound_bitshuffle({stored.data.get(), stored.size}, bytes,
                            std::array{0U, 3U, element_bytes, 0U, byte(0) >> 4});
  const auto plain = hdf5::decode_chunk(std::move(stored), chosen_filters(byte(0), element_bytes), 0, bytes);
  // The copy lets the sanitizer see whether the bytes are there.
  require(std::vector(plain.data.get(), plain.data.get() + plain.size).size() == bytes,
          "a chunk has its size");
}

}  // namespace
}  // namespace kiln::fuzz
