// Values, arguments as they are written, and the types of the fields that are neither integers nor strings.
#pragma once

#include "functions.hpp"

namespace attrs {

/// The value of one argument.
struct Value {
  enum class Kind { Int, Word, Type };

  Kind kind = Kind::Int;
  /// Its value if it is an `Int`.
  Int number = 0;
  /// Its value otherwise.
  std::string text;

  /// An integer, a truth value or an enumerator.
  static Value integer(Int value) { return {Kind::Int, value, {}}; }
  /// An identifier, or the text of a string.
  static Value word(std::string_view value) { return {Kind::Word, 0, std::string(value)}; }
  /// A type, spelled so that equal types are equal strings.
  static Value type(std::string_view value) { return {Kind::Type, 0, std::string(value)}; }

  bool operator==(const Value &other) const {
    return kind == other.kind && number == other.number && text == other.text;
  }
  bool operator!=(const Value &other) const { return !(*this == other); }
};

inline std::string to_string(const Value &value) {
  return value.kind == Value::Kind::Int ? to_string(value.number) : value.text;
}

/// One argument as it is written, for `check_arguments`.
struct Argument {
  enum class Kind { Value, Identifier, String, Number, Expr, Named, Nested, Assigned };

  Kind kind = Kind::Value;
  /// What a `Value` holds.
  Value value;
  /// The text of an `Identifier`, `String`, `Number` or `Expr`, or the name of a `Named` or `Nested`.
  std::string text;
  /// The arguments of a `Nested`, or the one value of a `Named` or `Assigned`.
  std::vector<Argument> items;

  /// An integer, or any other value that the compiler has worked out.
  static Argument of(Value known) { return {Kind::Value, std::move(known), {}, {}}; }
  /// A name or a path, such as `always` or `clippy::all`.
  static Argument identifier(std::string_view name) { return {Kind::Identifier, {}, std::string(name), {}}; }
  /// The text of a string literal.
  static Argument string(std::string_view content) { return {Kind::String, {}, std::string(content), {}}; }
  /// Decimal digits with dots or an exponent, such as `1.5e3` or `10.15.2`.
  static Argument number(std::string_view digits) { return {Kind::Number, {}, std::string(digits), {}}; }
  /// The source text of anything else.
  static Argument expr(std::string_view source) { return {Kind::Expr, {}, std::string(source), {}}; }
  /// `name = value`
  static Argument named(std::string_view name, const Argument &given) {
    return {Kind::Named, {}, std::string(name), std::vector<Argument>(1, given)};
  }
  /// `name(arguments)`
  static Argument nested(std::string_view name, std::vector<Argument> inner) {
    return {Kind::Nested, {}, std::string(name), std::move(inner)};
  }
  /// What follows the `=` of `attribute = value`. It is then the only argument.
  static Argument assigned(const Argument &given) { return {Kind::Assigned, {}, {}, std::vector<Argument>(1, given)}; }
};

namespace detail {

inline std::string in_quotes(std::string_view text) {
  std::string literal = "\"";
  for (char each : text) literal.append(each == '\\' || each == '"' ? "\\" : "") += each;
  return literal + '"';
}

} // namespace detail

/// Shows it as source code.
inline std::string to_string(const Argument &argument) {
  detail::Texts items;
  for (const Argument &item : argument.items) items.push_back(to_string(item));
  std::string inner = detail::joined(items, ", ");
  switch (argument.kind) {
  case Argument::Kind::Value: return to_string(argument.value);
  case Argument::Kind::String: return detail::in_quotes(argument.text);
  case Argument::Kind::Named: return detail::cat({argument.text, " = ", inner});
  case Argument::Kind::Nested: return detail::cat({argument.text, "(", inner, ")"});
  case Argument::Kind::Assigned: return detail::cat({"= ", inner});
  default: return argument.text;
  }
}

/// A finite number, as it was written.
struct Float {
  std::string text;

  /// The nearest `double`.
  double value() const { return detail::ops::float_value(text); }
};

/// Numbers with dots between them, as they were written.
struct Version {
  std::string text;

  /// Its numbers without the zeros at the end, so that they compare as versions do: 1 and 2 for `1.2.0`.
  std::vector<std::uint64_t> numbers() const {
    return detail::ops::version(text).value_or(std::vector<std::uint64_t>());
  }
};

/// An integer whose value may come later. `Attr::resolve` supplies it.
struct Deferred {
  /// Its value, if it has come.
  std::optional<Int> known;
  /// Otherwise, the source text of its expression.
  std::string later;
};

} // namespace attrs
