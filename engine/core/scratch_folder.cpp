#include "core/scratch_folder.hpp"

#include <cerrno>
#include <cstdlib>

#include "core/files.hpp"
#include "core/system.hpp"
#include "kiln/error.hpp"

namespace kiln {
namespace fs = std::filesystem;

ScratchFolder::ScratchFolder() {
  const fs::path parent = fs::absolute(environment("TMPDIR").value_or("/tmp"));
  std::string name = parent / "kiln-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) {
    const std::string cause = system_message(errno);
    fail("cannot make a folder in {}: {}; set TMPDIR to a writable folder", parent.string(), cause);
  }
  path_ = name;
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

}  // namespace kiln
