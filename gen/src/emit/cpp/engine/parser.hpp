// Parses the text of attributes, for a compiler that has no parser of its own for them.
#pragma once

#include "bind.hpp"
#include "rules.hpp"

namespace attrs {
namespace parser {

/// One attribute as it is written.
struct Written {
  /// The syntax that it is in.
  Syntax syntax;
  /// Its namespace, or empty if it has none.
  std::string scope;
  /// The name after the namespace.
  std::string name;
  /// A compiler that evaluates constants puts their values here before it calls `check`.
  std::vector<Argument> arguments;
  /// Its bytes in the text, from its name to the end of its arguments.
  std::size_t start, end;
  /// Whether it has parentheses, which tells `a()` from `a`.
  bool has_parentheses = false;

  /// Looks the name up, and checks the use and its arguments. Gives the attribute unless it is to be dropped.
  template <class L>
  std::optional<Placed<L>> check(const Options &options, Subject subject, const detail::Given<L> &place,
                                 std::vector<Diagnostic<L>> &diagnostics) const {
    const Spelling *spelling = Spelling::find_or_report(options, syntax, scope, name, place, diagnostics);
    if (!spelling || !spelling->check_use(options, subject, arguments.size(), place, diagnostics)) return std::nullopt;
    const detail::Definition &defined = detail::definition(spelling->kind);
    if (arguments.empty() && defined.parentheses == !has_parentheses && !ignored(spelling->kind, options)) {
      std::string_view what = has_parentheses ? "takes no empty parentheses" : "needs parentheses";
      std::string message =
          detail::cat({"'", to_string(*spelling), "' attribute ", what, detail::outcome(defined.on_malformed)});
      diagnostics.push_back({detail::code::count, defined.on_malformed, message, place, {}});
      return std::nullopt;
    }
    std::optional<Attr> attr = check_arguments(spelling->kind, options, arguments, place, diagnostics);
    return attr ? std::optional(Placed<L>{*attr, spelling, place}) : std::nullopt;
  }
};

/// Text that begins as an attribute and is none.
struct Error {
  /// The byte at which it goes wrong.
  std::size_t offset;
  /// What is wrong.
  std::string message;
};

/// What `parse` gives. With an error, the rest of it is empty.
struct Parsed {
  std::vector<Written> written;
  /// The text that follows the attributes, as a view of the one that was given.
  std::string_view rest;
  std::optional<Error> error;
};

} // namespace parser

namespace detail {

/// The most brackets inside each other in one attribute.
inline constexpr std::size_t nesting_limit = 32;

inline bool is_digit(char byte) { return byte >= '0' && byte <= '9'; }

inline bool is_name_part(char byte) {
  return is_digit(byte) || (lower_case(byte) >= 'a' && lower_case(byte) <= 'z') || byte == '_' || (byte & 0x80) != 0;
}

inline constexpr std::string_view hex_digits = "0123456789abcdef";

/// The value of digits that are all below `radix`, unless there are none or it is too large.
inline std::optional<Int> parse_integer(std::string_view digits, std::size_t radix, bool is_negative) {
  // It is built below zero, where there is room for one more.
  Int value = 0, base = static_cast<Int>(radix);
  for (char each : digits) {
    auto digit = static_cast<Int>(hex_digits.find(each));
    if (value < (ops::least + digit) / base) return std::nullopt;
    value = value * base - digit;
  }
  if (digits.empty() || (!is_negative && value == ops::least)) return std::nullopt;
  return is_negative ? value : -value;
}

/// An integer or a decimal number. `010` is neither, since it is 8 in some languages and 10 in others.
inline std::optional<Argument> parse_number(std::string_view text) {
  std::string_view sign = ops::starts_with(text, "-") ? "-" : "", magnitude = text.substr(sign.size());
  if (magnitude.empty() || !(is_digit(magnitude[0]) || magnitude[0] == '.')) return std::nullopt;
  std::string plain;
  for (char each : magnitude)
    if (each != '_' && each != '\'') plain += lower_case(each);
  std::string_view digits = plain, prefix = digits.substr(0, 2);
  std::size_t radix = prefix == "0x" ? 16 : prefix == "0o" ? 8 : prefix == "0b" ? 2 : 10;
  digits.remove_prefix(radix == 10 ? 0 : 2);
  digits = digits.substr(0, digits.find_last_not_of("uil") + 1);
  if (digits.find_first_not_of(hex_digits.substr(0, radix)) == digits.npos) {
    std::optional<Int> value = parse_integer(digits, radix, !sign.empty());
    if (!value || (radix == 10 && digits != "0" && digits[0] == '0')) return std::nullopt;
    return Argument::of(Value::integer(*value));
  }
  if (plain.back() == 'f' || plain.back() == 'h') plain.pop_back();
  std::string_view decimal = plain;
  std::size_t letter = decimal.find('e');
  std::string_view exponent = letter == decimal.npos ? "0" : decimal.substr(letter + 1);
  ops::take_sign(exponent);
  bool is_valid = ops::is_digits(joined(ops::split(decimal.substr(0, letter), "."), "")) && ops::is_digits(exponent);
  return is_valid ? std::optional(Argument::number(cat({sign, decimal}))) : std::nullopt;
}

/// A place in a text. To look ahead, work on a copy.
struct Cursor {
  std::string_view text;
  std::size_t at = 0;

  std::string_view rest() const { return text.substr(at); }
  bool is_at(std::string_view bytes) const { return ops::starts_with(rest(), bytes); }
  bool is_done() const { return Cursor(*this).token().empty(); }
  bool sees(std::string_view wanted) const { return Cursor(*this).eat(wanted); }

  /// Skips white space and comments.
  void skip_space() {
    while (at < text.size()) {
      if (contains(" \t\r\n"sv, text[at])) at += 1;
      else if (is_at("\xef\xbb\xbf")) at += 3;
      else if (is_at("//")) at = std::min(text.find('\n', at), text.size());
      else if (is_at("/*")) at = std::min(text.find("*/", at + 2), text.size() - 2) + 2;
      else return;
    }
  }

  /// Takes a word or one other character. It is empty at the end.
  std::string_view token() {
    skip_space();
    std::size_t length = 0;
    while (at + length < text.size() && is_name_part(text[at + length])) ++length;
    std::string_view taken = text.substr(at, std::max<std::size_t>(length, 1));
    at += taken.size();
    return taken;
  }

  /// Takes the tokens of `tokens`, if they all come next.
  bool eat(std::string_view tokens) {
    Cursor wanted{tokens}, ahead = *this;
    while (!wanted.is_done())
      if (wanted.token() != ahead.token()) return false;
    *this = ahead;
    return true;
  }

  /// Takes a name, or names with `::` between them, or with `.` too if `has_dots`.
  std::optional<std::string> path(bool has_dots) {
    std::string whole;
    for (Cursor ahead = *this;;) {
      std::string_view name = ahead.token();
      if (name.empty() || !is_name_part(name[0]) || is_digit(name[0])) return std::nullopt;
      whole += name;
      if (ahead.eat("::")) {
        whole += "::";
      } else if (has_dots && ahead.eat(".")) {
        whole += ".";
      } else {
        *this = ahead;
        return whole;
      }
    }
  }

  /// Takes the opening of a syntax, if that begins here. With no opening, as for a keyword, only a name that the spec
  /// has begins it.
  bool open(Syntax syntax) {
    std::size_t before = at;
    if (!eat(syntaxes[static_cast<std::size_t>(syntax)].opening)) return false;
    if (at > before) return true;
    std::optional<std::string> name = Cursor(*this).path(false);
    for (const Spelling &each : Spelling::all())
      if (name && each.syntax == syntax && to_string(each) == *name) return true;
    return false;
  }
};

/// Reads attributes. Once `error` is set, what its functions give means nothing.
struct Reader : Cursor {
  std::optional<parser::Error> error;

  explicit Reader(Cursor from) : Cursor(from) {}

  void fail(std::string message) {
    if (error) return;
    skip_space();
    error = parser::Error{at, std::move(message)};
  }

  /// `name = value` is possible only where a closing shows its end.
  parser::Written attribute(Syntax syntax, bool is_enclosed) {
    skip_space();
    parser::Written written{syntax, {}, {}, {}, at, at};
    std::optional<std::string> whole = path(false);
    if (!whole) {
      fail("expected the name of an attribute");
      return written;
    }
    std::size_t colons = whole->rfind("::");
    written.scope = colons == whole->npos ? "" : whole->substr(0, colons);
    written.name = colons == whole->npos ? *whole : whole->substr(colons + 2);
    written.has_parentheses = eat("(");
    if (written.has_parentheses) written.arguments = arguments(1);
    else if (is_enclosed && eat("=")) written.arguments.push_back(Argument::assigned(value(0)));
    written.end = at;
    return written;
  }

  /// The arguments after an opening parenthesis, up to and with the closing one.
  std::vector<Argument> arguments(std::size_t depth) {
    std::vector<Argument> found;
    while (!error && !eat(")")) {
      Cursor ahead = *this;
      std::optional<std::string> name = ahead.path(false);
      if (name && ahead.eat("=") && !ahead.is_at("=")) {
        at = ahead.at;
        found.push_back(Argument::named(*name, value(depth)));
      } else {
        found.push_back(value(depth));
      }
      if (!eat(",") && !sees(")")) fail("expected ',' or ')'");
    }
    return found;
  }

  /// Takes all up to the next comma or closing bracket, and says what it is.
  Argument value(std::size_t depth) {
    skip_space();
    std::size_t start = at;
    skip_value(depth);
    if (at == start) fail("expected an argument");
    if (error) return {};
    Reader ahead(Cursor{text.substr(0, at), start});
    std::string_view source = ahead.rest();
    std::optional<Argument> argument;
    if (std::optional<std::string> name = ahead.path(true)) {
      argument = ahead.eat("(") ? Argument::nested(*name, ahead.arguments(depth + 1)) : Argument::identifier(*name);
    } else if (!ahead.is_at("\"")) {
      return parse_number(source).value_or(Argument::expr(source));
    } else if (std::optional<std::string> content = ahead.string()) {
      argument = Argument::string(*content);
    }
    return argument && !ahead.error && ahead.is_done() ? *argument : Argument::expr(source);
  }

  void skip_value(std::size_t depth) {
    std::string closings;
    while (!error) {
      std::size_t before = at;
      skip_space();
      char next = at < text.size() ? text[at] : '\0';
      bool ends = at == text.size() || contains(")]}"sv, next);
      if (closings.empty() && (ends || next == ',')) {
        at = before;
        return;
      }
      if (ends) {
        if (next != closings.back()) return fail(cat({"expected '", closings.substr(closings.size() - 1), "'"}));
        closings.pop_back();
      } else if (std::size_t bracket = "([{"sv.find(next); bracket != text.npos) {
        if (depth + closings.size() >= nesting_limit)
          return fail("brackets nest deeper than the limit of " + std::to_string(nesting_limit));
        closings += ")]}"[bracket];
      }
      if (next == '"') string();
      else token();
    }
  }

  /// Takes a string literal. It has no text if it has an escape that languages read differently.
  std::optional<std::string> string() {
    std::string content;
    bool is_plain = true;
    for (std::size_t next = at + 1; next < text.size(); ++next) {
      if (text[next] == '"') {
        at = next + 1;
        return is_plain ? std::optional(content) : std::nullopt;
      }
      if (text[next] == '\\') {
        std::size_t escape = ++next < text.size() ? "nrt\\\"'"sv.find(text[next]) : text.npos;
        if (escape == text.npos) is_plain = false;
        else content += "\n\r\t\\\"'"[escape];
      } else if (text.substr(next, 2) != "\r\n") {
        content += text[next];
      }
    }
    fail("the string has no end");
    return std::nullopt;
  }
};

} // namespace detail

namespace parser {

/// Parses the attributes, in any of these syntaxes, at the start of `text`.
inline Parsed parse(const std::vector<Syntax> &syntaxes, std::string_view text) {
  detail::Reader reader(detail::Cursor{text});
  std::vector<Written> found;
  while (!reader.error) {
    reader.skip_space();
    // The first of the syntaxes with the longest opening counts.
    const Syntax *syntax = nullptr;
    std::size_t inside = 0;
    for (const Syntax &each : syntaxes) {
      if (detail::Cursor ahead = reader; ahead.open(each) && (!syntax || ahead.at > inside)) {
        syntax = &each;
        inside = ahead.at;
      }
    }
    if (!syntax) return {std::move(found), reader.rest(), std::nullopt};
    reader.at = inside;
    const detail::SyntaxForm &form = detail::syntaxes[static_cast<std::size_t>(*syntax)];
    if (detail::Cursor{form.closing}.is_done()) {
      found.push_back(reader.attribute(*syntax, false));
      continue;
    }
    if (!form.is_list) {
      found.push_back(reader.attribute(*syntax, true));
      if (!reader.eat(form.closing)) reader.fail(detail::cat({"expected '", form.shown_closing, "'"}));
      continue;
    }
    while (!reader.error && !reader.eat(form.closing)) {
      found.push_back(reader.attribute(*syntax, true));
      if (!reader.eat(",") && !reader.sees(form.closing))
        reader.fail(detail::cat({"expected ',' or '", form.shown_closing, "'"}));
    }
  }
  return {{}, {}, reader.error};
}

} // namespace parser
} // namespace attrs
