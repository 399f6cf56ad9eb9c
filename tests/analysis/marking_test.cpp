#include <csignal>

#include "analysis/marking/mark.hpp"
#include "analysis/workbench.hpp"

namespace saltus::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::StartsWith;

class Marking : public Workbench {
 protected:
  Marking() {
    box.write("h.acm", R"(model Main(simulator) = always
      hypothesis "small" simulator.time < 3 || simulator.time > 4 || abs(x) < pi/10)");
    box.write("good.acm", "model Main(sim) = initially x = 1, x' = 0 always x' = -x");
  }

  /// The CSV row of a submission, after its name.
  std::string mark(const std::string& submission, const std::string& options = "") {
    box.write("s.acm", submission);
    const std::string row = lines_of(box.shell("saltus test s.acm --hypotheses h.acm --csv - " + options).out).at(1);
    return row.substr(row.find(',') + 1);
  }
};

TEST_F(Marking, PassesEitherDialect) {
  box.write("old.acm", "class Main(simulator) private x := 1; x' := 0 end x' = -x end");
  EXPECT_THAT(output("saltus test *.acm --hypotheses h.acm"), HasSubstr("2 of 2 models passed"));
}

TEST_F(Marking, ABrokenSubmissionDoesNotStopTheRest) {
  box.write("syntax.acm", "model Main(");
  box.write("nameless.acm", main_model("y = 1", "y = 1"));
  box.write("error.acm", main_model("x = 0, x' = 0, v = (1, 2)", "x' = 0*v(floor(simulator.time))"));
  box.write("endless.acm", main_model("x = 0, x' = 0", "x' = 1, simulator.timeStep+ = 1e-13"));
  const Outcome outcome = box.shell(
      "mkfifo stuck.acm; saltus test {syntax,nameless,absent,error,good}.acm "
      "--hypotheses h.acm --csv a.csv; echo $? > code; saltus test {stuck,endless}.acm "
      "--time-limit 0.1 --csv b.csv");
  EXPECT_EQ(box.read("code"), "1\n");
  EXPECT_EQ(outcome.exit_code, 1);
  EXPECT_THAT(lines_of(box.read("a.csv")),
              ElementsAre("file,result,time,end_time,held,hypotheses,hypothesis: small,message",
                          StartsWith("syntax.acm,rejected,"), HasSubstr("`x` is not declared"),
                          StartsWith("absent.acm,rejected,"), StartsWith("error.acm,error,2,10,0,1,,"),
                          "good.acm,pass,10,10,1,1,true,"));
  EXPECT_THAT(lines_of(box.read("b.csv")),
              ElementsAre(StartsWith("file,"), StartsWith("stuck.acm,timeout,"), StartsWith("endless.acm,timeout,")));
}

TEST(Isolation, SurvivesAProcessThatDies) {
  std::vector<std::string> results(2);
  run_isolated(
      2, 1, 100,
      [](std::size_t number, const std::atomic<bool>&) {
        if (number == 0) std::raise(SIGKILL);
        return pack({"pass"});
      },
      [&](std::size_t number, const Isolated& answer) { results[number] = unpack(answer).result; });
  EXPECT_THAT(results, ElementsAre("crash", "pass"));
}

TEST_F(Marking, ASubmissionCannotDodgeAHypothesis) {
  const std::string still = "x = 1, x' = 0";
  for (const std::string& submission :
       {main_model(still, "x' = 0, hypothesis \"small\" true"), main_model(still + ", pi = 100", "x' = 0"),
        main_model(still + ", abs = (0, 0)", "x' = 0"), std::string("model Main(simulator) = initially x = 1"),
        "model Fake() = initially time = 0\n" + main_model(still + ", simulator = create Fake()", "x' = 0")}) {
    EXPECT_THAT(mark(submission), ::testing::ContainsRegex("^fail,10,10,.,.,false,.* is false at time 3"))
        << submission;
  }
  const std::string early = main_model(still, "x' = 0, simulator.endTime+ = 1");
  EXPECT_THAT(mark(early), StartsWith("pass,1,1,"));
  EXPECT_THAT(mark(early, "--end-time 5"), StartsWith("fail,5,5,"));
  EXPECT_THAT(mark(early, "--end-time 5 --method Adaptive"), StartsWith("fail,5,5,"));
}

TEST_F(Marking, AHypothesisNeedsItsClassAndAnObjectOfIt) {
  box.write("h.acm", "model Ball() = always hypothesis \"up\" y >= 0");
  const std::string ball = "model Ball(y) = initially m = 1\n";
  EXPECT_THAT(mark(main_model("y = 1", "y = 1")), HasSubstr("the submission does not define `Ball`"));
  EXPECT_THAT(mark(ball + main_model("y = 1", "y = 1")), HasSubstr("was never checked"));
  EXPECT_THAT(mark(ball + "model Main(s) = initially a = create Ball(1)"), StartsWith("pass,"));
  EXPECT_THAT(mark(ball + "model Main(s) = initially a = create Ball(1), b = create Ball(-1)"), StartsWith("fail,"));
}

TEST_F(Marking, TextStaysTextInCsvAndXml) {
  box.write("=1+1.acm", main_model("x = 0", "x = 0, hypothesis \"<a> & b\" x > 1"));
  box.shell("saltus test =1+1.acm --csv m.csv --junit m.xml");
  EXPECT_THAT(box.read("m.csv"), HasSubstr("\n\"'=1+1.acm\",fail,"));
  EXPECT_THAT(box.read("m.xml"), HasSubstr(R"(tests="2" failures="1" errors="0" skipped="0")"));
  EXPECT_THAT(box.read("m.xml"), HasSubstr(R"(name="hypothesis: &lt;a&gt; &amp; b"><failure )"));
  EXPECT_THAT(box.read("m.xml"), Not(HasSubstr("<a>")));
}

TEST_F(Marking, TheLecturersFaultsAreNotMarkedAgainstSubmissions) {
  box.write("mixed.acm", "model Main(simulator) = always x = 1, hypothesis x > 0");
  box.write("twice.acm", R"(model Main(simulator) = always hypothesis "a" x > 0, hypothesis "a" x < 2)");
  box.write("empty.acm", "");
  expect_refusal("saltus test good.acm --hypotheses mixed.acm", "mixed.acm:1:32: error: a file of hypotheses");
  expect_refusal("saltus test good.acm --hypotheses twice.acm", "the same name");
  expect_refusal("saltus test good.acm --hypotheses empty.acm", "no hypothesis");
  expect_refusal("saltus test good.acm --method Fast", "Fast");
  expect_refusal("saltus test --csv good.acm h.acm", "names a model");
}

}  // namespace
}  // namespace saltus::testing
