//! C++ for options, modes and hooks.

use super::expr::Translator;
use super::text::{block, braces, class, documented, int, string};
use super::{Emitter, params};
use crate::model::Scalar;

/// A value's type, and its literal.
fn typed(value: &Scalar) -> (&'static str, String) {
    match value {
        Scalar::Int(value) => ("Int", int(*value)),
        Scalar::Bool(value) => ("bool", value.to_string()),
        Scalar::Text(value) => ("std::string_view", string(value)),
    }
}

impl Emitter<'_> {
    pub fn options(&self) -> Vec<String> {
        let fields = self.model.options.iter().zip(&self.options).map(|(option, field)| {
            let (ty, default) = typed(&option.values[option.default]);
            self.documented(&option.item, format!("{ty} {field} = {default};"))
        });
        let modes = self.model.modes.iter().zip(&self.modes).map(|(mode, method)| {
            let about = format!("Whether the mode `{}` holds ({}).", mode.item.name, self.origin(mode.item.span));
            let mut translator = Translator::new(self);
            let result = format!("return {};", translator.expr(&mode.condition.expr));
            let names = [("ops", "namespace ops = detail::ops;"), ("options", "const Options &options = *this;")];
            let names = names.into_iter().filter(|name| translator.uses(name.0)).map(|name| name.1.into());
            documented(&about, block(&format!("bool {method}() const"), names.chain([result])))
        });
        let members = fields.chain(self.hooks_field()).chain([self.values(), self.setter()]).chain(modes);
        let about = "The language options. The spec is proved unambiguous for the values that `values` lists.";
        let options = documented(about, block("struct Options", [members.collect::<Vec<_>>().join("\n\n")]) + ";");
        self.hooks_class().into_iter().chain([options]).collect()
    }

    fn values(&self) -> String {
        let options = self.model.options.iter().map(|option| {
            let values = braces(option.values.iter().map(|value| string(&value.to_string())));
            format!("{{{}, Choices{values}}}", string(&option.item.name))
        });
        let body = [format!("return {};", braces(options))];
        let function = block("static std::vector<std::pair<std::string_view, Choices>> values()", body);
        let function = documented("Each option's name and values, as `set` takes them.", function);
        format!("using Choices = std::vector<std::string_view>;\n\n{function}")
    }

    fn setter(&self) -> String {
        let stores = self.model.options.iter().zip(&self.options).enumerate().map(|(index, (option, field))| {
            let (ty, values) = (typed(&option.values[0]).0, braces(option.values.iter().map(|value| typed(value).1)));
            format!("if (option == {index}) this->{field} = std::array<{ty}, {}>{values}[at];", option.values.len())
        });
        let [option, at] = if self.options.is_empty() { ["", ""] } else { [" option", " at"] };
        let call =
            format!("return detail::set_option(values(), name, value, [&](std::size_t{option}, std::size_t{at})");
        let head = "[[nodiscard]] std::optional<std::string> set(std::string_view name, std::string_view value)";
        let about = "Sets an option, or gives an error that says which names or values there are.";
        documented(about, block(head, [block(&call, stores) + ");"]))
    }

    /// Options hold the compiler's hooks if the spec has any, and then have no default: so none can be forgotten.
    fn hooks_field(&self) -> Option<String> {
        let constructors = "explicit Options(const Hooks &given) : hooks(&given) {}\nOptions(const Hooks &&) = delete;";
        let constructors = documented("Every option at its default. The hooks must outlive it.", constructors);
        (!self.hooks.is_empty()).then(|| documented("The compiler's tests.", "const Hooks *hooks;\n\n") + &constructors)
    }

    fn hooks_class(&self) -> Option<String> {
        let methods = self.model.hooks.iter().zip(&self.hooks).map(|(hook, method)| {
            self.documented(&hook.item, format!("virtual bool {method}({}) const = 0;", params(&hook.params).0))
        });
        let class = class("class Hooks", ["virtual ~Hooks() = default;".into()].into_iter().chain(methods));
        (!self.hooks.is_empty()).then(|| documented("The tests that the spec leaves to the compiler.", class))
    }
}
