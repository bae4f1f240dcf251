// The links between members, below the commands.
#include <ctime>

#include "core/files.hpp"
#include "core/system.hpp"
#include "crew/finish.hpp"
#include "crew/launcher.hpp"
#include "crew/thread_crew.hpp"
#include "engine/cli/launching.hpp"

namespace kiln::test::crews {
namespace {

using namespace std::chrono_literals;

std::string patterned(std::size_t bytes, int sender) {
  std::string text(bytes, 'a');
  for (std::size_t i = 0; i < bytes; i += 4093) text[i] = static_cast<char>(i / 4093 + sender);
  return text;
}

double cpu_seconds() { return static_cast<double>(std::clock()) / CLOCKS_PER_SEC; }

void pass_messages_round(Crew& crew) {
  const int next = (crew.member() + 1) % crew.size();
  const int previous = (crew.member() + crew.size() - 1) % crew.size();
  const std::vector<std::size_t> sizes = {std::size_t{17} << 20, 0, 1, std::size_t{8} << 20, 70001};
  for (const std::size_t bytes : sizes) crew.post(next, "ring", patterned(bytes, crew.member()));
  crew.post(next, "other", "last in, first out");
  EXPECT_EQ(crew.take(previous, "other", 60s), "last in, first out");
  for (const std::size_t bytes : sizes)
    EXPECT_TRUE(crew.take(previous, "ring", 60s) == patterned(bytes, previous)) << bytes;
  EXPECT_THAT(all_gather(crew, std::to_string(crew.member())), testing::ElementsAre("0", "1", "2"));
}

// Too heavy for every run: KILN_TEST_MESSAGE_BYTES=2200000000 goes past what MPI can count.
void pass_large_message(Crew& crew) {
  const std::size_t bytes = std::stoull(environment("KILN_TEST_MESSAGE_BYTES").value_or("1"));
  if (crew.leads()) crew.post(1, "large", patterned(bytes, 0));
  if (crew.member() != 1) return;
  EXPECT_TRUE(crew.take(0, "large", 100s) == patterned(bytes, 0));
}

// The test starts itself again, as three ranks.
TEST(Ranks, CarryMessagesInOrderAndIdleCheaply) {
  KILN_SKIP_WITHOUT_MPI();
  if (const auto launch = find_launch()) {
    const auto ranks = join_ranks(*launch);
    EXPECT_EQ(find_launch(), std::nullopt) << "a child would take itself for a rank";
    pass_messages_round(*ranks);
    const double before = cpu_seconds();
    EXPECT_EQ(ranks->take(0, "nothing", 500ms), std::nullopt);
    EXPECT_LT(cpu_seconds() - before, 0.1);
    pass_large_message(*ranks);
    ranks->post(0, "never taken", patterned(1 << 20, 0));
    return;
  }
  Words words = mpirun(3);
  words.insert(words.end(), {std::filesystem::read_symlink("/proc/self/exe"), "--gtest_filter=Ranks.Carry*"});
  const Outcome outcome = Command::of_program(words, ".", {}).finish();
  EXPECT_THAT(outcome, exits(0));
  EXPECT_THAT(outcome.out, testing::ContainsRegex("(PASSED.*){3}"));
}

TEST(FinishTogether, AMemberThatFailsAloneGivesUpOnThoseWhoWaitForIt) {
  std::string last_words;
  const auto work = [&](Crew& crew) {
    const auto take_part = [&] {
      if (!crew.leads()) fail("it broke");
      crew.take(1, "release", 60s);
    };
    const auto give_up = [&](const std::string& message) {
      last_words = message;
      crew.post(0, "release", "");
    };
    finish_together(crew, take_part, give_up, 0.01);
  };
  EXPECT_EQ(error_of(
                [&] {
                  as_crew_of_threads({"first", "second"}, work);
                },
                Status::failure),
            "second: it broke");
  EXPECT_EQ(last_words, "second: it broke");
}

}  // namespace
}  // namespace kiln::test::crews
