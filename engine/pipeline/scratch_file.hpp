#pragma once

#include <cstddef>
#include <filesystem>

namespace kiln {

/// A nameless file, which no ending of the process can leave behind.
class ScratchFile {
 public:
  explicit ScratchFile(std::filesystem::path folder);
  ScratchFile(const ScratchFile&) = delete;
  ScratchFile& operator=(const ScratchFile&) = delete;
  ~ScratchFile();

  void write(std::size_t offset, const void* data, std::size_t bytes);
  void read(std::size_t offset, void* data, std::size_t bytes) const;

 private:
  std::filesystem::path folder_;
  int file_ = -1;
};

}  // namespace kiln
