#include <gmock/gmock.h>

#include "support/sandbox.hpp"

namespace saltus::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::StartsWith;

constexpr const char* clean =
    "model Main(simulator) = // a cup\n"
    "initially température = 1, température' = 0, température'' = 0, mode = \"tiède\"\n"
    "always température'' = -2*température, if température <= 0 then mode+ = \"froid\" noelse\n";

std::string replaced(std::string text, const std::string& from, const std::string& to) {
  for (std::size_t at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size()))
    text.replace(at, from.size(), to);
  return text;
}

std::string latin1() { return replaced(replaced(clean, "é", "\xE9"), "è", "\xE8"); }

/// Latin-1 has the first 256 code points, so zeros make it UTF-16 or UTF-32.
std::string widened(std::size_t before, std::size_t after) {
  std::string bytes;
  for (const char c : latin1()) bytes.append(before, '\0').append(1, c).append(after, '\0');
  return bytes;
}

TEST(Encodings, AFileGivesTheSameTableHoweverItWasSaved) {
  const Sandbox box;
  const std::string options = "--csv - --every 1";
  const std::string table = box.run(clean, options).out;
  ASSERT_THAT(table, StartsWith("time,température,température',température'',mode\n0,1,0,-2,tiède\n"));

  const std::pair<const char*, std::string> variants[] = {
      {"byte-order mark", "\xEF\xBB\xBF" + std::string(clean)},
      {"Latin-1", latin1()},
      {"UTF-16LE", "\xFF\xFE" + widened(0, 1)},
      {"UTF-16BE", "\xFE\xFF" + widened(1, 0)},
      {"UTF-16 with no mark", widened(0, 1)},
      {"UTF-32", std::string("\xFF\xFE\0\0", 4) + widened(0, 3)},
      {"CR LF", replaced(clean, "\n", "\r\n")},
      {"CR", replaced(clean, "\n", "\r")},
      {"no-break spaces", replaced(clean, " ", "\u00A0")},
      {"zero-width spaces", replaced(clean, "=", "\u200B=")},
      {"apostrophes", replaced(clean, "'", "’")},
      {"primes", replaced(replaced(clean, "''", "″"), "'", "′")},
      {"quotes", replaced(replaced(clean, " \"", " “"), "\"", "”")},
      {"signs", replaced(replaced(replaced(clean, "-", "−"), "*", "×"), "<=", "≤")},
      {"Windows-1252", replaced(replaced(latin1(), "'", "\x92"), "-", "\x96")},
  };
  for (const auto& [name, bytes] : variants) EXPECT_EQ(box.run(bytes, options).out, table) << name;
}

TEST(Encodings, OutputIsTheSameInAnyLocale) {
  const Sandbox box;
  box.write("model.acm", clean);
  const char* const commands = "; saltus run model.acm; saltus run model.acm --csv - --set température=1.5";
  const std::string plain = box.shell(std::string("export LC_ALL=C") + commands).out;
  ASSERT_THAT(plain, HasSubstr("\n0,1.5,0,-3,tiède\n"));
  for (const char* locale : {"C.UTF-8", "de_DE.UTF-8", "tr_TR.ISO-8859-9"})
    EXPECT_EQ(box.shell(std::string("export LC_ALL=").append(locale).append(commands)).out, plain) << locale;
}

TEST(Encodings, ColumnsAreCountedInCharacters) {
  EXPECT_EQ(Sandbox().run(main_model("θ = 1, φ = θθθ + 1")).errors,
            "model.acm:2:22: error: `θθθ` is not declared in `Main`\n"
            "    2 | initially θ = 1, φ = θθθ + 1\n"
            "      |                      ^~~\n"
            "      = declare it under `initially`, as in θθθ = 0\n");
}

TEST(Encodings, AnOptionMayEndInHalfACharacter) {
  EXPECT_THAT(Sandbox().run(main_model("x = 0"), "--method a\xF0").errors, HasSubstr("no method called `a\uFFFD`\n"));
}

TEST(Encodings, BinaryAndEmptyFilesAreNamedAsSuch) {
  const Sandbox box;
  EXPECT_THAT(box.run(std::string("\x7F"
                                  "ELF\2\1\0\0",
                                  8))
                  .errors,
              StartsWith("model.acm:1:1: error: this is not a text file"));
  EXPECT_THAT(box.run("").errors, HasSubstr("the file is empty"));
}

}  // namespace
}  // namespace saltus::testing
