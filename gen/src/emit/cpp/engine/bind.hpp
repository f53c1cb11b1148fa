// Gives each written argument to its parameter, and checks its value.
#pragma once

#include "attr.hpp"
#include "check.hpp"
#include "suggest.hpp"

namespace attrs {
namespace detail {

/// The value that an argument stands for, if it has a form that the parameter takes.
inline std::optional<Value> value_of(const Param &param, const Argument &argument) {
  using Kind = Argument::Kind;
  Kind kind = argument.kind;
  bool is_word = (param.type == ArgType::Word || param.type == ArgType::Label) && param.form != Form::Float;
  bool may_be_bare = param.quoted != true, may_be_quoted = param.quoted != false;
  bool takes_ints = param.type == ArgType::Int || (is_word && param.type == ArgType::Label);
  bool is_code = kind == Kind::Identifier || kind == Kind::Expr || kind == Kind::Nested;
  bool is_number = kind == Kind::Number || (kind == Kind::Value && argument.value.kind == Value::Kind::Int);
  if (is_number && (param.form == Form::Float || param.form == Form::Version))
    return may_be_bare ? std::optional(Value::word(to_string(argument))) : std::nullopt;
  if (kind == Kind::Value) return argument.value;
  if (kind == Kind::Identifier && takes_ints && (argument.text == "true" || argument.text == "false"))
    return Value::integer(argument.text == "true");
  if (is_word && ((kind == Kind::String && may_be_quoted) || (kind == Kind::Identifier && may_be_bare)))
    return Value::word(argument.text);
  if (param.form == Form::Expr || (param.form == Form::Deferred && is_code)) return Value::word(to_string(argument));
  return is_code && param.type == ArgType::Type ? std::optional(Value::type(to_string(argument))) : std::nullopt;
}

/// What kind of value a parameter takes.
inline std::string expected(const Param &param) {
  if (param.form == Form::Float) return "a number";
  if (param.form == Form::Version)
    return param.quoted == true ? "a version in quotes, such as \"1.2\"" : "a version, such as 1.2";
  switch (param.type) {
  case ArgType::Int: return "an integer";
  case ArgType::Enum: return cat({"of type '", param.source_type, "'"});
  case ArgType::Word: return !param.quoted ? "an identifier or a string" : *param.quoted ? "a string" : "an identifier";
  case ArgType::Label: return "an identifier, a string or an integer";
  case ArgType::Type: break;
  }
  return "a type";
}

inline Fault wrong_type(const Param &param) { return {code::type, Severity::Error, expected(param)}; }
inline Fault wrong_value(std::string wanted) { return {code::value, Severity::Error, std::move(wanted)}; }

/// The message of `wanted` says what the value must be.
inline Fault argument_fault(AttrKind kind, const Param &param, std::string_view found, Fault wanted) {
  wanted.message = cat({"argument '", param.name, "' of '", name_of(kind), "' must be ", wanted.message, ", not '",
                        found, "'"});
  return wanted;
}

/// An empty bound is none.
inline std::string range(std::string_view min, std::string_view max) {
  return min.empty()   ? cat({"at most ", max})
         : max.empty() ? cat({"at least ", min})
                       : cat({"from ", min, " to ", max});
}

inline std::optional<Fault> unmet_by_int(const Param &param, Int value, const Options &options) {
  Ints min, max;
  for (const Bound &bound : param.min)
    if (bound.applies(options)) min.push_back(bound.value);
  for (const Bound &bound : param.max)
    if (bound.applies(options)) max.push_back(bound.value);
  if ((min.empty() || value >= ops::max(min)) && (max.empty() || value <= ops::min(max))) return std::nullopt;
  if (param.type == ArgType::Enum) return wrong_value(cat({"an enumerator of '", param.source_type, "'"}));
  return wrong_value(range(min.empty() ? "" : to_string(ops::max(min)), max.empty() ? "" : to_string(ops::min(max))));
}

inline std::optional<Fault> unmet_by_word(const Param &param, std::string_view text) {
  switch (param.form) {
  case Form::Float: {
    std::optional<double> number = ops::finite_value(text);
    if (!number) return wrong_type(param);
    bool is_below = !param.min_float.empty() && *number < ops::float_value(param.min_float);
    bool is_above = !param.max_float.empty() && *number > ops::float_value(param.max_float);
    return is_below || is_above ? std::optional(wrong_value(range(param.min_float, param.max_float))) : std::nullopt;
  }
  case Form::Version: return ops::version(text) ? std::nullopt : std::optional(wrong_type(param));
  case Form::Pattern:
    if (param.pattern->matches(text)) return std::nullopt;
    return wrong_value(cat({"of the form '", param.pattern->text, "'"}));
  case Form::Deferred: return std::nullopt;
  default: break;
  }
  if (param.type != ArgType::Word && param.type != ArgType::Label) return wrong_type(param);
  if (param.words.empty() || contains(param.words, text)) return std::nullopt;
  Texts words;
  for (std::string_view word : param.words) words.push_back(cat({"'", word, "'"}));
  return Fault{code::value, param.on_unknown, alternatives(words)};
}

/// What a value should have been, if it is wrong.
inline std::optional<Fault> unmet(const Param &param, const Value &value, const Options &options) {
  if (value.kind == Value::Kind::Word) return unmet_by_word(param, value.text);
  if (value.kind == Value::Kind::Int && (param.type == ArgType::Int || param.type == ArgType::Enum))
    return unmet_by_int(param, value.number, options);
  if (param.type == (value.kind == Value::Kind::Int ? ArgType::Label : ArgType::Type)) return std::nullopt;
  return wrong_type(param);
}

inline std::optional<Fault> value_fault(AttrKind kind, const Param &param, const Value &value, const Options &options) {
  std::optional<Fault> wanted = unmet(param, value, options);
  return wanted ? std::optional(argument_fault(kind, param, to_string(value), *wanted)) : std::nullopt;
}

struct Binder {
  AttrKind kind;
  const Options &options;
  std::vector<Slot> slots;
  std::vector<Fault> faults;

  template <class L> std::optional<Attr> finish(const L &place, std::vector<Diagnostic<L>> &diagnostics) {
    if (faults.empty()) return Slots::attr(kind, std::move(slots));
    for (Fault &fault : faults) {
      if (fault.severity == Severity::Error) fault.severity = definition(kind).on_malformed;
      fault.message += outcome(fault.severity);
    }
    if (!ignored(kind, options)) detail::report(faults, place, diagnostics);
    return std::nullopt;
  }

  void fail(std::string_view name, std::initializer_list<std::string_view> what) {
    faults.push_back({name, Severity::Error, cat({"'", name_of(kind), "' attribute ", cat(what)})});
  }

  /// Binds the arguments in the parentheses of the nested parameter `parent`, or of the attribute.
  void list(Parent parent, const std::vector<Argument> &arguments) {
    using Kind = Argument::Kind;
    Span<Param> params = params_of(kind);
    std::size_t position = 0, faults_before = faults.size();
    for (const Argument &argument : arguments) {
      std::optional<std::size_t> next = position_in(kind, parent, position);
      bool takes_anything = next && params[*next].form == Form::Expr;
      std::string_view name;
      if (argument.kind == Kind::Nested || argument.kind == Kind::Identifier) name = argument.text;
      if (argument.kind == Kind::Value && argument.value.kind == Value::Kind::Word) name = argument.value.text;
      std::optional<std::size_t> keyed = named(parent, argument.text, is_by_name);
      if (std::optional<std::size_t> nested = named(parent, name, is_nested)) {
        if (give(*nested, Argument::of(Value::integer(1)))) list(*nested, argument.items);
      } else if (argument.kind == Kind::Assigned) {
        std::vector<std::size_t> assignable = level(parent, [](const Param &param) { return param.by_assignment; });
        if (assignable.empty()) fail(code::name, {"takes no value after '='"});
        else give(assignable[0], argument.items[0]);
      } else if (argument.kind == Kind::Named && keyed) {
        give(*keyed, argument.items[0]);
      } else if (argument.kind == Kind::Named && !takes_anything) {
        fail(code::name,
             {"has no argument named '", argument.text, "'", suggestion(parent, argument.text, is_by_name)});
      } else if (next) {
        ++position;
        if (!give(*next, argument)) faults.back().message += suggestion(parent, name, is_nested);
      } else if (!is_positional(kind)) { // Otherwise the count has been reported.
        fail(code::count, {"takes no argument '", to_string(argument), "' here", suggestion(parent, name, is_nested)});
      }
    }
    // A misspelt argument is probably the one that is missing.
    if (is_positional(kind) || faults.size() != faults_before) return;
    for (std::size_t at : level(parent, [](const Param &param) { return param.arity == Arity::Required; }))
      if (slots[at].empty()) fail(code::count, {"needs the argument '", params[at].name, "'"});
  }

private:
  using Fits = bool (*)(const Param &);

  static bool is_nested(const Param &param) { return param.is_nested(); }
  static bool is_by_name(const Param &param) { return param.by_name; }

  /// The positions of the parameters directly in `parent` that fit.
  std::vector<std::size_t> level(Parent parent, Fits fits) const {
    std::vector<std::size_t> found;
    Span<Param> params = params_of(kind);
    for (std::size_t at = 0; at < params.size(); ++at)
      if (params[at].parent == parent && fits(params[at])) found.push_back(at);
    return found;
  }

  std::optional<std::size_t> named(Parent parent, std::string_view name, Fits fits) const {
    for (std::size_t at : level(parent, fits))
      if (params_of(kind)[at].key() == name) return at;
    return std::nullopt;
  }

  std::string suggestion(Parent parent, std::string_view name, Fits fits) const {
    std::vector<std::string_view> known;
    for (std::size_t at : level(parent, fits)) known.push_back(params_of(kind)[at].key());
    std::optional<std::size_t> meant = closest(name, known);
    return meant ? did_you_mean(known[*meant]) : "";
  }

  /// Gives a parameter one more value, and returns whether that is valid.
  bool give(std::size_t at, const Argument &argument) {
    const Param &param = params_of(kind)[at];
    if (param.arity != Arity::Variadic && !slots[at].empty()) {
      std::string message = cat({"argument '", param.name, "' of '", name_of(kind), "' is given twice"});
      faults.push_back({code::count, Severity::Error, message});
      return false;
    }
    std::optional<Value> value = value_of(param, argument);
    std::optional<Fault> fault = value ? value_fault(kind, param, *value, options)
                                       : argument_fault(kind, param, to_string(argument), wrong_type(param));
    if (value) slots[at].push_back(*value);
    if (fault) faults.push_back(*fault);
    return !fault;
  }
};

} // namespace detail

/// Checks arguments of any form, and gives the attribute unless it is to be dropped.
template <class L>
std::optional<Attr> check_arguments(AttrKind kind, const Options &options, const std::vector<Argument> &arguments,
                                    const detail::Given<L> &place, std::vector<Diagnostic<L>> &diagnostics) {
  detail::Binder binder{kind, options, std::vector<detail::Slot>(params_of(kind).size()), {}};
  if (std::optional<std::string> what = detail::wrong_count(kind, std::nullopt, arguments.size()))
    binder.fail(detail::code::count, {*what});
  binder.list(detail::top, arguments);
  return binder.finish(place, diagnostics);
}

/// The same for evaluated arguments that are given by position.
template <class L>
std::optional<Attr> check_values(AttrKind kind, const Options &options, const std::vector<Value> &values,
                                 const detail::Given<L> &place, std::vector<Diagnostic<L>> &diagnostics) {
  return check_arguments(kind, options, detail::ops::map<std::vector<Argument>>(values, Argument::of), place,
                         diagnostics);
}

template <class L, class Evaluate>
std::optional<Attr> Attr::resolve(const Options &options, Evaluate evaluate, const detail::Given<L> &place,
                                  std::vector<Diagnostic<L>> &diagnostics) const {
  detail::Binder binder{which, options, slots, {}};
  for (std::size_t at = 0; at < slots.size(); ++at) {
    const Param &param = params_of(which)[at];
    for (Value &value : binder.slots[at]) {
      if (param.form != detail::Form::Deferred || value.kind != Value::Kind::Word) continue;
      std::optional<Int> number = evaluate(std::string_view(value.text));
      if (!number) continue;
      value = Value::integer(*number);
      if (auto fault = detail::value_fault(which, param, value, options)) binder.faults.push_back(*fault);
    }
  }
  return binder.finish(place, diagnostics);
}

} // namespace attrs
