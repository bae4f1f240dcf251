#include "author/resources.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "kiln/array.hpp"
#include "kiln/text.hpp"

namespace kiln::author {
namespace {

struct Multiprocessor {
  int arch;
  std::int64_t warps;
  std::int64_t blocks;
  std::int64_t shared_kilobytes;
};

constexpr std::array<Multiprocessor, 7> multiprocessors = {{{70, 64, 32, 96},
                                                            {75, 32, 16, 64},
                                                            {80, 64, 32, 164},
                                                            {86, 48, 16, 100},
                                                            {89, 48, 24, 100},
                                                            {90, 64, 32, 228},
                                                            {100, 64, 32, 228}}};

// The number that stands before the first `unit`, or 0.
std::int64_t number_before(std::string_view text, std::string_view unit) {
  const std::size_t end = text.find(unit);
  if (end == std::string_view::npos) return 0;
  text = text.substr(0, end);
  return parse_int(text.substr(text.find_last_not_of("0123456789") + 1)).value_or(0);
}

}  // namespace

std::optional<Resources> read_resources(std::string_view log, std::string_view entry) {
  const std::size_t start = log.find(fmt::format("Function properties for {}\n", entry));
  const std::size_t use = log.find(" registers", start);
  if (use == std::string_view::npos) return std::nullopt;
  const std::string_view text = log.substr(start, log.find('\n', use) - start);
  return Resources{number_before(text, " registers"), number_before(text, " bytes stack frame"),
                   number_before(text, " bytes spill stores"), number_before(text, " bytes spill loads"),
                   number_before(text, " bytes smem")};
}

std::optional<Occupancy> occupancy_of(const Resources& resources, int arch, std::int64_t threads,
                                      std::int64_t dynamic_shared_bytes) {
  const auto* unit = std::ranges::find(multiprocessors, arch, &Multiprocessor::arch);
  if (unit == multiprocessors.end() || threads < 1) return std::nullopt;
  const std::int64_t warps = ceil_div(threads, 32);
  // Each of four partitions has 16,384 registers, and deals them to warps in lots of 256.
  const std::int64_t warps_by_registers =
      16384 / round_up(std::max<std::int64_t>(resources.registers, 1) * 32, 256) * 4;
  // From sm_80 on, the driver keeps 1 KiB for each block.
  const std::int64_t asked = resources.static_shared_bytes + dynamic_shared_bytes;
  const std::int64_t shared =
      arch >= 80 ? round_up(asked + 1024, 128) : round_up(std::max<std::int64_t>(asked, 1), 256);
  const std::array<Occupancy, 4> bounds = {{{unit->warps / warps, 0, "threads"},
                                            {unit->blocks, 0, "the number of blocks"},
                                            {warps_by_registers / warps, 0, "registers"},
                                            {unit->shared_kilobytes * 1024 / shared, 0, "shared memory"}}};
  Occupancy tightest = std::ranges::min(bounds, {}, &Occupancy::blocks);
  tightest.share = static_cast<double>(tightest.blocks * warps) / static_cast<double>(unit->warps);
  return tightest;
}

}  // namespace kiln::author
