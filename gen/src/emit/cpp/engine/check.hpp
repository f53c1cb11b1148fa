// Checks one use of an attribute.
#pragma once

#include "queries.hpp"

namespace attrs {
namespace detail {

/// A diagnostic that has no place yet.
struct Fault {
  std::string_view name;
  Severity severity;
  std::string message;
};

template <class L>
void report(const std::vector<Fault> &faults, const L &place, std::vector<Diagnostic<L>> &diagnostics) {
  for (const Fault &fault : faults) diagnostics.push_back({fault.name, fault.severity, fault.message, place, {}});
}

/// `a, b or c`
inline std::string alternatives(Texts items) {
  if (items.size() < 2) return ops::first(items);
  std::string last = std::move(items.back());
  items.pop_back();
  return cat({joined(items, ", "), " or ", last});
}

/// What is wrong with a number of arguments. Where they have names, binding them gives the better message.
inline std::optional<std::string> wrong_count(AttrKind kind, std::optional<std::size_t> exact,
                                              std::optional<std::size_t> count) {
  std::size_t fewest = 0, most = 0;
  bool has_most = true;
  for (const Param &param : params_of(kind)) {
    if (param.parent != top) continue;
    fewest += param.arity == Arity::Required ? 1 : 0;
    most += 1;
    has_most = has_most && param.arity != Arity::Variadic;
  }
  if (exact) {
    fewest = most = *exact;
    has_most = true;
  }
  if (!count) return has_most ? std::optional<std::string>("cannot take a pack expansion") : std::nullopt;
  if ((*count >= fewest && (!has_most || *count <= most)) || (!exact && !is_positional(kind))) return std::nullopt;
  std::string wanted = !has_most        ? cat({"at least ", std::to_string(fewest)})
                       : most == 0      ? "no"
                       : most == fewest ? cat({"exactly ", std::to_string(most)})
                       : fewest == 0    ? cat({"at most ", std::to_string(most)})
                                        : cat({std::to_string(fewest), " to ", std::to_string(most)});
  std::string_view plural = (has_most ? most : fewest) == 1 ? "" : "s";
  return cat({"takes ", wanted, " argument", plural, ", not ", std::to_string(*count)});
}

/// The end of a message about arguments.
inline std::string_view outcome(Severity severity) {
  return severity == Severity::Error ? "" : "; the attribute is ignored";
}

/// Names the first spelling of the same attribute that draws no objection, if there is one.
inline std::string advice(const Spelling &spelling, const Options &options) {
  for (const Spelling &other : Spelling::all()) {
    if (other.kind != spelling.kind || other.deprecated(options) || other.unavailable(options)) continue;
    const SyntaxForm &form = syntaxes[static_cast<std::size_t>(other.syntax)];
    std::string name = to_string(other);
    return cat({"; use '", name == to_string(spelling) ? cat({form.opening, name, form.closing}) : name, "'"});
  }
  return "";
}

inline bool check_use(const Spelling &spelling, const Options &options, Subject subject,
                      std::optional<std::size_t> count, std::vector<Fault> &faults) {
  auto add = [&](std::string_view name, Severity severity, std::string_view what, std::string_view more) {
    faults.push_back({name, severity, cat({"'", to_string(spelling), "' attribute ", what, more})});
  };
  const Definition &defined = definition(spelling.kind);
  std::optional<Rule> why = ignored(spelling.kind, options);
  // These come first, since a wrong subject may be only a warning.
  if (spelling.unavailable(options)) {
    add(code::unavailable, Severity::Error, "is not available in this language mode", advice(spelling, options));
    return false;
  }
  if (why && defined.on_ignored == Severity::Error) {
    add(code::unavailable, Severity::Error, "is not available: ", why->text);
    return false;
  }
  if (!contains(defined.subjects, subject)) {
    Texts names;
    for (Subject each : defined.subjects)
      if (names.size() < defined.named_subjects) names.push_back(joined(ops::split(name_of(each), "_"), " "));
    if (contains(defined.ignored_on, subject))
      add(code::ignored, Severity::Warning, "is ignored here: its subject must be ", alternatives(names));
    else add(code::subject, Severity::Error, "is misplaced: its subject must be ", alternatives(names));
    return false;
  }
  std::optional<std::string> miscount = wrong_count(spelling.kind, spelling.exact_count, count);
  if (why) {
    add(code::ignored, Severity::Warning, "is ignored: ", why->text);
    return !miscount;
  }
  if (miscount) {
    add(code::count, defined.on_malformed, *miscount, outcome(defined.on_malformed));
    return false;
  }
  if (spelling.deprecated(options))
    add(code::deprecated, Severity::Warning, "is deprecated", advice(spelling, options));
  if (spelling.extension(options)) add(code::extension, Severity::Warning, "is an extension in this language mode", "");
  if (spelling.compatibility(options))
    add(code::compatibility, Severity::Off, "is not part of every language mode", "");
  return true;
}

} // namespace detail

template <class L>
bool Spelling::check_use(const Options &options, Subject subject, std::optional<std::size_t> count,
                         const detail::Given<L> &place, std::vector<Diagnostic<L>> &diagnostics) const {
  std::vector<detail::Fault> faults;
  bool goes_on = detail::check_use(*this, options, subject, count, faults);
  detail::report(faults, place, diagnostics);
  return goes_on;
}

} // namespace attrs
