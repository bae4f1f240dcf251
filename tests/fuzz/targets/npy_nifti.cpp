// NPY and NIfTI files, and gzip around the latter.
#include <array>

#include "formats/array_files.hpp"
#include "formats/gzip_file.hpp"
#include "fuzz/array_reading.hpp"

namespace kiln::fuzz {
namespace {

/// Gives any content a valid checksum.
std::filesystem::path write_gzipped(std::string_view content) {
  std::filesystem::path path = write_input("image.nii.gz", "");
  formats::GzipWriter writer({path, path});
  writer.write(content);
  writer.close();
  return path;
}

KILN_FUZZ_TARGET(npy_nifti) {
  if (input.starts_with("\x93")) return read_some(*formats::open_array(write_input("array.npy", input)));
  if (input.starts_with("z")) return read_some(*formats::open_array(write_gzipped(input.substr(1))));

  const std::filesystem::path path = write_input("image.nii", input);
  if (input.starts_with("\x1f")) {
    formats::GzipReader file(path);
    for (std::array<char, 4096> bytes{}; file.read(bytes.data(), bytes.size()) > 0;) continue;
  }
  read_some(*formats::open_array(path));
}

}  // namespace
}  // namespace kiln::fuzz
