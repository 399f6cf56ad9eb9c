#pragma once

namespace saltus {

/// Acumen's two ways of writing a program, named after the word that starts a declaration.
enum class Dialect { Class, Model };

inline const char* name_of(Dialect dialect) { return dialect == Dialect::Class ? "class" : "model"; }

/// When an equation is stored and what it sees, named after the year of its release.
enum class Semantics { Of2013 = 2013, Of2014 = 2014, Of2015 = 2015 };

}  // namespace saltus
