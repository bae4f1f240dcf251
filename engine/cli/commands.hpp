// One function for each subcommand. Results go to stdout and messages to stderr; failures are thrown.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "pipeline/engine.hpp"
#include "pipeline/run.hpp"

namespace kiln::cli {

/// The arguments of the commands that take a pipeline, as typed.
struct PipelineArguments {
  std::string pipeline;
  std::vector<std::string> settings;
  std::vector<std::string> sweeps;
  std::string device = "auto";
  std::string arch;
  std::string memory;
  std::vector<std::string> reports;
  bool resume = false;
  // Of `compile`:
  std::string step;
  std::vector<std::string> macros;
  std::string dump;
};

struct TuneArguments {
  std::vector<std::string> steps;
  std::vector<std::string> jobs;
  std::string budget;
  std::string timeout = "10s";
  std::string macro_set;
};

struct AuthorArguments {
  std::string plugin;  ///< A name for `new_plugin`, and a folder or a name for `test_plugin`.
  bool is_native = false;
  std::vector<std::string> operations;
  std::string device = "auto";
  std::string arch;
  std::string variants;
  std::string timeout = "10s";
};

// Every rank of an MPI job runs these two. A process that is alone is a crew of one.
void run(Engine& engine, Crew& ranks, const PipelineArguments& arguments);
void tune_steps(Engine& engine, Crew& ranks, const PipelineArguments& arguments, const TuneArguments& tuning);

void check(Engine& engine, const PipelineArguments& arguments);
void compile(Engine& engine, const PipelineArguments& arguments);

/// Lists all operations, those of a plugin, or describes one.
void ops(Engine& engine, const std::string& name);
/// Writes the reference page of a plugin, or those of all with an index.
void write_reference(Engine& engine, const std::string& plugin, const std::filesystem::path& folder);
void print_pipeline_schema(Engine& engine);
void print_manifest_schema();
void print_completion_script(const std::string& shell);

void cache(Engine& engine, const std::string& action);
void doctor(Engine& engine);

/// For `kiln_DIR`.
std::filesystem::path cmake_folder();
/// `program` is how the user called Kiln, for the commands that it suggests.
void new_plugin(const AuthorArguments& arguments, const std::string& program);
void test_plugin(Engine& engine, const AuthorArguments& arguments);

}  // namespace kiln::cli
