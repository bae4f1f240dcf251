// TRK, TCK and TRX files. A TRX folder has no checksums in the way: its input is "folder", the header, the
// name and the content of the positions, and those of the offsets, with a line of two dashes between them.
#include "files/tractogram.hpp"

#include <algorithm>

#include "fuzz/harness.hpp"

namespace kiln::fuzz {
namespace {

std::filesystem::path write_trx_folder(std::string_view input) {
  const auto next = [&] { return take_until(input, "\n--\n"); };
  std::filesystem::path path = folder() / "trx";
  std::filesystem::remove_all(path);
  std::filesystem::create_directory(path);
  next();
  write_input("trx/header.json", next());
  for (const char* stem : {"trx/positions.3.", "trx/offsets."}) {
    std::string type(next().substr(0, 8));
    std::erase_if(type, [](char letter) { return letter == '/' || letter == '\0'; });
    write_input(stem + type, next());
  }
  return path;
}

std::unique_ptr<tract::TractogramReader> open_streamlines(std::string_view input) {
  if (input.starts_with("TRACK")) return tract::open_trk(write_input("a.trk", input), std::nullopt);
  if (input.starts_with("mrtrix")) return tract::open_tck(write_input("a.tck", input));
  return tract::open_trx(input.starts_with("folder") ? write_trx_folder(input) : write_input("a.trx", input));
}

KILN_FUZZ_TARGET(tractogram) {
  const auto reader = open_streamlines(input);
  const std::int64_t most_points = reader->header().most_points;
  std::vector<float> coordinates;
  while (reader->read_next(coordinates)) require(coordinates.size() % 3 == 0, "points are whole");
  require(std::ssize(coordinates) / 3 <= most_points, "the header bounds the points");
}

}  // namespace
}  // namespace kiln::fuzz
