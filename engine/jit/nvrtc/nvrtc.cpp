#include "jit/nvrtc/nvrtc.hpp"

#include <nvrtc.h>

#include <algorithm>

#include "device/cuda/toolkit.hpp"
#include "kiln/error.hpp"
#include "kiln/text.hpp"

namespace kiln {
namespace fs = std::filesystem;

struct Nvrtc::Api {
  explicit Api(const fs::path& file) : library(file) {}

  void check(nvrtcResult result) const {
    if (result != NVRTC_SUCCESS) fail("NVRTC failed: {}", nvrtcGetErrorString(result));
  }

  using SizeGetter = nvrtcResult (*)(nvrtcProgram, std::size_t*);
  using BytesGetter = nvrtcResult (*)(nvrtcProgram, char*);

  std::string bytes(nvrtcProgram program, SizeGetter get_size, BytesGetter get) const {
    std::size_t size = 0;
    check(get_size(program, &size));
    std::string content(size, '\0');
    if (size != 0) check(get(program, content.data()));
    return content;
  }

  std::string text(nvrtcProgram program, SizeGetter get_size, BytesGetter get) const {
    std::string content = bytes(program, get_size, get);
    std::erase(content, '\0');
    return content;
  }

  cuda::Library library;
  KILN_IMPORT(nvrtcCompileProgram);
  KILN_IMPORT(nvrtcCreateProgram);
  KILN_IMPORT(nvrtcDestroyProgram);
  KILN_IMPORT(nvrtcGetCUBIN);
  KILN_IMPORT(nvrtcGetCUBINSize);
  KILN_IMPORT(nvrtcGetErrorString);
  KILN_IMPORT(nvrtcGetNumSupportedArchs);
  KILN_IMPORT(nvrtcGetPTX);
  KILN_IMPORT(nvrtcGetPTXSize);
  KILN_IMPORT(nvrtcGetProgramLog);
  KILN_IMPORT(nvrtcGetProgramLogSize);
  KILN_IMPORT(nvrtcGetSupportedArchs);
  KILN_IMPORT(nvrtcVersion);
};

Nvrtc::Nvrtc(const fs::path& library) : api_(std::make_unique<Api>(library)) {
  api_->check(api_->nvrtcVersion(&major_, &minor_));
  // NVRTC opens its built-ins by bare name, which outside the loader's path works only once they are loaded.
  const std::string name = fmt::format("libnvrtc-builtins.so.{}.{}", major_, minor_);
  const fs::path beside = fs::canonical(library).parent_path() / name;
  const cuda::Library builtins(fs::exists(beside) ? beside : cuda::find_library(name).value_or(name));
}

Nvrtc::~Nvrtc() = default;

std::string Nvrtc::version() const {
  // Only a compiled program can tell the build number.
  TranslationUnit probe;
  probe.main =
      "__device__ int kiln_build = __CUDACC_VER_BUILD__ + 1;";  // PTX omits an initial value of zero.
  const std::string ptx = compile(probe, {}).binary.ptx;
  constexpr std::string_view marker = "kiln_build = ";
  const std::size_t found = ptx.find(marker);
  const std::string rest = found == std::string::npos ? "" : ptx.substr(found + marker.size());
  const auto number = parse_int(rest.substr(0, rest.find(';')));
  if (!number) fail("NVRTC {}.{} does not tell its build number", major_, minor_);
  return fmt::format("{}.{}.{}", major_, minor_, *number - 1);
}

std::vector<int> Nvrtc::architectures() const {
  int count = 0;
  api_->check(api_->nvrtcGetNumSupportedArchs(&count));
  std::vector<int> numbers(count);
  api_->check(api_->nvrtcGetSupportedArchs(numbers.data()));
  std::ranges::sort(numbers);
  return numbers;
}

Nvrtc::Result Nvrtc::compile(const TranslationUnit& unit, std::vector<std::string> options) const {
  // From 12.9 on NVRTC has a cache of its own, which would start the driver and hold everything twice.
  if (std::pair(major_, minor_) >= std::pair(12, 9)) options.emplace_back("--no-cache");
  std::vector<const char*> words(options.size());
  std::ranges::transform(options, words.begin(), [](const std::string& option) { return option.c_str(); });
  std::vector<const char*> names;
  std::vector<const char*> texts;
  for (const auto& header : unit.headers) {
    names.push_back(header.name.c_str());
    texts.push_back(header.text.c_str());
  }

  const Api& api = *api_;
  nvrtcProgram program = nullptr;
  api.check(api.nvrtcCreateProgram(&program, unit.main.c_str(), "generated", static_cast<int>(names.size()),
                                   texts.data(), names.data()));
  const std::unique_ptr<nvrtcProgram, decltype(api.nvrtcDestroyProgram)> owner(&program,
                                                                               api.nvrtcDestroyProgram);

  const nvrtcResult result = api.nvrtcCompileProgram(program, static_cast<int>(words.size()), words.data());
  const std::string log = api.text(program, api.nvrtcGetProgramLogSize, api.nvrtcGetProgramLog);
  if (result != NVRTC_SUCCESS) {
    if (result == NVRTC_ERROR_COMPILATION) throw Error(Status::compile, log);
    fail("NVRTC failed: {}: {}", api.nvrtcGetErrorString(result), trim(log));
  }
  Binary binary;
  binary.ptx = api.text(program, api.nvrtcGetPTXSize, api.nvrtcGetPTX);
  binary.cubin = api.bytes(program, api.nvrtcGetCUBINSize, api.nvrtcGetCUBIN);
  return {std::move(binary), log};
}

}  // namespace kiln
