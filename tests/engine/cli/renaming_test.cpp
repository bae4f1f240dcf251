// Stops real runs at each of the renames by which an output and its record replace earlier ones.
#include "core/files.hpp"
#include "core/system.hpp"
#include "engine/cli/command.hpp"

namespace kiln::test::renaming {
namespace {

namespace fs = std::filesystem;

struct Layout {
  std::string name;
  std::string output;
  std::string data;  ///< A file that holds the output's values.
  bool can_swap = true;

  friend std::ostream& operator<<(std::ostream& stream, const Layout& layout) {
    return stream << layout.name;
  }
};

class StoppedRenaming : public Cli, public testing::WithParamInterface<Layout> {
 protected:
  StoppedRenaming() {
    // LD_PRELOAD cannot hold a path with spaces, which the build's may have.
    fs::create_symlink(install_prefix() / "lib/kiln/libkiln_rename_trap.so", folder / "trap.so");
    folder.write("p.yaml", fmt::format(R"(
vars: {{input: in.npy, fail_at: -1}}
steps:
- {{op: io.read, path: "${{input}}"}}
- {{op: probe.host_gate, fail_at: "${{fail_at}}"}}
- {{op: io.write, path: {}}})",
                                       GetParam().output));
    for (const std::string age : {"old", "new"}) {
      save_npy(folder / (age + ".npy"),
               HostArray::of(DType::uint32, {2, 2, 2}, std::vector<std::uint32_t>(8, age.front())));
      EXPECT_THAT(run(age), exits(0));
      ages_[read_file(folder / GetParam().data)] = age;
    }
  }

  Outcome run(const std::string& age, int fail_at = -1) const {
    return kiln({"run", "p.yaml", "--device", "cpu", "--set", fmt::format("input={}.npy", age), "--set",
                 fmt::format("fail_at={}", fail_at)});
  }

  /// A run from new.npy, over the result of old.npy.
  Outcome run_into(const std::string& trap, int rename) {
    EXPECT_THAT(run("old"), exits(0));
    const Environment plain = environment;
    environment.insert(
        {{"LD_PRELOAD", "./trap.so"},
         {"ASAN_OPTIONS", kiln::environment("ASAN_OPTIONS").value_or("") + ":verify_asan_link_order=0"},
         {"TRAP", trap},
         {"TRAP_AT", std::to_string(rename)},
         {"TRAP_SWAPS", GetParam().can_swap ? "yes" : "no"}});
    Outcome outcome = run("new");
    environment = plain;
    return outcome;
  }

  [[nodiscard]] std::string age_of_output() const {
    return fs::exists(folder / GetParam().output) ? ages_.at(read_file(folder / GetParam().data)) : "absent";
  }

  [[nodiscard]] std::string age_of_record() const {
    if (!fs::exists(record)) return "absent";
    return read_file(record).find("old.npy") != std::string::npos ? "old" : "new";
  }

  /// It fails, so what it leaves is what it found and mended.
  void run_next() const { EXPECT_THAT(run("old", 0), exits(1)); }

  const fs::path record = folder / (GetParam().output + ".kiln.json");
  const int renames = GetParam().can_swap ? 3 : 4;

 private:
  std::map<std::string, std::string> ages_;  // By the bytes of the data.
};
INSTANTIATE_TEST_SUITE_P(Of, StoppedRenaming,
                         testing::Values(Layout{"a_file", "result.npy", "result.npy"},
                                         Layout{"a_folder", "result", "result/slice_00001.tif"},
                                         Layout{"a_folder_without_swaps", "result", "result/slice_00001.tif",
                                                false}),
                         [](const auto& one) { return one.param.name; });

TEST_P(StoppedRenaming, CostsNoOutputItsRecord) {
  const Words names = folder.names();
  for (const std::string trap : {"kill before", "kill after", "fail"}) {
    for (int rename = 1; rename <= renames; ++rename) {
      SCOPED_TRACE(fmt::format("{}, rename {}", trap, rename));
      const Outcome outcome = run_into(trap, rename);
      // A swap that fails is done by two renames.
      const bool has_another_way =
          fs::is_directory(folder / GetParam().output) && GetParam().can_swap && rename == 2;
      ASSERT_EQ(outcome.status, trap != "fail" ? -1 : has_another_way ? 0 : 1) << outcome;
      EXPECT_THAT(age_of_record(), testing::AnyOf(age_of_output(), "absent"));

      // The last rename is the record's, and the one before it the output's.
      const int done = trap == "kill after" || outcome.status == 0 ? rename : rename - 1;
      const std::string age = done >= renames - 1 ? "new" : "old";
      // XFS gives swapped folders a new time.
      if (fs::is_directory(folder / GetParam().output))
        fs::last_write_time(folder / GetParam().output, fs::file_time_type::clock::now());
      run_next();
      EXPECT_EQ(age_of_output(), age);
      EXPECT_EQ(age_of_record(), age);
      EXPECT_EQ(folder.names(), names);
    }
    EXPECT_THAT(run_into(trap, renames + 1), exits(0)) << "there is a further rename";
  }
}

TEST_P(StoppedRenaming, GivesNoRecordToAnOutputThatHasChangedSince) {
  for (const int rename : {1, renames - 1}) {
    ASSERT_EQ(run_into("kill after", rename).status, -1);
    const fs::path data = folder / GetParam().data;
    fs::last_write_time(data, fs::last_write_time(data) + std::chrono::seconds(10));
    run_next();
    EXPECT_EQ(age_of_record(), "absent") << "rename " << rename;
  }
}

}  // namespace
}  // namespace kiln::test::renaming
