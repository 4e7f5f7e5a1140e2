#include "report/expression_span.hpp"
#include "report/json_format.hpp"
#include "report/text_format.hpp"

#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

namespace clarify::report {
namespace {

using testing::HasSubstr;

/// `line` has a `@` before the token that the compiler points at.
std::string underlined(std::string line) {
  std::size_t offset = line.find('@');
  line.erase(offset, 1);
  Span span = expressionAround(line, offset);
  return line.substr(span.begin, span.end - span.begin);
}

TEST(ExpressionSpan, CoversTheExpressionOfTheToken) {
  EXPECT_EQ(underlined("int other = @index[id + step];"), "index[id + step]");
  EXPECT_EQ(underlined("if (i < n) out[f(i)].x @+= 1;"), "out[f(i)].x");
  EXPECT_EQ(underlined("*(p + 1) @= 2;"), "*(p + 1)");
  EXPECT_EQ(underlined("a[i]@=-b;"), "a[i]");
  EXPECT_EQ(underlined("if (p) @*p++ = 2;"), "*p");
  EXPECT_EQ(underlined("return @*(p + 1);"), "*(p + 1)");
  EXPECT_EQ(underlined("q = a[i] @/ n + 1;"), "a[i] / n");
  EXPECT_EQ(underlined("x = p->next.@value + 1;"), "p->next.value");
  EXPECT_EQ(underlined("x = (float)@in[i];"), "in[i]");
  EXPECT_EQ(underlined("counts[i]@++;"), "counts[i]++");
  EXPECT_EQ(underlined("  @barrier(CLK_LOCAL_MEM_FENCE |"), "barrier(CLK_LOCAL_MEM_FENCE |");
}

RC_GTEST_PROP(ExpressionSpan, StaysWithinAnyLine, ()) {
  auto line = *rc::gen::nonEmpty(rc::gen::container<std::string>(rc::gen::elementOf(std::string("ab ()[]*=->.+;"))));
  Span span = expressionAround(line, *rc::gen::resize(100, rc::gen::inRange<std::size_t>(0, line.size())));
  RC_ASSERT(span.begin < span.end);
  RC_ASSERT(span.end <= line.size());
}

Finding boundsFinding(unsigned line = 17) {
  return {.check = Check::OutOfBounds,
          .blame = Blame::Kernel,
          .kernel = "argmin",
          .count = 7,
          .message = "read past the end of local array `index`",
          .detail = "first in work-item (4,0,0) of group (0,0,0)",
          .advice = "move the read under the condition that guards its use",
          .locations = {{"access", "<program 1>", line, 14, "\tint other = index[id + step];\r", "element 8"}}};
}

TEST(Text, HasTheSourceLineACaretTheCountAndAdvice) {
  Finding finding = boundsFinding();
  finding.locations.push_back({"launched", "/home/me/main.c", 31});
  EXPECT_EQ(formatFinding(finding, false), R"(error[out-of-bounds]: read past the end of local array `index`
  --> <program 1>:17:14, in kernel `argmin`, launched at /home/me/main.c:31
   |
17 |     int other = index[id + step];
   |                 ^^^^^^^^^^^^^^^^ element 8
   = 7 times; first in work-item (4,0,0) of group (0,0,0)
   = help: move the read under the condition that guards its use

)");
}

TEST(Text, ShowsOnlyThePartOfALongLineAroundTheCaret) {
  Finding finding = boundsFinding();
  finding.locations[0].text = std::string(5000, ';') + "a[i]" + std::string(5000, ';');
  finding.locations[0].column = 5001;
  std::string text = formatFinding(finding, false);
  EXPECT_LT(text.size(), 600U);
  EXPECT_THAT(text, HasSubstr(std::string(50, ';') + "a[i];"));
  EXPECT_THAT(text, HasSubstr("|" + std::string(51, ' ') + "^^^^ "));
}

TEST(Text, KeepsUtf8AndEscapesWhatATerminalWouldActOn) {
  EXPECT_EQ(printable("größe \x1b[2J \xc2\x9b \xe9"), "größe \\x1b[2J \\xc2\\x9b \\xe9");
}

RC_GTEST_PROP(Text, NeverLetsAControlCharacterThrough, (const std::string& text, std::uint8_t column)) {
  Finding finding{.kernel = text, .message = text, .detail = text, .advice = text};
  finding.locations.assign(2, {text, text, 1, column, text, text});
  for (char character : formatFinding(finding, false))
    RC_ASSERT(character == '\n' || static_cast<unsigned char>(character) >= ' ');
  RC_ASSERT(formatJson({.findings = {finding}}).ends_with("}\n"));
}

/// The findings happen in the order in which they are given.
Journal journalOf(std::initializer_list<Finding> findings) {
  static std::int64_t time = 0;
  Journal journal;
  journal.tally->contexts = 1;
  for (const Finding& finding : findings) {
    journal.tally->counts[journal.entries.size()] = finding.count;
    journal.entries.push_back({finding, std::vector<CallStack>(finding.locations.size()), ++time});
  }
  return journal;
}

Report gatherAll(const std::vector<Journal>& journals, Progress progress = Progress::Succeeded) {
  Symbolizer symbolizer;
  return gather(journals, progress, symbolizer);
}

Finding hostFinding(Severity severity) { return {.severity = severity, .message = "clFinish failed"}; }

TEST(Gather, AddsUpOneCauseOverProcesses) {
  Report report = gatherAll({journalOf({boundsFinding(), boundsFinding(18)}), journalOf({boundsFinding()})});
  ASSERT_EQ(report.findings.size(), 2U);
  EXPECT_EQ(report.findings[0].count, 14U);
  EXPECT_EQ(report.findings[1].count, 7U);
}

TEST(Gather, ReplacesANoteWithTheErrorThatItBecame) {
  Report report = gatherAll({journalOf({hostFinding(Severity::Note), hostFinding(Severity::Error)})});
  ASSERT_EQ(report.findings.size(), 1U);
  EXPECT_EQ(report.findings[0].severity, Severity::Error);
  EXPECT_EQ(report.findings[0].count, 1U);
}

TEST(Gather, BlamesTheLastFailureOnlyIfTheProgramFailed) {
  Journal journal = journalOf({hostFinding(Severity::Note)});
  journal.tally->lastFailure = 1;
  EXPECT_EQ(gatherAll({journal}, Progress::Running).verdict(), Verdict::Clean);
  EXPECT_EQ(gatherAll({journal}, Progress::Failed).verdict(), Verdict::Host);
  journal.tally->exit = Tally::Exit::Success;
  EXPECT_EQ(gatherAll({journal}, Progress::Failed).verdict(), Verdict::Clean);
}

TEST(Verdict, NamesTheEarliestErrorElseTheEarliestWarning) {
  EXPECT_EQ(gatherAll({journalOf({hostFinding(Severity::Error), boundsFinding()})}).verdict(), Verdict::Host);
  EXPECT_EQ(gatherAll({journalOf({boundsFinding(), hostFinding(Severity::Error)})}).verdict(), Verdict::Kernel);
  EXPECT_EQ(gatherAll({journalOf({hostFinding(Severity::Warning), boundsFinding()})}).verdict(), Verdict::Kernel);
  EXPECT_EQ(gatherAll({journalOf({hostFinding(Severity::Warning)})}).verdict(), Verdict::Host);
  EXPECT_EQ(gatherAll({}).verdict(), Verdict::Unchecked);
}

TEST(Verdict, IsInconclusiveIfFindingsWereLost) {
  Journal journal = journalOf({});
  journal.tally->lostFindings = 1;
  EXPECT_EQ(gatherAll({journal}).verdict(), Verdict::Inconclusive);
}

TEST(Journal, IsReadAsFarAsItIsWhole) {
  std::string folder = testing::TempDir() + "clarify-journal-XXXXXX";
  ASSERT_NE(mkdtemp(folder.data()), nullptr);
  JournalWriter writer(folder);
  writer.tally()->launches = 3;
  ASSERT_TRUE(writer.append({.finding = {.message = "Latin-1 \xe9"}}));
  ASSERT_TRUE(writer.append({.finding = boundsFinding()}));
  std::filesystem::path file = *std::filesystem::directory_iterator(folder);
  EXPECT_EQ(readJournal(file)->entries.at(1).finding.locations.at(0).label, "element 8");

  std::filesystem::resize_file(file, std::filesystem::file_size(file) - 5);
  std::optional<Journal> cut = readJournal(file);
  EXPECT_EQ(cut->tally->launches, 3U);
  ASSERT_EQ(cut->entries.size(), 1U);
  EXPECT_EQ(cut->entries[0].finding.message, "Latin-1 \xe9");
  std::filesystem::remove_all(folder);
}

TEST(Checks, AListReplacesTheDefaultUnlessItStartsWithASign) {
  CheckSet withoutLeak = availableChecks();
  withoutLeak.remove(Check::Leak);
  EXPECT_EQ(parseChecks("-leak"), withoutLeak);
  EXPECT_EQ(parseChecks("all,-leak"), withoutLeak);
  EXPECT_EQ(parseChecks("leak, api-error"), (CheckSet{Check::Leak, Check::ApiError}));
  EXPECT_EQ(parseChecks("none,+leak"), CheckSet{Check::Leak});
  EXPECT_THROW(parseChecks("leak,leek"), std::invalid_argument);
}

} // namespace
} // namespace clarify::report
