// What Kiln makes of a TIFF file's tags: pages, strips, tiles, and the descriptions of ImageJ and tifffile.
#include "formats/array_files.hpp"
#include "fuzz/array_reading.hpp"

namespace kiln::fuzz {
namespace {

KILN_FUZZ_TARGET(tiff) { read_some(*formats::open_array(write_input("pages.tif", input))); }

}  // namespace
}  // namespace kiln::fuzz
