#include "plugin/manifest.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "core/named.hpp"
#include "kiln/error.hpp"
#include "kiln/text.hpp"
#include "plugin/dtype_words.hpp"
#include "plugin/element_graph.hpp"
#include "plugin/inclusion.hpp"
#include "plugin/names.hpp"
#include "plugin/single_launch.hpp"

namespace kiln {
namespace {

constexpr int manifest_format = 1;

// Names are sought in lists, which is slow for very long ones. A parameter's default is only data.
void check_counts(const Node& node) {
  constexpr std::size_t most_entries = 1000;
  if (node.items.size() + node.entries.size() > most_entries) {
    refuse("{}", node.where.describe(fmt::format(
                     "a list or mapping of a manifest may have {} entries at most", most_entries)));
  }
  for (const Node& item : node.items) check_counts(item);
  for (const Node::Entry& entry : node.entries) {
    if (entry.key != "default") check_counts(entry.value);
  }
}

class ManifestReader {
 public:
  explicit ManifestReader(const std::filesystem::path& path) : folder_(path.parent_path()) {
    manifest_.path = path;
  }

  Manifest read() {
    const Node root = load_yaml(manifest_.path, diagnostics_);
    check_counts(root);
    const Fields fields(root, "a manifest",
                        {"format", "name", "version", "summary", "library", "ops", "jobs"}, diagnostics_);
    fields.check_version("format", manifest_format);
    manifest_.name = fields.required_text("name");
    if (const Node* name = fields.get("name"))
      check_name(manifest_.name, name->where, "a plugin", diagnostics_, Dashes::allowed);
    manifest_.version = fields.text("version", "0");
    manifest_.summary = fields.text("summary");
    if (fields.get("library") != nullptr) manifest_.library = folder_ / fields.text("library");

    for (const auto& entry : fields.entries("jobs")) {
      check_name(entry.key, entry.where, "a job", diagnostics_);
      auto job = new_job(entry.key);
      if (const auto node = content_of(entry)) read_job(*job, *node, diagnostics_);
      jobs_[entry.key] = job;
    }
    fields.require("ops");
    for (const auto& entry : fields.entries("ops")) {
      auto node = content_of(entry);
      if (!node) continue;
      add_included(*node);
      manifest_.operations.push_back(read_operation(entry, *node));
    }
    diagnostics_.throw_if_any();
    return std::move(manifest_);
  }

 private:
  // All that the manifest names counts as one document, or a few lines could name a large file very often.
  std::optional<Node> load_part(const Node& name, const std::string& what) {
    std::optional<Node> part;
    try {
      part = load_yaml(folder_ / name.text, diagnostics_);
    } catch (const Error& error) {
      diagnostics_.add(name.where, "{} cannot be read: {}", what, error.what());
    }
    if (!part) return part;
    check_counts(*part);
    parts_weight_ += part->weight();
    if (parts_weight_ > max_yaml_weight)
      refuse("{}", name.where.describe("the manifest is too large with the files that it names"));
    return part;
  }

  std::optional<Node> content_of(const Node::Entry& entry) {
    return entry.value.is_scalar() ? load_part(entry.value, "the file of '" + entry.key + "'") : entry.value;
  }

  void add_included(Node& operation) {
    const Node* names = operation.find("include");
    if (names == nullptr || names->is_null()) return;
    for (const Node& name : names->is_list() ? names->items : std::vector{*names}) {
      const std::optional<Node> part = load_part(name, "the included file");
      if (!part) continue;
      add_declarations(operation, *part, diagnostics_);
    }
  }

  [[nodiscard]] std::shared_ptr<Job> new_job(const std::string& name) const {
    return std::make_shared<Job>(Job{name, manifest_.name, folder_, {}, {}, {}});
  }

  Port read_port(const Node::Entry& entry, const Operation& operation, bool is_output) {
    check_name(entry.key, entry.where, "a port", diagnostics_);
    std::vector<std::string> keys = {"summary", "dtype", "rank"};
    if (operation.has_host_code && !operation.is_element_wise) keys.insert(keys.end(), {"memory", "ragged"});
    if (!is_output || operation.has_host_code) keys.emplace_back("optional");
    if (!is_output) keys.insert(keys.end(), {"from", "unless", "when"});
    if (is_output && operation.has_host_code && !operation.is_element_wise) keys.emplace_back("partial");
    if (is_output && !operation.has_host_code) keys.insert(keys.end(), {"like", "shape", "zeroed"});
    const Fields fields(entry.value, "the port '" + entry.key + "'", keys, diagnostics_);

    Port port;
    port.name = entry.key;
    port.summary = fields.text("summary");
    port.optional = fields.flag("optional");
    port.is_ragged = fields.flag("ragged");
    port.is_partial = fields.flag("partial");
    port.zeroed = fields.flag("zeroed");
    port.like = fields.text("like");
    if (const Node* from = fields.get("from")) read_origin(port, *from);
    port.unless = fields.text("unless");
    if (const Node* when = fields.get("when")) port.when = read_formula(*when, diagnostics_);
    const bool on_host = fields.choice("memory", {"host", "device"}) == 0 || !operation.runs_on_device();
    port.memory = on_host ? Memory::host : Memory::device;
    for (const Node& node : fields.list("dtype")) {
      const std::vector<DType> dtypes = dtypes_called(node.text);
      if (dtypes.empty())
        diagnostics_.add(node.where, "unknown dtype {}; {}", node.describe(),
                         suggest(node.text, dtype_words()));
      for (const DType dtype : dtypes) {
        if (!contains(port.dtypes, dtype)) port.dtypes.push_back(dtype);
      }
    }
    for (const Node& node : fields.list("rank")) {
      port.ranks.push_back(static_cast<int>(parse_int(node.text).value_or(-1)));
      if (port.ranks.back() < 0)
        diagnostics_.add(node.where, "a rank is a count of axes, not {}", node.describe());
    }
    if (fields.get("shape") != nullptr) port.shape.emplace();
    for (const Node& node : fields.list("shape")) {
      if (auto size = read_formula(node, diagnostics_)) port.shape->push_back(std::move(*size));
    }
    if (is_output && !operation.has_host_code) check_derived_output(port, operation, entry.where);
    return port;
  }

  // Only an operation above can be named, so none leads back to itself.
  void read_origin(Port& port, const Node& from) {
    const std::size_t dot = from.text.find('.');
    const std::string name = manifest_.name + "." + from.text.substr(0, dot);
    const Operation* origin = find_named(manifest_.operations, name);
    if (origin == nullptr || origin->outputs.empty()) {
      diagnostics_.add(from.where,
                       "'from' takes OPERATION or OPERATION.OUTPUT, of one that stands above this one "
                       "in the manifest, not {}",
                       from.describe());
      return;
    }
    port.from_operation = name;
    port.from_output = dot == std::string::npos ? origin->outputs[0].name : from.text.substr(dot + 1);
    if (find_named(origin->outputs, port.from_output) == nullptr) {
      diagnostics_.add(from.where, "{} has no output '{}'; {}", name, port.from_output,
                       suggest(port.from_output, names_of(origin->outputs)));
    }
  }

  void check_condition(const Port& port, const Operation& operation) {
    if (!port.optional || port.from_operation.empty())
      diagnostics_.add(port.when->where, "'when' of an input needs 'from' and 'optional: true' beside it");
    for (const std::string& name : port.when->expression.names()) {
      if (find_named(operation.params, name) == nullptr)
        diagnostics_.add(port.when->where, "unknown parameter '{}'; {}", name,
                         suggest(name, names_of(operation.params)));
    }
  }

  void check_needless_inputs(const Operation& operation) {
    for (const Port& port : operation.inputs) {
      if (port.when) check_condition(port, operation);
      const bool is_sound = port.optional && !port.from_operation.empty() &&
                            find_named(operation.params, port.unless) != nullptr;
      if (port.unless.empty() || is_sound) continue;
      diagnostics_.add(operation.where,
                       "'unless' of the input '{}' must name a parameter, beside 'from' and "
                       "'optional: true'",
                       port.name);
    }
  }

  void check_derived_output(const Port& port, const Operation& operation, const Location& where) {
    const Port* model = find_named(operation.inputs, port.like);
    if (!port.like.empty() && (model == nullptr || model->optional)) {
      diagnostics_.add(where, "'like' must name a required input, not '{}'; {}", port.like,
                       suggest(port.like, names_of(operation.inputs)));
    } else if (port.dtypes.size() > 1 || (port.like.empty() && (!port.shape || port.dtypes.empty()))) {
      diagnostics_.add(where, "the output '{}' needs 'like: INPUT', or a 'shape' and one 'dtype'", port.name);
    }
  }

  void read_element(Operation& operation, const Fields& fields) {
    operation.element = fields.text("element");
    if (const Node* element = fields.get("element")) operation.element_where = element->where;
    operation.is_element_wise = !operation.element.empty() || fields.flag("element_wise");
    if (!operation.is_element_wise) return;
    if (!element_job_) element_job_ = make_element_job(manifest_.name, folder_, diagnostics_);
    operation.jobs.push_back(element_job_);
    if (fields.entries("outputs").size() != 1)
      diagnostics_.add(operation.where, "an element-wise operation has one output");
    const Node* header = fields.get("header");
    if (header == nullptr) return;
    operation.header = std::filesystem::absolute(folder_ / header->text).lexically_normal();
    if (std::error_code unreadable; !is_regular_file(operation.header, unreadable))
      diagnostics_.add(header->where, "the header {} does not exist", operation.header.string());
  }

  void read_jobs(Operation& operation, const std::string& short_name, const Fields& fields) {
    read_element(operation, fields);
    const bool has_kernel = fields.get("kernel") != nullptr || fields.get("kernels") != nullptr;
    operation.has_host_code = !has_kernel && operation.element.empty();
    if (has_kernel) {
      auto job = new_job(short_name);
      if (const Node* kernel = fields.get("kernel")) {
        read_job(*job, *kernel, diagnostics_);
      } else {
        read_job_with_kernels(*job, fields, diagnostics_);
      }
      operation.jobs.push_back(job);
    } else if (operation.has_host_code && manifest_.library.empty()) {
      diagnostics_.add(operation.where,
                       "the operation '{}' needs a 'kernel' or an 'element', or the plugin needs a 'library'",
                       short_name);
    }
    for (const Node& node : fields.list("jobs")) {
      if (const auto found = jobs_.find(node.text); found != jobs_.end()) {
        if (!contains(operation.jobs, found->second)) operation.jobs.push_back(found->second);
      } else {
        diagnostics_.add(node.where, "unknown job {}; {}", node.describe(),
                         suggest(node.text, keys_of(jobs_)));
      }
    }
  }

  void read_split(Operation& operation, const Fields& fields) {
    for (const Node& axis : fields.list("split")) {
      operation.split.push_back(equal_ignoring_case(axis.text, "any") ? Value("any") : axis.to_value());
      if (!operation.split.back().is_int() && !operation.split.back().is_string()) {
        diagnostics_.add(axis.where, "'split' takes 'any', or indices and names of axes, not {}",
                         axis.describe());
      }
    }
    const Node* halo = fields.get("halo");
    if (halo == nullptr) return;
    operation.halo = read_formula(*halo, diagnostics_);
    if (operation.split.empty())
      diagnostics_.add(halo->where, "'halo' needs 'split', the axes along which the work can be cut");
  }

  // A step may write its keys in any letter case.
  void read_params(Operation& operation, const Fields& fields) {
    std::set<std::string> names;
    for (const auto& param : fields.entries("params")) {
      check_name(param.key, param.where, "a parameter", diagnostics_);
      if (contains(step_keys, to_lower(param.key)))
        diagnostics_.add(param.where, "'{}' is a key of every step, so it cannot name a parameter",
                         param.key);
      if (!names.insert(to_lower(param.key)).second)
        diagnostics_.add(param.where, "'{}' differs from another parameter only in letter case", param.key);
      operation.params.push_back(read_param(param, diagnostics_));
    }
  }

  Operation read_operation(const Node::Entry& entry, const Node& node) {
    const std::size_t mistakes_before = diagnostics_.count();
    check_name(entry.key, entry.where, "an operation", diagnostics_, Dashes::allowed);
    std::vector<std::string> keys = {"summary", "description", "include", "inputs", "outputs", "params"};
    if (node.find("kernel") != nullptr) {
      keys.insert(keys.end(), {"kernel", "split", "halo"});
    } else if (node.find("kernels") != nullptr) {
      keys.insert(keys.end(), {"kernels", "shipped", "reference", "work", "split", "halo"});
    } else if (node.find("element") != nullptr) {
      keys.insert(keys.end(), {"element", "header"});
    } else if (node.find("element_wise") != nullptr) {
      keys.insert(keys.end(), {"element_wise", "header"});
    } else {
      keys.insert(keys.end(), {"jobs", "kernel", "kernels", "element", "element_wise"});
    }
    const Fields fields(node, "the operation '" + entry.key + "'", keys, diagnostics_);

    Operation operation;
    operation.name = manifest_.name + "." + entry.key;
    operation.summary = fields.text("summary");
    operation.description = fields.text("description");
    operation.where = entry.where;
    read_jobs(operation, entry.key, fields);
    for (const auto& port : fields.entries("inputs"))
      operation.inputs.push_back(read_port(port, operation, false));
    for (const auto& port : fields.entries("outputs"))
      operation.outputs.push_back(read_port(port, operation, true));
    read_params(operation, fields);
    check_needless_inputs(operation);
    read_split(operation, fields);
    if (!operation.has_host_code && !operation.is_element_wise && diagnostics_.count() == mistakes_before) {
      check_single_launch(operation, diagnostics_);
    }
    return operation;
  }

  std::filesystem::path folder_;
  Manifest manifest_;
  Diagnostics diagnostics_;
  std::map<std::string, std::shared_ptr<const Job>> jobs_;
  std::shared_ptr<const Job> element_job_;
  std::size_t parts_weight_ = 0;
};

}  // namespace

Manifest read_manifest(const std::filesystem::path& path) { return ManifestReader(path).read(); }

}  // namespace kiln
