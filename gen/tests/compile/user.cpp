// Uses what the driver of `tests/programs` does not, with fixed-keys.toml and language.toml in one program.
#include "acme/language.hpp"
#include "keys.hpp"

#include <cassert>

const keys::Spelling *first();

// This runs before `main`, and before any initialiser of the other file.
const keys::Spelling *const early = keys::Spelling::find({}, keys::Syntax::Standard, "acme", "memory_banks");

static_assert(keys::layout_of(keys::SpecialClass::Queue).fields[1].offset == 8);
static_assert(keys::layout_of(keys::SpecialClass::Queue).size == 16);
static_assert(keys::from_name<keys::Subject>("global_variable") == keys::Subject::GlobalVariable);
static_assert(keys::name_of(keys::AttrKind::MemoryBanks) == "memory_banks");

/// Function 0 is the root, 1 is its own, and 2, which 1 calls, has the attribute.
struct Chain : keys::CallGraph<int, std::string> {
  std::optional<keys::AttrSet<std::string>> set;

  const keys::AttrSet<std::string> *attrs(int node) const override { return node == 2 ? &*set : nullptr; }
  std::vector<int> callees(int node) const override { return std::vector<int>(node == 1 ? 1 : 0, 2); }
  std::string name(int) const override { return ""; }
};

void use_keys() {
  using namespace keys;
  assert(early == first() && Spelling::owns_namespace("acme") && !Spelling::owns_namespace("other"));
  assert(param_at(early->kind, 0)->name == "banks" && !param_at(early->kind, 1) && !role_of(early->kind));
  assert(subjects_of(early->kind)[0] == Subject::Function && diagnostic_names().size() == 20);
  Options options;
  assert(options.set("version", "3") == "invalid version '3'; the values are 1, 2");
  assert(options.set("edition", "1") == "unknown option 'edition'; the options are version");

  std::vector<Diagnostic<std::string>> diagnostics;
  assert(!check_values(early->kind, options, {Value::integer(17)}, "here", diagnostics));
  assert(!early->check_use(options, Subject::Function, std::nullopt, "there", diagnostics));
  assert(diagnostics[1].message == "'acme::memory_banks' attribute cannot take a pack expansion");
  Attr attr = *check_values(early->kind, options, {Value::integer(4)}, "here", diagnostics);
  assert(attr == MemoryBanksAttr{4} && attr.as<MemoryBanksAttr>()->banks == 4);

  Chain chain;
  chain.set = AttrSet<std::string>::merge(options, {{"f", {{attr, early, "here"}}, true}}, diagnostics);
  assert(propagation_of(early->kind, options) == Propagation::Direct);
  assert(collect(options, chain, 0, {1}, "root").arrived.empty());
  assert(!options.set("version", "1") && options.is_old());
  assert(collect(options, chain, 0, {1}, "root").arrived.at(0).path == std::vector<int>({0, 1, 2}));
}

void use_language() {
  using namespace acme::language;
  struct Lenient : Hooks {
    bool accepts(const std::vector<std::string> &, double) const override { return true; }
  } hooks;
  static_assert(!std::is_default_constructible_v<Options> && !std::is_constructible_v<Options, Lenient>);
  Options options(hooks);
  std::vector<Diagnostic<int>> diagnostics;
  auto checked = [&](std::string_view text, Subject subject) {
    return parser::parse(all<Syntax>(), text).written.at(0).check(options, subject, 0, diagnostics).value().attr;
  };

  Attr repr = checked("#[repr(u8, align(8))]", Subject::Type);
  ReprAttr typed = *repr.as<ReprAttr>();
  assert(!typed.c && typed.ints.at(0) == "u8" && typed.align && typed.align_bytes == 8 && !typed.packed_bytes);
  assert(Attr(typed) == repr && !repr.as<FlatAttr>() && to_string(FlatAttr{}) == "flat");
  Attr cfg = checked("#[cfg(a + b, of = T)]", Subject::Type), size = checked("@size(N, 2)", Subject::Function);
  assert(Attr(*cfg.as<CfgAttr>()) == cfg && cfg.args().at(1) == Value::type("T"));
  assert(Attr(*size.as<SizeAttr>()) == size && size.as<SizeAttr>()->x.later == "N");
  Attr weight = checked("#[weight(0.1, 0.30000000000000004)]", Subject::Function);
  assert(weight.as<WeightAttr>()->share->value() == 0.1 && Attr(*weight.as<WeightAttr>()) == weight);
  assert(Version{"1.2.0"}.numbers() == std::vector<std::uint64_t>({1, 2}));

  using Lines = std::vector<std::string>;
  assert(list_effects(options, {weight, size}) ==
         Lines({"code.real(0.1)", "code.real(0.30000000000000004)", "code.real(1)", "code.number(\"y\", 2)"}));
  assert(list_effects(options, Subject::Type, {repr}) ==
         Lines({"local.note(\"align 8\", false)", "local.note(\"type u8\", true)"}));
#ifndef WITH_SUBJECT
  AttrSet<int>::merge(options, {}, diagnostics);
#endif
}

int main() {
  use_keys();
  use_language();
  std::puts("all is well");
}
