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

/// The major version of the toolkit that Kiln was built with, whose libraries it seeks.
int toolkit_major_version();

/// $CUDA_HOME, $CUDA_PATH, /usr/local/cuda and the toolkit that Kiln was built with.
std::vector<std::filesystem::path> toolkit_roots();

/// Seeks a file where the loader would, then in the toolkit roots, and does not open it.
std::optional<std::filesystem::path> find_library(const std::string& name);

/// $KILN_NVRTC, else the NVRTC that `find_library` finds. Fails, with the remedy, if there is none.
std::filesystem::path find_nvrtc();

}  // namespace kiln::cuda
