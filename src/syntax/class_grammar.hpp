#pragma once

// The declarations and statements of the class dialect.

#include "syntax/expression_grammar.hpp"

namespace saltus::syntax::grammar::classes {

inline constexpr x3::rule<class ClassStatement> statement = "statement";
inline constexpr x3::rule<class ClassBlock> block = "block";

inline constexpr auto assigns = spelt(Kind::Operator, token(":="), "+=");
inline constexpr auto equates = spelt(Kind::Operator, token("=") | token("=[t]") | token("=[i]"));
inline constexpr auto binding =
    node(Kind::Binding,
         expression >> expect((assigns >> (creation | an_expression)) | (equates >> an_expression), "`=` or `:=`"));

inline constexpr auto no_then =
    (!(token("then") >> !token("=") >> !token(":="))) | refuse("an `if` in a class has no `then`", "remove it");
inline constexpr auto conditional = node(
    Kind::If, enclosed("if", an_expression >> no_then >> block >> -node(Kind::Else, token("else") >> block), "end"));

inline constexpr auto clause =
    node(Kind::Case, token("case") >> expect(literal | signed_number, "a number, a string or a truth value") >>
                         -claim >> -token(";") >> block);
inline constexpr auto selection = node(Kind::Match, enclosed("switch", an_expression >> *clause, "end"));
inline constexpr auto loop = node(Kind::Loop, enclosed("for", a_name >> expect("=") >> an_expression >> block, "end"));

inline constexpr auto statement_def = nested(conditional | selection | loop | object_statement | claim | binding);
inline constexpr auto block_def = node(Kind::List, list_of(Items::Statements, statement, "a statement"));

BOOST_SPIRIT_DEFINE(statement, block)

inline constexpr auto initial_value =
    node(Kind::Binding, name >> expect(assigns, "`:=`") >> (creation | an_expression));
inline constexpr auto privates = enclosed("private", list_of(Items::InitialValues, initial_value, "a name"), "end");
inline constexpr auto declaration =
    node(Kind::Class, enclosed("class", header >> node(Kind::List, -privates) >> block, "end"));

}  // namespace saltus::syntax::grammar::classes
