#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <string>

namespace kiln::formats {

/// An output is written under a temporary name, which means nothing to the user.
struct Destination {
  std::filesystem::path staged;  ///< Where the bytes go.
  std::filesystem::path shown;   ///< What messages call it.
};

/// A file that any number of threads read or write at given offsets. Every error names it.
class BinaryFile {
 public:
  /// Opens a regular file for reading.
  explicit BinaryFile(const std::filesystem::path& path);
  /// Opens a file for writing, and creates it if it is not there.
  explicit BinaryFile(const Destination& destination);
  /// Opens a file with the flags of open(2).
  BinaryFile(const Destination& destination, int flags);
  ~BinaryFile();
  BinaryFile(const BinaryFile&) = delete;
  BinaryFile& operator=(const BinaryFile&) = delete;

  [[nodiscard]] const std::string& name() const { return name_; }
  /// The size when it was opened.
  [[nodiscard]] std::int64_t size() const { return size_; }
  [[nodiscard]] int descriptor() const { return descriptor_; }
  /// Whether its file system is known to be one that only this host writes to.
  [[nodiscard]] bool is_local() const;

  /// Refuses a file that ends before these bytes do.
  void require(std::int64_t offset, std::size_t bytes) const;
  void read(std::int64_t offset, void* data, std::size_t bytes) const;
  [[nodiscard]] std::string read(std::int64_t offset, std::size_t bytes) const;
  void write(std::int64_t offset, const void* data, std::size_t bytes) const;
  /// Cuts the file short, or adds zeros.
  void resize(std::int64_t bytes) const;
  /// Network file systems may report a full disk, and show the bytes to other hosts, only now or on closing.
  /// On local ones it costs nothing.
  void flush() const;
  void close();

 private:
  std::string name_;
  int descriptor_ = -1;
  std::int64_t size_ = 0;
};

}  // namespace kiln::formats
