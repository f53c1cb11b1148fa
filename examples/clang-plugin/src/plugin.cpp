// The plugin: reads its arguments, and at the end of a file merges, collects, reports and lowers.
#include "calls.hpp"
#include "watcher.hpp"

#include <clang/AST/ASTConsumer.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendPluginRegistry.h>
#include <clang/Lex/Preprocessor.h>

static_assert(std::is_default_constructible_v<attrs::Options>, "the plugin cannot implement a spec's hooks");

namespace plugin {

struct Settings {
  std::vector<std::string> roots;
  bool lists = false, shows_all = false;
};

class Consumer : public clang::ASTConsumer {
public:
  Consumer(clang::CompilerInstance &instance, Settings given) : compiler(instance), settings(std::move(given)) {
    compiler.getPreprocessor().setTokenWatcher([seen = watcher](const clang::Token &token) { seen->see(token); });
  }

  void HandleTranslationUnit(clang::ASTContext &context) override {
    // After an error, parts of the program are missing.
    if (compiler.getDiagnostics().hasUncompilableErrorOccurred()) return;
    Entities entities(context, diagnostics);
    entities.TraverseAST(context);
    for (const Entities::Entity &entity : entities.merged)
      list(entity.place, name_of(entity.subject),
           attrs::list_effects(recorded.options, entity.subject, entity.set.attrs()));
    collect(entities);
    watcher->report_lost(entities.checked, diagnostics);
    if (compiler.getLangOpts().CompilingPCH || compiler.getLangOpts().isCompilingModule())
      if (!entities.checked.empty())
        diagnostics.push_back(unsupported(*entities.checked.begin(), "a precompiled header or module would lose this"));
    report(compiler.getDiagnostics(), diagnostics, settings.shows_all);
    if (settings.lists && !compiler.getDiagnostics().hasErrorOccurred()) llvm::outs() << listing;
  }

private:
  clang::CompilerInstance &compiler;
  Settings settings;
  std::shared_ptr<Watcher> watcher = std::make_shared<Watcher>();
  Diagnostics diagnostics;
  std::string listing;

  void list(Place place, std::string_view what, const std::vector<std::string> &effects) {
    std::string where = compiler.getSourceManager().getExpansionLoc(place).printToString(compiler.getSourceManager());
    for (const std::string &effect : effects) listing += where + ": " + std::string(what) + ": " + effect + "\n";
  }

  template <class Test> static bool has(const AttrSet *set, Test test) {
    return set && llvm::any_of(*set, [&](const attrs::Placed<Place> &placed) { return test(placed.attr.kind()); });
  }

  /// The defined functions that an argument names, or that have an attribute with the role `root`. Where neither can
  /// be, those outside system headers that no other calls.
  std::vector<Function> roots(const std::vector<Function> &functions, const Graph &graph) {
    std::optional<attrs::Role> role = attrs::from_name<attrs::Role>("root");
    bool takes_uncalled = !role && settings.roots.empty();
    std::set<Function> called;
    for (Function function : takes_uncalled ? functions : std::vector<Function>())
      for (Function callee : graph.callees(function))
        if (callee != function) called.insert(callee);
    std::vector<Function> found;
    std::set<std::string> missing(settings.roots.begin(), settings.roots.end());
    for (Function function : functions) {
      if (!function->isDefined()) continue;
      std::string name = settings.roots.empty() ? "" : function->getQualifiedNameAsString();
      missing.erase(name);
      bool is_marked = role && has(graph.attrs(function), [&](attrs::AttrKind kind) { return role_of(kind) == role; });
      bool is_own = !compiler.getSourceManager().isInSystemHeader(function->getLocation());
      if (is_marked || llvm::is_contained(settings.roots, name) ||
          (takes_uncalled && is_own && !called.count(function)))
        found.push_back(function);
    }
    for (const std::string &name : missing)
      diagnostics.push_back(unsupported({}, "the root '" + name + "' is not defined"));
    return found;
  }

  void collect(Entities &entities) {
    const attrs::Options &options = recorded.options;
    const std::vector<Function> functions = entities.functions;
    Graph graph(entities);
    auto travels = [&](attrs::AttrKind kind) { return propagation_of(kind, options) == attrs::Propagation::Always; };
    // An indirect call matters only if its callee might have an attribute that travels.
    bool may_miss = llvm::any_of(functions, [&](Function function) { return has(graph.attrs(function), travels); });
    for (Function root : roots(functions, graph)) {
      Place place = root->getDefinition()->getLocation();
      auto collection = attrs::collect(options, graph, root, {root}, place);
      llvm::append_range(diagnostics, collection.diagnostics);
      list(place, graph.name(root), attrs::list_effects(options, collection.attrs()));
      for (Place call : may_miss ? graph.indirect_calls(root) : std::vector<Place>()) {
        diagnostics.push_back(unsupported(call, "cannot collect attributes through an indirect or virtual call"));
        diagnostics.back().notes.push_back({place, "reached from " + graph.name(root)});
      }
    }
  }
};

class Action : public clang::PluginASTAction {
  Settings settings;

  ActionType getActionType() override { return AddBeforeMainAction; }

  bool ParseArgs(const clang::CompilerInstance &compiler, const std::vector<std::string> &arguments) override {
    // Clang builds the entries of its registry when it is first asked for them.
    clang::getAttributePluginInstances();
    recorded = {};
    Diagnostics errors;
    for (llvm::StringRef argument : arguments) {
      auto [name, value] = argument.split('=');
      if (argument == "list") settings.lists = true;
      else if (argument == "all-warnings") settings.shows_all = true;
      else if (argument.consume_front("root:")) settings.roots.push_back(argument.str());
      else if (auto error = recorded.options.set(name, value)) errors.push_back(unsupported({}, *error));
    }
    for (const attrs::Spelling &spelling : attrs::Spelling::all()) {
      std::string syntax(name_of(spelling.syntax));
      if (syntax != "standard" && syntax != "gnu")
        errors.push_back(
            unsupported({}, "the spec has spellings in the syntax '" + syntax + "', which a plugin cannot add to"));
    }
    report(compiler.getDiagnostics(), errors, false);
    return true;
  }

  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance &compiler, llvm::StringRef) override {
    return std::make_unique<Consumer>(compiler, settings);
  }
};

static clang::ParsedAttrInfoRegistry::Add<Spellings> spellings("attrs", "the attributes of a spec");
static clang::FrontendPluginRegistry::Add<Action> action("attrs",
                                                         "checks, collects and lowers the attributes of a spec");

} // namespace plugin
