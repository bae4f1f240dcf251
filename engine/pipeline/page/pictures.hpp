// Pictures as HTML that holds all of their data.
#pragma once

#include <optional>
#include <string>

#include "pipeline/report.hpp"

namespace kiln {

struct Picture {
  std::string html;
  std::string scale;  ///< In words: which values are black and white, or lowest and highest.
};

/// A grey image, or a curve if the preview is one row. Nothing if it has no finite value.
std::optional<Picture> draw(const Preview& preview);

std::string png_element(const std::string& png, const std::string& description);

}  // namespace kiln
