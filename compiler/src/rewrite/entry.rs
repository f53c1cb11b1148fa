//! Rewrites kernel entry points. The body moves into a lambda, which only devices run, and the host calls the launch
//! function instead. With `Name` as the kernel's name, `void f(K k) { k(); }` becomes
//!
//! ```text
//! void f(K k) {
//!   ::__attrcc::mark<Name, decltype(k)>([](decltype(k) &k) -> void { k(); });
//!   sycl_kernel_launch<Name>(::__attrcc::key<Name>(), static_cast<decltype(k) &&>(k));
//!   return void();
//! }
//! ```

use super::editor::{Detail, Editor, Piece};
use crate::{
    diagnostic::{Diagnostic, Reporter},
    scan::{
        Occurrence, Target, class_key,
        function::{self, Ending, Param},
        identity::{Template, later_definition},
    },
    source::{Source, Tokens},
};
use generated::Problem;
use std::collections::HashSet;

pub const LAUNCH: &str = "sycl_kernel_launch";
pub const OLDER_LAUNCH: &str = "sycl_enqueue_kernel_launch";

/// The predefined variables that hold the name of the function that they are used in.
const FUNCTION_NAMES: [&str; 3] = ["__func__", "__FUNCTION__", "__PRETTY_FUNCTION__"];

/// Whether a file has the older name of the launch function, so that its entry points must choose between the two.
pub fn mentions_older_launch(tokens: &Tokens) -> bool {
    tokens.indices().any(|at| tokens.bytes(at) == OLDER_LAUNCH.as_bytes())
}

/// The entry points of a file.
pub struct Entries<'s> {
    source: &'s Source<'s>,
    /// The bodies that are rewritten already, since several declarations may lead to one.
    bodies: HashSet<usize>,
    has_older_launch: bool,
}

impl<'s> Entries<'s> {
    pub fn new(source: &'s Source<'s>, has_older_launch: bool) -> Self {
        Self { source, bodies: HashSet::new(), has_older_launch }
    }

    pub fn rewrite(&mut self, editor: &mut Editor, target: Target, attribute: &Occurrence, reporter: &Reporter) {
        let tokens = &self.source.tokens;
        match Definition::find(tokens, target, attribute) {
            Ok(Some(definition)) if self.bodies.insert(definition.body) => {
                definition.keep_function_name(editor);
                definition.open_lambda(editor);
                definition.close_and_launch(editor, self.has_older_launch);
            }
            Ok(_) => {}
            Err(what) => {
                let message = format!("a kernel entry point cannot {what}");
                reporter.report(Diagnostic::new(Problem::EntryPoint, self.source.place(attribute.token), message));
            }
        }
    }
}

/// Whether a body may deduce a type from a parameter's bare name, as in `decltype(auto) x = param;` or
/// `[&]() -> decltype(auto) { return param; }`.
fn deduces_type_of(tokens: &Tokens, body: usize, param: &Param) -> bool {
    let is_deduced = |at: usize| tokens.get(at) == "decltype" && tokens.get(at + 2) == "auto";
    let stands_alone = |at: usize| match (tokens.get(at - 1), tokens.get(at + 1)) {
        ("=" | "return", ";") => true,
        // `decltype(auto) x(param);`, where `decltype` is six tokens before `param`.
        ("(", ")") | ("{", "}") => is_deduced(at.wrapping_sub(6)),
        _ => false,
    };
    let is_bare_use = |at: usize| param.name.is_ok_and(|name| tokens.get(name) == tokens.get(at)) && stands_alone(at);
    tokens.inside(body).any(is_deduced) && tokens.inside(body).any(is_bare_use)
}

/// An entry point's definition.
struct Definition<'a> {
    tokens: &'a Tokens<'a>,
    /// The attribute's token, which messages about inserted code point to.
    attribute: usize,
    /// The kernel's name, as the definition would write it.
    kernel: String,
    params: Vec<Param>,
    /// The opening brace.
    body: usize,
}

impl<'a> Definition<'a> {
    /// The definition of a marked function, if the file has one. The error says what an entry point cannot do.
    fn find(tokens: &'a Tokens, target: Target, attribute: &Occurrence) -> Result<Option<Self>, &'static str> {
        let Some(declared) = function::start(tokens, target) else { return Ok(None) };
        // A lambda's specifiers follow its parameters, and what comes before it belongs to another declaration.
        let specifiers = match target {
            Target::Lambda { .. } => function::tail(tokens, declared),
            _ => function::head(tokens, declared).map(|at| tokens.get(at)).collect(),
        };
        let says = |words: [&str; 2]| words.iter().any(|word| specifiers.contains(word));
        if says(["constexpr", "consteval"]) {
            return Err("be constexpr or consteval");
        }
        if says(["noreturn", "__noreturn__"]) {
            return Err("be noreturn");
        }
        let open = match function::ending(tokens, declared) {
            Ending::Semicolon if function::returns_value(tokens, declared) => return Err("return a value"),
            Ending::Semicolon => later_definition(tokens, declared).unwrap_or(declared),
            _ => declared,
        };
        let params = if tokens.get(open) == "(" { function::params(tokens, open) } else { Some(Vec::new()) };
        let params = params.ok_or("be a C variadic function")?;
        let body = match function::ending(tokens, open) {
            Ending::Body(body) => body,
            Ending::Semicolon => return Ok(None),
            Ending::Other => return Err("be deleted, defaulted, a constructor or a function-try-block"),
        };
        if tokens.inside(body).any(|at| matches!(tokens.get(at), "co_await" | "co_yield" | "co_return")) {
            return Err("be a coroutine");
        }
        if params.iter().any(|param| param.is_pack && deduces_type_of(tokens, body, param)) {
            return Err("deduce 'decltype(auto)' from an element of its parameter pack");
        }
        let name = attribute.args.first().map(|arg| arg.tokens.clone()).unwrap_or_default();
        let kernel = Template::around(tokens, declared).translate(name, &Template::around(tokens, open));
        Ok(Some(Self { tokens, attribute: attribute.token, kernel, params, body }))
    }

    fn piece(&self, text: impl Into<String>) -> Piece {
        Piece::new(self.attribute, text)
    }

    fn name(&self, param: &Param) -> String {
        match param.name {
            Ok(name) => self.tokens.get(name).to_owned(),
            Err(_) => {
                format!("__attrcc_arg{}", self.params.iter().take_while(|other| other.name != param.name).count())
            }
        }
    }

    /// Calls `item` with each parameter's name and with `...` if it is a pack, and joins the results with a comma
    /// before each.
    fn list(&self, item: impl Fn(&str, &str) -> String) -> String {
        let each = |param: &Param| format!(", {}", item(&self.name(param), if param.is_pack { "..." } else { "" }));
        self.params.iter().map(each).collect()
    }

    /// Inside the lambda, `__func__` would be "operator()". So each use is replaced by a reference that is declared
    /// before the lambda: `static constexpr auto &__attrcc_name7 = __func__;`. Uses in nested lambdas and classes stay.
    fn keep_function_name(&self, editor: &mut Editor) {
        let tokens = self.tokens;
        let mut at = self.body + 1;
        while tokens.inside(self.body).contains(&at) {
            if FUNCTION_NAMES.contains(&tokens.get(at)) {
                let name = format!("__attrcc_name{at}");
                editor.after(self.body, [self.piece(format!("static constexpr auto &{name} = {};", tokens.get(at)))]);
                editor.erase(at..at + 1);
                editor.before(at, [Piece::new(at, name)]);
            }
            let nested = function::lambda_body(tokens, at).or(class_key(tokens, at).map(|_| at));
            at = nested.map_or(at + 1, |body| tokens.skip(body));
        }
    }

    /// Starts the lambda. It takes references, so that the body works on the same objects that `__init` has run on.
    ///
    /// That would change `decltype(k)` in the body from `K` to `K &`. So if the body uses `decltype`, each parameter's
    /// name is declared as a structured binding, `auto &[k] = as_array(__attrcc_k);`, for which `decltype` gives `K`. A
    /// pack cannot be bound in that way, so `decltype(pack)` becomes `__remove_reference_t(decltype(pack))`. A
    /// parameter that is written as a reference needs neither.
    fn open_lambda(&self, editor: &mut Editor) {
        let Self { tokens, kernel, .. } = self;
        for param in &self.params {
            if let Err(last) = param.name {
                editor.after(last, [Piece::new(last, self.name(param))]);
            }
        }
        let types = self.list(|name, dots| format!("decltype({name}){dots}"));
        let binds = tokens.inside(self.body).any(|at| tokens.get(at) == "decltype");
        let declare = |param: &Param| {
            let (name, dots) = (self.name(param), if param.is_pack { "..." } else { "" });
            match (param.is_reference, binds && !param.is_pack) {
                (true, _) => format!("decltype({name}) {dots}{name}"),
                (false, true) => format!("decltype({name}) &__attrcc_{name}"),
                (false, false) => format!("decltype({name}) &{dots}{name}"),
            }
        };
        let references = self.params.iter().map(declare).collect::<Vec<_>>().join(", ");
        let values = || self.params.iter().filter(|param| binds && !param.is_reference);
        for param in values() {
            let message = "an entry point that uses 'decltype' must write its reference parameters with '&'";
            let test = format!(
                "!__is_reference(decltype({})){}",
                self.name(param),
                if param.is_pack { " && ..." } else { "" }
            );
            let assertion = self.piece(format!("static_assert(({test}));"));
            editor.after(self.body, [assertion.or_error(Problem::EntryPoint, message, Detail::Nothing)]);
        }
        let uses_this = "the body of a kernel entry point cannot use 'this'";
        let takes_array = "a kernel entry point cannot take a reference to an array";
        let head = self
            .piece(format!("::__attrcc::mark<{kernel}{types}>([]({references}) -> void {{"))
            .when("'this' cannot be", Problem::EntryPoint, uses_this, Detail::Nothing)
            .when(takes_array, Problem::EntryPoint, takes_array, Detail::Nothing);
        editor.after(self.body, [head]);
        for name in values().filter(|param| !param.is_pack).map(|param| self.name(param)) {
            editor.after(self.body, [self.piece(format!("auto &[{name}] = ::__attrcc::as_array(__attrcc_{name});"))]);
        }
        for at in tokens.inside(self.body) {
            if tokens.get(at) == "decltype"
                && tokens.partner(at + 1) == at + 3
                && values().any(|param| param.is_pack && self.name(param) == tokens.get(at + 2))
            {
                editor.before(at, [Piece::new(at, "__remove_reference_t(")]);
                editor.after(at + 3, [Piece::new(at, ")")]);
            }
        }
    }

    /// Ends the lambda and adds the host's call. The final `return void();` is an error unless the function returns
    /// void.
    fn close_and_launch(&self, editor: &mut Editor, has_older_launch: bool) {
        let kernel = &self.kernel;
        let moved = self.list(|name, dots| format!("static_cast<decltype({name}) &&>({name}){dots}"));
        let args = format!("::__attrcc::key<{kernel}>(){moved}");
        let attempt = |function: &str| {
            let call = format!("{function}<{kernel}>(static_cast<decltype(__args)>(__args)...)");
            format!("[&](auto &&...__args) -> decltype(void({call})) {{ {call}; }}")
        };
        let launch = if has_older_launch {
            format!("::__attrcc::launch_either({}, {}, {args});", attempt(LAUNCH), attempt(OLDER_LAUNCH))
        } else {
            format!("{LAUNCH}<{kernel}>({args});")
        };
        let advice = format!(
            "no launch function takes this entry point's arguments: declare 'template <class Name> void \
             {LAUNCH}(const char *symbol, ARGUMENTS...)' before it"
        );
        let launch = self
            .piece(launch)
            .when("no launch function", Problem::LaunchFunction, &advice, Detail::Nothing)
            .when(
                "is ambiguous",
                Problem::LaunchFunction,
                "this entry point's launch function is ambiguous",
                Detail::All,
            )
            .when(
                "call to deleted",
                Problem::LaunchFunction,
                "this entry point's launch function is deleted",
                Detail::All,
            )
            .or_error(Problem::LaunchFunction, advice, Detail::All);
        let not_void = "a kernel entry point must return void";
        let end = self.piece("return void();").or_error(Problem::EntryPoint, not_void, Detail::Nothing);
        editor.before(self.tokens.partner(self.body), [self.piece("});"), launch, end]);
    }
}
