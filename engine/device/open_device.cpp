#include <limits>
#include <optional>

#include "device/cpu/cpu_device.hpp"
#include "device/cuda/cuda_device.hpp"
#include "device/device.hpp"
#include "kiln/error.hpp"
#include "kiln/text.hpp"

namespace kiln {
namespace {

std::optional<int> cuda_ordinal(std::string_view request) {
  constexpr std::string_view prefix = "cuda:";
  if (request == "cuda") return 0;
  if (!request.starts_with(prefix)) return std::nullopt;
  const std::string_view digits = request.substr(prefix.size());
  if (digits.find_first_not_of("0123456789") != std::string_view::npos) return std::nullopt;
  const auto ordinal = parse_int(digits);
  if (!ordinal || *ordinal > std::numeric_limits<int>::max()) return std::nullopt;
  return static_cast<int>(*ordinal);
}

OpenedDevice open_best_device() {
  try {
    return {open_cuda_device(0), "the first GPU is usable"};
  } catch (const Error& error) {
    return {open_cpu_device(), error.what()};
  }
}

}  // namespace

OpenedDevice open_device(const std::string& request) {
  if (request == "auto") return open_best_device();
  if (request == "cpu") return {open_cpu_device(), ""};
  const auto ordinal = cuda_ordinal(request);
  if (!ordinal) refuse("unknown device '{}': choose auto, cpu, cuda or cuda:N", request);
  try {
    return {open_cuda_device(*ordinal), ""};
  } catch (const Error& error) {
    fail("cannot use the device '{}': {}", request, error.what());
  }
}

}  // namespace kiln
