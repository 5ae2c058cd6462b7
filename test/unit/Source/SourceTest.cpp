#include "adppg/Source/Source.h"
#include "adppg/Source/Tokens.h"

#include <gmock/gmock.h>

#include <filesystem>
#include <fstream>

using namespace adppg;
using testing::HasSubstr;
using testing::Not;

namespace {

/// Each test runs in a directory of its own.
class SourceTest : public testing::Test {
protected:
  void SetUp() override {
    std::string Pattern = testing::TempDir() + "adppg-XXXXXX";
    Directory = mkdtemp(Pattern.data());
    std::filesystem::current_path(Directory);
  }
  void TearDown() override {
    std::filesystem::current_path(Directory.parent_path());
    std::filesystem::remove_all(Directory);
  }

  static void write(const std::string &Path, const std::string &Text) {
    std::ofstream(Path, std::ios::binary) << Text;
  }
  bool parses(const std::string &Text, std::vector<std::string> Options = {}) {
    write("a.c", Text);
    File = Source::parse({"a.c", "gcc", std::move(Options)}, nullptr);
    return File != nullptr;
  }

  /// From a token spelled \p First to the next one spelled \p Last.
  TokenRange run(const std::string &First, const std::string &Last) const {
    const Tokens &All = File->tokens();
    auto Find = [&](unsigned From, const std::string &Spelling) {
      for (; From < All.size(); ++From)
        if (All.spelling(From) == Spelling)
          return From;
      throw std::invalid_argument("no token " + Spelling);
    };
    unsigned Start = Find(0, First);
    return All.range({Start, Find(Start, Last)});
  }
  TokenRange token(const std::string &Spelling) const {
    return run(Spelling, Spelling);
  }
  std::string rendered() const { return File->render(Changes, false); }
  std::string numbered() const { return File->render(Changes, true); }

  /// What a warning about a call prints under these options.
  std::string warning(std::vector<std::string> Options) {
    EXPECT_TRUE(parses("int x, y;\n", std::move(Options)));
    testing::internal::CaptureStderr();
    File->report({DiagnosticKind::Call,
                  token("x").First,
                  "100% %0",
                  {{token("y").First, "here"}}});
    return testing::internal::GetCapturedStderr();
  }

  std::filesystem::path Directory;
  std::unique_ptr<Source> File;
  Edits Changes;
};

TEST_F(SourceTest, UserSeesTheCompilersMacrosWhileItsHeadersParse) {
  EXPECT_TRUE(parses(R"(#define _GNU_SOURCE
#include <complex.h>
#include <immintrin.h>
#include <math.h>
#include <omp.h>
#include <quadmath.h>
#include <stdlib.h>
#if __GNUC__ < 5 || defined __clang__ || !__OPTIMIZE__ || !__AVX2__ || !_OPENMP
#error
#endif
#if __STDC_VERSION__ != 199901L || defined __has_feature || N != 3
#error
#endif
)",
                     {"-O2", "-mavx2", "-std=c99", "-fopenmp", "-DN=3",
                      "-fno-tree-pre", "-Wlogical-op", "-Werror"}));
}

TEST_F(SourceTest, AcceptsWhatGccOnlyWarnsOf) {
  EXPECT_TRUE(parses("f() { int *p = g(); void (*h)(char) = f; return; }"));
}

TEST_F(SourceTest, InvalidCIsALocatedError) {
  testing::internal::CaptureStderr();
  EXPECT_FALSE(parses("int x =\n  ;"));
  EXPECT_THAT(testing::internal::GetCapturedStderr(),
              HasSubstr("a.c:2:3: error: expected expression"));
}

TEST_F(SourceTest, WhatOnlyGccParsesIsAWarning) {
  testing::internal::CaptureStderr();
  ASSERT_TRUE(parses("void f() {\n  void g() {}\n}"));
  EXPECT_THAT(testing::internal::GetCapturedStderr(),
              HasSubstr("a.c:2:12: warning: this file runs sequentially"));
  EXPECT_FALSE(File->isUnderstood());
  EXPECT_FALSE(File->hasErrors());
  EXPECT_TRUE(File->finishDiagnostics());
}

TEST_F(SourceTest, WarningsObeyTheirOptions) {
  std::string Plain = warning({});
  EXPECT_THAT(Plain, HasSubstr("a.c:1:5: warning: 100% %0 [-Wadppg-call]"));
  EXPECT_THAT(Plain, HasSubstr("a.c:1:8: note: here"));
  EXPECT_TRUE(File->finishDiagnostics());
  EXPECT_EQ(warning({"-w", "-Werror"}), "");
  EXPECT_EQ(warning({"-Wno-adppg"}), "");
  EXPECT_EQ(warning({"-Wno-adppg-call"}), "");
  EXPECT_EQ(warning({"-Wno-adppg", "-Wadppg-call"}), Plain);
  EXPECT_EQ(warning({"-Werror", "-Wno-error=adppg-call"}), Plain);
  EXPECT_EQ(warning({"-Werror=adppg-jump"}), Plain);
  EXPECT_THAT(warning({"-Werror=adppg-call"}), HasSubstr("1:5: error: "));
  EXPECT_THAT(warning({"-Werror"}), HasSubstr("[-Werror,-Wadppg-call]"));
  EXPECT_FALSE(File->finishDiagnostics());
}

TEST_F(SourceTest, VerifiesMessagesReportedAfterParsing) {
  for (std::string Message : {"this", "another"}) {
    ASSERT_TRUE(parses("int x; // expected-warning {{this}}\n",
                       {"-Xclang", "-verify"}));
    testing::internal::CaptureStderr();
    File->report({DiagnosticKind::Jump, token("x").First, Message});
    EXPECT_EQ(File->finishDiagnostics(), Message == "this");
    testing::internal::GetCapturedStderr();
  }
}

TEST_F(SourceTest, BytesPassThrough) {
  ASSERT_TRUE(parses("\xEF\xBB\xBF/* caf\xE9 */\r\n\tint x;\r\n"));
  Changes.Prologue = "// first\n";
  Changes.wrap(run("int", ";"), {"int w;\n\t"}, {});
  EXPECT_EQ(rendered(), "\xEF\xBB\xBF// first\r\n/* caf\xE9 */\r\n"
                        "\tint w;\r\n\tint x;\r\n");
}

TEST_F(SourceTest, InsertedLinesLeaveTheUsersWholeAndNumbered) {
  ASSERT_TRUE(parses("void f() {\n  for (;;) ; // why\n  return;\n}"));
  const Tokens &All = File->tokens();
  Changes.wrap(All.range({5, 10}), {"a();\n  "}, {"\n  b();"});
  Changes.Epilogue = "// last\n";
  EXPECT_EQ(rendered(), "void f() {\n  a();\n  for (;;) ; // why\n  b();\n"
                        "  return;\n}\n// last\n");
  EXPECT_EQ(numbered(), R"(#line 1 "a.c"
void f() {
  a();
#line 2 "a.c"
  for (;;) ; // why
  b();
#line 3 "a.c"
  return;
}
// last
)");
}

TEST_F(SourceTest, LaterEditsAreOuter) {
  ASSERT_TRUE(parses("int x = 1 + 2;"));
  Changes.wrap(run("1", "2"), {"a("}, {")"});
  Changes.wrap(run("1", "2"), {"b("}, {")"});
  Changes.replace(token("1"), {"3"});
  EXPECT_EQ(rendered(), "int x = b(a(3 + 2));");
}

TEST_F(SourceTest, QuotationsShowEditsButNotTheirOwnReplacement) {
  ASSERT_TRUE(parses("#define N 4\nint a, b = N /* n */ *\n 5;"));
  Changes.respell(token("5"), {"6"});
  Changes.wrap(run("4", "5"), {"("}, {")"});
  Changes.replace(run("4", "5"), {"a"});
  Changes.wrap(token("a"), {}, {" = ", run("4", "5"), " + ", token("5")});
  EXPECT_EQ(rendered(), "#define N 4\nint a = (N * 6) + 6, b = a;");
}

TEST_F(SourceTest, EditsAnArgumentInPlaceOnlyIfItIsUsedOnce) {
  ASSERT_TRUE(parses(R"(#define ONCE(x) -x
#define TWICE(x) x*x
#define NAMED(x) sizeof #x + x
int a = ONCE(1), b = TWICE(2), c = NAMED(3), d = ONCE(4);)"));
  for (const char *Number : {"1", "2", "3"})
    Changes.wrap(token(Number), {"f("}, {")"});
  Changes.wrap(token("4"), {"t<a, b>("}, {")"});
  EXPECT_THAT(rendered(),
              HasSubstr("a = ONCE(f(1)), b = f(2)*2, c = sizeof \"3\" + f(3), "
                        "d = -t<a, b>(4);"));
}

TEST_F(SourceTest, WrittenOutMacrosAreNotExpandedAgain) {
  ASSERT_TRUE(parses(R"(#include <stdio.h>
int n;
#define n (n + 1)
#define SHOW _Pragma("once more") fprintf(stdout, NULL, n, 7, __LINE__)
void f() { SHOW; })"));
  Changes.replace(token("7"), {"8"});
  EXPECT_THAT(rendered(),
              HasSubstr(R"({ _Pragma("once more") fprintf(stdout, NULL, (
#pragma push_macro("n")
#undef n
n
#pragma pop_macro("n")
+ 1), 8, 5); })"));
}

TEST_F(SourceTest, EveryCounterIsWrittenOut) {
  ASSERT_TRUE(parses("int a = __COUNTER__, b = __COUNTER__;"));
  EXPECT_EQ(rendered(), "int a = 0, b = 1;");
}

TEST_F(SourceTest, WritesOutOnlyEditedHeaders) {
  std::filesystem::create_directory("sub");
  write("sub/edited.h", "#pragma once\n#include \"near.h\"\nint x = 1;");
  write("sub/near.h", "int y;\n");
  ASSERT_TRUE(
      parses("#include \"sub/edited.h\"\n#include \"sub/edited.h\"\nint z;\n"));
  EXPECT_EQ(rendered(), File->bytes());
  Changes.replace(token("1"), {"2"});
  std::string Text = numbered();
  EXPECT_THAT(Text, HasSubstr("sub/edited.h\"\n#pragma once\n#include \"/"));
  EXPECT_THAT(Text, HasSubstr("sub/near.h\"\nint x = 2;\n#line 1 \"a.c\"\n"));
  EXPECT_THAT(Text, Not(HasSubstr("#include \"sub")));
}

TEST_F(SourceTest, PinsConditionsThatCxxWouldDecideDifferently) {
  std::string Harmless = R"(#ifndef __A_H__
#define __A_H__
#ifdef __cplusplus
extern "C" {
#endif
#if defined _WIN32 || defined __APPLE__ || N > 1
#endif
#endif
#define MODERN (__STDC_VERSION__ > 0)
)";
  ASSERT_TRUE(parses(Harmless + "#ifdef __cplusplus\n#elif MODERN\n#endif\n"));
  EXPECT_EQ(rendered(), Harmless + "#if 0 /* ifdef __cplusplus */\n"
                                   "#elif 1 /* elif MODERN */\n#endif\n");
}

TEST_F(SourceTest, LoopPragmasStayWithTheirLoop) {
  ASSERT_TRUE(parses("void f() {\n#pragma DOALL\n#pragma GCC ivdep\n"
                     "  for (;;) {}\n}\n"));
  Changes.wrap(run("for", "}"), {"a();\n  "}, {});
  EXPECT_THAT(rendered(), HasSubstr("DOALL\na();\n#pragma GCC ivdep\n  for"));
}

TEST_F(SourceTest, ReplacingKeepsConditionalsBalanced) {
  ASSERT_TRUE(parses("int x = 1 +\n#if 1\n2;\n#else\n3;\n#endif\n"));
  Changes.replace(run("1", "2"), {"4"});
  EXPECT_EQ(rendered(), "int x = 4\n#if 1\n;\n#else\n3;\n#endif\n");
}

TEST_F(SourceTest, CrossingEditsAreAnInternalError) {
  ASSERT_TRUE(parses("int x = 1 + 2 + 3;"));
  Changes.wrap(run("1", "2"), {"("}, {")"});
  Changes.wrap(run("2", "3"), {"("}, {")"});
  EXPECT_DEATH(rendered(), "two edits cross");
}

} // namespace
