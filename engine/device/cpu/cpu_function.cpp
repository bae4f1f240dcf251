#include "device/cpu/cpu_function.hpp"

#include <dlfcn.h>
#include <sys/mman.h>
#include <unistd.h>

#include <atomic>

#include "core/files.hpp"
#include "core/scratch_folder.hpp"
#include "device/common_rules.hpp"
#include "kiln/error.hpp"

namespace kiln::cpu {
namespace {

constexpr int load_flags = RTLD_NOW | RTLD_LOCAL;

// dlopen returns the library that it already has for a path, and descriptors are reused. So each load spells
// its serial number in binary, with path components that change nothing.
std::string unused_path_to(int descriptor) {
  static std::atomic<std::uint64_t> loads = 0;
  std::string path = "/proc/self/fd/";
  for (std::uint64_t serial = ++loads; serial != 0; serial /= 2) path += serial % 2 == 0 ? "./" : ".//";
  return path + std::to_string(descriptor);
}

void* load_from_memory(const std::string& code) {
  const int descriptor = memfd_create("kiln-kernel", MFD_CLOEXEC);
  if (descriptor < 0) return nullptr;
  const bool written = write(descriptor, code.data(), code.size()) == std::ssize(code);
  void* library = written ? dlopen(unused_path_to(descriptor).c_str(), load_flags) : nullptr;
  close(descriptor);
  return library;
}

// For hosts that have no /proc, or forbid executing anonymous files.
void* load_from_file(const std::string& code, const std::string& name) {
  const ScratchFolder folder;
  const auto path = folder.path() / "kernel.so";
  write_file_atomically(path, code);
  void* library = dlopen(path.c_str(), load_flags);
  if (library == nullptr) fail("cannot load kernel {}: {}", name, dlerror());
  return library;
}

}  // namespace

CpuFunction::CpuFunction(const std::string& host_code, std::string name) : name_(std::move(name)) {
  if (host_code.empty()) fail("cannot load kernel {}: it was not compiled for the CPU", name_);
  void* library = load_from_memory(host_code);
  library_.reset(library != nullptr ? library : load_from_file(host_code, name_), dlclose);

  run_threads_ = reinterpret_cast<RunThreads>(symbol("kiln_run_threads"));
  const auto* words = static_cast<const std::uint32_t*>(symbol(signature_symbol));
  parameters_ = decode_parameters({words + 1, words[0]});
}

void* CpuFunction::symbol(const char* symbol_name) const {
  void* address = dlsym(library_.get(), symbol_name);
  if (address == nullptr) fail("cannot load kernel {}: its code has no {}", name_, symbol_name);
  return address;
}

}  // namespace kiln::cpu
