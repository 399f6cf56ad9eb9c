#include "studio/gallery.hpp"

#include <gtest/gtest.h>

namespace saltus::studio {
namespace {

TEST(StudioGallery, HoldsTheRunnableModelsUnderTheirTitles) {
  const std::vector<EmbeddedFile> files{
      {"models/b/ball.acm", "// A bouncing ball.\n// More.\nmodel Main(simulator) =\n"},
      {"models/a/old.acm", "/**\n * An old one\n */\nclass Main(simulator) end"},
      {"models/c/bare.acm", "model Main(simulator) ="},
      {"models/c/parts.acm", "// Parts for a model Main(simulator)\nmodel MainShaft() ="},
      {"models/lib/axis.acm", "model Main(simulator) ="},
      {"models/c/task.solution.acm", "model Main(simulator) ="},
      {"models/c/task.checks.acm", "model Main(simulator) ="},
      {"models/c/lesson.md", "model Main(simulator) ="},
  };
  std::vector<std::string> found;
  for (const Example& example : gallery(files)) found.push_back(example.path + ": " + example.title);
  EXPECT_EQ(found, (std::vector<std::string>{"builtin:models/a/old.acm: An old one",
                                             "builtin:models/b/ball.acm: A bouncing ball",
                                             "builtin:models/c/bare.acm: bare"}));
}

}  // namespace
}  // namespace saltus::studio
