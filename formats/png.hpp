// Previews: one slice as 8-bit grey values, or a picture that is already in colour.
#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>

#include "formats/array_writer.hpp"
#include "formats/binary_file.hpp"

namespace kiln::formats {

struct PreviewOptions {
  int axis = 0;                                      ///< The axis of a volume that the slice is taken across.
  std::optional<std::int64_t> index = {};            ///< Along that axis; by default the middle.
  std::optional<std::array<double, 2>> window = {};  ///< The values shown as black and as white.
  std::array<double, 2> percentiles = {0.5, 99.5};   ///< Of the slice's finite values, if there is no window.
};

/// Keeps only the slice. NaN is shown as black.
WritePlan plan_png(const std::filesystem::path& path, const ArraySpec& spec,
                   const PreviewOptions& options = {});

/// A picture in colour: red, green and blue for each pixel, row by row from the top.
void write_png(const Destination& destination, std::int64_t width, std::int64_t height,
               std::span<const std::uint8_t> rgb);

}  // namespace kiln::formats
