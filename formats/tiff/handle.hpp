#pragma once

#include <tiffio.h>

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>

#include "formats/binary_file.hpp"

namespace kiln::formats::tiff {

/// A file that libtiff reads, for one thread. The library's errors become exceptions, and it prints nothing.
class Handle {
 public:
  explicit Handle(const std::filesystem::path& path);

  [[nodiscard]] TIFF* get() const { return tiff_.get(); }
  [[nodiscard]] const BinaryFile& file() const { return file_; }

  /// A tag of the current page, else its default, else zero. `T` must be the type that libtiff gives it.
  template <class T>
  [[nodiscard]] T tag(std::uint32_t id) const {
    T value{};
    TIFFGetFieldDefaulted(get(), id, &value);
    return value;
  }

  /// Throws the library's last error unless a call `succeeded`.
  void check(bool succeeded) const;

 private:
  BinaryFile file_;
  std::string error_ = "the file is damaged";
  std::unique_ptr<TIFF, void (*)(TIFF*)> tiff_{nullptr, TIFFCleanup};
};

}  // namespace kiln::formats::tiff
