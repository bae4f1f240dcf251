#include "device/cuda/toolkit.hpp"

#include <cuda.h>
#include <dlfcn.h>

#include <fstream>
#include <sstream>

#include "core/system.hpp"
#include "kiln/error.hpp"

namespace kiln::cuda {
namespace fs = std::filesystem;
namespace {

bool is_file(const fs::path& path) {
  std::error_code ignored;
  return fs::is_regular_file(path, ignored);
}

void add_loader_path(std::vector<fs::path>& candidates, const std::string& name) {
  std::istringstream folders(environment("LD_LIBRARY_PATH").value_or(""));
  for (std::string folder; std::getline(folders, folder, ':');) {
    if (!folder.empty()) candidates.push_back(fs::path(folder) / name);
  }
}

// The loader cannot be asked for a path without loading the library, which for NVRTC is slow. Every format
// of its cache holds the paths as C strings.
void add_loader_cache(std::vector<fs::path>& candidates, const std::string& name) {
  const std::string ending = "/" + name;
  std::ifstream cache("/etc/ld.so.cache", std::ios::binary);
  for (std::string text; std::getline(cache, text, '\0');) {
    if (text.starts_with('/') && text.ends_with(ending)) candidates.emplace_back(text);
  }
}

}  // namespace

Library::Library(const fs::path& file) : handle_(dlopen(file.c_str(), RTLD_LAZY | RTLD_LOCAL)) {
  if (handle_ == nullptr) fail("{}", dlerror());
}

void* Library::address_of(const char* name) const {
  void* address = dlsym(handle_, name);
  if (address == nullptr) fail("{}", dlerror());
  return address;
}

int toolkit_major_version() { return CUDA_VERSION / 1000; }

std::vector<fs::path> toolkit_roots() {
  std::vector<fs::path> roots;
  for (const char* variable : {"CUDA_HOME", "CUDA_PATH"}) {
    if (const auto root = environment(variable)) roots.emplace_back(*root);
  }
  roots.insert(roots.end(), {"/usr/local/cuda", KILN_CUDA_ROOT});
  return roots;
}

std::optional<fs::path> find_library(const std::string& name) {
  std::vector<fs::path> candidates;
  add_loader_path(candidates, name);
  add_loader_cache(candidates, name);
  for (const fs::path& root : toolkit_roots()) {
    candidates.insert(candidates.end(), {root / "lib64" / name, root / "lib" / name});
  }
  for (const fs::path& candidate : candidates) {
    if (is_file(candidate)) return fs::absolute(candidate);
  }
  return std::nullopt;
}

fs::path find_nvrtc() {
  if (const auto chosen = environment("KILN_NVRTC")) {
    if (!is_file(*chosen)) fail("NVRTC was not found: KILN_NVRTC is '{}', which is not a file", *chosen);
    return fs::absolute(*chosen);
  }
  const std::string name = fmt::format("libnvrtc.so.{}", toolkit_major_version());
  const auto found = find_library(name);
  if (!found)
    fail("NVRTC was not found: set CUDA_HOME to a toolkit with {}, or KILN_NVRTC to the file", name);
  return *found;
}

}  // namespace kiln::cuda
