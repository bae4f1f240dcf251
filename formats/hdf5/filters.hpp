// The library decodes one chunk at a time, under its lock. This undoes the common filters on any thread.
#pragma once

#include <cstdint>
#include <cstdlib>
#include <memory>
#include <optional>
#include <vector>

#include "formats/hdf5/library.hpp"
#include "formats/hdf5/plugins.hpp"

namespace kiln::formats::hdf5 {

/// Memory from malloc, since filter plugins free it and put their own in its place.
struct ChunkBytes {
  struct Free {
    void operator()(unsigned char* bytes) const { std::free(bytes); }
  };

  explicit ChunkBytes(std::size_t bytes);

  std::unique_ptr<unsigned char[], Free> data;
  std::size_t size;
};

struct Filter {
  H5Z_filter_t id = 0;
  unsigned flags = 0;
  std::vector<unsigned> settings = {};
  const FilterPlugin* plugin = nullptr;
};

/// The filters of a dataset with these creation properties. Null if there is one that only the library can
/// undo. Expects a Lock to be held.
std::optional<std::vector<Filter>> find_filters(hid_t properties);

/// Undoes the filters but those whose bit is set in `skipped`. Refuses, with the cause alone, a chunk that
/// does not yield `bytes`.
ChunkBytes decode_chunk(ChunkBytes stored, const std::vector<Filter>& filters, std::uint32_t skipped,
                        std::size_t bytes);

}  // namespace kiln::formats::hdf5
