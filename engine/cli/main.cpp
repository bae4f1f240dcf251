#include <CLI/CLI.hpp>

#include "cli/commands.hpp"
#include "cli/completion.hpp"
#include "cli/execution.hpp"
#include "cli/terminal.hpp"
#include "core/system.hpp"
#include "kiln/error.hpp"
#include "kiln/text.hpp"

namespace kiln::cli {
namespace {

class CommandLine {
 public:
  CommandLine() {
    app_.set_version_flag("--version", "kiln " + std::string(version()));
    app_.add_flag_callback(
        "--cmake-dir", [this] { action_ = [](Engine&) { fmt::print("{}\n", cmake_folder().string()); }; },
        "Print the folder in which find_package(kiln) finds this Kiln");
    app_.require_subcommand(0, 1);
    app_.failure_message([](const CLI::App* app, const CLI::Error& error) {
      return printable(CLI::FailureMessage::simple(app, error));
    });

    CLI::App& run_command = add_shared_command("run", "Run a pipeline", run);
    add_device(run_command);
    add_memory(run_command);
    add_report(run_command);
    add_sweep(run_command);
    run_command.add_flag("--resume", arguments_.resume,
                         "Go on from where an earlier run stopped, if one did");

    CLI::App& check_command =
        add_pipeline_command("check", "Find a pipeline's mistakes, and write nothing", check);
    check_command.add_option("--arch", arguments_.arch, "Check for this architecture, such as sm_90");
    add_memory(check_command);
    add_sweep(check_command);

    CLI::App& compile_command =
        add_pipeline_command("compile", "Fill the kernel cache; needs no GPU", compile);
    compile_command.add_option("--arch", arguments_.arch, "An architecture such as sm_90, or cpu")
        ->required();
    add_report(compile_command);
    add_sweep(compile_command);
    add_dump(compile_command);

    add_tune_command();
    add_author_commands();
    add_ops_command();
    add_editing_commands();
    add_command("cache", "Look after the kernel cache", [this](Engine& engine) { cache(engine, word_); })
        .add_option("action", word_, "What to do")
        ->required()
        ->check(CLI::IsMember({"list", "stats", "verify", "prune", "clear"}));
    add_command("doctor", "Show what Kiln finds on this machine", doctor);
  }

  int execute(int argc, char** argv) {
    const std::optional<Launch> launch = find_launch();
    // What ranks do not share, such as a mistake in the usage, is left to the first.
    const bool is_first = !launch || launch->rank == 0;
    try {
      program_ = argv[0];
      if (is_first && argc > 1 && argv[1][0] != '-') check_command_name(argv[1]);
      app_.parse(argc, argv);
      if (shared_action_) return run_shared(shared_action_, launch);
      if (!is_first) return 0;
      if (!action_) refuse("name a command\n\n{}", app_.help());
      return run_alone(action_);
    } catch (const CLI::ParseError& error) {
      return !is_first || app_.exit(error) == 0 ? 0 : exit_bad_input;
    } catch (const std::exception& error) {
      complain(message_of(error));
      return exit_status_of(error);
    }
  }

 private:
  void check_command_name(const std::string& typed) {
    std::vector<std::string> names;
    for (const CLI::App* command : app_.get_subcommands({})) {
      if (command->get_name() == typed) return;
      if (!command->get_group().empty()) names.push_back(command->get_name());
    }
    refuse("unknown command '{}'; {}", typed, suggest(typed, names));
  }

  CLI::App& add_command(const std::string& name, const std::string& summary, const Action& action) {
    return *app_.add_subcommand(name, summary)->callback([this, action] { action_ = action; });
  }

  CLI::App& add_pipeline_command(const std::string& name, const std::string& summary,
                                 const std::function<void(Engine&, const PipelineArguments&)>& action) {
    return with_pipeline(add_command(name, summary, [this, action](Engine& engine) {
      catch_interruptions(false);
      action(engine, arguments_);
    }));
  }

  CLI::App& add_shared_command(const std::string& name, const std::string& summary,
                               const std::function<void(Engine&, Crew&, const PipelineArguments&)>& action) {
    return with_pipeline(*app_.add_subcommand(name, summary)->callback([this, action] {
      shared_action_ = [this, action](Engine& engine, Crew& ranks) { action(engine, ranks, arguments_); };
    }));
  }

  CLI::App& with_pipeline(CLI::App& command) {
    command
        .add_option("pipeline", arguments_.pipeline, "A YAML file, or the name of one that comes with Kiln")
        ->required();
    command.add_option("--set", arguments_.settings, "Give a variable a YAML value")
        ->type_name("NAME=VALUE")
        ->allow_extra_args(false);
    return command;
  }

  void add_ops_command() {
    CLI::App& command = add_command("ops", "List the operations, or describe one", [this](Engine& engine) {
      pages_ ? write_reference(engine, word_, *pages_) : ops(engine, word_);
    });
    command.add_option("name", word_, "An operation or a plugin")->type_name("OPERATION");
    command.add_option("--markdown", pages_, "Write the reference pages of all plugins, or of the one named")
        ->type_name("DIR");
  }

  void add_editing_commands() {
    add_command(
        "schema", "Print a JSON Schema with which editors complete pipelines",
        [this](Engine& engine) { of_manifest_ ? print_manifest_schema() : print_pipeline_schema(engine); })
        .add_flag("--manifest", of_manifest_, "Print the one for plugin.yaml instead");
    add_command("completion", "Print the script with which a shell completes this command",
                [this](Engine&) { print_completion_script(word_); })
        .add_option("shell", word_, "The shell")
        ->required()
        ->check(CLI::IsMember({"bash", "zsh", "fish"}));
    CLI::App& hidden =
        add_command("__complete", "", [this](Engine& engine) { complete(engine, app_, word_, whole_line_); });
    hidden.group("");
    hidden.add_option("to_cursor", word_)->required();
    hidden.add_option("whole_line", whole_line_);
  }

  void add_tune_command() {
    CLI::App& command =
        add_shared_command("tune", "Find and store each step's fastest correct variant",
                           [this](Engine& engine, Crew& ranks, const PipelineArguments& arguments) {
                             tune_steps(engine, ranks, arguments, tuning_);
                           });
    add_device(command);
    add_memory(command);
    command.add_option("--step", tuning_.steps, "Tune this step alone; may be repeated")
        ->type_name("ID")
        ->allow_extra_args(false);
    command.add_option("--job", tuning_.jobs, "Tune this job of its step alone; may be repeated")
        ->type_name("NAME")
        ->allow_extra_args(false);
    command.add_option("--budget", tuning_.budget, "The time for all sweeps, as in 60s or 5m")
        ->type_name("TIME");
    command.add_option("--timeout", tuning_.timeout, "The deadline for one run of a variant (10s)")
        ->type_name("TIME");
    add_report(command, "the results as T4 JSON");
    command.add_option("--export", tuning_.macro_set, "Write one step's winners as a YAML macro set")
        ->type_name("FILE");
  }

  void add_author_commands() {
    CLI::App& maker = add_command("new-plugin", "Make a working plugin to start from",
                                  [this](Engine&) { new_plugin(authoring_, program_); });
    maker.add_option("name", authoring_.plugin, "The name of the plugin, and of its new folder")->required();
    maker.add_flag("--native", authoring_.is_native, "Give it host code in C++, which CMake builds");

    CLI::App& tester = add_command("test-plugin", "Check every variant of a plugin's operations",
                                   [this](Engine& engine) { test_plugin(engine, authoring_); });
    tester
        .add_option("folder", authoring_.plugin,
                    "The folder that holds plugin.yaml, or the name of a plugin on the path")
        ->required()
        ->type_name("DIR");
    CLI::Option* device =
        tester.add_option("--device", authoring_.device, "auto (the default), cpu, cuda or cuda:N");
    tester
        .add_option("--arch", authoring_.arch,
                    "Only compile, for an architecture such as sm_90; needs no GPU")
        ->excludes(device);
    tester.add_option("--op", authoring_.operations, "Test this operation alone; may be repeated")
        ->type_name("NAME")
        ->allow_extra_args(false);
    tester.add_option("--variants", authoring_.variants, "The most to try of one job (200), or all")
        ->type_name("COUNT");
    tester.add_option("--timeout", authoring_.timeout, "The deadline for one run of a variant (10s)")
        ->type_name("TIME");
  }

  void add_dump(CLI::App& command) {
    command.add_option("--dump", arguments_.dump, "Write each kernel's source, PTX and resource use there")
        ->type_name("DIR");
    command.add_option("--step", arguments_.step, "Compile this step alone")->type_name("ID");
    command.add_option("--macro", arguments_.macros, "Choose the step's variant; may be repeated")
        ->type_name("NAME=VALUE")
        ->allow_extra_args(false);
  }
  void add_device(CLI::App& command) {
    command.add_option("--device", arguments_.device,
                       "auto (the default), cpu, cuda or cuda:N; or several GPUs, as cuda:0,1 or cuda:all");
  }
  void add_memory(CLI::App& command) {
    command.add_option("--memory", arguments_.memory, "Cap the device's working memory, as in 256M")
        ->type_name("SIZE");
  }
  void add_report(CLI::App& command, const std::string& content = "what was done as JSON") {
    command
        .add_option("--report", arguments_.reports,
                    "Write " + content + ", or as a page if FILE.html; may be repeated")
        ->type_name("FILE")
        ->allow_extra_args(false);
  }
  void add_sweep(CLI::App& command) {
    command
        .add_option("--sweep", arguments_.sweeps,
                    "Give a step's parameter several values, and get an output for each")
        ->type_name("STEP_ID.PARAMETER=A,B")
        ->allow_extra_args(false);
  }

  CLI::App app_{"Kiln runs YAML pipelines of GPU operations.", "kiln"};
  Action action_;
  SharedAction shared_action_;
  PipelineArguments arguments_;
  TuneArguments tuning_;
  AuthorArguments authoring_;
  std::string program_;
  std::string word_;
  std::string whole_line_;
  std::optional<std::string> pages_;
  bool of_manifest_ = false;
};

}  // namespace
}  // namespace kiln::cli

// NOLINTNEXTLINE(bugprone-exception-escape): only a mistake in declaring the options could throw here.
int main(int argc, char** argv) { return kiln::cli::CommandLine().execute(argc, argv); }
