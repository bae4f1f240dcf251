#include "engine/tune/tuning_lab.hpp"

#include "core/named.hpp"
#include "engine/probe/test_plugins.hpp"
#include "jit/disk_cache.hpp"
#include "tune/winners.hpp"

namespace kiln::test {
namespace {

constexpr std::string_view trap_manifest = R"yaml(
name: trap
version: 1.0.0
summary: Variants that a tuner must see through.
ops:
  twice:
    summary: Double each element.
    inputs: {numbers: {dtype: float32}}
    outputs: {result: {like: numbers}}
    split: any
    kernel:
      source: twice.cu
      entry: twice
      args: [numbers, result, size(numbers)]
      macros:
        MODE:
          values: [good, no_compile, fault, traps, hang, skip, in_place, not_a_number, overrun, underrun, odd_bug,
                   rough, coarse, slow]
        BLOCK: {values: [64, 128, 2048]}
        UNUSED: {values: [0, 1]}
      constraints: [BLOCK != 128 || MODE != 'slow']
      block: [BLOCK]
      grid: ["ceil_div(size(numbers), BLOCK)"]
      accuracy: "MODE == 'rough' ? 'standard' : 'exact'"
      reference: {MODE: good}
      work: {amount: 2 * size(numbers), unit: operations}
  dawdle:
    summary: The same, with a slow default.
    inputs: {numbers: {dtype: float32}}
    outputs: {result: {like: numbers}}
    kernel: &dawdle
      source: twice.cu
      entry: twice
      args: [numbers, result, size(numbers)]
      macros: {MODE: {values: [slow, good]}, BLOCK: {values: [64]}, UNUSED: {values: [0]}}
      block: [BLOCK]
      grid: ["ceil_div(size(numbers), BLOCK)"]
  careless:
    summary: The same, with a default that skips an element.
    inputs: {numbers: {dtype: float32}}
    outputs: {result: {like: numbers}}
    kernel:
      <<: *dawdle
      macros: {MODE: {values: [skip, good]}, BLOCK: {values: [64]}, UNUSED: {values: [0]}}
  spike:
    summary: Write a million ones.
    inputs: {numbers: {dtype: float32}}
    outputs: {result: {shape: [1000000], dtype: float32}}
    kernel: &fill
      source: fill.cu
      entry: fill
      args: [result, size(result)]
      macros: {ELEMENT: {values: [float]}, USUAL: {values: [1]}, LAST: {values: [1, 2]}}
      block: [64]
      grid: ["ceil_div(size(result), 64)"]
      accuracy: standard
  saturate:
    summary: Set each byte to 255.
    inputs: {numbers: {dtype: float32}}
    outputs: {result: {like: numbers, dtype: uint8}}
    kernel:
      <<: *fill
      macros: {ELEMENT: {values: [uint8_t]}, USUAL: {values: [255]}, LAST: {values: [255, 254, 0]}}
      accuracy: exact
)yaml";

constexpr std::string_view twice_source = R"cuda(
enum Mode { good, no_compile, fault, traps, hang, skip, in_place, not_a_number, overrun, underrun, odd_bug,
            rough, coarse, slow };
constexpr Mode mode = MODE;
static_assert(mode != no_compile, "a <b>bold</b> mistake");

extern "C" __global__ void twice(float* numbers, float* result, long long count) {
  const long long i = blockIdx.x * BLOCK + threadIdx.x;
  if (i >= count) return;
  const bool is_last = i == count - 1;
  float value = 2 * numbers[i];
  if (mode == fault && is_last) result[1LL << 44] = value;
  if (mode == traps && is_last) __trap();
  while (mode == hang && is_last && *static_cast<volatile float*>(numbers) < 1e30f) {}
  if (mode == skip && is_last) return;
  if (mode == in_place && is_last) numbers[i] = value;
  if (mode == not_a_number && is_last) value = NAN;
  if (mode == overrun && is_last) result[count] = value;
  if (mode == underrun && is_last) result[-1] = value;
  if (mode == odd_bug && count % 101 != 0) value = 0;
  if (mode == rough || mode == coarse) value *= 1.001f;
  if (mode == slow && is_last) {
    for (int k = 0; k < 10000000; ++k) value = 0.5f * value + *static_cast<volatile float*>(numbers + i);
  }
  result[i] = value;
}
)cuda";

constexpr std::string_view fill_source = R"cuda(
extern "C" __global__ void fill(ELEMENT* result, long long count) {
  const long long i = blockIdx.x * 64 + threadIdx.x;
  if (i < count - 1) result[i] = USUAL;
  if (i == count - 1 && LAST != 0) result[i] = LAST;
}
)cuda";

}  // namespace

TuningLab::TuningLab(const std::string& device_name) : hardware(device(device_name)) {
  folder.write("trap/plugin.yaml", trap_manifest);
  folder.write("trap/twice.cu", twice_source);
  folder.write("trap/fill.cu", fill_source);
  save_npy(folder / "in.npy", HostArray::of(DType::float32, {101, 10}, noise(1010, 1)));
  create_private_folder(cache_folder() / "kernels");
  std::filesystem::create_directory_symlink(cache_folder() / "kernels", cache / "kernels");
}

void TuningLab::use_step(const std::string& step) {
  folder.write(
      "pipeline.yaml",
      fmt::format(
          "version: 1\nsteps:\n- {{op: io.read, path: in.npy}}\n- {}\n- {{op: io.write, path: '{}'}}\n", step,
          (folder / "out.npy").string()));
}

Engine& TuningLab::engine() {
  variants_done_ = 0;
  const std::vector plugin_path = {folder / "trap", test_plugins(), install_prefix() / "lib/kiln/plugins"};
  return *engines_.emplace_back(std::make_unique<Engine>(*this, plugin_path, cache.path()));
}

PipelineRequest TuningLab::request() const { return {folder / "pipeline.yaml", {}, hardware.target()}; }

tune::Results TuningLab::tune(const tune::Options& options) {
  Engine& fresh = engine();
  tune::Stations stations;
  stations.push_back(tune::make_local_station(fresh, hardware, hardware.id()));
  return tune::tune_pipeline(fresh, request(), hardware, stations, options);
}

tune::Sweep TuningLab::sweep(const std::string& step, const tune::Options& options) {
  use_step(step);
  return tune(options).sweeps.at(0);
}

PlannedStep TuningLab::plan(const std::string& device_name) {
  Engine& fresh = engine();
  PipelineRequest with_results = request();
  with_results.find_tuned = tune::stored_winners(fresh, device_name.empty() ? hardware.name() : device_name);
  return load_pipeline(with_results, fresh.registry()).steps.at(1);
}

tune::Trial trial_with(const tune::Sweep& sweep, const Value::Map& macros) {
  for (const tune::Trial& trial : sweep.trials) {
    if (std::ranges::all_of(macros, [&](const auto& entry) { return contains(trial.macros, entry); }))
      return trial;
  }
  fail("no trial has {}", Value(macros).to_string());
}

}  // namespace kiln::test
