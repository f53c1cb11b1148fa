//! Entry points: the body moves into a lambda for the device, and the host calls the launch function instead.

use super::editor::{Detail, Editor, Piece};
use crate::{
    diagnostic::{Diagnostic, Reporter},
    scan::{
        Declaration, Occurrence, Target,
        function::{self, Ending},
        specifiers_before,
    },
    source::Source,
};
use generated::Problem;
use std::{cell::OnceCell, collections::HashSet};

const LAUNCH: &str = "sycl_kernel_launch";
const OLDER_LAUNCH: &str = "sycl_enqueue_kernel_launch";

pub struct Entries<'s> {
    source: &'s Source<'s>,
    bodies: HashSet<usize>,
    has_older_launch: OnceCell<bool>,
}

impl<'s> Entries<'s> {
    pub fn new(source: &'s Source<'s>) -> Self {
        Self { source, bodies: HashSet::new(), has_older_launch: OnceCell::new() }
    }

    pub fn rewrite(
        &mut self,
        editor: &mut Editor,
        declaration: &Declaration,
        attribute: &Occurrence,
        reporter: &Reporter,
    ) {
        if let Err(what) = self.try_rewrite(editor, declaration.target, attribute) {
            let place = self.source.place(attribute.token);
            reporter.report(Diagnostic::new(Problem::EntryPoint, place, format!("a kernel entry point cannot {what}")));
        }
    }

    fn try_rewrite(&mut self, editor: &mut Editor, target: Target, attribute: &Occurrence) -> Result<(), &'static str> {
        let tokens = &self.source.tokens;
        let Target::Function { params: mut open } = target else { return Err("be a lambda") };
        if specifiers_before(tokens, open.wrapping_sub(1)).any(|word| matches!(word, "constexpr" | "consteval")) {
            return Err("be constexpr or consteval");
        }
        let start = specifiers_before(tokens, open.wrapping_sub(1)).count();
        let start = tokens
            .siblings_back(open.wrapping_sub(1))
            .take(start)
            .last()
            .map_or(open, |first| tokens.partner(first).min(first));
        if (start..open).any(|at| matches!(tokens.get(at), "noreturn" | "__noreturn__")) {
            return Err("be noreturn");
        }
        if function::ending(tokens, open) == Ending::Semicolon {
            if function::returns_number(tokens, open) {
                return Err("return a value");
            }
            open = function::later_definition(tokens, open).unwrap_or(open);
        }
        let params = function::params(tokens, open).ok_or("be a C variadic function")?;
        let body = match function::ending(tokens, open) {
            Ending::Body(body) if self.bodies.insert(body) => body,
            Ending::Body(_) | Ending::Semicolon => return Ok(()),
            Ending::Other => return Err("be deleted, defaulted, a constructor or a function-try-block"),
        };
        if tokens.inside(body).any(|at| matches!(tokens.get(at), "co_await" | "co_yield" | "co_return")) {
            return Err("be a coroutine");
        }

        let mut names = Vec::new();
        for (index, param) in params.iter().enumerate() {
            let name = param.name.map_or_else(|_| format!("__attrcc_arg{index}"), |name| tokens.get(name).to_owned());
            if let Err(last) = param.name {
                editor.after(last, [Piece::new(last, &name)]);
            }
            names.push((name, if param.is_pack { "..." } else { "" }));
        }
        let list =
            |each: &dyn Fn(&str, &str) -> String| names.iter().map(|(name, dots)| each(name, dots)).collect::<String>();
        let kernel = attribute.args.first().map(|arg| tokens.joined(arg.tokens.clone())).unwrap_or_default();
        let piece = |text: String| Piece::new(attribute.token, text);

        // The lambda takes references, so that the body works on the very objects that `__init` has run on.
        let types = list(&|name, dots| format!(", decltype({name}){dots}"));
        let references = list(&|name, dots| format!(", decltype({name}) &{dots}{name}"));
        let head = format!("::__attrcc::mark<{kernel}{types}>([]({}) -> void {{", references.trim_start_matches(','));
        let uses_this = "the body of a kernel entry point cannot use 'this'";
        let takes_reference = "a kernel entry point cannot take a reference";
        let head = piece(head).when("'this' cannot be", Problem::EntryPoint, uses_this, Detail::Nothing).when(
            takes_reference,
            Problem::EntryPoint,
            takes_reference,
            Detail::Nothing,
        );
        editor.after(body, [head]);
        for at in tokens.inside(body).filter(|&at| tokens.get(at) == "decltype" && tokens.partner(at + 1) == at + 3) {
            if names.iter().any(|(name, _)| name == tokens.get(at + 2)) {
                editor.before(at, [Piece::new(at, "__remove_reference_t(")]);
                editor.after(at + 3, [Piece::new(at, ")")]);
            }
        }

        let args = format!(
            "::__attrcc::key<{kernel}>(){}",
            list(&|name, dots| format!(", static_cast<decltype({name}) &&>({name}){dots}"))
        );
        let launch = if *self.has_older_launch.get_or_init(|| tokens.indices().any(|at| tokens.get(at) == OLDER_LAUNCH))
        {
            let attempt = |function: &str| {
                let call = format!("{function}<{kernel}>(static_cast<decltype(__args)>(__args)...)");
                format!("[&](auto &&...__args) -> decltype(void({call})) {{ {call}; }}")
            };
            format!("::__attrcc::launch_either({}, {}, {args});", attempt(LAUNCH), attempt(OLDER_LAUNCH))
        } else {
            format!("{LAUNCH}<{kernel}>({args});")
        };
        let advice = format!(
            "no launch function takes this entry point's arguments: declare 'template <class Name> void \
             {LAUNCH}(const char *symbol, ARGUMENTS...)' before it"
        );
        editor.before(
            tokens.partner(body),
            [
                piece("});".to_owned()),
                piece(launch).when("no launch function", Problem::LaunchFunction, &advice, Detail::Nothing).or_error(
                    Problem::LaunchFunction,
                    advice,
                    Detail::All,
                ),
                piece("return void();".to_owned()).or_error(
                    Problem::EntryPoint,
                    "a kernel entry point must return void",
                    Detail::Nothing,
                ),
            ],
        );
        Ok(())
    }
}
