#include "formats/tiff.hpp"
#include "kiln/error.hpp"
#include "read/limits.hpp"
#include "read/source.hpp"
#include "read/tiff_names.hpp"

namespace kiln::tomo {

ScanSource open_tiff_scan(Step& step) {
  const std::string name = step.path("path").string();
  for (const char* param : {"image_key_path", "angles_path"}) {
    if (!step.param(param).is_null())
      step.refuse_param(param, fmt::format("this is for HDF5 files, but {} is read as TIFF", name));
  }
  const auto open = [&](const TiffSeries& series) {
    if (series.files.empty()) return FrameSet{};
    const Frames stack = formats::open_tiff_files(series.name, series.files);
    if (stack->spec().rank() != 3)
      refuse("{} has several samples in a pixel; save the frames as grey values", series.name);
    check_scan_size(*stack);
    name_files(step, *stack);
    return all_frames_of(stack);
  };
  const TiffScanFiles files = find_tiff_files(step);
  ScanSource source{name, open(files.projections), open(files.flats), open(files.darks)};
  source.read_angles = [name = files.projections.name,
                        count = source.projections.indices.size()]() -> SourceAngles {
    refuse("TIFF files hold no angles; set `angles` or `angle_range` for the {} projections in {}", count,
           name);
  };
  return source;
}

}  // namespace kiln::tomo
