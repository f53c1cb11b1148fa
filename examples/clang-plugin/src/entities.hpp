// Merges the attributes of every declaration and statement, once the whole file has been parsed.
#pragma once

#include "arguments.hpp"

#include <clang/AST/DynamicRecursiveASTVisitor.h>
#include <llvm/Support/SaveAndRestore.h>

namespace plugin {

using AttrSet = attrs::AttrSet<Place>;

/// What a declaration was instantiated from, or else itself.
inline const clang::Decl *pattern_of(const clang::Decl *decl) {
  const clang::Decl *pattern = nullptr;
  if (auto *function = llvm::dyn_cast<clang::FunctionDecl>(decl)) pattern = function->getTemplateInstantiationPattern();
  if (auto *record = llvm::dyn_cast<clang::CXXRecordDecl>(decl)) pattern = record->getTemplateInstantiationPattern();
  if (auto *variable = llvm::dyn_cast<clang::VarDecl>(decl)) pattern = variable->getTemplateInstantiationPattern();
  return pattern ? pattern : decl;
}

/// The function that a declaration is a parameter of, or null.
inline const clang::FunctionDecl *owner_of(const clang::Decl *decl) {
  auto *function = llvm::dyn_cast_or_null<clang::FunctionDecl>(decl->getDeclContext());
  return function && llvm::is_contained(function->parameters(), decl) ? function : nullptr;
}

inline bool is_definition(const clang::Decl *decl) {
  if (auto *owner = owner_of(decl)) return owner->isThisDeclarationADefinition();
  if (auto *function = llvm::dyn_cast<clang::FunctionDecl>(decl)) return function->isThisDeclarationADefinition();
  if (auto *tag = llvm::dyn_cast<clang::TagDecl>(decl)) return tag->isThisDeclarationADefinition();
  auto *variable = llvm::dyn_cast<clang::VarDecl>(decl);
  return variable && variable->isThisDeclarationADefinition() == clang::VarDecl::Definition;
}

/// The declarations of an entity as they were written, in source order.
inline std::vector<const clang::Decl *> declarations_of(const clang::Decl *decl) {
  const clang::FunctionDecl *owner = owner_of(decl);
  std::vector<const clang::Decl *> all;
  for (auto *each = pattern_of(owner ? owner : decl)->getMostRecentDecl(); each; each = each->getPreviousDecl())
    // Clang declares an explicit specialisation twice in one place.
    if (!each->isImplicit() && (all.empty() || all.back()->getLocation() != each->getLocation())) all.push_back(each);
  std::reverse(all.begin(), all.end());
  if (!owner) return all;
  // A pack shifts the parameters of an instantiation, so a parameter is found by its place.
  for (const clang::Decl *each : all) {
    for (const clang::ParmVarDecl *param : each->getAsFunction()->parameters()) {
      if (param->getLocation() != decl->getLocation()) continue;
      std::vector<const clang::Decl *> params;
      for (const clang::Decl *other : all)
        if (param->getFunctionScopeIndex() < other->getAsFunction()->getNumParams())
          params.push_back(other->getAsFunction()->getParamDecl(param->getFunctionScopeIndex()));
      return params;
    }
  }
  return {decl};
}

class Entities : public clang::DynamicRecursiveASTVisitor {
public:
  /// An entity that is in no template, with its attributes.
  struct Entity {
    Place place;
    attrs::Subject subject;
    AttrSet set;
  };

  /// In the order in which they were met.
  std::deque<Entity> merged;
  /// The functions among them, each by its first declaration.
  std::vector<const clang::FunctionDecl *> functions;
  /// The places of the uses that were checked.
  std::set<Place> checked;

  Entities(clang::ASTContext &ast, Diagnostics &found) : context(ast), diagnostics(found) {
    ShouldVisitTemplateInstantiations = true;
    // The functions of a lambda are in an implicit class.
    ShouldVisitImplicitCode = true;
  }

  /// The attributes of a declaration, or null if it is in a template.
  const AttrSet *set_of(const clang::Decl *decl) {
    if (auto *owner = owner_of(decl); owner && owner->getCanonicalDecl()->getNumParams() == owner->getNumParams())
      decl = owner->getCanonicalDecl()->getParamDecl(llvm::cast<clang::ParmVarDecl>(decl)->getFunctionScopeIndex());
    decl = decl->getCanonicalDecl();
    auto [entry, is_new] = sets.emplace(decl, nullptr);
    if (!is_new || decl->isImplicit()) return entry->second;
    std::vector<Written> written;
    for (const clang::Decl *each : declarations_of(decl)) {
      auto keys = recorded.on_declaration.find({each->getLocation(), subject_name(each)});
      written.push_back({each->getLocation(), {}, is_definition(each)});
      if (keys != recorded.on_declaration.end()) written.back().keys = keys->second;
    }
    std::vector<const clang::Attr *> carriers;
    for (const clang::Decl *each : decl->redecls()) llvm::append_range(carriers, each->attrs());
    if (auto *function = llvm::dyn_cast<clang::FunctionDecl>(decl); function && !decl->isTemplated())
      functions.push_back(function);
    return entry->second = merge(subject_name(decl), written, carriers, decl->isTemplated());
  }

  bool TraverseDecl(clang::Decl *decl) override {
    if (!decl || decl->isInvalidDecl() || is_unused(decl)) return true;
    llvm::SaveAndRestore inside(is_in_template, decl->isTemplated());
    set_of(decl);
    clang::DynamicRecursiveASTVisitor::TraverseDecl(decl);
    if (auto *record = llvm::dyn_cast<clang::RecordDecl>(decl)) check_siblings(record->fields());
    if (auto *function = llvm::dyn_cast<clang::FunctionDecl>(decl)) check_siblings(function->parameters());
    return true;
  }

  bool VisitStmt(clang::Stmt *statement) override {
    auto *attributed = llvm::dyn_cast<clang::AttributedStmt>(statement);
    const clang::Stmt *inner = attributed ? attributed->getSubStmt() : statement;
    if ((!attributed && subject_name(inner) != "loop") || !statements.insert(inner).second) return true;
    llvm::ArrayRef<const clang::Attr *> carriers = attributed ? attributed->getAttrs() : decltype(carriers)();
    Written written{inner->getBeginLoc(), {}, true};
    for (const clang::Attr *each : carriers)
      if (auto *carrier = llvm::dyn_cast<clang::AnnotateAttr>(each))
        if (std::string key(carrier->getAnnotation()); recorded.uses.count(key)) written.keys.push_back(key);
    merge(subject_name(inner), {written}, carriers, is_in_template);
    return true;
  }

private:
  /// A declaration, with the keys of its uses.
  struct Written {
    Place place;
    std::vector<std::string> keys;
    bool is_definition;
  };

  clang::ASTContext &context;
  Diagnostics &diagnostics;
  std::map<const clang::Decl *, const AttrSet *> sets;
  std::set<const clang::Stmt *> statements;
  bool is_in_template = false;

  /// Whether Clang made it by itself, or only declared an instantiation that the program does not use.
  static bool is_unused(const clang::Decl *decl) {
    if (auto *function = llvm::dyn_cast<clang::FunctionDecl>(decl))
      return decl->isImplicit() ||
             (function->isTemplateInstantiation() && !decl->isReferenced() && !function->isDefined());
    auto *record = llvm::dyn_cast<clang::CXXRecordDecl>(decl);
    if (!record || record->hasDefinition() ||
        record->getTemplateSpecializationKind() == clang::TSK_ExplicitSpecialization)
      return false;
    return llvm::isa<clang::ClassTemplateSpecializationDecl>(record) || record->getInstantiatedFromMemberClass();
  }

  const AttrSet *merge(std::string_view name, const std::vector<Written> &written,
                       llvm::ArrayRef<const clang::Attr *> carriers, bool is_templated) {
    std::optional<attrs::Subject> subject = attrs::from_name<attrs::Subject>(name);
    std::vector<attrs::Declaration<Place>> declarations;
    bool has_uses = false;
    for (const Written &each : written) {
      declarations.push_back({each.place, {}, each.is_definition});
      for (const std::string &key : each.keys) {
        const Use &use = recorded.uses.at(key);
        checked.insert(use.place);
        has_uses = true;
        const clang::AnnotateAttr *carrier = nullptr;
        for (const clang::Attr *attr : carriers)
          if (auto *found = llvm::dyn_cast<clang::AnnotateAttr>(attr); found && found->getAnnotation() == key)
            carrier = found;
        if (!subject)
          diagnostics.push_back(unsupported(use.place, "the spec has no subject '" + std::string(name) + "'"));
        else if (auto placed = check_use(context, use, *subject, carrier, is_templated, diagnostics))
          declarations.back().attrs.push_back(*placed);
      }
    }
    if (!subject || is_templated || written.empty()) return nullptr;
    // A constraint may demand an attribute, but not of a library.
    if (!has_uses && (name == "other" || context.getSourceManager().isInSystemHeader(written[0].place))) return nullptr;
    merged.push_back(
        {written[0].place, *subject, AttrSet::merge_on(recorded.options, *subject, declarations, diagnostics)});
    return &merged.back().set;
  }

  template <class Range> void check_siblings(const Range &members) {
    std::vector<const AttrSet *> siblings;
    for (const clang::Decl *member : members)
      if (const AttrSet *set = set_of(member)) siblings.push_back(set);
    AttrSet::check_siblings(recorded.options, siblings, diagnostics);
  }
};

} // namespace plugin
