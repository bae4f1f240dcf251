#include "formats/array_files.hpp"

#include <map>
#include <string_view>

#include "formats/gzip_file.hpp"
#include "formats/hdf5.hpp"
#include "formats/nifti.hpp"
#include "formats/npy.hpp"
#include "formats/tiff.hpp"
#include "kiln/error.hpp"
#include "kiln/text.hpp"

namespace kiln::formats {
namespace {

constexpr std::string_view common_endings = ".npy, .h5, .nxs, .nii, .nii.gz, .tif";

bool is_folder(const std::filesystem::path& path) {
  std::error_code error;
  return std::filesystem::is_directory(path, error);
}

Format input_format(const std::filesystem::path& path) {
  if (is_folder(path)) return Format::tiff_folder;
  const BinaryFile file(path);
  const std::optional<Format> format = format_of(path);
  if (format != Format::nifti && format != Format::raw && is_gzip(file)) {
    refuse("{} is gzipped, which only a NIfTI file, named .nii.gz, may be; unpack it with gunzip",
           file.name());
  }
  if (format && format != Format::tiff_folder) return *format;
  refuse(
      "cannot tell the format of {} from its ending; use {}, or give the `shape` and `raw_dtype` of a raw "
      "file",
      file.name(), common_endings);
}

void check_dataset(const std::filesystem::path& path, Format format, const std::string& dataset) {
  if (format != Format::hdf5 && !dataset.empty()) {
    refuse("`dataset` is for HDF5 files, and {} is not named as one", path.string());
  }
}

}  // namespace

std::optional<Format> format_of(const std::filesystem::path& path) {
  static const std::map<std::string, Format> endings = {
      {".npy", Format::npy},    {".h5", Format::hdf5}, {".hdf5", Format::hdf5}, {".hdf", Format::hdf5},
      {".nxs", Format::hdf5},   {".nx", Format::hdf5}, {".tif", Format::tiff},  {".tiff", Format::tiff},
      {".raw", Format::raw},    {".bin", Format::raw}, {".png", Format::png},   {".nii", Format::nifti},
      {"", Format::tiff_folder}};
  if (to_lower(path.filename().string()).ends_with(".nii.gz")) return Format::nifti;
  const auto found = endings.find(to_lower(path.extension().string()));
  return found == endings.end() ? std::nullopt : std::optional(found->second);
}

std::unique_ptr<ArrayReader> open_array(const std::filesystem::path& path, const ReadOptions& options) {
  const Format format = options.raw ? Format::raw : input_format(path);
  check_dataset(path, format, options.dataset);
  switch (format) {
    case Format::npy:
      return open_npy(path);
    case Format::hdf5: {
      const Hdf5File file(path);
      return file.open(options.dataset.empty() ? file.default_dataset() : options.dataset,
                       options.is_sparse ? Unwritten::zero : Unwritten::refused);
    }
    case Format::nifti:
      return open_nifti(path);
    case Format::tiff:
      return open_tiff(path);
    case Format::tiff_folder:
      return open_tiff_folder(path);
    case Format::raw:
      if (!options.raw) refuse("{} is a raw file; give its `shape` and `raw_dtype`", path.string());
      return open_raw(path, *options.raw);
    case Format::png:
      break;
  }
  refuse("cannot read {}: PNG is only written, for previews", path.string());
}

WritePlan plan_array_output(const std::filesystem::path& path, const ArraySpec& spec,
                            const WriteOptions& options) {
  const std::optional<Format> format = format_of(path);
  if (!format) {
    refuse(
        "cannot tell a format from the ending of {}; use {}, .raw or .png, or a final slash for a folder of "
        "TIFF files",
        path.string(), common_endings);
  }
  check_dataset(path, *format, options.dataset);
  if (format != Format::tiff_folder && is_folder(path))
    refuse("cannot write {}: a folder has that name", path.string());
  switch (*format) {
    case Format::npy:
      return plan_npy(path, spec);
    case Format::hdf5:
      return plan_hdf5(path, spec, options.dataset);
    case Format::nifti:
      return plan_nifti(path, spec);
    case Format::tiff:
      return plan_tiff(path, spec);
    case Format::tiff_folder:
      return plan_tiff_folder(path, spec);
    case Format::raw:
      return plan_raw(path, spec);
    case Format::png:
      break;
  }
  return plan_png(path, spec, options.preview);
}

}  // namespace kiln::formats
