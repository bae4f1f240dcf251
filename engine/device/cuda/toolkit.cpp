#include "device/cuda/toolkit.hpp"

#include <cuda.h>
#include <cufft.h>
#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <fstream>

#include "core/files.hpp"
#include "core/system.hpp"
#include "kiln/error.hpp"
#include "kiln/text.hpp"

namespace kiln::cuda {
namespace fs = std::filesystem;
namespace {

using Paths = std::vector<fs::path>;

constexpr int built_major = CUDA_VERSION / 1000;
// Kiln calls nothing that differs between these.
constexpr std::array usable_majors = {built_major, 13, 12};

bool is_file(const fs::path& path) {
  std::error_code ignored;
  return fs::is_regular_file(path, ignored);
}

void add_entries(Paths& paths, const fs::path& folder) {
  std::error_code ignored;
  const auto added = paths.insert(paths.end(), fs::directory_iterator(folder, ignored), {});
  std::sort(added, paths.end());
}

bool is_from_wheel() { return is_file(install_prefix() / "__init__.py"); }

// What pip or conda installed together with Kiln. Each has lib/ and include/.
Paths companion_roots() {
  Paths roots;
  fs::path prefix = install_prefix();
  if (is_from_wheel()) {
    add_entries(roots, prefix.parent_path() / "nvidia");
    prefix = (prefix / "../../../..").lexically_normal();  // From lib/python3.N/site-packages/kiln.
  }
  if (is_file(prefix / "conda-meta/history")) add_entries(roots, prefix / "targets");
  return roots;
}

// NVIDIA's wheels for CUDA 13 share the folder nvidia/cu13. Those for 12 have a folder each.
Paths header_folders_of(const fs::path& root) {
  if (root.filename() != "cuda_nvrtc" && root.filename() != "cufft") {
    return {root / "include", root / "include/cccl"};
  }
  Paths folders;
  for (const char* part : {"cuda_runtime", "cuda_nvcc", "cuda_cccl", "curand"}) {
    folders.push_back(root.parent_path() / part / "include");
  }
  return folders;
}

// PyTorch brings NVRTC too, but not CCCL, whose headers cuRAND's include.
bool lacks_headers(const fs::path& root) {
  return std::ranges::none_of(header_folders_of(root),
                              [](const fs::path& folder) { return is_file(folder / "nv/target"); });
}

Paths system_roots() {
  Paths roots;
  for (const char* variable : {"CUDA_HOME", "CUDA_PATH"}) {
    if (const auto root = environment(variable)) roots.emplace_back(*root);
  }
  if (const auto conda = environment("CONDA_PREFIX")) add_entries(roots, fs::path(*conda) / "targets");
  roots.insert(roots.end(), {"/usr/local/cuda", "/opt/cuda", install_prefix() / KILN_CUDA_ROOT});
  return roots;
}

void add_roots(Paths& candidates, const Paths& roots, const std::string& name) {
  for (const fs::path& root : roots) {
    candidates.insert(candidates.end(), {root / "lib64" / name, root / "lib" / name});
  }
}

void add_loader_path(Paths& candidates, const std::string& name) {
  for (const std::string& folder : split_at(environment("LD_LIBRARY_PATH").value_or(""), ':')) {
    if (!folder.empty()) candidates.push_back(fs::path(folder) / name);
  }
}

// The loader cannot be asked for a path without loading the library, which for NVRTC is slow. Every format
// of its cache holds the paths as C strings.
void add_loader_cache(Paths& candidates, const std::string& name) {
  const std::string ending = "/" + name;
  std::ifstream cache("/etc/ld.so.cache", std::ios::binary);
  for (std::string text; std::getline(cache, text, '\0');) {
    if (text.starts_with('/') && text.ends_with(ending)) candidates.emplace_back(text);
  }
}

std::optional<fs::path> first_file(const Paths& candidates) {
  const auto found = std::ranges::find_if(candidates, is_file);
  if (found == candidates.end()) return std::nullopt;
  return fs::absolute(*found);
}

std::optional<fs::path> find_in_whole_companion(const std::string& name) {
  Paths roots = companion_roots();
  std::erase_if(roots, lacks_headers);
  Paths candidates;
  add_roots(candidates, roots, name);
  return first_file(candidates);
}

std::optional<fs::path> find_in_system(const std::string& name) {
  Paths candidates;
  add_loader_path(candidates, name);
  add_loader_cache(candidates, name);
  add_roots(candidates, system_roots(), name);
  return first_file(candidates);
}

std::optional<fs::path> find_in_partial_companion(const std::string& name) {
  Paths candidates;
  add_roots(candidates, companion_roots(), name);
  return first_file(candidates);
}

constexpr std::array searches = {find_in_whole_companion, find_in_system, find_in_partial_companion};

std::string nvrtc_name(int major) { return fmt::format("libnvrtc.so.{}", major); }

// Unset where its name, as in libnvrtc.so.12.8.93, does not tell.
std::optional<int> major_of_chosen_nvrtc() {
  const auto chosen = environment("KILN_NVRTC");
  if (!chosen) return std::nullopt;
  std::error_code ignored;
  for (const fs::path& path : {fs::path(*chosen), fs::canonical(*chosen, ignored)}) {
    for (const int major : usable_majors) {
      if ((path.filename().string() + ".").starts_with(nvrtc_name(major) + ".")) return major;
    }
  }
  return std::nullopt;
}

std::string remedy(const std::string& name) {
  return fmt::format("{}set CUDA_HOME to a toolkit with {}",
                     is_from_wheel() ? "install Kiln's wheel with its extra [cuda13] or [cuda12], or " : "",
                     name);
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

int toolkit_major_version() {
  if (const auto major = major_of_chosen_nvrtc()) return *major;
  for (const auto find : searches) {
    for (const int major : usable_majors) {
      if (find(nvrtc_name(major))) return major;
    }
  }
  return built_major;
}

std::optional<fs::path> find_library(const std::string& name) {
  for (const auto find : searches) {
    if (auto found = find(name)) return found;
  }
  return std::nullopt;
}

fs::path find_nvrtc() {
  if (const auto chosen = environment("KILN_NVRTC")) {
    if (!is_file(*chosen)) fail("NVRTC was not found: KILN_NVRTC is '{}', which is not a file", *chosen);
    return fs::absolute(*chosen);
  }
  const std::string name = nvrtc_name(toolkit_major_version());
  const auto found = find_library(name);
  if (!found) fail("NVRTC was not found: {}, or KILN_NVRTC to the file", remedy(name));
  return *found;
}

fs::path find_cufft() {
  // Its major version rises with CUDA's.
  const std::string name =
      fmt::format("libcufft.so.{}", CUFFT_VER_MAJOR + toolkit_major_version() - built_major);
  auto found = find_library(name);
  if (const auto nvrtc = environment("KILN_NVRTC"); nvrtc && !found)
    found = first_file({fs::path(*nvrtc).parent_path() / name});
  if (!found) fail("cuFFT was not found: {}", remedy(name));
  return *found;
}

Paths find_header_folders(const fs::path& nvrtc) {
  Paths roots = system_roots();
  roots.insert(roots.begin(), fs::canonical(nvrtc).parent_path().parent_path());
  for (const fs::path& root : roots) {
    Paths folders = header_folders_of(root);
    if (is_file(folders.front() / "cuda_fp16.h")) return folders;
  }
  return {};
}

}  // namespace kiln::cuda
