// The call graph of the file, with the calls that C++ makes by itself.
#pragma once

#include "entities.hpp"

#include <clang/AST/ASTLambda.h>
#include <clang/AST/ExprCXX.h>
#include <clang/AST/ExprConcepts.h>
#include <clang/AST/StmtCXX.h>
#include <llvm/ADT/SetVector.h>

namespace plugin {

/// A function, as its first declaration.
using Function = const clang::FunctionDecl *;

/// What one function calls.
class Calls {
public:
  /// In call order.
  std::vector<Function> direct;
  /// The places of calls whose callee is known only when the program runs.
  std::vector<Place> indirect;

  explicit Calls(Function function) : context(function->getASTContext()) {
    function = function->getDefinition();
    if (!function) return;
    if (auto *constructor = llvm::dyn_cast<clang::CXXConstructorDecl>(function))
      for (const clang::CXXCtorInitializer *initializer : constructor->inits()) walk(initializer->getInit());
    walk(function->getBody());
    if (auto *destructor = llvm::dyn_cast<clang::CXXDestructorDecl>(function)) {
      const clang::CXXRecordDecl *record = destructor->getParent();
      for (const clang::FieldDecl *field : record->fields())
        if (!record->isUnion()) add(destructor_of(field->getType()));
      for (const clang::CXXBaseSpecifier &base : record->bases()) add(destructor_of(base.getType()));
    }
  }

private:
  const clang::ASTContext &context;

  void add(Function callee) {
    if (callee) direct.push_back(callee->getCanonicalDecl());
  }

  /// A call of a method on an object whose class may be a derived one.
  void add_dynamic(const clang::CXXMethodDecl *method, const clang::Expr *object) {
    const clang::CXXMethodDecl *known =
        method && method->isVirtual() ? method->getDevirtualizedMethod(object, false) : method;
    if (method && !known) indirect.push_back(object->getExprLoc());
    add(known);
  }

  static const clang::CXXDestructorDecl *destructor_of(clang::QualType type) {
    const clang::CXXRecordDecl *record = type->getBaseElementTypeUnsafe()->getAsCXXRecordDecl();
    return record && record->hasDefinition() ? record->getDestructor() : nullptr;
  }

  void add_call(const clang::CallExpr *call) {
    auto *method = llvm::dyn_cast_or_null<clang::CXXMethodDecl>(call->getDirectCallee());
    auto *member = llvm::dyn_cast<clang::MemberExpr>(call->getCallee()->IgnoreParens());
    if (method && member && !member->hasQualifier()) add_dynamic(method, member->getBase());
    else if (method && llvm::isa<clang::CXXOperatorCallExpr>(call)) add_dynamic(method, call->getArg(0));
    else if (call->getDirectCallee()) add(call->getDirectCallee());
    else if (!llvm::isa<clang::CXXPseudoDestructorExpr>(call->getCallee()->IgnoreParens()))
      indirect.push_back(call->getExprLoc());
  }

  void add_declaration(const clang::Decl *decl) {
    if (auto *variable = llvm::dyn_cast<clang::VarDecl>(decl)) add(destructor_of(variable->getType()));
    if (auto *cleanup = decl->getAttr<clang::CleanupAttr>()) add(cleanup->getFunctionDecl());
    if (auto *whole = llvm::dyn_cast<clang::DecompositionDecl>(decl))
      for (const clang::BindingDecl *part : whole->flat_bindings())
        if (const clang::VarDecl *holder = part->getHoldingVar()) walk(holder->getInit());
  }

  void walk(const clang::Stmt *node) {
    using llvm::dyn_cast;
    // These run nothing.
    if (!node || llvm::isa<clang::UnaryExprOrTypeTraitExpr, clang::CXXNoexceptExpr, clang::RequiresExpr>(node)) return;
    if (auto *type_id = dyn_cast<clang::CXXTypeidExpr>(node); type_id && !type_id->isPotentiallyEvaluated()) return;
    const clang::Stmt *skipped = nullptr;
    if (auto *lambda = dyn_cast<clang::LambdaExpr>(node)) skipped = lambda->getBody();
    if (auto *choice = dyn_cast<clang::IfStmt>(node))
      if (auto taken = choice->getNondiscardedCase(context))
        skipped = *taken == choice->getThen() ? choice->getElse() : choice->getThen();
    for (const clang::Stmt *child : node->children())
      if (child != skipped) walk(child);

    if (auto *call = dyn_cast<clang::CallExpr>(node)) add_call(call);
    if (auto *argument = dyn_cast<clang::CXXDefaultArgExpr>(node)) walk(argument->getExpr());
    if (auto *initializer = dyn_cast<clang::CXXDefaultInitExpr>(node)) walk(initializer->getExpr());
    if (auto *list = dyn_cast<clang::InitListExpr>(node)) walk(list->getArrayFiller());
    if (auto *construction = dyn_cast<clang::CXXConstructExpr>(node)) add(construction->getConstructor());
    if (auto *inherited = dyn_cast<clang::CXXInheritedCtorInitExpr>(node)) add(inherited->getConstructor());
    if (auto *temporary = dyn_cast<clang::CXXBindTemporaryExpr>(node)) add(temporary->getTemporary()->getDestructor());
    if (auto *allocation = dyn_cast<clang::CXXNewExpr>(node)) add(allocation->getOperatorNew());
    if (auto *deletion = dyn_cast<clang::CXXDeleteExpr>(node)) {
      add_dynamic(destructor_of(deletion->getDestroyedType()), deletion->getArgument());
      add(deletion->getOperatorDelete());
    }
    if (auto *handler = dyn_cast<clang::CXXCatchStmt>(node); handler && handler->getExceptionDecl()) {
      walk(handler->getExceptionDecl()->getInit());
      add_declaration(handler->getExceptionDecl());
    }
    if (auto *group = dyn_cast<clang::DeclStmt>(node))
      for (const clang::Decl *decl : group->decls()) add_declaration(decl);
  }
};

class Graph : public attrs::CallGraph<Function, Place> {
public:
  explicit Graph(Entities &merged) : entities(merged) {}

  const AttrSet *attrs(Function function) const override { return entities.set_of(function); }
  std::vector<Function> callees(Function function) const override { return calls(function).direct; }

  std::string name(Function function) const override {
    if (clang::isLambdaCallOperator(function)) return "(lambda)";
    std::string text;
    llvm::raw_string_ostream out(text);
    function->getNameForDiagnostic(out, function->getASTContext().getPrintingPolicy(), /*Qualified=*/true);
    return text;
  }

  const Calls &calls(Function function) const { return known.try_emplace(function, function).first->second; }

  /// The places of the calls under a root that the graph cannot follow.
  std::vector<Place> indirect_calls(Function root) const {
    llvm::SetVector<Function> reached;
    reached.insert(root);
    std::vector<Place> places;
    for (std::size_t at = 0; at < reached.size(); ++at) {
      const Calls &made = calls(reached[at]);
      reached.insert(made.direct.begin(), made.direct.end());
      llvm::append_range(places, made.indirect);
    }
    return places;
  }

private:
  Entities &entities;
  mutable std::map<Function, Calls> known;
};

} // namespace plugin
