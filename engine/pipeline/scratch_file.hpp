#pragma once

#include <cstddef>
#include <filesystem>
#include <string>

namespace kiln {

/// Any number of threads may read and write it at once.
class ScratchFile {
 public:
  /// A nameless file, which no ending of the process can leave behind.
  explicit ScratchFile(std::filesystem::path folder);
  /// A file that is there already, or that is made if `may_create`.
  ScratchFile(std::filesystem::path folder, const std::string& name, bool may_create);
  ScratchFile(const ScratchFile&) = delete;
  ScratchFile& operator=(const ScratchFile&) = delete;
  ~ScratchFile();

  void resize(std::size_t bytes);
  void write(std::size_t offset, const void* data, std::size_t bytes);
  void read(std::size_t offset, void* data, std::size_t bytes) const;
  /// Network file systems send what was written, and report a full disk, only here.
  void flush();

 private:
  std::filesystem::path folder_;
  int file_ = -1;
};

}  // namespace kiln
