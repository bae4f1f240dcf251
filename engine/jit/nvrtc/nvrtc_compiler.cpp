#include <algorithm>
#include <array>
#include <optional>

#include "core/files.hpp"
#include "device/cuda/toolkit.hpp"
#include "jit/compiler.hpp"
#include "jit/lazy.hpp"
#include "jit/nvrtc/nvrtc.hpp"
#include "jit/record.hpp"
#include "kiln/error.hpp"
#include "kiln/text.hpp"

namespace kiln {
namespace fs = std::filesystem;
namespace {

constexpr std::string_view memo_format = "kiln-nvrtc-1";

/// What a cache key needs to know of NVRTC, and what a memo therefore holds.
struct Build {
  std::string version;
  std::vector<int> architectures;
};

std::optional<Build> read_memo(const fs::path& path) {
  const std::vector<std::string> fields = read_record(path, memo_format).fields;
  if (fields.size() < 2) return std::nullopt;
  Build build{fields.front(), {}};
  for (const std::string& number : std::span(fields).subspan(1)) {
    build.architectures.push_back(static_cast<int>(parse_int(number).value_or(0)));
  }
  return build;
}

void write_memo(const fs::path& path, const Build& build) try {
  std::vector<std::string> fields = {build.version};
  for (const int number : build.architectures) fields.push_back(std::to_string(number));
  write_record(path, memo_format, fields);
} catch (const Error&) {  // NOLINT(bugprone-empty-catch): the kernel cache warns of an unwritable folder.
}

std::string memo_name(const fs::path& library) {
  const auto modified = fs::last_write_time(library).time_since_epoch().count();
  return digest_of(std::array{fs::canonical(library).string(), std::to_string(fs::file_size(library)),
                              std::to_string(modified)}) +
         ".nvrtc";
}

struct ToolkitHeaders {
  std::vector<std::string> options;
  std::string digest;
};

// If there are none, the compiler reports the include that it cannot find.
ToolkitHeaders find_toolkit_headers(const fs::path& library) {
  std::vector<std::string> options;
  std::vector<std::string> texts;
  for (const fs::path& folder : cuda::find_header_folders(library)) {
    options.push_back("-I" + folder.string());
    // Reading all of the toolkit's headers would be slow; these carry the versions of its parts.
    for (const char* name : {"cuda_runtime_api.h", "cuda_fp16.hpp", "curand.h", "cub/version.cuh"}) {
      std::error_code ignored;
      if (fs::exists(folder / name, ignored)) texts.push_back(read_file(folder / name));
    }
  }
  return {options, digest_of(texts)};
}

std::string architecture_option(const Build& build, const Target& target) {
  const auto& known = build.architectures;
  if (std::ranges::count(known, target.arch) != 0) return "--gpu-architecture=" + target.to_string();
  // For a GPU that is newer than NVRTC, the driver finishes the PTX of the nearest older one.
  const auto newer = std::ranges::upper_bound(known, target.arch);
  if (newer != known.begin() && !target.arch_specific) {
    return fmt::format("--gpu-architecture=compute_{}", *std::prev(newer));
  }
  std::vector<std::string> names(known.size());
  std::ranges::transform(known, names.begin(), [](int number) { return fmt::format("sm_{}", number); });
  refuse("NVRTC {} cannot compile for {}; it knows {}", build.version, target.to_string(), join(names));
}

class NvrtcCompiler final : public Compiler {
 public:
  explicit NvrtcCompiler(fs::path memo_folder) : memo_folder_(std::move(memo_folder)) {}

  std::vector<std::string> identity(const TranslationUnit& unit, const Target& target) override {
    std::vector<std::string> fields = options(target);
    fields.push_back("NVRTC " + build().version);
    if (unit.includes_system_headers) fields.push_back(toolkit_headers().digest);
    return fields;
  }

  Binary compile(const TranslationUnit& unit, const Target& target) override {
    Binary binary = nvrtc().compile(unit, options(unit, target)).binary;
    // Otherwise only loading it on a GPU would tell.
    if (binary.ptx.find(fmt::format(".entry {}(", unit.entry)) == std::string::npos) {
      throw Error(Status::compile, fmt::format("{} must be an extern \"C\" __global__ function", unit.entry));
    }
    return binary;
  }

  Listing list(const TranslationUnit& unit, const Target& target) override {
    std::vector<std::string> words = options(unit, target);
    words.emplace_back("--ptxas-options=--verbose");
    return {unit, nvrtc().compile(unit, std::move(words)).log};
  }

  std::string describe() override {
    return fmt::format("NVRTC {} ({})", nvrtc().version(), library().string());
  }

 private:
  std::vector<std::string> options(const Target& target) {
    return {architecture_option(build(), target), "--std=c++20", "-lineinfo"};
  }

  std::vector<std::string> options(const TranslationUnit& unit, const Target& target) {
    std::vector<std::string> words = options(target);
    if (unit.includes_system_headers) std::ranges::copy(toolkit_headers().options, std::back_inserter(words));
    return words;
  }

  const fs::path& library() { return library_.get(cuda::find_nvrtc); }

  const Nvrtc& nvrtc() {
    return nvrtc_.get([&] { return Nvrtc(library()); });
  }

  const ToolkitHeaders& toolkit_headers() {
    return toolkit_headers_.get([&] { return find_toolkit_headers(library()); });
  }

  // The memo spares a warm run from opening NVRTC.
  const Build& build() {
    return build_.get([&] {
      const auto ask = [&] { return Build{nvrtc().version(), nvrtc().architectures()}; };
      if (memo_folder_.empty()) return ask();
      const fs::path memo = memo_folder_ / memo_name(library());
      if (auto remembered = read_memo(memo)) return std::move(*remembered);
      Build asked = ask();
      write_memo(memo, asked);
      return asked;
    });
  }

  fs::path memo_folder_;
  Lazy<fs::path> library_;
  Lazy<Nvrtc> nvrtc_;
  Lazy<ToolkitHeaders> toolkit_headers_;
  Lazy<Build> build_;
};

}  // namespace

std::unique_ptr<Compiler> make_nvrtc_compiler(const fs::path& memo_folder) {
  return std::make_unique<NvrtcCompiler>(memo_folder);
}

}  // namespace kiln
