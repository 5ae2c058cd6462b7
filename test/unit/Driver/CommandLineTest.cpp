#include "adppg/Driver/CommandLine.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/StringSaver.h"

#include <gtest/gtest.h>

using namespace llvm;

namespace adppg::driver {
namespace {

Expected<CommandLine> tryToParse(StringRef Text) {
  BumpPtrAllocator Storage;
  StringSaver Saver(Storage);
  SmallVector<const char *> Words;
  cl::TokenizeGNUCommandLine(Text, Saver, Words);
  return parseCommandLine(Words);
}

CommandLine parse(StringRef Text) { return cantFail(tryToParse(Text)); }

std::string words(StringRef Text, Role Use) {
  return join(parse(Text).words({Use}), " ");
}

TEST(CommandLine, KeepsValuesWithTheirOptions) {
  const StringRef Text = "-I x.c -include y.c -aux-info z.c --param a=b a.c";
  EXPECT_EQ(words(Text, Role::CSource), "a.c");
  EXPECT_EQ(words(Text, Role::General),
            "-I x.c -include y.c -aux-info z.c --param a=b");
}

TEST(CommandLine, PassesOnWhatOnlyGccKnows) {
  EXPECT_EQ(words("-fipa-pta -mfentry-name=f a.c", Role::General),
            "-fipa-pta -mfentry-name=f");
}

TEST(CommandLine, SortsOptionsByStep) {
  const StringRef Text = "-Wall -Wno-adppg-call -Wl,-z,now -Wp,-DX -Wa,-a -lm "
                         "-Wp,-MD,a.d --coverage -u f -undef /a.c b.S c.so.1";
  EXPECT_EQ(words(Text, Role::Warning), "-Wall");
  EXPECT_EQ(words(Text, Role::Translator), "-Wno-adppg-call");
  EXPECT_EQ(words(Text, Role::Link), "-Wl,-z,now -u f");
  EXPECT_EQ(words(Text, Role::General), "-Wp,-DX -Wa,-a --coverage -undef");
  EXPECT_EQ(words(Text, Role::Dependencies), "-Wp,-MD,a.d");
  EXPECT_EQ(words(Text, Role::CSource), "/a.c");
  EXPECT_EQ(words(Text, Role::OtherSource), "b.S");
  EXPECT_EQ(words(Text, Role::LinkerFile), "c.so.1");
}

TEST(CommandLine, AppliesALanguageToLaterInputs) {
  EXPECT_EQ(words("a.txt -xc b.txt -x c++ c.c -x none d.c", Role::CSource),
            "b.txt d.c");
}

TEST(CommandLine, CollectsPlanOptions) {
  const PlanOptions Defaults = parse("-c a.c").getPlanOptions();
  EXPECT_FALSE(Defaults.Reproducible);
  EXPECT_FALSE(Defaults.CompilesOpenMp);
  EXPECT_TRUE(Defaults.DumpStages.empty());

  const PlanOptions Options =
      parse("-O2 --reproducible -fopenmp --dump=gathers,loops a.c")
          .getPlanOptions();
  EXPECT_TRUE(Options.WholeProgram);
  EXPECT_TRUE(Options.Optimize);
  EXPECT_TRUE(Options.Reproducible);
  EXPECT_TRUE(Options.CompilesOpenMp);
  EXPECT_EQ(Options.DumpStages,
            (std::set{DumpStage::Loops, DumpStage::Gathers}));
}

TEST(CommandLine, FromOpenMpStartsNoProgramThreads) {
  EXPECT_FALSE(
      parse("-fopenmp --from-openmp a.c").getPlanOptions().CompilesOpenMp);
}

TEST(CommandLine, TakesTheEarliestStage) {
  EXPECT_EQ(parse("a.c").Goal, Action::Link);
  EXPECT_EQ(parse("-lmain").Goal, Action::Link);
  EXPECT_EQ(parse("-S -c a.c").Goal, Action::Assembly);
  EXPECT_EQ(parse("-c -MM a.c").Goal, Action::Forward);
  EXPECT_EQ(parse("-Wl,--version").Goal, Action::Forward);
  EXPECT_EQ(parse("--emit -c a.c").Goal, Action::Emit);
}

TEST(CommandLine, ReadsADatabaseOnlyWhenInspecting) {
  EXPECT_EQ(parse("-p build a.c --emit").Database, "build");
  EXPECT_EQ(words("-p a.c", Role::General), "-p");
}

TEST(CommandLine, KnowsAWholeProgram) {
  for (const char *Text : {"a.c", "-O3 a.c -o a -lm -L. -pthread"})
    EXPECT_TRUE(parse(Text).isWholeProgram()) << Text;
  for (const char *Text :
       {"-c a.c", "a.c b.c", "a.c b.o", "a.c -lmine", "a.c -shared",
        "a.c -rdynamic", "a.c -Wl,b.o", "a.c -r", "a.c --shared", "--emit a.c"})
    EXPECT_FALSE(parse(Text).isWholeProgram()) << Text;
}

TEST(CommandLine, KnowsAStrictMode) {
  EXPECT_TRUE(parse("-std=gnu11 -ansi a.c").isIsoC());
  EXPECT_TRUE(parse("--std c99 a.c").isIsoC());
  EXPECT_FALSE(parse("-std=c99 -std=gnu11 a.c").isIsoC());
  EXPECT_FALSE(parse("a.c").isIsoC());
}

TEST(CommandLine, NamesWhatIsWrong) {
  auto Problem = [](StringRef Text) {
    return toString(tryToParse(Text).takeError());
  };
  EXPECT_EQ(Problem("a.c -o"), "missing argument to '-o'");
  EXPECT_EQ(Problem("a.c --mpicxx="), "missing argument to '--mpicxx'");
  EXPECT_EQ(Problem("--emit --diff a.c"),
            "choose one of --emit, --diff, --explain and --report");
  EXPECT_EQ(Problem("--explain=xml a.c"),
            "unknown format in '--explain=xml'; use --explain or "
            "--explain=json");
}

} // namespace
} // namespace adppg::driver
