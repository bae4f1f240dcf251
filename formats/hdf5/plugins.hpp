// Finding the shared libraries that hold HDF5's further filters. These functions expect a Lock to be held.
#pragma once

#include <string>

#include "formats/hdf5/library.hpp"

namespace kiln::formats::hdf5 {

struct FilterPlugin {
  H5Z_func_t apply = nullptr;
  void (*set_openmp_threads)(int) = nullptr;  ///< Null unless the plugin was built with OpenMP.
};

/// Looks in HDF5_PLUGIN_PATH and then in the usual folders, and registers what it finds with the library.
/// Null if no plugin has the filter.
const FilterPlugin* find_filter_plugin(H5Z_filter_t filter);

/// For messages: how to come by a filter's plugin.
std::string plugin_advice(H5Z_filter_t filter);

namespace filter_id {
constexpr H5Z_filter_t bzip2 = 307;
constexpr H5Z_filter_t lzf = 32000;
constexpr H5Z_filter_t blosc = 32001;
constexpr H5Z_filter_t lz4 = 32004;
constexpr H5Z_filter_t bitshuffle = 32008;
constexpr H5Z_filter_t zstandard = 32015;
}  // namespace filter_id

/// Its usual name, else `label`, which is what the file calls it.
std::string filter_name(H5Z_filter_t filter, const std::string& label = "");

}  // namespace kiln::formats::hdf5
