#include "report/html_format.hpp"
#include "report/json_format.hpp"
#include "report/sarif_format.hpp"
#include "report/source.hpp"
#include "report/suppressions.hpp"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <sstream>

namespace clarify::report {
namespace {

Finding findingIn(const std::string& kernel, const std::string& file) {
  Finding finding{.check = Check::WrongResult, .kernel = kernel, .message = "wrong"};
  quote("int a;\r\nint b;\r\nint c;", finding.locations.emplace_back(Location{"store", file, 2, 5}));
  finding.differences.push_back({.samples = {{"[0]", "1", "2"}}, .map = {2, 2, {0, 1, 255, 0}}});
  return finding;
}

/// With a few characters replaced by others of the same text, and perhaps cut short.
std::string damaged(std::string text) {
  auto place = rc::gen::resize(100, rc::gen::inRange<std::size_t>(0, text.size()));
  for (int edits = *rc::gen::inRange(1, 4); edits > 0; --edits)
    text[*place] = text[*place];
  return *rc::gen::element(true, false, false, false) ? text.substr(0, *place) : text;
}

TEST(Source, HasTheLinesAroundALocation) {
  Location location = findingIn("k", "k.cl").locations[0];
  EXPECT_EQ(location.text, "int b;");
  EXPECT_EQ(location.source->before, "int a;\r\n");
  EXPECT_EQ(location.source->after, "int c;");
}

RC_GTEST_PROP(JsonReport, IsRefusedOrReadWholeWhenDamaged, ()) {
  std::istringstream text(damaged(formatJson({.findings = {findingIn("k", "k.cl")}, .reached = true})));
  Report report;
  try {
    report = parseJson(text);
  } catch (const std::runtime_error&) {
    return;
  }
  RC_ASSERT(formatHtml(report, {}).ends_with("</html>\n"));
  RC_ASSERT(formatSarif(report).ends_with("}\n"));
  std::istringstream again(formatJson(report));
  RC_ASSERT(formatJson(parseJson(again)) == again.str());
}

RC_GTEST_PROP(Suppression, MatchesTheFindingThatItWasSpeltForAndNotItsNeighbour, ()) {
  auto name =
      rc::gen::nonEmpty(rc::gen::container<std::string>(rc::gen::elementOf(std::string("a/. \"\\*?[]#=\n\xe9"))));
  Finding finding = findingIn(*name, *name + ".cl");
  std::vector<Suppression> rules = parseSuppressions(spellSuppression(finding), "rules");
  RC_ASSERT(rules.size() == 1U);
  RC_ASSERT(rules[0].matches(finding));
  finding.kernel += 'b';
  RC_ASSERT_FALSE(rules[0].matches(finding));
}

RC_GTEST_PROP(Suppression, IsRefusedWithItsLineOrReadWhenDamaged, ()) {
  try {
    for (const Suppression& rule :
         parseSuppressions(damaged("version 1\nleak file=\"a b\" line=3 # why\n* kernel=k"), "rules"))
      RC_ASSERT(!rule.check.empty());
  } catch (const std::runtime_error& error) {
    RC_ASSERT(std::string_view(error.what()).starts_with("rules:"));
  }
}

} // namespace
} // namespace clarify::report
