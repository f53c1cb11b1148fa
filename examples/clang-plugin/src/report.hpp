// Gives the generated diagnostics to Clang's engine.
#pragma once

#include "attrs.hpp"

#include <clang/Basic/Diagnostic.h>

#include <set>

namespace plugin {

using Place = clang::SourceLocation;
using Diagnostics = std::vector<attrs::Diagnostic<Place>>;

/// An error for what the plugin cannot do.
inline attrs::Diagnostic<Place> unsupported(Place place, std::string message) {
  return {"unsupported-by-plugin", attrs::Severity::Error, std::move(message), place, {}};
}

/// Shows each diagnostic once, although the instantiations of a template may repeat it.
inline void report(clang::DiagnosticsEngine &engine, const Diagnostics &diagnostics, bool shows_all) {
  using Engine = clang::DiagnosticsEngine;
  std::set<std::vector<std::pair<Place, std::string>>> shown;
  for (const auto &[name, severity, message, place, notes] : diagnostics) {
    bool is_error = severity == attrs::Severity::Error;
    if (!is_error && (engine.getIgnoreAllWarnings() || (severity == attrs::Severity::Off && !shows_all))) continue;
    std::vector<std::pair<Place, std::string>> lines = {{place, message}};
    for (const attrs::Note<Place> &note : notes) lines.emplace_back(note.place, note.message);
    if (!shown.insert(lines).second) continue;
    Engine::Level level = is_error || engine.getWarningsAsErrors() ? Engine::Error : Engine::Warning;
    engine.Report(place, engine.getCustomDiagID(level, "%0 [%1]")) << message << std::string(name);
    for (const attrs::Note<Place> &note : notes)
      engine.Report(note.place, engine.getCustomDiagID(Engine::Note, "%0")) << note.message;
  }
}

} // namespace plugin
