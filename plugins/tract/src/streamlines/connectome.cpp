#include <algorithm>
#include <cmath>
#include <kiln/device_state.hpp>
#include <kiln/error.hpp>
#include <kiln/sizes.hpp>
#include <map>
#include <utility>

#include "common/streamlines.hpp"
#include "formats/staging.hpp"
#include "formats/table_writer.hpp"
#include "kernels/streamlines/records.cuh"
#include "streamlines/image_values.hpp"
#include "streamlines/launch.hpp"
#include "streamlines/operations.hpp"

namespace kiln::tract {
namespace connectome {
namespace {

using ::tract::Edge;

constexpr std::int64_t most_labels = 10'000;
/// The labels are not known until the image is read. Memory is planned for this many.
constexpr std::int64_t planned_labels = 500;

/// Nodes are numbered from 1; node 0 holds the ends that are in none.
std::int64_t edge_index(std::int64_t a, std::int64_t b) {
  const std::int64_t larger = std::max(a, b);
  return larger * (larger + 1) / 2 + std::min(a, b);
}
std::int64_t edge_count(std::int64_t labels) { return edge_index(labels, labels) + 1; }

struct Settings {
  Grid grid;
  double radius = 0;
  std::vector<std::int64_t> ignored;
  std::filesystem::path counts;
  std::optional<std::filesystem::path> lengths;
};

Settings read_settings(const Step& step) {
  return {grid_of_volume(step.input("labels"), "the label image"), step.param("radius").as_number(),
          step.param("ignore_labels").as<std::vector<std::int64_t>>(), step.path("path"),
          step.optional_path("lengths_path")};
}

std::int64_t label_of(double value) {
  // A file's scale factor may leave a whole number a little off.
  const double whole = std::round(value);
  if (!(whole >= 0 && whole < 1e15) || std::abs(value - whole) > 1e-3) {
    refuse(
        "the label image holds {}, but labels are whole numbers from 0; if it was resampled, take the "
        "nearest "
        "neighbour",
        value);
  }
  return static_cast<std::int64_t>(whole);
}

struct Nodes {
  std::vector<std::int64_t> labels;  ///< Rising. Node n has the label at n - 1.
  std::vector<std::uint16_t> image;
};

Nodes number_nodes(const ArrayView& image, const std::vector<std::int64_t>& ignored) {
  // Labels are numbered as they are met, and then again in their order.
  Nodes nodes{{}, std::vector<std::uint16_t>(image.elements())};
  std::map<std::int64_t, std::uint16_t> met = {{0, 0}};
  for (const std::int64_t label : ignored) met[label] = 0;
  std::uint16_t count = 0;
  std::pair<double, std::uint16_t> latest = {0, 0};
  for_each_marked(image, [&](std::int64_t voxel, double value) {
    if (value != latest.first) {
      const auto [entry, is_new] = met.try_emplace(label_of(value), count + 1);
      if (is_new && ++count > most_labels) refuse("the label image has more than {} labels", most_labels);
      latest = {value, entry->second};
    }
    nodes.image[voxel] = latest.second;
  });
  if (count == 0) refuse("the label image has no label other than 0 and those that are ignored");

  std::vector<std::uint16_t> renumbered(count + 1);
  for (const auto& [label, number] : met) {
    if (number == 0) continue;
    nodes.labels.push_back(label);
    renumbered[number] = nodes.labels.size();
  }
  for (std::uint16_t& node : nodes.image) node = renumbered[node];
  return nodes;
}

::tract::NodeImage describe(const Settings& settings, const Buffer& nodes) {
  ::tract::NodeImage image{};
  image.nodes = nodes.as<std::uint16_t>();
  image.map = map_onto(settings.grid, Affine());
  image.radius = static_cast<float>(settings.radius);
  for (std::size_t axis = 0; axis < 3; ++axis) {
    std::ranges::copy(settings.grid.to_world.column(static_cast<int>(axis)), image.axes[axis]);
    const float* row = image.map.rows + 4 * axis;
    image.reach[axis] = image.radius * std::hypot(row[0], row[1], row[2]);
  }
  return image;
}

formats::Cell count_of(const Edge& edge) { return edge.streamlines; }

formats::Cell mean_length_of(const Edge& edge) {
  const double total_mm = static_cast<double>(edge.length) / ::tract::length_units_per_mm;
  return static_cast<float>(total_mm / std::max(static_cast<double>(edge.streamlines), 1.0));
}

class ConnectomeTask : public Task {
 public:
  ConnectomeTask(Context& context, Settings settings) : context_(context), settings_(std::move(settings)) {}

  void run(const Slab& slab) override {
    prepare(slab);
    launch_over(context_, "connectome", slab.ragged_input("streamlines"),
                {{"image", describe(settings_, nodes_)},
                 {"with_lengths", settings_.lengths ? 1 : 0},
                 {"edges", edges_}});
  }

  State save(const Slab& /*whole_ports*/) override {
    State state;
    save_memory(context_, state, "edges", edges_.data(), edges_.bytes());
    return state;
  }

  void restore(const State& state, const Slab& /*whole_ports*/) override {
    const std::size_t bytes = state.bytes("edges").size();
    make_edges(bytes);
    merge_memory<std::uint64_t>(context_, state, "edges", edges_.data(), bytes);
  }

  void finish(const Slab& whole_ports) override {
    prepare(whole_ports);
    const auto edges = context_.download<Edge>(edges_.data(), edge_count(std::ssize(labels_)));
    write(settings_.counts, edges, count_of);
    if (settings_.lengths) write(*settings_.lengths, edges, mean_length_of);
    report(edges);
  }

 private:
  void prepare(const Slab& slab) {
    if (!labels_.empty()) return;
    Nodes nodes = number_nodes(slab.input("labels"), settings_.ignored);
    labels_ = std::move(nodes.labels);
    nodes_ = context_.upload(nodes.image);
    make_edges(edge_count(std::ssize(labels_)) * sizeof(Edge));
  }

  /// Their number comes with the labels, or before those with a restored state.
  void make_edges(std::size_t bytes) {
    if (edges_.bytes() >= bytes) return;
    edges_ = context_.allocate(bytes);
    context_.fill(edges_.data(), 0, bytes);
  }

  /// The whole square, with the labels as its first row and column.
  void write(const std::filesystem::path& path, const std::vector<Edge>& edges,
             formats::Cell (*cell_of)(const Edge&)) {
    std::vector<std::string> columns = {"label"};
    for (const std::int64_t label : labels_) columns.push_back(std::to_string(label));
    formats::TableWriter table(formats::stage(context_, path), columns);
    for (std::int64_t a = 1; a <= std::ssize(labels_); ++a) {
      std::vector<formats::Cell> row = {labels_[a - 1]};
      for (std::int64_t b = 1; b <= std::ssize(labels_); ++b) row.push_back(cell_of(edges[edge_index(a, b)]));
      table.write(row);
    }
    table.close();
  }

  void report(const std::vector<Edge>& edges) {
    std::uint64_t all = 0;
    std::uint64_t unassigned = 0;
    for (const Edge& edge : edges) all += edge.streamlines;
    for (std::int64_t node = 0; node <= std::ssize(labels_); ++node)
      unassigned += edges[edge_index(0, node)].streamlines;
    context_.report("labels", labels_.size());
    context_.report("assigned", all - unassigned);
    context_.report("unassigned", unassigned);
    context_.report("unassigned_ends", unassigned + edges[0].streamlines);
    if (all > 0 && unassigned == all) {
      context_.warn(
          "no streamline has a label at both ends; check that the labels lie on the scan, or set `radius`");
    }
  }

  Context& context_;
  Settings settings_;
  std::vector<std::int64_t> labels_;
  Buffer nodes_;
  Buffer edges_;
};

}  // namespace
}  // namespace connectome

Plan plan_connectome(Step& step) {
  using namespace connectome;
  require_streamlines(step.input("streamlines"));
  const Settings settings = read_settings(step);
  step.use("connectome");

  Plan plan;
  plan.splits = {{.axes = {{"streamlines", 0}}}};
  plan.scratch_bytes = [=](int, std::int64_t) {
    return buffer_bytes<std::uint16_t>(settings.grid.voxels()) +
           buffer_bytes<Edge>(edge_count(planned_labels));
  };
  plan.sharing = Sharing::parallel;
  plan.start = [=](Context& context) { return std::make_unique<ConnectomeTask>(context, settings); };
  return plan;
}

}  // namespace kiln::tract
