// Finds and opens NVIDIA's libraries, none of which is linked, so that one binary starts on any machine.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace kiln::cuda {

/// A library that stays loaded until the process ends.
class Library {
 public:
  /// Fails with the loader's text.
  explicit Library(const std::filesystem::path& file);

  template <class Pointer>
  [[nodiscard]] Pointer function(const char* name) const {
    return reinterpret_cast<Pointer>(address_of(name));
  }

 private:
  [[nodiscard]] void* address_of(const char* name) const;

  void* handle_;
};

// NVIDIA's headers rename functions by macros (cuMemAlloc is cuMemAlloc_v2), so expand before quoting.
#define KILN_QUOTE(name) #name
/// Declares a member that points to the function `name` of the enclosing class's `library`.
// NOLINTNEXTLINE(bugprone-macro-parentheses): `name` is declared here.
#define KILN_IMPORT(name) decltype(&::name) name = library.function<decltype(&::name)>(KILN_QUOTE(name))

/// The major version of CUDA whose libraries Kiln uses: that of `find_nvrtc`.
int toolkit_major_version();

/// Seeks a file in the toolkit that came with Kiln, where the loader would, and in the system's toolkits.
/// Does not open it.
std::optional<std::filesystem::path> find_library(const std::string& name);

/// $KILN_NVRTC, else the NVRTC that `find_library` finds. Fails, with the remedy, if there is none.
std::filesystem::path find_nvrtc();

/// Fails, with the remedy, if there is none.
std::filesystem::path find_cufft();

/// The folders of the headers that go with that NVRTC; none if there are no headers.
std::vector<std::filesystem::path> find_header_folders(const std::filesystem::path& nvrtc);

}  // namespace kiln::cuda
