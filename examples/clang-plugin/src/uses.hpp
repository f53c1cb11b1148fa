// Registers the spec's spellings with Clang, and records each use that Clang parses. Nothing is checked yet.
#pragma once

#include "report.hpp"

#include <clang/AST/Attr.h>
#include <clang/Sema/EnterExpressionEvaluationContext.h>
#include <clang/Sema/Lookup.h>
#include <clang/Sema/ParsedAttr.h>
#include <clang/Sema/Sema.h>

#include <deque>
#include <map>

namespace plugin {

/// One attribute as it is written on one declaration or statement.
struct Use {
  attrs::Syntax syntax;
  std::string scope, name;
  Place place;
  /// Clang gives a lone identifier as it is, and anything else as an expression.
  std::vector<llvm::PointerUnion<const clang::IdentifierInfo *, clang::Expr *>> arguments;
};

/// What is known of the file being compiled. Clang builds a `ParsedAttrInfo` with no arguments, so this is global.
struct Recorded {
  attrs::Options options;
  /// Each by the text of its carrier.
  std::map<std::string, Use, std::less<>> uses;
  /// The uses on a declaration, by its place and subject. An instantiation has those of its template.
  std::map<std::pair<Place, std::string_view>, std::vector<std::string>> on_declaration;
};

inline Recorded recorded;

/// The name of the default subject that a declaration is.
inline std::string_view subject_name(const clang::Decl *decl) {
  if (llvm::isa<clang::FunctionDecl>(decl)) return "function";
  if (llvm::isa<clang::ParmVarDecl>(decl)) return "parameter";
  if (auto *variable = llvm::dyn_cast<clang::VarDecl>(decl))
    return variable->isLocalVarDecl() && !variable->isLocalExternDecl() ? "variable" : "global_variable";
  return llvm::isa<clang::RecordDecl>(decl) ? "class" : llvm::isa<clang::FieldDecl>(decl) ? "field" : "other";
}

inline std::string_view subject_name(const clang::Stmt *statement) {
  bool is_loop = llvm::isa<clang::ForStmt, clang::CXXForRangeStmt, clang::WhileStmt, clang::DoStmt>(statement);
  return is_loop ? "loop" : "statement";
}

/// One entry of Clang's registry, which has all the spellings.
class Spellings : public clang::ParsedAttrInfo {
public:
  Spellings() {
    // The generated code checks subjects and counts.
    HasCustomParsing = true;
    IsStmt = true;
    instance = this;
    for (const attrs::Spelling &spelling : attrs::Spelling::all()) {
      add(spelling.syntax, attrs::to_string(spelling));
      // Clang skips the arguments unless a plugin also has the name without its namespace.
      if (!spelling.scope.empty()) add(spelling.syntax, std::string(spelling.name));
    }
  }

  /// Has Clang give the plugin one more name.
  static void add(attrs::Syntax syntax, const std::string &name) {
    using Info = clang::AttributeCommonInfo;
    const char *kept = instance->names.emplace_back(name).c_str();
    std::vector<Spelling> &all = instance->all;
    if (name_of(syntax) == "gnu") all.push_back({Info::AS_GNU, kept});
    if (name_of(syntax) == "standard") all.insert(all.end(), {{Info::AS_CXX11, kept}, {Info::AS_C23, kept}});
    instance->ParsedAttrInfo::Spellings = all;
  }

  AttrHandling handleDeclAttribute(clang::Sema &sema, clang::Decl *decl,
                                   const clang::ParsedAttr &parsed) const override {
    clang::AnnotateAttr *carrier = record(sema, parsed);
    recorded.on_declaration[{decl->getLocation(), subject_name(decl)}].emplace_back(carrier->getAnnotation());
    // An annotation on a declaration ends up in the IR, so it is added only where it is needed.
    if (carrier->args_size() > 0) decl->addAttr(carrier);
    return AttributeApplied;
  }

  AttrHandling handleStmtAttribute(clang::Sema &sema, clang::Stmt *, const clang::ParsedAttr &parsed,
                                   clang::Attr *&result) const override {
    result = record(sema, parsed);
    return AttributeApplied;
  }

private:
  static inline Spellings *instance;
  std::deque<std::string> names;
  std::vector<Spelling> all;

  /// The constant that a lone identifier names, if it names one.
  static clang::Expr *constant(clang::Sema &sema, const clang::IdentifierLoc &identifier) {
    clang::LookupResult found(sema, identifier.getIdentifierInfo(), identifier.getLoc(),
                              clang::Sema::LookupOrdinaryName);
    sema.LookupName(found, sema.getCurScope());
    auto *variable = found.getAsSingle<clang::VarDecl>();
    bool is_constant =
        found.getAsSingle<clang::NonTypeTemplateParmDecl>() || found.getAsSingle<clang::EnumConstantDecl>();
    if (!is_constant && !(variable && variable->getType().isConstQualified())) return nullptr;
    clang::EnterExpressionEvaluationContext context(sema, clang::Sema::ExpressionEvaluationContext::ConstantEvaluated);
    return sema.ActOnConstantExpression(sema.BuildDeclarationNameExpr(clang::CXXScopeSpec(), found, false)).get();
  }

  /// A type travels as `sizeof(type)`, since only expressions can be substituted. Null if there is no type.
  static clang::Expr *type_argument(clang::Sema &sema, clang::ParsedType type, Place place) {
    if (!type) return nullptr;
    clang::TypeSourceInfo *info = sema.Context.getTrivialTypeSourceInfo(sema.GetTypeFromParser(type), place);
    return sema.CreateUnaryExprOrTypeTraitExpr(info, place, clang::UETT_SizeOf, place).get();
  }

  /// What a lone identifier stands for as the value of `param`, or null if it stays a word.
  static clang::Expr *meaning(clang::Sema &sema, const clang::IdentifierLoc &name, const attrs::Param *param) {
    if (!param || param->type == attrs::ArgType::Word) return nullptr;
    if (param->type != attrs::ArgType::Type) return constant(sema, name);
    Place place = name.getLoc();
    return type_argument(sema, sema.getTypeName(*name.getIdentifierInfo(), place, sema.getCurScope()), place);
  }

  /// Records a use, and gives its carrier: an annotation that names it, and holds the arguments that depend on a
  /// template's parameters. Clang substitutes those in each instantiation.
  static clang::AnnotateAttr *record(clang::Sema &sema, const clang::ParsedAttr &parsed) {
    std::string full = parsed.getNormalizedFullName();
    std::size_t colons = full.rfind("::");
    Use use{*attrs::from_name<attrs::Syntax>(parsed.isGNUAttribute() ? "gnu" : "standard"),
            colons == full.npos ? "" : full.substr(0, colons),
            colons == full.npos ? full : full.substr(colons + 2),
            parsed.getLoc(),
            {}};
    const attrs::Spelling *spelling = attrs::Spelling::find(recorded.options, use.syntax, use.scope, use.name);
    auto param = [&](unsigned at) { return spelling ? attrs::param_at(spelling->kind, at) : nullptr; };
    std::vector<clang::Expr *> dependent;
    auto add = [&](clang::Expr *expr) {
      if (expr) use.arguments.emplace_back(expr);
      if (expr && expr->isInstantiationDependent()) dependent.push_back(expr);
      return expr != nullptr;
    };
    // Clang parses a type if one of its own attributes that takes a type has the same name.
    if (parsed.hasParsedType() && param(0) && param(0)->type == attrs::ArgType::Type)
      add(type_argument(sema, parsed.getTypeArg(), use.place));
    for (unsigned at = 0; at < parsed.getNumArgs(); ++at) {
      if (parsed.isArgExpr(at)) add(parsed.getArgAsExpr(at));
      else if (!add(meaning(sema, *parsed.getArgAsIdent(at), param(at))))
        use.arguments.emplace_back(parsed.getArgAsIdent(at)->getIdentifierInfo());
    }
    std::string key = "attrgen.use." + std::to_string(recorded.uses.size());
    recorded.uses.emplace(key, use);
    return clang::AnnotateAttr::CreateImplicit(sema.Context, key, dependent.data(), dependent.size(),
                                               parsed.getRange());
  }
};

} // namespace plugin
