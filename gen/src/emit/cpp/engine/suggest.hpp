// Finds the name that a mistyped one was meant to be.
#pragma once

#include "queries.hpp"

namespace attrs {
namespace detail {

/// `std::tolower` would depend on the locale.
inline char lower_case(char letter) {
  return letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
}

/// How many letters must be added, removed, replaced or swapped with the next, whatever their case.
inline std::size_t slips(std::string_view a, std::string_view b) {
  auto same = [&](std::size_t i, std::size_t j) { return lower_case(a[i - 1]) == lower_case(b[j - 1]); };
  std::vector<std::size_t> cells((a.size() + 1) * (b.size() + 1));
  auto table = [&](std::size_t i, std::size_t j) -> std::size_t & { return cells[i * (b.size() + 1) + j]; };
  for (std::size_t i = 0; i <= a.size(); ++i) {
    for (std::size_t j = 0; j <= b.size(); ++j) {
      table(i, j) = i + j;
      if (i == 0 || j == 0) continue;
      std::size_t replaced = table(i - 1, j - 1) + (same(i, j) ? 0 : 1);
      table(i, j) = std::min({replaced, table(i - 1, j) + 1, table(i, j - 1) + 1});
      if (i > 1 && j > 1 && same(i, j - 1) && same(i - 1, j))
        table(i, j) = std::min(table(i, j), table(i - 2, j - 2) + 1);
    }
  }
  return table(a.size(), b.size());
}

/// Where the first of the candidates is that is nearest to `name`, if one slip in three letters, and three at most,
/// explain it.
inline std::optional<std::size_t> closest(std::string_view name, const std::vector<std::string_view> &candidates) {
  std::size_t allowed = std::clamp<std::size_t>(name.size() / 3, 1, 3), limit = std::min(allowed + 1, name.size());
  std::optional<std::size_t> best;
  for (std::size_t at = 0; at < candidates.size(); ++at) {
    std::string_view other = candidates[at];
    if (other.size() > name.size() + allowed || name.size() > other.size() + allowed) continue;
    if (std::size_t distance = slips(name, other); distance < limit) {
      limit = distance;
      best = at;
    }
  }
  return best;
}

inline std::string did_you_mean(std::string_view meant) { return cat({"; did you mean '", meant, "'?"}); }

} // namespace detail

inline const Spelling *Spelling::suggest(const Options &options, Syntax syntax, std::string_view scope,
                                         std::string_view name) {
  std::vector<const Spelling *> usable;
  std::vector<std::string_view> names;
  for (int rank = 0; rank < 4; ++rank) {
    for (const Spelling &each : all()) {
      if (each.syntax != syntax || ignored(each.kind, options) || each.unavailable(options)) continue;
      if ((each.deprecated(options) ? 2 : 0) + (each.scope == scope ? 0 : 1) != rank) continue;
      usable.push_back(&each);
      names.push_back(each.name);
    }
  }
  std::optional<std::size_t> at = detail::closest(name, names);
  return at ? usable[*at] : nullptr;
}

template <class L>
const Spelling *Spelling::find_or_report(const Options &options, Syntax syntax, std::string_view scope,
                                         std::string_view name, const detail::Given<L> &place,
                                         std::vector<Diagnostic<L>> &diagnostics) {
  const Spelling *found = find(options, syntax, scope, name);
  std::optional<Severity> response = detail::syntaxes[static_cast<std::size_t>(syntax)].on_unknown;
  if (response && !found && !detail::contains(detail::shared_namespaces, scope)) {
    std::string message = detail::cat({"unknown attribute '", detail::qualified(scope, name), "'"});
    if (const Spelling *meant = suggest(options, syntax, scope, name))
      message += detail::did_you_mean(to_string(*meant));
    diagnostics.push_back({detail::code::unknown, *response, message, place, {}});
  }
  return found;
}

} // namespace attrs
