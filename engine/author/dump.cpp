#include "author/dump.hpp"

#include <algorithm>

#include "author/resources.hpp"
#include "core/files.hpp"
#include "jit/compiler.hpp"
#include "jit/macros.hpp"
#include "kiln/error.hpp"
#include "kiln/text.hpp"

namespace kiln::author {
namespace fs = std::filesystem;
namespace {

void write_dumped(const fs::path& path, std::string_view content) {
  std::error_code error;
  fs::create_directories(path.parent_path(), error);
  if (error) refuse("cannot make the folder {}: {}", path.parent_path().string(), error.message());
  if (content.empty()) {
    fs::remove(path, error);
  } else {
    write_file_atomically(path, content);
  }
}

// Kiln's own headers are many, and the same for every variant. Generated text is what one comes to see.
std::string with_kernel_in_place(const TranslationUnit& unit) {
  std::string text = unit.main;
  const auto expand = [&](std::size_t at, const std::string& name) {
    const auto header = std::ranges::find(unit.headers, name, &TranslationUnit::Header::name);
    if (at == std::string::npos || header == unit.headers.end()) return;
    text.replace(at, text.find('\n', at) - at,
                 fmt::format("\n// Start of {0}\n{1}// End of {0}\n", name, header->text));
  };
  const std::size_t kernel = text.rfind("#include <");
  const std::size_t name = text.find('<', kernel) + 1;
  expand(kernel, text.substr(name, text.find('>', name) - name));
  expand(text.find("#include <kiln/generated.cuh>"), "kiln/generated.cuh");
  return text;
}

// Unset if it depends on what only a launch tells.
std::optional<std::int64_t> product_of(const std::vector<Formula>& factors, const Variant& variant) {
  try {
    Shape values;
    for (const Formula& factor : factors) values.push_back(factor.integer(variant.variables()));
    return element_count(values);
  } catch (const Error&) {
    return std::nullopt;
  }
}

Summary summary_of(const Variant& variant, const Target& target, std::string_view remarks) {
  const Kernel& kernel = *variant.kernel;
  const auto threads = product_of(kernel.block, variant);
  const auto dynamic = kernel.shared_bytes ? product_of({*kernel.shared_bytes}, variant) : 0;
  const auto or_later = [](std::optional<std::int64_t> count) {
    return count ? std::to_string(*count) : "set at the launch";
  };
  Summary rows = {
      {"kernel", fmt::format("{} for {}", kernel.entry, target.to_string())},
      {"macros", fmt::format("{} ({})", variant.macros.empty() ? "none" : describe_macros(variant.macros),
                             name_of(variant.origin))},
      {"threads per block", or_later(threads)},
      {"dynamic shared bytes", or_later(dynamic)}};
  const std::optional<Resources> used = read_resources(remarks, kernel.entry);
  if (!used) {
    rows.push_back({"registers", target.is_cuda() ? "unknown, as NVRTC does not assemble for this GPU"
                                                  : "counted only for a GPU"});
    return rows;
  }
  rows.push_back({"static shared bytes", std::to_string(used->static_shared_bytes)});
  rows.push_back({"registers", std::to_string(used->registers)});
  rows.push_back({"local bytes", std::to_string(used->local_bytes)});
  rows.push_back({"spilled bytes",
                  fmt::format("{} stored, {} loaded", used->spill_store_bytes, used->spill_load_bytes)});
  if (const auto occupancy =
          threads && dynamic ? occupancy_of(*used, target.arch, *threads, *dynamic) : std::nullopt) {
    rows.push_back({"occupancy", fmt::format("{:.0f}%: {} blocks per multiprocessor, limited by {}",
                                             100 * occupancy->share, occupancy->blocks, occupancy->limit)});
  }
  return rows;
}

}  // namespace

Summary dump_variant(const Variant& variant, const Target& target, Jit& jit, const fs::path& folder) {
  const CompileRequest request = variant.compile_request(target);
  const Listing listing = jit.list(request);
  const auto binary = jit.get(request);
  Summary summary = summary_of(variant, request.target, listing.remarks);

  std::string account;
  for (const auto& row : summary) account += join(row, ": ") + "\n";
  write_dumped(folder / "resources.txt", account);
  write_dumped(folder / "compiler.log", listing.remarks);
  write_dumped(folder / "source.cu", with_kernel_in_place(listing.unit));
  for (const auto& [name, text] : listing.unit.headers) write_dumped(folder / "include" / name, text);
  write_dumped(folder / "kernel.ptx", binary->ptx);
  write_dumped(folder / "kernel.cubin", binary->cubin);
  write_dumped(folder / "kernel.so", binary->host_code);
  return summary;
}

}  // namespace kiln::author
