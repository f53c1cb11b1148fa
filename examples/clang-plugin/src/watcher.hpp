// Finds attributes among the tokens. Clang keeps some from a plugin, and this is how the plugin notices.
#pragma once

#include "uses.hpp"

#include <clang/Lex/Token.h>

namespace plugin {

class Watcher {
public:
  void see(const clang::Token &token) {
    namespace tok = clang::tok;
    if (token.isAnnotation()) return;
    if (syntax) within(token);
    else if (token.is(tok::l_square) && last == tok::l_square) open("standard");
    else if (token.is(tok::l_paren) && last == tok::l_paren && before_last == tok::kw___attribute) open("gnu");
    before_last = std::exchange(last, token.getKind());
  }

  /// Reports the spec's attributes that were written, and whose places are not among the `checked`.
  void report_lost(const std::set<Place> &checked, Diagnostics &diagnostics) const {
    for (const Name &each : written) {
      if (checked.count(each.place) || checked.count(each.scope_place)) continue;
      std::string why = "': Clang has an attribute of this name, or does not give it to a plugin here";
      diagnostics.push_back(unsupported(each.place, "cannot check '" + each.full() + why));
    }
  }

private:
  struct Name {
    std::string scope, name;
    Place scope_place, place;

    std::string full() const { return scope.empty() ? name : scope + "::" + name; }
  };

  clang::tok::TokenKind last = clang::tok::unknown, before_last = clang::tok::unknown;
  /// That of the list of attributes being read, if there is one.
  std::optional<attrs::Syntax> syntax;
  /// The brackets that are open inside the list.
  int depth = 0;
  /// The name being read, and what `using` has given the list.
  Name current, common;
  std::vector<Name> written;

  void open(std::string_view name) {
    syntax = attrs::from_name<attrs::Syntax>(name);
    current = common = {};
  }

  void within(const clang::Token &token) {
    namespace tok = clang::tok;
    if (depth == 0 && token.getIdentifierInfo()) {
      llvm::StringRef name = token.getIdentifierInfo()->getName();
      bool is_padded = name.size() > 4 && name.starts_with("__") && name.ends_with("__");
      current.name = is_padded ? name.drop_front(2).drop_back(2) : name;
      current.place = token.getLocation();
    } else if (depth == 0 && token.isOneOf(tok::coloncolon, tok::colon)) {
      current = {current.name, "", current.place, {}};
      if (token.is(tok::colon)) common = current;
    } else {
      if (!current.name.empty()) finish(std::exchange(current, common));
      if (token.isOneOf(tok::l_paren, tok::l_square, tok::l_brace)) ++depth;
      if (!token.isOneOf(tok::r_paren, tok::r_square, tok::r_brace)) return;
      if (depth == 0) syntax.reset();
      else --depth;
    }
  }

  /// This runs before Clang looks the name up. So a misspelt one in the spec's own namespace can still be registered,
  /// and then gets the generated diagnostic.
  void finish(const Name &name) {
    bool is_known = attrs::Spelling::find(recorded.options, *syntax, name.scope, name.name);
    if (is_known) written.push_back(name);
    else if (!name.scope.empty() && attrs::Spelling::owns_namespace(name.scope)) Spellings::add(*syntax, name.full());
  }
};

} // namespace plugin
