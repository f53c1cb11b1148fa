// Evaluates the arguments of a use, and checks it.
#pragma once

#include "uses.hpp"

#include <clang/Basic/SourceManager.h>
#include <clang/Lex/Lexer.h>

#include <charconv>

namespace plugin {

inline std::string source_text(const clang::ASTContext &context, const clang::Expr *expr) {
  std::string text;
  llvm::raw_string_ostream out(text);
  expr->printPretty(out, nullptr, context.getPrintingPolicy());
  return text;
}

/// Equal types get equal names.
inline std::string type_name(const clang::ASTContext &context, clang::QualType type) {
  return type.getCanonicalType().getAsString(context.getPrintingPolicy());
}

/// The digits of a floating literal as they were written, since the version 1.10 is not 1.1. Empty for anything else.
inline std::string written_digits(const clang::ASTContext &context, const clang::Expr *expr) {
  if (!llvm::isa<clang::FloatingLiteral>(expr)) return "";
  const clang::SourceManager &sources = context.getSourceManager();
  llvm::SmallString<32> buffer;
  Place place = sources.getSpellingLoc(expr->getExprLoc());
  llvm::StringRef digits = clang::Lexer::getSpelling(place, buffer, sources, context.getLangOpts()).rtrim("fFlL");
  return digits.find_first_not_of("0123456789.eE+-") == digits.npos ? digits.str() : "";
}

/// An expression as an argument. One that does not suit `param` is passed as text, and so draws the generated error.
inline attrs::Argument evaluate(const clang::ASTContext &context, const clang::Expr *expr, const attrs::Param *param) {
  using attrs::Argument;
  const clang::Expr *bare = expr->IgnoreParenImpCasts();
  std::string type = type_name(context, expr->getType().getUnqualifiedType());
  if (auto *literal = llvm::dyn_cast<clang::StringLiteral>(bare); literal && literal->getCharByteWidth() == 1)
    return Argument::string(literal->getString());
  bool is_of_type =
      !param || param->type != attrs::ArgType::Enum || llvm::StringRef(param->source_type).ltrim(':') == type;
  clang::Expr::EvalResult result;
  if (!is_of_type || !expr->EvaluateAsRValue(result, context, /*InConstantContext=*/true) || result.HasSideEffects)
    return Argument::expr(source_text(context, expr));
  if (result.Val.isInt() && result.Val.getInt().isRepresentableByInt64())
    return Argument::of(attrs::Value::integer(result.Val.getInt().getExtValue()));
  if (result.Val.isInt() && result.Val.getInt().isUnsigned() && result.Val.getInt().isIntN(64))
    return Argument::of(attrs::Value::integer(result.Val.getInt().getZExtValue()));
  if (!result.Val.isFloat()) return Argument::expr(source_text(context, expr));
  if (std::string digits = written_digits(context, bare); !digits.empty()) return Argument::number(digits);
  llvm::APFloat number = result.Val.getFloat();
  bool is_inexact;
  number.convert(llvm::APFloat::IEEEdouble(), llvm::APFloat::rmNearestTiesToEven, &is_inexact);
  char text[32];
  return Argument::number(std::string(text, std::to_chars(text, std::end(text), number.convertToDouble()).ptr));
}

/// Checks a use. `carrier` has the values of its dependent arguments, and is null if the entity has none for it. In a
/// template, a use with such arguments is checked only as far as it can be without them.
inline std::optional<attrs::Placed<Place>> check_use(const clang::ASTContext &context, const Use &use,
                                                     attrs::Subject subject, const clang::AnnotateAttr *carrier,
                                                     bool is_in_template, Diagnostics &diagnostics) {
  const attrs::Options &options = recorded.options;
  auto *spelling = attrs::Spelling::find_or_report(options, use.syntax, use.scope, use.name, use.place, diagnostics);
  if (!spelling || !spelling->check_use(options, subject, use.arguments.size(), use.place, diagnostics)) return {};
  auto refuse = [&](const char *why) {
    diagnostics.push_back(unsupported(use.place, "cannot check '" + attrs::to_string(*spelling) + "': " + why));
    return std::nullopt;
  };
  std::vector<attrs::Argument> arguments;
  unsigned substituted = 0;
  for (const auto &written : use.arguments) {
    const attrs::Param *param = attrs::param_at(spelling->kind, arguments.size());
    auto *identifier = llvm::dyn_cast<const clang::IdentifierInfo *>(written);
    const clang::Expr *expr = identifier ? nullptr : llvm::cast<clang::Expr *>(written);
    if (expr && expr->isInstantiationDependent()) {
      if (is_in_template) return {};
      expr = carrier && substituted < carrier->args_size() ? carrier->args_begin()[substituted++] : nullptr;
      if (!expr || expr->isInstantiationDependent())
        return refuse("Clang did not substitute its arguments in an instantiation; put it on the first declaration");
    }
    if (param && param->type == attrs::ArgType::Type) {
      auto *size = expr ? llvm::dyn_cast<clang::UnaryExprOrTypeTraitExpr>(expr->IgnoreParenImpCasts()) : nullptr;
      if (!size || !size->isArgumentType()) return refuse("write a type as one name, or as 'sizeof(type)'");
      arguments.push_back(attrs::Argument::of(attrs::Value::type(type_name(context, size->getArgumentType()))));
    } else {
      arguments.push_back(expr ? evaluate(context, expr, param) : attrs::Argument::identifier(identifier->getName()));
    }
  }
  std::optional<attrs::Attr> attr = attrs::check_arguments(spelling->kind, options, arguments, use.place, diagnostics);
  return attr ? std::optional(attrs::Placed<Place>{*attr, spelling, use.place}) : std::nullopt;
}

} // namespace plugin
