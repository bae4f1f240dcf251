// Compiles kernels for the CPU back end, with the system's C++ compiler.
#include <sys/auxv.h>
#include <sys/utsname.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <fstream>

#include "core/files.hpp"
#include "core/interrupt.hpp"
#include "core/scratch_folder.hpp"
#include "core/system.hpp"
#include "jit/compiler.hpp"
#include "jit/embedded_headers.hpp"
#include "jit/host_source.hpp"
#include "jit/lazy.hpp"
#include "jit/process.hpp"
#include "kiln/error.hpp"
#include "kiln/text.hpp"

namespace kiln {
namespace fs = std::filesystem;
namespace {

constexpr std::array common_options = {
    "-std=c++20", "-O3", "-march=native", "-shared", "-fPIC", "-fvisibility=hidden", "-pipe", "-s",
    // CUDA code puns types, sees no errno and no floating-point traps, and has its multiply-adds fused.
    "-fno-strict-aliasing", "-fno-math-errno", "-fno-trapping-math", "-ffp-contract=fast", "-Wno-narrowing",
    // A kernel throws nothing, but the engine unwinds its frames after a fault.
    "-fno-exceptions", "-fasynchronous-unwind-tables", "-fstack-clash-protection",
    // A misspelt macro and a missing function are errors, as they are for NVRTC.
    "-Werror=undef", "-Wl,--no-undefined"};

constexpr std::array gcc_options = {
    // Lets GCC inline device functions into the loop over threads, and drop those that are not used.
    "-fwhole-program",
    // GCC 12 leaves the loops that it has jammed scalar, such as those of a matrix product.
    "-fno-loop-unroll-and-jam"};

// In the compiler's working folder. No path of the user's is thus on its command line, or in the code.
constexpr const char* header_folder = "kiln-headers/";

// Some systems need these to find the compiler's own parts, so they stay in force and are part of the key.
constexpr std::array search_variables = {"CPATH", "CPLUS_INCLUDE_PATH", "COMPILER_PATH", "GCC_EXEC_PREFIX"};

// Toolkit headers that have a twin, by the name under which authors include them.
constexpr std::array<std::pair<const char*, const char*>, 1> toolkit_twins = {
    {{"cuda_fp16.h", "kiln/device/cpu/cuda_fp16.cuh"}}};

fs::path find_compiler() {
  if (const auto chosen = environment("KILN_CXX")) {
    if (auto path = find_program(*chosen)) return std::move(*path);
    fail("KILN_CXX is '{}', which is not a program; set it to the name or path of a C++ compiler", *chosen);
  }
  for (const char* name : {"c++", "g++", "clang++"}) {
    if (auto path = find_program(name)) return std::move(*path);
  }
  fail(
      "the CPU back end needs a C++ compiler, and none of c++, g++ and clang++ is on PATH; install one or "
      "set KILN_CXX");
}

// All that -march=native can depend on.
std::string processor_features() {
  constexpr std::array keys = {"vendor_id", "cpu family", "model",          "flags",
                               "Features",  "CPU part",   "CPU implementer"};
  utsname system{};
  uname(&system);
  std::string features =
      fmt::format("{} {:x} {:x}", system.machine, getauxval(AT_HWCAP), getauxval(AT_HWCAP2));
  std::ifstream cpuinfo("/proc/cpuinfo");
  for (std::string line; std::getline(cpuinfo, line) && !line.empty();) {
    const std::string_view key = trim(std::string_view(line).substr(0, line.find(':')));
    if (std::ranges::find(keys, key) != keys.end()) features += "\n" + line;
  }
  return features;
}

void write_source(const fs::path& path, std::string_view text) {
  std::error_code ignored;  // Writing reports the cause.
  fs::create_directories(path.parent_path(), ignored);
  write_file_atomically(path, text);
}

std::string without(std::string text, const std::string& part) {
  for (std::size_t at = text.find(part); at != std::string::npos; at = text.find(part, at)) {
    text.erase(at, part.size());
  }
  return text;
}

TranslationUnit for_the_host(TranslationUnit unit) {
  for (auto& [name, text] : unit.headers) {
    if (!name.starts_with("kiln/device/cpu/")) text = to_host_source(text);
  }
  if (unit.includes_system_headers) {
    for (const auto& [name, twin] : toolkit_twins)
      unit.headers.push_back({name, std::string(embedded_headers().at(twin))});
  }
  return unit;
}

class HostCompiler final : public Compiler {
 public:
  std::vector<std::string> identity(const TranslationUnit& unit, const Target&) override {
    std::vector<std::string> fields = identity_.get([&] {
      std::vector<std::string> fixed(common_options.begin(), common_options.end());
      fixed.insert(fixed.end(), gcc_options.begin(), gcc_options.end());
      fixed.push_back(fmt::format("rewriting {}", host_source_version));
      // The compiler's file stands for its build, which only running it would tell.
      fixed.push_back(fmt::format("{} {} {}", fs::canonical(program()).filename().string(),
                                  fs::file_size(program()),
                                  fs::last_write_time(program()).time_since_epoch().count()));
      fixed.push_back(processor_features());
      for (const char* name : search_variables) {
        if (const auto value = environment(name)) fixed.push_back(fmt::format("{}={}", name, *value));
      }
      return fixed;
    });
    if (unit.includes_system_headers) {
      for (const auto& [name, twin] : toolkit_twins) fields.emplace_back(embedded_headers().at(twin));
    }
    return fields;
  }

  Binary compile(const TranslationUnit& unit, const Target&) override {
    const ScratchFolder folder;
    write_source(folder.path() / "kernel.cpp", unit.main);
    for (const auto& [name, text] : for_the_host(unit).headers)
      write_source(folder.path() / header_folder / name, text);

    std::vector<std::string> command = {program(), "kernel.cpp", "-o", "kernel.so", "-I", header_folder};
    command.insert(command.end(), common_options.begin(), common_options.end());
    if (version().find("clang") == std::string::npos)
      command.insert(command.end(), gcc_options.begin(), gcc_options.end());
    const ProcessResult result = run_process(std::move(command), folder.path());

    // A terminal or a batch system signals the compiler along with Kiln.
    if (result.signal == SIGINT || result.signal == SIGTERM || result.signal == SIGHUP) throw_interrupted();
    if (result.signal != 0) fail("{} was ended by signal {}", program().string(), result.signal);
    const fs::path output = folder.path() / "kernel.so";
    if (result.exit_status == 0 && fs::exists(output)) return {{}, {}, read_file(output)};
    const std::string log = without(without(result.output, header_folder), folder.path() / "");
    throw Error(Status::compile, log.empty() ? program().string() + " failed without a message" : log);
  }

  Listing list(const TranslationUnit& unit, const Target&) override { return {for_the_host(unit), ""}; }

  std::string describe() override { return fmt::format("{} ({})", version(), program().string()); }

 private:
  // Links are not resolved, since a compiler's name can decide how it behaves.
  const fs::path& program() { return program_.get(find_compiler); }

  const std::string& version() {
    return version_.get([&] {
      const ProcessResult result = run_process({program(), "--version"}, ScratchFolder().path());
      if (result.exit_status != 0 || result.signal != 0) {
        fail("{} does not work as a C++ compiler; set KILN_CXX to one that does", program().string());
      }
      return result.output.substr(0, result.output.find('\n'));
    });
  }

  Lazy<fs::path> program_;
  Lazy<std::string> version_;
  Lazy<std::vector<std::string>> identity_;
};

}  // namespace

std::unique_ptr<Compiler> make_host_compiler() { return std::make_unique<HostCompiler>(); }

}  // namespace kiln
