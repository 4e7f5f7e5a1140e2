#include "diagnose/reduce/c_text.hpp"
#include "diagnose/reduce/directives.hpp"
#include "diagnose/reduce/source_passes.hpp"

#include <gmock/gmock.h>
#include <rapidcheck.h>

namespace clarify::reduce {
namespace {

using testing::ElementsAre;
using Pass = Changes (*)(const Subject&);

constexpr std::array<Pass, 18> allPasses = {
    deleteUnreachable, deleteUnusedVariables, deleteUnusedParameters, deleteStatements, deleteUsesOfVariable,
    deleteHints,       shortenInitializers,   keepFirstArm,           deleteElse,       keepElse,
    deleteBraces,      deleteIdentities,      keepFirstOperand,       keepLastOperand,  makeConstant,
    inlineMacros,      inlineFunctions,       inlineVariables};

std::string words(std::string_view source) {
  std::string text;
  for (const Token& token : tokenize(source))
    text += token.text + (token.kind == Token::Kind::Directive ? '\n' : ' ');
  return text;
}

auto isSource(std::string_view source) { return testing::Eq(words(source)); }

/// The source after each change alone. The kernel is `k`.
std::vector<std::string> each(Pass pass, std::string_view source) {
  Syntax syntax(source);
  std::vector<std::string> results;
  for (const Change& change : pass({syntax, "k"}))
    results.push_back(words(syntax.edited(change.edits)));
  return results;
}

std::string all(Pass pass, std::string_view source) {
  Syntax syntax(source);
  std::vector<Edit> edits;
  for (const Change& change : pass({syntax, "k"}))
    edits.insert(edits.end(), change.edits.begin(), change.edits.end());
  return words(syntax.edited(edits));
}

TEST(Layout, PutsEachStatementOnItsLine) {
  EXPECT_EQ(layOut(tokenize("\xEF\xBB\xBF#define A /* one */ 1 \\\r\n + 2\r\nint t[] = {1,2};\n"
                            "void k(){for(int i=0;i<2;i++){f( \"//;\" );} // done\n if(a) b=- -c; else {d;}}")),
            "#define A 1 + 2\nint t[] = {1, 2};\nvoid k() {\n  for(int i=0; i<2; i++) {\n    f(\"//;\");\n  }\n"
            "  if(a) b=- -c;\n  else {\n    d;\n  }\n}\n");
}

TEST(Deletions, KeepWhatTheKernelReaches) {
  EXPECT_THAT(all(deleteUnreachable,
                  "#define A B\n#define C 1\nenum {B, D}; typedef struct S {int x;} T; int t[] = {C};"
                  "int f(struct S s) {return A;} int g() {return t[0];} void k() {f();}"),
              isSource("#define A B\nenum {B, D}; typedef struct S {int x;} T; int f(struct S s) {return A;}"
                       "void k() {f();}"));
}

TEST(Deletions, TakeUnusedNamesOutOfLists) {
  EXPECT_THAT(all(deleteUnusedVariables, "void k() {int *a, b = 1, c[2]; float d; f(b, s.c);}"),
              isSource("void k() {int b = 1; f(b, s.c);}"));
  EXPECT_THAT(all(deleteUnusedParameters, "int f(int a, int b, int c) {return b;} void k() {f(g(1, 2), 3, 4);}"),
              isSource("int f(int b) {return b;} void k() {f(3);}"));
}

TEST(Deletions, TryAStatementBeforeItsPartsAndSpareDeclarations) {
  EXPECT_THAT(each(deleteStatements, "void k() {int a; if (a) {b();} else c(); REPEAT(3)\n}"),
              ElementsAre(isSource("void k() {int a; if (a) {} else c(); REPEAT(3) }"),
                          isSource("void k() {int a; REPEAT(3) }"),
                          isSource("void k() {int a; if (a) {b();} else c();}")));
}

TEST(Deletions, UnwrapALoopWithItsCounter) {
  EXPECT_THAT(all(keepFirstArm, "void k() {for (int i = 0; i < 9; i++) f(i); do g(); while (x);}"),
              isSource("void k() {int i = 0; f(i); g();}"));
}

TEST(Expressions, FollowPrecedence) {
  EXPECT_THAT(each(keepLastOperand, "void k() {x = a - b * -c;}"),
              ElementsAre(isSource("void k() {x = a - -c;}"), isSource("void k() {x = b * -c;}")));
  EXPECT_THAT(all(deleteIdentities, "void k() {x[(0 + i * 1)] = (*&y) * (a + b) + (c) / 1;}"),
              isSource("void k() {x[i] = (y) * (a + b) + c;}"));
}

TEST(Inlining, SubstitutesArguments) {
  EXPECT_THAT(all(inlineMacros, "#define V(t, n) t##4 v = n;\nvoid k() {V(int, 1 + 2)}"),
              isSource("void k() {int4 v = 1 + 2;}"));
  EXPECT_THAT(
      all(inlineFunctions, "void f(int* x) {*x = s.x;} int g(int a) {return a * 2;} void k() {f(&y); z = g(y + 1);}"),
      isSource("void k() {{*(&y) = s.x;} z = ((y + 1) * 2);}"));
  EXPECT_THAT(all(inlineVariables, "void k() {int a = b + 1; int c = 0; c++; f(a * c);}"),
              isSource("void k() {int c = 0; c++; f((b + 1) * c);}"));
}

TEST(Directives, InlineEachHeaderOnceAndEndCycles) {
  capture::Unit unit = {.source = "#include \"a.h\"\n#include <b.h>\n#include \"missing.h\"\n",
                        .options = "-I \"my folder\" -DN=1 -I.",
                        .headers = {{"a.h", "/x/a.h", "#ifndef A\n#define A\n#include \"b.h\"\nint a;\n#endif\n"},
                                    {"b.h", "/x/b.h", "#pragma once\n#include \"a.h\"\nint b;\n"}}};
  unit = withHeadersInlined(unit);
  EXPECT_EQ(unit.options, "-DN=1");
  EXPECT_THAT(words(unit.source),
              isSource("#ifndef A\n#define A\n#ifndef HEADER_1_ONCE\n#define HEADER_1_ONCE\nint b;\n"
                       "#endif\nint a;\n#endif\n#include \"missing.h\"\n"));
}

TEST(Directives, InlineHeadersThatMacrosName) {
  capture::Unit unit = withHeadersInlined(
      {.source = "#define OWN <b.h>\n#include GIVEN\n#include OWN\n#include STRING(FOLDER/a.h)\n",
       .options = R"x(-I 'my folder' -Iother\ folder -DGIVEN=\"a.h\" -D 'STRING(x)=QUOTE(x)' -DFOLDER=sub)x",
       .headers = {{"a.h", "/x/a.h", "int a;"}, {"b.h", "/x/b.h", "int b;"}, {"sub/a.h", "/x/sub/a.h", "int c;"}}});
  EXPECT_EQ(unit.options, R"x(-DGIVEN=\"a.h\" -D 'STRING(x)=QUOTE(x)' -DFOLDER=sub)x");
  EXPECT_THAT(words(unit.source), isSource("#define OWN <b.h>\nint a; int b; int c;"));
}

TEST(CText, SpellsTheLeastLongSoThatItStaysNegative) {
  EXPECT_EQ(cNumber({{compiler::ScalarType::Kind::Signed, 8}, 1ULL << 63}), "CL_LONG_MIN");
}

TEST(AnyText, KeepsItsTokensAndSurvivesEveryPass) {
  std::vector<std::string> pieces = {"k",
                                     "x",
                                     "M",
                                     "int ",
                                     "if",
                                     "else ",
                                     "for",
                                     "do ",
                                     "return ",
                                     "enum ",
                                     "1",
                                     "0",
                                     "(",
                                     ")",
                                     "()",
                                     "{",
                                     "}",
                                     "[",
                                     "]",
                                     ";",
                                     ",",
                                     "=",
                                     "+",
                                     "-",
                                     "*",
                                     "&",
                                     "?",
                                     ":",
                                     "\"s\"",
                                     " ",
                                     "\n",
                                     "/ ",
                                     "/* c */",
                                     "k(",
                                     "x = ",
                                     "){",
                                     "case ",
                                     "typedef ",
                                     "__attribute__",
                                     "void k(int x){",
                                     "\n#define M(x) x\n",
                                     "\n#define M\n",
                                     "\n#if x\n",
                                     "\n#else\n",
                                     "\n#endif\n"};
  EXPECT_TRUE(rc::check([&] {
    std::string source;
    for (const std::string& piece : *rc::gen::container<std::vector<std::string>>(rc::gen::elementOf(pieces)))
      source += piece;
    RC_ASSERT(words(layOut(tokenize(source))) == words(source));
    for (Pass pass : allPasses)
      for (const std::string& result : each(pass, source))
        RC_ASSERT(result != words(source));
    withOnlyTakenArms(source, std::vector<std::byte>(probeArms(source).arms));
  }));
}

} // namespace
} // namespace clarify::reduce
