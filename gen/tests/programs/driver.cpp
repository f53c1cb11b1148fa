// The twin of driver.rs, which says what it reads. It must print the same bytes.
#include "attrs.hpp"

#include <clocale>
#include <cstring>
#include <iostream>
#include <iterator>

using namespace attrs;

/// A line of the program, counted from `program`, and a byte of its text.
struct Place {
  std::size_t line, byte;
};

using Diagnostics = std::vector<Diagnostic<Place>>;

std::ostream &operator<<(std::ostream &out, Place place) { return out << place.line << ':' << place.byte; }

struct Entity {
  Subject subject;
  std::size_t group;
  std::vector<std::size_t> callees;
  std::vector<Declaration<Place>> declarations;
};

struct Graph : CallGraph<std::size_t, Place> {
  std::vector<Entity> entities;
  std::vector<AttrSet<Place>> sets;

  const AttrSet<Place> *attrs(std::size_t node) const override { return &sets.at(node); }
  std::vector<std::size_t> callees(std::size_t node) const override { return entities.at(node).callees; }
  std::string name(std::size_t node) const override { return "f" + std::to_string(node); }
};

struct Tests : Hooks {
  bool accepts(const std::vector<std::string> &texts, double weight) const override {
    return static_cast<double>(texts.size()) < 2.0 + weight;
  }
};

struct Printer : CodeTarget, LocalTarget {
  void number(std::string_view name, Int value) override {
    std::cout << "effect number " << name << ' ' << to_string(value) << '\n';
  }

  void numbers(const std::vector<Int> &values) override {
    std::cout << "effect numbers";
    for (Int value : values) std::cout << ' ' << to_string(value);
    std::cout << '\n';
  }

  void texts(const std::vector<std::string> &values) override {
    std::cout << "effect texts";
    for (const std::string &value : values) std::cout << " <" << value << '>';
    std::cout << '\n';
  }

  void real(double value) override {
    std::uint64_t bits;
    std::memcpy(&bits, &value, sizeof bits);
    std::cout << "effect real " << bits << '\n';
  }

  void mark(std::string_view name) override { std::cout << "record " << name << '\n'; }

  void note(std::string_view text, bool flag) override {
    std::cout << "effect note <" << text << "> " << (flag ? "true" : "false") << '\n';
  }
};

/// Takes the text up to a separator, and the separator.
std::string_view take(std::string_view &text, std::string_view separator) {
  std::string_view taken = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(text.size(), taken.size() + separator.size()));
  return taken;
}

std::vector<std::string> words(std::string_view text) {
  std::vector<std::string> found;
  while (!text.empty())
    if (std::string_view word = take(text, " "); !word.empty()) found.emplace_back(word);
  return found;
}

std::vector<Placed<Place>> declare(const Options &options, Subject subject, std::size_t line, std::string_view text,
                                   Diagnostics &diagnostics) {
  auto [written, rest, error] = parser::parse(all<Syntax>(), text);
  if (error) std::cout << "Error syntax " << Place{line, error->offset} << ' ' << error->message << '\n';
  if (!rest.empty()) std::cout << "rest " << rest << '\n';
  std::vector<Placed<Place>> placed;
  for (const parser::Written &each : written) {
    Place place{line, each.start};
    Diagnostics own, unused;
    if (auto checked = each.check(options, subject, place, own)) placed.push_back(*checked);
    if (std::any_of(own.begin(), own.end(), [](const auto &found) { return found.name == "ignored-attribute"; })) {
      AttrKind kind = Spelling::find(options, each.syntax, each.scope, each.name)->kind;
      if (!check_arguments(kind, options, each.arguments, place, unused)) std::cout << "malformed\n";
    }
    diagnostics.insert(diagnostics.end(), own.begin(), own.end());
  }
  return placed;
}

void print(const Found<std::size_t, Place> &found) {
  std::cout << to_string(found.attr) << " at " << found.place << " by";
  for (std::size_t node : found.path) std::cout << ' ' << node;
  std::cout << '\n';
}

void finish(const Options &options, Graph &graph, Diagnostics &diagnostics) {
  Printer printer;
  for (const Entity &entity : graph.entities) {
    auto set = AttrSet<Place>::merge_on(options, entity.subject, entity.declarations, diagnostics);
    std::cout << "entity " << graph.sets.size() << '\n';
    for (const Placed<Place> &placed : set) {
      Diagnostics faults;
      auto evaluate = [](std::string_view text) { return text == "N" ? std::optional<Int>(300) : std::nullopt; };
      std::optional<Attr> resolved = placed.attr.resolve(options, evaluate, placed.place, faults);
      std::cout << "kept " << to_string(placed.attr) << ", then "
                << (resolved ? to_string(*resolved) : faults.at(0).message) << '\n';
    }
    lower_local(options, entity.subject, set.attrs(), printer);
    graph.sets.push_back(set);
  }
  for (std::size_t group = 0; group < 2; ++group) {
    std::vector<const AttrSet<Place> *> siblings;
    for (std::size_t at = 0; at < graph.sets.size(); ++at)
      if (graph.entities[at].group == group) siblings.push_back(&graph.sets[at]);
    AttrSet<Place>::check_siblings(options, siblings, diagnostics);
  }
  auto collection = collect(options, graph, 0, {0}, {0, 0});
  std::cout << "root\n";
  for (const auto &found : collection.arrived) {
    std::cout << "arrived ";
    print(found);
  }
  for (const auto &[found, rule] : collection.dropped) {
    std::cout << "dropped (" << rule.text << "; " << rule.origin << ") ";
    print(found);
  }
  lower_code(options, collection.attrs(), printer);
  diagnostics.insert(diagnostics.end(), collection.diagnostics.begin(), collection.diagnostics.end());
  for (const auto &[name, severity, message, place, notes] : diagnostics) {
    const char *level = severity == Severity::Error ? "Error" : severity == Severity::Warning ? "Warning" : "Off";
    std::cout << level << ' ' << name << ' ' << place << ' ' << message << '\n';
    for (const Note<Place> &note : notes) std::cout << "  note " << note.place << ' ' << note.message << '\n';
  }
  std::cout << "end\n";
}

int main() {
  std::setlocale(LC_ALL, "");
  std::ios::sync_with_stdio(false);
  const std::string input(std::istreambuf_iterator<char>(std::cin), {});
  const Tests hooks;
  for (std::string_view programs = input; !programs.empty();) {
    Options options(hooks);
    Graph graph;
    Diagnostics diagnostics;
    std::string_view program = take(programs, "\nend\n");
    for (std::size_t line = 0; !program.empty(); ++line) {
      std::string_view rest = take(program, "\n"), command = take(rest, " ");
      std::vector<std::string> parts = words(rest);
      if (command == "program") {
        for (std::string_view value : parts) {
          std::string_view name = take(value, "=");
          if (options.set(name, value)) return 1;
        }
      } else if (command == "entity") {
        graph.entities.push_back({*from_name<Subject>(parts.at(0)), std::stoul(parts.at(1)), {}, {}});
        for (std::size_t at = 2; at < parts.size(); ++at)
          graph.entities.back().callees.push_back(std::stoul(parts[at]));
      } else {
        Entity &entity = graph.entities.back();
        auto placed = declare(options, entity.subject, line, rest, diagnostics);
        entity.declarations.push_back({{line, 0}, placed, command == "definition"});
      }
    }
    finish(options, graph, diagnostics);
  }
}
