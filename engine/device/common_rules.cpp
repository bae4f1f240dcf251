#include "device/common_rules.hpp"

#include <algorithm>
#include <array>

#include "kiln/error.hpp"

namespace kiln {
namespace {

constexpr std::array<std::int64_t, 3> max_grid = {2147483647, 65535, 65535};
constexpr std::array<std::int64_t, 3> max_block = {1024, 1024, 64};

std::string describe(Argument::Kind kind, std::size_t size) {
  switch (kind) {
    case Argument::Kind::pointer:
      return "a pointer";
    case Argument::Kind::integer:
      return fmt::format("an integer of {} bits", size * 8);
    case Argument::Kind::real:
      return fmt::format("a floating-point number of {} bits", size * 8);
    case Argument::Kind::record:
      break;
  }
  return fmt::format("a record of {} bytes", size);
}

void check_arguments(const Function& function, std::span<const Argument> arguments) {
  const auto& parameters = function.parameters();
  if (parameters.size() != arguments.size()) {
    refuse("kernel {} takes {} argument{}, but was given {}", function.name(), parameters.size(),
           parameters.size() == 1 ? "" : "s", arguments.size());
  }
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const auto [kind, size] = parameters[i];
    if (kind == arguments[i].kind() && size == arguments[i].size()) continue;
    refuse("kernel {}: argument {} must be {}, but is {}", function.name(), i + 1, describe(kind, size),
           describe(arguments[i].kind(), arguments[i].size()));
  }
}

void check_shape(const Function& function, const LaunchShape& shape) {
  const auto check = [&](std::string_view what, std::int64_t value, std::int64_t least, std::int64_t most) {
    if (value >= least && value <= most) return;
    refuse("kernel {}: {} is {}, but must be from {} to {}", function.name(), what, value, least, most);
  };
  constexpr std::array grid_names = {"grid x", "grid y", "grid z"};
  constexpr std::array block_names = {"block x", "block y", "block z"};
  for (std::size_t axis = 0; axis < 3; ++axis) {
    check(grid_names[axis], shape.grid[axis], 0, max_grid[axis]);
    check(block_names[axis], shape.block[axis], 1, max_block[axis]);
  }
  check("the number of threads in a block", shape.block[0] * shape.block[1] * shape.block[2], 1,
        max_block_threads);
  check("the dynamic shared memory in bytes", shape.shared_bytes, 0, max_shared_bytes);
}

}  // namespace

void check_launch(const Function& function, const LaunchShape& shape, std::span<const Argument> arguments) {
  check_arguments(function, arguments);
  check_shape(function, shape);
}

void check_texture(const TextureSpec& spec) {
  constexpr std::int64_t max_pitch_bytes = 2097120;  // What CUDA's devices report as their largest.
  const auto require = [&](bool holds, const std::string& rule) {
    if (!holds) fail("cannot create a texture of {} x {} texels: {}", spec.width, spec.height, rule);
  };
  require(spec.dtype == DType::float32 || spec.dtype == DType::float16,
          fmt::format("its type must be float32 or float16, not {}", name_of(spec.dtype)));
  require(spec.channels == 1 || spec.channels == 2 || spec.channels == 4,
          fmt::format("it must have 1, 2 or 4 channels, not {}", spec.channels));
  require(
      spec.width >= 1 && spec.width <= TextureSpec::max_width && spec.height >= 1 &&
          spec.height <= TextureSpec::max_height,
      fmt::format("its size must be from 1 x 1 to {} x {}", TextureSpec::max_width, TextureSpec::max_height));
  require(
      spec.data != nullptr && reinterpret_cast<std::uintptr_t>(spec.data) % TextureSpec::base_alignment == 0,
      fmt::format("its memory must be aligned to {} bytes", TextureSpec::base_alignment));
  const auto row_bytes = spec.width * spec.channels * static_cast<std::int64_t>(size_of(spec.dtype));
  require(spec.pitch_bytes >= row_bytes && spec.pitch_bytes <= max_pitch_bytes &&
              spec.pitch_bytes % TextureSpec::pitch_alignment == 0,
          fmt::format("its pitch must be a multiple of {} bytes from {} to {}, not {}",
                      TextureSpec::pitch_alignment, row_bytes, max_pitch_bytes, spec.pitch_bytes));
}

void check_fft(const FftSpec& spec) {
  constexpr std::int64_t max_size = std::int64_t{1} << 27;  // Eigen computes indices in int.
  const auto is_size = [](std::int64_t size) { return size >= 1 && size <= max_size; };
  if (spec.shape.empty() || spec.shape.size() > 3 || spec.batch < 1 ||
      !std::ranges::all_of(spec.shape, is_size)) {
    fail("an FFT needs one to three sizes from 1 to {}, and a batch of at least 1", max_size);
  }
}

std::vector<Function::Parameter> decode_parameters(std::span<const std::uint32_t> words) {
  std::vector<Function::Parameter> parameters;
  parameters.reserve(words.size());
  for (const std::uint32_t word : words)
    parameters.push_back({static_cast<Argument::Kind>(word % 4), word / 4});
  return parameters;
}

}  // namespace kiln
