// Line plots as PNG files, for a first look at a result.
#pragma once

#include <string>
#include <vector>

#include "formats/binary_file.hpp"

namespace kiln::formats {

struct PlotPoint {
  double x;
  double y;
};

struct Series {
  std::string name = {};               ///< For the legend; an empty one is left out.
  std::vector<PlotPoint> points = {};  ///< One that is not finite breaks the line.
};

struct LinePlot {
  std::string title;
  std::string x_label;
  std::string y_label;
  std::vector<Series> series;
};

/// Stacks the plots in one image. Text beyond ASCII is shown as question marks.
void write_line_plots(const Destination& destination, const std::vector<LinePlot>& plots);

inline void write_line_plot(const Destination& destination, const LinePlot& plot) {
  write_line_plots(destination, {plot});
}

}  // namespace kiln::formats
