#include <limits>
#include <optional>

#include "core/system.hpp"
#include "device/choice.hpp"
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

OpenedDevice open_best_device(int place) {
  try {
    const int ordinal = place % count_cuda_devices();
    return {open_cuda_device(ordinal), ordinal == 0 ? "the first GPU is usable" : "it is this rank's GPU"};
  } catch (const Error& error) {
    return {open_cpu_device(), error.what()};
  }
}

template <class Action>
auto with_gpu(const std::string& request, const Action& action) {
  try {
    return action();
  } catch (const Error& error) {
    fail("cannot use the device '{}': {}", request, error.what());
  }
}

}  // namespace

OpenedDevice open_device(const std::string& request) {
  if (request == "auto") return open_best_device(0);
  if (request == "cpu") return {open_cpu_device(), ""};
  const auto ordinal = cuda_ordinal(request);
  if (!ordinal) refuse("unknown device '{}': choose auto, cpu, cuda or cuda:N", request);
  return {with_gpu(request, [&] { return open_cuda_device(*ordinal); }), ""};
}

std::vector<std::string> split_device_list(const std::string& request) {
  std::vector<std::string> entries;
  if (request == "cuda:all") {
    entries.resize(with_gpu(request, count_cuda_devices));
    for (std::size_t i = 0; i < entries.size(); ++i) entries[i] = fmt::format("cuda:{}", i);
    return entries;
  }
  if (request.find(',') == std::string::npos) return {request};
  const bool names_gpus = request.starts_with("cuda:");
  for (std::string& entry : split_at(request, ',')) {
    if (names_gpus && cuda_ordinal("cuda:" + entry)) entry.insert(0, "cuda:");
    if (entry != "cpu" && (entry == "cuda" || !cuda_ordinal(entry)))
      refuse("unknown devices '{}': a list is written as cuda:0,1 or cuda:all", request);
    entries.push_back(entry);
  }
  return entries;
}

OpenedDevice open_device_of_rank(const std::string& request, int place) {
  if (request == "auto") return open_best_device(place);
  const std::vector<std::string> entries = split_device_list(request == "cuda" ? "cuda:all" : request);
  return open_device(entries[place % entries.size()]);
}

std::string hardware_of(const Device& device) {
  const auto ordinal = cuda_ordinal(device.id());
  return ordinal ? cuda_device_uuid(*ordinal) : host_name();
}

}  // namespace kiln
