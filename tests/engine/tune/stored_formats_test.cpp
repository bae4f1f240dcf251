// The files that the tuner leaves, against the samples in tests/stored/tuning.
#include "core/files.hpp"
#include "engine/jit/workshop.hpp"
#include "engine/tune/tuning_lab.hpp"
#include "kiln/json.hpp"
#include "tune/journal.hpp"
#include "tune/reports.hpp"
#include "tune/winners.hpp"

namespace kiln::test::stored_formats {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::HasSubstr;

const fs::path samples = "tests/stored/tuning/1";

tune::Trial timed_trial(const Value& mode, double seconds) {
  return {
      {{"MODE", mode}, {"BLOCK", 2048}, {"UNUSED", 0}},
      {.error = 0.00125, .trace = "t", .seconds = seconds, .jobs = {{"twice", {seconds, 2020, 16, 1024, 8}}}},
      "exact",
      "s",
      {seconds, seconds},
      {seconds, seconds}};
}

tune::Trial failed_trial(const std::string& reason) {
  return {{{"MODE", "no_compile"}}, {tune::Verdict::compile, reason}};
}

/// `text` stands wherever a name or a message can.
tune::Results results_with(const std::string& text, const Value& usual_mode = "slow") {
  tune::Sweep sweep{text, "twice", "exact", text, {{"MODE", "good"}}, 3, 3, 0, text, 8080};
  sweep.trials = {timed_trial("good", 0.5), timed_trial(usual_mode, 1234.5), failed_trial(text)};
  sweep.trials[0].is_winner = sweep.trials[1].is_default = true;
  sweep.idle_macros = {text};
  return {text, text, text, {text}, {sweep}};
}

class TuningFiles : public testing::Test {
 protected:
  PlannedStep plan(const std::string& step, const std::string& device_name = "") {
    lab.use_step(step);
    return lab.plan(device_name);
  }
  std::string macro_set_of(const tune::Results& results) {
    return tune::to_macro_set(results, *plan("{op: trap.twice}").operation);
  }
  Value::Map macros_in(const std::string& macro_set) {
    lab.folder.write("set.yaml", macro_set);
    return plan("{op: trap.twice, macros: set.yaml}").variants.at(0).macros;
  }

  TuningLab lab;
  const tune::StoredResult sample = tune::stored_results(samples).at(0);
  const fs::path sample_name = sample.path.lexically_relative(samples);
};

TEST_F(TuningFiles, TheSampleResultOpensWholeAndIsFoundForItsCase) {
  ASSERT_EQ(sample.condition, FileCondition::sound);
  const auto& [tuned_for, source_digest, compiler, macros] = sample.winner;
  EXPECT_THAT(tuned_for,
              testing::FieldsAre(
                  "trap.twice", "Sample processor", "cpu", "standard", Value::Map{{"RESULT_T", "float"}},
                  Value::Map{{"numbers", Value::List{101, 10}}, {"result", Value::List{101, 10}}},
                  Value::Map{{"UNUSED", 1}}));
  EXPECT_EQ(source_digest, std::string(64, '0'));
  EXPECT_EQ(compiler, "g++ 12.2.0");
  EXPECT_EQ(Value(macros).to_string(), "{MODE: rough, BLOCK: 128, UNUSED: 1}");

  lab.cache.write(sample_name, read_file(sample.path));
  EXPECT_THAT(plan("{op: trap.twice, macros: {UNUSED: 1}}", "Sample processor").warnings,
              ElementsAre(HasSubstr("trap.twice has changed since it was tuned")));
}

TEST_F(TuningFiles, AResultIsWrittenAsTheSampleWasAndInItsPlace) {
  tune::Winners(lab.engine(), "").store(sample.winner);
  EXPECT_EQ(read_file(lab.cache / sample_name), read_file(sample.path));
}

TEST_F(TuningFiles, AResultThatIsCutShortOrInconsistentIsDamaged) {
  const auto condition_of = [&](const std::string& bytes) {
    return tune::read_result(lab.folder.write("one.result", bytes)).condition;
  };
  const std::string whole = read_file(sample.path);
  for (std::size_t size = 0; size < whole.size(); ++size)
    ASSERT_EQ(condition_of(whole.substr(0, size)), FileCondition::damaged) << size;
  for (const std::vector<std::string>& fields :
       {std::vector<std::string>{}, {"{"}, {"[]"}, {R"({"job": 1})"}})
    EXPECT_EQ(condition_of(pack_record("kiln-tuning-result-1", fields)), FileCondition::damaged);
}

TEST_F(TuningFiles, TheSampleMacroSetIsReadAndWritten) {
  const std::string macro_set = read_file(samples / "macro_set.yaml");
  EXPECT_EQ(macros_in(macro_set), timed_trial("good", 0).macros);
  EXPECT_EQ(macro_set_of(results_with("sample")), macro_set);
  EXPECT_THAT(error_of([&] { macros_in("version: 2\nmacros: {}"); }), HasSubstr("set.yaml:1"));
}

TEST_F(TuningFiles, AMacroSetStaysReadableWithAnyTextOrNoWinner) {
  EXPECT_EQ(macros_in(macro_set_of(results_with("\"\nmacros: {MODE: hang} # é\\"))),
            timed_trial("good", 0).macros);
  EXPECT_EQ(macros_in(macro_set_of({})), plan("{op: trap.twice}").variants.at(0).macros);
}

// Keys may be added.
void expect_within(const Value& actual, const Value& earlier, const std::string& place) {
  if (earlier.is_map()) {
    for (const auto& [key, value] : earlier.as_map()) {
      if (key != "kiln") expect_within(member(actual, key), value, key);
    }
  } else if (earlier.is_list()) {
    ASSERT_EQ(actual.as_list().size(), earlier.as_list().size()) << place;
    for (std::size_t i = 0; i < earlier.as_list().size(); ++i)
      expect_within(actual.as_list()[i], earlier.as_list()[i], place);
  } else {
    EXPECT_EQ(actual.to_string(), earlier.to_string()) << place;
  }
}

TEST(TuningReports, T4HoldsAllThatTheSampleDoes) {
  expect_within(from_json(tune::to_t4(results_with("sample"))),
                from_json(read_file(samples / "t4_report.json")), "");
}

TEST(TuningReports, TextStaysText) {
  const std::string text = "<script>\"'&\\</title>";
  tune::Results results = results_with(text, text);
  results.sweeps[0].job = text;
  for (tune::Trial& trial : results.sweeps[0].trials) trial.macros[0].first = text;
  const std::string page = tune::to_html(results);
  EXPECT_THAT(page, testing::AllOf(HasSubstr("script"), testing::Not(HasSubstr("<script")),
                                   testing::Not(HasSubstr("\"'")), testing::Not(HasSubstr("\\</title"))));
  EXPECT_EQ(member(member(from_json(tune::to_t4(results)), "metadata"), "device"), text);
}

TEST(TuningReports, AreTheSameUnderAnyLocale) {
  const auto all_reports = [] {
    const tune::Results results = results_with("sample");
    return tune::to_t4(results) + tune::to_html(results) + tune::to_macro_set(results, {});
  };
  const std::string usual = all_reports();
  const CommaLocale commas;
  EXPECT_EQ(all_reports(), usual);
}

class TuningJournal : public testing::Test {
 protected:
  tune::Journal open(const std::string& bytes, const std::string& conditions = "sample") {
    return {folder.write("sweep.journal", bytes), conditions};
  }

  TempFolder folder;
  const std::string sample = read_file(samples / "sweep.journal");
};

TEST_F(TuningJournal, TheSampleIsReadAndWritten) {
  const tune::Journal read = open(sample);
  ASSERT_EQ(read.earlier_trials().size(), 2);
  EXPECT_EQ(read.earlier_trials()[0].check.to_value(), timed_trial("good", 0.5).check.to_value());
  EXPECT_EQ(read.earlier_trials()[1].check.reason, "two\nlines");
  EXPECT_EQ(read.earlier_seconds(), 2.5);

  tune::Journal written = open("");
  written.add(read.earlier_trials()[0], 1.5);
  written.add(read.earlier_trials()[1], 2.5);
  EXPECT_EQ(read_file(folder / "sweep.journal"), sample);
}

TEST_F(TuningJournal, KeepsTheWholeLinesOfEveryTruncationAndGoesOn) {
  for (std::size_t size = 0; size < sample.size(); size += 7) {
    open(sample.substr(0, size)).add(failed_trial("added"), 4);
    const auto whole_lines = std::ranges::count(sample.substr(0, size + 1), '\n');
    const tune::Journal reopened(folder / "sweep.journal", "sample");
    ASSERT_EQ(reopened.earlier_trials().size(), std::max<std::ptrdiff_t>(whole_lines, 1)) << size;
    EXPECT_EQ(reopened.earlier_trials().back().check.reason, "added");
  }
}

TEST_F(TuningJournal, PassesOverALineThatCannotBeReadBack) {
  {
    tune::Journal journal = open(sample);
    journal.add(timed_trial("good", NAN), 3);
    journal.add(failed_trial("last"), 4);
  }
  EXPECT_EQ(tune::Journal(folder / "sweep.journal", "sample").earlier_trials().size(), 3);
}

TEST_F(TuningJournal, HoldsOnlyUnderItsConditions) {
  EXPECT_TRUE(open(sample, "other").earlier_trials().empty());
}

}  // namespace
}  // namespace kiln::test::stored_formats
