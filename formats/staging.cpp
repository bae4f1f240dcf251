#include "formats/staging.hpp"

#include <unistd.h>

#include "kiln/error.hpp"

namespace kiln::formats {

Destination stage(Context& context, const std::filesystem::path& path) {
  return {context.stage_output(path), path};
}

void cut_back(const BinaryFile& file, std::int64_t bytes) {
  const off_t size = ::lseek(file.descriptor(), 0, SEEK_END);
  if (size >= 0 && size < bytes) {
    refuse("cannot go on with {}: only {} of the {} bytes written so far are left; start afresh", file.name(),
           size, bytes);
  }
  if (size != bytes) file.resize(bytes);
}

}  // namespace kiln::formats
