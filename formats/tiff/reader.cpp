#include <algorithm>
#include <optional>
#include <utility>

#include "formats/array_files.hpp"
#include "formats/flat_array.hpp"
#include "formats/natural_order.hpp"
#include "formats/tiff.hpp"
#include "formats/tiff/handle.hpp"
#include "formats/tiff/pages.hpp"
#include "kiln/error.hpp"
#include "kiln/parts.hpp"

namespace kiln::formats {
namespace {

Shape joined(Shape first, const Shape& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

/// Fills `part` of a plane from the strips or tiles that it touches.
void decode(const tiff::Handle& file, const tiff::Plane& plane, const Shape& plane_shape,
            const ArrayView& part) {
  TIFF* tiff = file.get();
  if (TIFFCurrentDirOffset(tiff) != plane.directory)
    file.check(TIFFSetSubDirectory(tiff, plane.directory) == 1);
  const bool is_tiled = TIFFIsTiled(tiff) != 0;
  ArrayView block = whole_view(nullptr, part.dtype, plane_shape);
  const std::int64_t rows =
      is_tiled ? file.tag<std::uint32_t>(TIFFTAG_TILELENGTH)
               : std::min<std::int64_t>(file.tag<std::uint32_t>(TIFFTAG_ROWSPERSTRIP), plane_shape[0]);
  const std::int64_t columns = is_tiled ? file.tag<std::uint32_t>(TIFFTAG_TILEWIDTH) : plane_shape[1];
  block.shape[0] = rows;
  block.shape[1] = columns;
  const auto buffer = std::make_unique_for_overwrite<std::byte[]>(block.bytes());
  block.data = buffer.get();

  for (std::int64_t row = part.offset[0] / rows * rows; row < part.range(0).end; row += rows) {
    // Tiles are padded at the edges, and strips are not.
    if (!is_tiled) block.shape[0] = std::min(rows, plane_shape[0] - row);
    const auto bytes = static_cast<tmsize_t>(block.bytes());
    for (std::int64_t column = part.offset[1] / columns * columns; column < part.range(1).end;
         column += columns) {
      const tmsize_t decoded =
          is_tiled ? TIFFReadEncodedTile(tiff, TIFFComputeTile(tiff, column, row, 0, plane.sample),
                                         block.data, bytes)
                   : TIFFReadEncodedStrip(tiff, TIFFComputeStrip(tiff, row, plane.sample), block.data, bytes);
      file.check(decoded == bytes);
      block.offset[0] = row;
      block.offset[1] = column;
      copy_overlap(block, part);
    }
  }
}

class TiffReader : public ArrayReader {
 public:
  TiffReader(const std::filesystem::path& path, tiff::Stack stack)
      : ArrayReader(path.string(),
                    ArraySpec::of(stack.plane.dtype, joined(stack.leading, stack.plane.shape())),
                    joined(Shape(stack.leading.size(), 1), stack.block)),
        stack_(std::move(stack)) {
    Files files;
    for (const tiff::Plane& plane : stack_.planes) files.insert(*plane.file);
    add_files(files);
  }

 private:
  // Files are opened for each piece: a folder may hold more than a process can keep open, and threads cannot
  // share libtiff's handles.
  void read_piece(const ArrayView& piece) const override {
    const auto cut = static_cast<std::ptrdiff_t>(stack_.leading.size());
    const ArrayView planes{nullptr,
                           piece.dtype,
                           {piece.shape.begin(), piece.shape.begin() + cut},
                           {piece.offset.begin(), piece.offset.begin() + cut}};
    ArrayView part{piece.data,
                   piece.dtype,
                   {piece.shape.begin() + cut, piece.shape.end()},
                   {piece.offset.begin() + cut, piece.offset.end()}};
    const Shape plane_shape = stack_.plane.shape();
    std::optional<tiff::Handle> decoder;

    for_each_run(stack_.leading, planes, [&](std::int64_t first, std::int64_t count) {
      for (std::int64_t i = first; i < first + count; ++i) {
        const tiff::Plane& plane = stack_.planes[i];
        if (plane.flat_offset) {
          read_flat(BinaryFile(*plane.file), {piece.dtype, plane_shape, *plane.flat_offset, plane.byte_order},
                    part);
        } else {
          if (!decoder || decoder->file().name() != plane.file->native()) decoder.emplace(*plane.file);
          decode(*decoder, plane, plane_shape, part);
        }
        part.data = part.as<std::byte>() + part.bytes();
      }
    });
  }

  tiff::Stack stack_;
};

}  // namespace

std::unique_ptr<ArrayReader> open_tiff(const std::filesystem::path& path) {
  return std::make_unique<TiffReader>(path, tiff::scan_pages(path));
}

std::unique_ptr<ArrayReader> open_tiff_folder(const std::filesystem::path& folder) {
  std::error_code error;
  std::vector<std::string> names;
  for (const auto& entry : std::filesystem::directory_iterator(folder, error)) {
    std::string name = entry.path().filename().string();
    // macOS leaves a hidden "._" twin of every file on foreign disks.
    if (!name.starts_with('.') && format_of(name) == Format::tiff) names.push_back(std::move(name));
  }
  if (error) refuse("cannot read {}: {}", folder.string(), error.message());
  if (names.empty()) refuse("the folder {} holds no .tif or .tiff files", folder.string());
  std::ranges::sort(names, natural_less);

  std::vector<std::filesystem::path> paths;
  paths.reserve(names.size());
  for (const std::string& name : names) paths.push_back(folder / name);
  return open_tiff_files(folder.string(), paths);
}

std::unique_ptr<ArrayReader> open_tiff_files(const std::string& name,
                                             const std::vector<std::filesystem::path>& paths) {
  std::vector<tiff::Stack> files(paths.size());
  parallel_for(paths.size(), [&](std::size_t i) { files[i] = tiff::scan_pages(paths[i]); });
  tiff::Stack stack;
  for (std::size_t i = 0; i < paths.size(); ++i) stack.append(files[i], paths[i].string());
  return std::make_unique<TiffReader>(name, std::move(stack));
}

}  // namespace kiln::formats
