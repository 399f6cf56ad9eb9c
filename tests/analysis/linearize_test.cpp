#include <cmath>
#include <nlohmann/json.hpp>

#include "analysis/workbench.hpp"

namespace saltus::testing {
namespace {

using Json = nlohmann::json;
using Rows = std::vector<std::vector<double>>;

void expect_near(const Json& actual, const Rows& expected, double tolerance = 1e-10) {
  ASSERT_EQ(actual.size(), expected.size()) << actual;
  for (std::size_t i = 0; i < expected.size(); ++i) {
    EXPECT_THAT(actual[i].get<std::vector<double>>(),
                ::testing::Pointwise(::testing::DoubleNear(tolerance), expected[i]));
  }
}

class Linearize : public Workbench {
 protected:
  Json linearize(const std::string& options = "") {
    return Json::parse(output("saltus linearize m.acm --json " + options));
  }
  void refuses(const std::string& options, const std::string& message) {
    expect_refusal("saltus linearize m.acm " + options, message);
  }

  /// Its feedback is an unguarded assignment, in an object that is created after the start.
  void pendulum() {
    box.write("m.acm", R"(
      class Rod(tilt) private angle := tilt; angle' := 0; angle'' := 0; pos := 0; pos' := 0; pos'' := 0 end
        angle'' = (9.8*sin(angle) - pos''*cos(angle))/0.5
      end
      class Regulator() private seen := 0; seen' := 0; push := 0; t := 0; t' := 1 end push := 24*seen + 4*seen' end
      class Rig(tilt) private rod := create Rod(tilt); pd := create Regulator() end
        pd.seen = rod.angle; pd.seen' = rod.angle'; rod.pos'' = pd.push
      end
      class Main(simulator) private built := false end if not(built) create Rig(0.1); built := true end end)");
  }
  const std::string upright = R"(--set Rig.tilt=0 --states "angle,angle'" )";
};

TEST_F(Linearize, ReadsAnUnguardedAssignmentAsFeedback) {
  pendulum();
  const Json found = linearize(upright);
  expect_near(found["A"], {{0, 1}, {-28.4, -8}});
  expect_near(found["poles"], {{-4, std::sqrt(12.4)}, {-4, -std::sqrt(12.4)}});
  EXPECT_EQ(found["stability"], "stable");
  EXPECT_THAT(found["notes"].dump(), HasSubstr("continuous feedback"));
}

TEST_F(Linearize, CutsAnInputAndRecoversTheGains) {
  pendulum();
  for (const std::string input : {"\"pos''\"", "push"}) {
    const Json found = linearize(upright + "--input " + input + " --place=-4+3.521363372331802i");
    expect_near(found["poles"], {{std::sqrt(19.6), 0}, {-std::sqrt(19.6), 0}});
    expect_near(found["B"], {{0}, {-2}});
    expect_near(found["K"], {{-24, -4}});
    EXPECT_THAT(found["laws"][0].get<std::string>(), HasSubstr(" = 24*rod.angle + 4*rod.angle'"));
  }
}

TEST_F(Linearize, TakesAllThatFlowsExceptClocks) {
  pendulum();
  const Json found = linearize();
  EXPECT_EQ(found["states"], Json({"Rig.rod.angle", "Rig.rod.angle'", "Rig.rod.pos", "Rig.rod.pos'"}));
  EXPECT_THAT(found["notes"].dump(), HasSubstr("not an equilibrium"));
  model("n = 1", "n = 2");
  EXPECT_TRUE(linearize()["poles"].empty());
}

TEST_F(Linearize, SolvesTheDoubleIntegrator) {
  model("x = 0, x' = 0, x'' = 0, u = 0", "x'' = u");
  expect_near(linearize("--input u --lqr")["K"], {{1, std::sqrt(3)}});
  // K = (sqrt(q1/r), sqrt(q2/r + 2 sqrt(q1/r)))
  expect_near(linearize("--input u --lqr -Q 8,0.5 -R 0.5")["K"], {{4, 3}});
  expect_near(linearize("--input u --place=-3,-3")["K"], {{9, 6}});
  refuses("--input u --lqr -Q 0,1", "no cost on the mode at 0 (`x`)");
}

TEST_F(Linearize, DesignsForSeveralInputs) {
  model("x = (0, 0), x' = (0, 0), u = (0, 0)", "x' = x + u");
  expect_near(linearize("--input u --lqr -Q 3,8")["K"], {{3, 0}, {0, 4}});
  const Json k = linearize("--input u --place=-1+2i,-1-2i")["K"];
  const auto closed = [&](int i, int j) { return (i == j ? 1 : 0) - k[i][j].get<double>(); };
  EXPECT_NEAR(closed(0, 0) + closed(1, 1), -2, 1e-10);
  EXPECT_NEAR(closed(0, 0) * closed(1, 1) - closed(0, 1) * closed(1, 0), 5, 1e-10);
}

TEST_F(Linearize, CutsOneElementAndDifferentiatesOutputs) {
  model("x = 2, x' = 0, u = (0, 0), y = 0", "u = (3*x, 5*x), x' = u(0) + u(1), y = x^3 + 7*u(1)");
  const Json found = linearize("--input 'u(1)' --output y");
  for (const auto& [name, slope] : {std::pair{"A", 3.0}, {"B", 1.0}, {"C", 12.0}, {"D", 7.0}})
    expect_near(found[name], {{slope}});
}

TEST_F(Linearize, NamesTheModeThatIsOutOfReach) {
  model("x = 0, x' = 0, y = 0, y' = 0, u = 0, k = 2", "x' = y + u, y' = k*y");
  refuses("--input u --place=-1,-2", "no input moves the mode at 2 (`y`)");
  refuses("--input u --lqr", "no input moves the mode at 2 (`y`)");
  const Json stable = linearize("--input u --lqr --set k=-2 --output y");
  EXPECT_EQ(stable["controllable"], false);
  expect_near(stable["closed_loop_poles"], {{-1, 0}, {-2, 0}});
  EXPECT_EQ(stable["unobservable_modes"][0]["states"], Json({"x"}));
}

TEST_F(Linearize, IsNotMisledByUnitsOrRounding) {
  model("v = 0, v' = 0, v'' = 0, u = 0", "v'' = 1e12*(u - v) - 1e6*v'");
  expect_near(linearize("--input u --place=-1e6,-2e6")["K"], {{1, 2e-6}}, 1e-14);
  model("a = 0, a' = 0, a'' = 0, b = 0, b' = 0, b'' = 0", "a'' = 0.3*(b - a), b'' = 0.7*(a - b)");
  EXPECT_EQ(linearize()["stability"], "marginal");
  expect_near(linearize()["poles"], {{0, 1}, {0, -1}, {0, 0}, {0, 0}});
}

TEST_F(Linearize, UsesTheModesAtTheGivenTime) {
  model("x = 1, x' = 0", "if simulator.time < 1 then x' = 0 else x' = -x*x");
  expect_near(linearize()["A"], {{0}});
  // From time 1, x = 1/t.
  expect_near(linearize("--at 20")["A"], {{-0.1}}, 1e-8);
  expect_near(linearize("--at 2.003 --method Adaptive")["A"], {{-2 / 2.003}}, 1e-7);
}

TEST_F(Linearize, TrimsStatesAndThenInputs) {
  model("h = 1, h' = 0, q = 3", "h' = q - sqrt(h)");
  const Json tank = linearize("--trim --input q --place=-1");
  expect_near(Json({tank["x"], tank["u"], tank["A"][0]}), {{9}, {3}, {-1.0 / 6}});
  EXPECT_EQ(tank["laws"][0], "q = 3 - 0.833333*(h - 9)");
  model("z = 1, z' = 0, z'' = 0, thrust = 0", "z'' = thrust/2 - 9.8");
  expect_near(Json::array({linearize("--trim --input thrust")["u"]}), {{19.6}});
  refuses("--trim", "it cannot stop `z'`");
  model("x = 1, x' = 0", "if x > 0 then x' = -1 - x else x' = 0");
  EXPECT_THAT(linearize("--trim")["notes"].dump(), HasSubstr("a condition of the model has changed"));
}

TEST_F(Linearize, RefusesWhatMakesNoSense) {
  model("x = 0, x' = 0, u = 0, y = 0, mode = \"a\"", "x' = u - x, y = sqrt(x)");
  refuses("--states y", "`y` is not a state, because this defines it");
  refuses("--states u", "has no derivative");
  refuses("--states x,x", "named twice");
  refuses("--states x --input x", "both a state and an input");
  refuses("--input mode", "no number called `mode`");
  refuses("--output y", "`y` has no finite slope");
  refuses("--lqr", "gains need an input");
  refuses("--input u --place=-1,-2", "2 poles, counting conjugates, for 1 state");
  refuses("--input u --place=-1+2", "cannot read `-1+2` as a pole");
  refuses("--input u --lqr -Q 1,2", "2 numbers, for 1 state");
  model("x = zeros(601), x' = zeros(601)", "x' = -x");
  refuses("", "the limit is 600");
}

}  // namespace
}  // namespace saltus::testing
