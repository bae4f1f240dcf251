#include "lab.hpp"

#include <fstream>
#include <sstream>

namespace kiln::test::eikonal {
namespace {

template <class Element>
HostArray narrowed(const Volume& volume, DType dtype) {
  return HostArray::of(dtype, volume.shape, std::vector<Element>(volume.values.begin(), volume.values.end()));
}

}  // namespace

void Lab::give(const std::string& name, const Volume& volume, DType dtype) {
  save_npy(folder / (name + ".npy"), dtype == DType::float64   ? narrowed<double>(volume, dtype)
                                     : dtype == DType::float32 ? narrowed<float>(volume, dtype)
                                                               : narrowed<std::uint8_t>(volume, dtype));
  readers_[name] = fmt::format("- {{id: {0}, op: io.read, path: {0}.npy}}\n", name);
}

Volume Lab::run(const std::vector<std::string>& steps) {
  std::string text;
  for (const auto& [name, reader] : readers_) text += reader;
  for (const std::string& step : steps) text += "- {" + step + "}\n";
  report = run_steps(folder, text + "- {op: io.write, path: out.npy}\n", settings);
  return load("out.npy");
}

Volume Lab::solve(const Volume& speed, const std::string& keys, DType dtype) {
  give("speed", speed, dtype);
  std::string inputs;
  for (const auto& [name, reader] : readers_) inputs += fmt::format("{0}: {0}, ", name);
  return run({fmt::format("id: solve, op: eikonal.travel_time, inputs: {{{}}}, {}", inputs, keys)});
}

void Lab::run_shipped(const std::string& name, std::map<std::string, std::string> variables) {
  for (auto& [variable, value] : variables) {
    if (value.starts_with('@')) value = (folder / value.substr(1)).string();
  }
  RunSettings own = settings;
  own.variables = std::move(variables);
  report = run_pipeline(shipped_pipeline(name), own);
}

Volume Lab::load(const std::string& name) const { return load_volume(folder / name); }

std::vector<std::vector<std::string>> Lab::load_table(const std::string& name) const {
  std::vector<std::vector<std::string>> rows;
  std::ifstream file(folder / name);
  for (std::string line; std::getline(file, line);) {
    std::istringstream cells(line);
    rows.emplace_back();
    for (std::string cell; std::getline(cells, cell, '\t');) rows.back().push_back(cell);
  }
  return rows;
}

Volume load_volume(const std::filesystem::path& path) {
  const HostArray array = load_npy(path);
  return {array.shape, array.values()};
}

}  // namespace kiln::test::eikonal
