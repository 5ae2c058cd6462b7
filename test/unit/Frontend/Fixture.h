#ifndef ADPPG_TEST_UNIT_FRONTEND_FIXTURE_H
#define ADPPG_TEST_UNIT_FRONTEND_FIXTURE_H

#include "adppg/Frontend/Frontend.h"

#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>

namespace adppg {

/// Reads C files from a directory of the test's own.
class FrontendFixture : public testing::Test {
protected:
  void SetUp() override {
    std::string Pattern = testing::TempDir() + "adppg-XXXXXX";
    Directory = mkdtemp(Pattern.data());
  }
  void TearDown() override { std::filesystem::remove_all(Directory); }

  std::string write(const std::string &Name, const std::string &Text) const {
    std::ofstream(Directory / Name, std::ios::binary) << Text;
    return Directory / Name;
  }

  /// Throws, and so fails the test, if the file is refused.
  const Program &read(const std::string &Text) {
    Parsed = readProgram({write("a.c", Text), "gcc", {"-O2"}}).value();
    return *Parsed.Code;
  }

  std::string text(TokenRange Range) const { return Parsed.File->text(Range); }

  std::filesystem::path Directory;
  ParsedFile Parsed;
};

} // namespace adppg

#endif
