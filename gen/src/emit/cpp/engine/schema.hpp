// The types that describe attributes.
#pragma once

#include "arguments.hpp"
#include "diagnostic.hpp"
#include "forms.hpp"
#include "kinds.hpp"
#include "options.hpp"

namespace attrs {

/// What an argument is, and so which `Value` to give for it.
enum class ArgType {
  /// An integer constant: `Value::integer`.
  Int,
  /// An identifier or string: `Value::word`.
  Word,
  /// A type: `Value::type`.
  Type,
  /// A constant of an enumeration: `Value::integer`.
  Enum,
  /// A word or an integer that means nothing to the checks.
  Label,
};

/// How many values an argument stands for.
enum class Arity {
  /// One.
  Required,
  /// One or none.
  Optional,
  /// Any number, or none.
  Variadic,
};

/// Which functions an attribute is collected from.
enum class Propagation {
  /// None: it is only checked.
  Never,
  /// The root's own functions.
  Direct,
  /// Every function that the root reaches.
  Always,
};

namespace detail {

using Condition = bool (*)(const Options &);

inline bool always(const Options &) { return true; }
inline bool never(const Options &) { return false; }

/// A least or greatest value, and the condition under which it applies.
struct Bound {
  Int value;
  Condition applies;
};

/// A `Value` that can be a constant.
struct Literal {
  Value::Kind kind;
  Int number;
  std::string_view text;
};

/// The position of the nested parameter that holds another, or `top` for the attribute itself.
using Parent = std::size_t;
inline constexpr Parent top = std::numeric_limits<Parent>::max();

} // namespace detail

/// One argument of an attribute's signature.
struct Param : detail::Fields<Param> {
  /// Its name in the spec, after those of the nested arguments that hold it: `align.bytes`.
  std::string_view name;
  /// Its type. A float or a version is given as a word, and so is an integer whose value comes later.
  ArgType type;
  /// How many values it stands for.
  Arity arity;
  /// A `Word` is one of these, unless there are none.
  Span<std::string_view> words;
  /// The enumeration of an `Enum`, as the source language spells it.
  std::string_view source_type;
  /// The number of its enumerators. Their values count from 0.
  std::size_t count = 0;

  // The rest is for the checks, and no part of the interface.

  Span<detail::Bound> min, max;
  /// The bounds of a float, or empty.
  std::string_view min_float, max_float;
  std::optional<detail::Literal> fallback;
  /// The severity of a word that is not listed.
  Severity on_unknown = Severity::Error;
  detail::Form form = detail::Form::Plain;
  const detail::Pattern *pattern = nullptr;
  detail::Parent parent = detail::top;
  /// Whether it must be in quotes, or must not.
  std::optional<bool> quoted;
  bool by_position = true, by_name = false, by_assignment = false;
  /// Whether it is part of the attribute's `repeat_key`.
  bool is_key = false;
  std::optional<detail::Join> join;

  constexpr Param(std::string_view path, ArgType of, Arity values) : name(path), type(of), arity(values) {}

  /// The name that a program writes for it.
  std::string_view key() const { return name.substr(name.rfind('.') + 1); }
  bool is_nested() const { return form == detail::Form::Nested; }
};

/// One way to write an attribute.
struct Spelling : detail::Fields<Spelling> {
  /// The attribute.
  AttrKind kind;
  /// The syntax that it is written in.
  Syntax syntax;
  /// Its namespace, or empty if it has none.
  std::string_view scope;
  /// The name after the namespace.
  std::string_view name;
  /// What a feature test for it gives, if the spec says.
  std::optional<std::uint32_t> version;

  /// Every spelling, in the spec's order.
  static Span<Spelling> all();

  /// Looks a spelling up, or gives null. Where attributes share one, it gives that which is available under `options`.
  static const Spelling *find(const Options &options, Syntax syntax, std::string_view scope, std::string_view name);

  /// The spelling that a name which `find` does not know was probably meant to be, or null. It is in the same syntax,
  /// and has the same name in another namespace or else a name that is a few slips away.
  static const Spelling *suggest(const Options &options, Syntax syntax, std::string_view scope, std::string_view name);

  /// `find`, which reports an unknown name with a suggestion. A shared namespace may hold any name.
  template <class L>
  static const Spelling *find_or_report(const Options &options, Syntax syntax, std::string_view scope,
                                        std::string_view name, const detail::Given<L> &place,
                                        std::vector<Diagnostic<L>> &diagnostics);

  /// Whether every attribute in a namespace is the spec's, so that any other name there is a mistake.
  static bool owns_namespace(std::string_view scope);

  /// Checks all that needs no argument's value: the subject, the number of arguments and the availability. `count` is
  /// empty if a pack expansion hides it.
  ///
  /// Returns whether to go on to `check_values`. An attribute that is ignored under `options` draws its warning here
  /// and does go on, so that merging can record the rule that drops it.
  template <class L>
  bool check_use(const Options &options, Subject subject, std::optional<std::size_t> count,
                 const detail::Given<L> &place, std::vector<Diagnostic<L>> &diagnostics) const;

  /// Whether a redeclaration may have it only if the first declaration does.
  bool must_be_first(const Options &options) const { return first_declaration(options); }

  // The rest is for the checks, and no part of the interface.

  std::optional<std::size_t> exact_count;
  detail::Condition deprecated = detail::never, extension = detail::never, compatibility = detail::never;
  detail::Condition unavailable = detail::never, first_declaration = detail::never;
  detail::Condition callee_warning = detail::never, callee_must_match = detail::never;

  constexpr Spelling(AttrKind of, Syntax in, std::string_view before, std::string_view word)
      : kind(of), syntax(in), scope(before), name(word) {}
};

namespace detail {

inline std::string qualified(std::string_view scope, std::string_view name) {
  return cat({scope, scope.empty() ? "" : "::", name});
}

/// How a syntax is written, and the response to an unknown name in it.
struct SyntaxForm {
  std::string_view opening, closing;
  /// The closing without the white space around it.
  std::string_view shown_closing;
  std::optional<Severity> on_unknown;
  /// Whether it holds any number of attributes, and not just one.
  bool is_list;
};

struct PropagationRule {
  Condition applies;
  Propagation value;
  Rule rule;
};

struct Requirement {
  AttrKind kind;
  Rule rule;
};

/// What the spec says about one attribute. An empty response allows.
struct Definition : Fields<Definition> {
  std::string_view origin;
  Span<Subject> subjects = every_subject, ignored_on;
  /// How many of `subjects` a message names. The others are within those.
  std::size_t named_subjects = SIZE_MAX;
  Span<Param> params;
  Span<PropagationRule> propagation;
  Condition is_ignored = never;
  Rule why_ignored;
  Severity on_ignored = Severity::Warning, on_missing = Severity::Warning, on_malformed = Severity::Error;
  /// Whether a use with no arguments must have `()`, or must not.
  std::optional<bool> parentheses;
  bool is_inherited = true;
  std::optional<Severity> on_repeat, on_mismatch = Severity::Warning, on_conflict = Severity::Warning;
  Span<AttrKind> excludes;
  Span<Requirement> requirements;
  std::optional<Role> role;

  constexpr explicit Definition(std::string_view line) : origin(line) {}
};

} // namespace detail

/// Shows `namespace::name`.
inline std::string to_string(const Spelling &spelling) { return detail::qualified(spelling.scope, spelling.name); }

} // namespace attrs
