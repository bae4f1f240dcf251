#include "jit/disk_cache.hpp"

#include <sys/wait.h>
#include <unistd.h>

#include "core/files.hpp"
#include "jit/record.hpp"
#include "workshop.hpp"

namespace kiln::test {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

std::string key(int number) { return digest_of(std::array{std::to_string(number)}); }
Binary binary(int number) { return {"ptx\n" + std::to_string(number), std::string(10000, '\0'), ""}; }

struct DiskCacheTest : Workshop {
  DiskCache open() {
    return {cache, [this](std::string text) { warnings.push_back(std::move(text)); }};
  }
  void store(int number) { open().store(key(number), {"demo.fill", "N=1", "sm_90"}, binary(number)); }
  [[nodiscard]] fs::path path_of(int number) const { return cache / "kernels" / (key(number) + ".kernel"); }
  static void age(const fs::path& path, std::chrono::minutes by) {
    fs::last_write_time(path, fs::file_time_type::clock::now() - by);
  }
};

TEST(Record, DigestIsSha256OfFramedFields) {
  EXPECT_EQ(digest_of({}), "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855");
  EXPECT_NE(digest_of(std::array<std::string, 2>{"ab", "c"}),
            digest_of(std::array<std::string, 2>{"a", "bc"}));
}

TEST(Record, DetectsEveryChangedByteAndTruncation) {
  const std::vector<std::string> fields = {"", "two\nlines", std::string(3, '\0')};
  const std::string bytes = pack_record("test-1", fields);
  EXPECT_EQ(unpack_record("test-1", bytes), fields);
  EXPECT_FALSE(unpack_record("test-2", bytes));
  EXPECT_FALSE(unpack_record("test-1", bytes + "0\n\n"));
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    std::string changed = bytes;
    changed[i] ^= 1;
    EXPECT_FALSE(unpack_record("test-1", changed)) << i;
    EXPECT_FALSE(unpack_record("test-1", bytes.substr(0, i))) << i;
  }
}

TEST(Record, RefusesLengthsThatTheBytesDoNotBearOut) {
  for (const char* bytes :
       {"9223372036854775807\nab\n", "99999999999999999999\nab\n", "-1\n\n", "1\nab", "\n"})
    EXPECT_FALSE(unpack_fields(bytes)) << bytes;
}

TEST(Record, TellsANewerFormatFromDamage) {
  const TempFolder folder;
  const auto condition_of = [&](const std::string& bytes) {
    return read_record(folder.write("record", bytes), "a-b-2").condition;
  };
  EXPECT_EQ(condition_of(pack_record("a-b-2", {})), FileCondition::sound);
  for (const char* bytes : {"a-b-3 in any framing", "a-b-10\n"})
    EXPECT_EQ(condition_of(bytes), FileCondition::newer);
  for (const char* bytes : {"", "a-b-", "a-b-2 0", "a-c-3 ", "a-b-3x "})
    EXPECT_EQ(condition_of(bytes), FileCondition::damaged) << bytes;
  EXPECT_EQ(read_record(folder / "none", "a-b-2").condition, FileCondition::absent);
  EXPECT_EQ(read_record(folder.path(), "a-b-2").condition, FileCondition::unreadable);
}

TEST_F(DiskCacheTest, ReadsAndWritesTheStoredSample) {
  const std::string name = "kernels/" + key(1) + ".kernel";
  const std::string sample = read_file("tests/stored/cache/1/" + name);
  folder.write("cache/" + name, sample);
  const DiskCache::Entry entry = open().entries().at(0);
  EXPECT_THAT(entry.label, ::testing::FieldsAre("demo.fill", "BLOCK=64 MODE=fast", "sm_90"));
  const Binary content = open().load(key(1)).value_or(Binary{});
  EXPECT_THAT(content, ::testing::FieldsAre(".entry fill(\n)\n", std::string("\177ELF\0\n", 6), ""));

  open().clear();
  open().store(key(1), entry.label, content);
  EXPECT_EQ(read_file(cache / name), sample);
}

TEST_F(DiskCacheTest, PruningLeavesTheEntriesOfANewerRelease) {
  folder.write(path_of(1), "kiln-kernel-2 and what else it holds");
  EXPECT_EQ(open().prune().entries, 0);
  EXPECT_EQ(open().entries().at(0).condition, FileCondition::newer);
}

TEST_F(DiskCacheTest, ListsWhatItStoredInAPrivateFolder) {
  EXPECT_THAT(open().entries(), IsEmpty());
  EXPECT_FALSE(fs::exists(cache));
  store(1);
  const Binary loaded = open().load(key(1)).value_or(Binary{});
  EXPECT_EQ(loaded.ptx, binary(1).ptx);
  EXPECT_EQ(loaded.cubin, binary(1).cubin);
  const auto entries = open().entries();
  ASSERT_EQ(entries.size(), 1);
  EXPECT_EQ(entries[0].label.kernel, "demo.fill");
  EXPECT_EQ(entries[0].label.macros, "N=1");
  EXPECT_EQ(entries[0].label.target, "sm_90");
  EXPECT_THAT(entries[0].contents, ElementsAre("PTX", "CUBIN"));
  EXPECT_EQ(entries[0].file.bytes, fs::file_size(path_of(1)));
  EXPECT_EQ(fs::status(cache).permissions(), fs::perms::owner_all);
  EXPECT_THAT(warnings, IsEmpty());
}

TEST_F(DiskCacheTest, DamagedEntriesMissWithOneWarningAndArePruned) {
  for (int i = 0; i < 5; ++i) store(i);
  fs::resize_file(path_of(1), 500);
  fs::resize_file(path_of(2), 0);
  fs::copy_file(path_of(0), path_of(3), fs::copy_options::overwrite_existing);
  fs::remove(path_of(4));
  DiskCache disk = open();
  for (int i = 0; i < 5; ++i) EXPECT_EQ(disk.load(key(i)).has_value(), i == 0) << i;
  EXPECT_THAT(warnings, ElementsAre(HasSubstr(path_of(1).string() + " is damaged")));
  EXPECT_EQ(std::ranges::count(disk.entries(), FileCondition::damaged, &DiskCache::Entry::condition), 3);
  EXPECT_EQ(disk.prune().entries, 3);
  EXPECT_TRUE(disk.load(key(0)));
}

TEST_F(DiskCacheTest, EvictsTheLongestUnused) {
  const ScopedVariable limit("KILN_CACHE_SIZE", "35K");
  for (int i = 0; i < 3; ++i) {
    store(i);
    age(path_of(i), 30min - i * 1min);
  }
  EXPECT_TRUE(open().load(key(0)));
  store(3);
  for (int i = 0; i < 4; ++i) EXPECT_EQ(fs::exists(path_of(i)), i != 1) << i;
}

TEST_F(DiskCacheTest, StaysWithinTheLimitThroughALongRun) {
  const ScopedVariable limit("KILN_CACHE_SIZE", "500K");
  DiskCache disk = open();
  std::size_t total = 0;
  for (int i = 0; i < 80; ++i) {
    disk.store(key(i), {}, binary(i));
    total = 0;
    for (const auto& file : fs::directory_iterator(disk.folder())) total += file.file_size();
    ASSERT_LE(total, disk.size_limit());
  }
  EXPECT_GT(total, disk.size_limit() - 11000);
}

TEST_F(DiskCacheTest, WarnsOfAMalformedLimit) {
  const ScopedVariable limit("KILN_CACHE_SIZE", "plenty");
  EXPECT_EQ(open().size_limit(), 1 << 30);
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("KILN_CACHE_SIZE is 'plenty'")));
}

TEST_F(DiskCacheTest, ClearsEntriesAndAbandonedTemporariesButNothingElse) {
  store(0);
  const auto temporary = [&] { return folder.write(temporary_sibling(path_of(1)), "half"); };
  const fs::path abandoned = temporary();
  const fs::path in_progress = temporary();
  const fs::path foreign = folder.write("cache/kernels/notes.txt", "mine");
  age(abandoned, 61min);
  age(foreign, 61min);
  const auto bytes = fs::file_size(path_of(0));
  const auto removed = open().clear();
  EXPECT_EQ(removed.entries, 1);
  EXPECT_EQ(removed.bytes, bytes);
  EXPECT_FALSE(fs::exists(abandoned));
  EXPECT_TRUE(fs::exists(in_progress));
  EXPECT_TRUE(fs::exists(foreign));
}

TEST_F(DiskCacheTest, ProcessesThatWriteAndEvictNeverSeeAWrongEntry) {
  const ScopedVariable limit("KILN_CACHE_SIZE", "50K");
  const auto churn = [&](int seed) {
    DiskCache disk = open();
    for (int i = 0; i < 200; ++i) {
      const int number = (i * seed) % 7;
      const auto loaded = disk.load(key(number));
      if (loaded && loaded->ptx != binary(number).ptx) return false;
      disk.store(key(number), {}, binary(number));
    }
    return warnings.empty();
  };
  std::vector<pid_t> children;
  for (int seed = 1; seed <= 4; ++seed) {
    children.push_back(fork());
    if (children.back() == 0) _exit(churn(seed) ? 0 : 1);
  }
  for (const pid_t child : children) {
    int status = -1;
    waitpid(child, &status, 0);
    EXPECT_EQ(status, 0);
  }
  EXPECT_EQ(std::ranges::count(open().entries(), FileCondition::damaged, &DiskCache::Entry::condition), 0);
}

TEST(CacheFolder, FollowsTheEnvironment) {
  const ScopedVariable no_choice("KILN_CACHE_DIR", std::nullopt);
  const ScopedVariable relative_base("XDG_CACHE_HOME", "relative");
  const ScopedVariable no_home("HOME", std::nullopt);
  EXPECT_EQ(default_cache_folder(), "");
  const ScopedVariable home("HOME", "/home/ada");
  EXPECT_EQ(default_cache_folder(), "/home/ada/.cache/kiln");
  const ScopedVariable base("XDG_CACHE_HOME", "/scratch");
  EXPECT_EQ(default_cache_folder(), "/scratch/kiln");
  const ScopedVariable choice("KILN_CACHE_DIR", "/team");
  EXPECT_EQ(default_cache_folder(), "/team");
}

}  // namespace
}  // namespace kiln::test
