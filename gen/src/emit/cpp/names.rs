//! The words that C++ keeps for itself, and the namespace that the headers are in.

use std::collections::HashSet;
use std::str::FromStr;
use std::sync::LazyLock;

use crate::emit::names::Scope;
use crate::write;

/// Those of every standard up to C++26, and of the GNU dialect.
const KEYWORDS: &str = "alignas alignof and and_eq asm auto bitand bitor bool break case catch char char16_t char32_t \
    char8_t class co_await co_return co_yield compl concept const const_cast consteval constexpr constinit continue \
    contract_assert decltype default delete do double dynamic_cast else enum explicit export extern false float for \
    friend goto if import inline int long module mutable namespace new noexcept not not_eq nullptr operator or or_eq \
    private protected public register reinterpret_cast requires return short signed sizeof static static_assert \
    static_cast struct switch template this thread_local throw true try typedef typeid typename typeof typeof_unqual \
    union unsigned using virtual void volatile wchar_t while xor xor_eq";

/// The lower-case macros of compilers, the standard library and POSIX's common headers.
const MACROS: &str = "alloca assert assert_perror be16toh be32toh be64toh clrbit d_fileno errno h_addr h_errno howmany \
    htobe16 htobe32 htobe64 htole16 htole32 htole64 i386 isclr isset issubnormal le16toh le32toh le64toh linux major \
    makedev math_errhandling minor mips offsetof powerof2 pthread_cleanup_pop pthread_cleanup_pop_restore_np \
    pthread_cleanup_push pthread_cleanup_push_defer_np roundup s6_addr s6_addr16 s6_addr32 sa_handler sa_sigaction \
    sched_priority setbit setjmp si_addr si_addr_lsb si_arch si_band si_call_addr si_fd si_int si_lower si_overrun \
    si_pid si_pkey si_ptr si_status si_stime si_syscall si_timerid si_uid si_upper si_utime si_value \
    sigev_notify_attributes sigev_notify_function sigmask sigsetjmp sparc st_atime st_ctime st_mtime stderr stdin \
    stdout strdupa strndupa sun timeradd timerclear timercmp timerisset timersub unix va_arg va_copy va_end va_start";

fn is_reserved(name: &str) -> bool {
    static WORDS: LazyLock<HashSet<&str>> = LazyLock::new(|| KEYWORDS.split(' ').chain(MACROS.split(' ')).collect());
    // A name in capitals may be any macro. With one letter there are only `I` and the baud rates, such as `B9600`.
    let has_capitals = name.bytes().filter(u8::is_ascii_uppercase).count() > 1 || name == "I";
    let is_rate = name.len() > 1 && name.starts_with('B');
    let is_format = name.starts_with("PRI") || name.starts_with("SCN");
    WORDS.contains(name) || is_format || (has_capitals || is_rate) && !name.contains(char::is_lowercase)
}

/// A C++ scope in which the space-separated `names` are in use.
pub fn scope(names: &str) -> Scope {
    Scope::new(is_reserved, names)
}

/// Enumerators for these names, in a scope of their own.
pub fn enumerators<'a>(names: impl IntoIterator<Item = &'a String>) -> Vec<String> {
    let mut scope = scope("");
    names.into_iter().map(|name| scope.camel(name)).collect()
}

/// Identifiers with `::` between them.
#[derive(Clone, PartialEq)]
pub struct Namespace(pub(super) String);

impl Default for Namespace {
    fn default() -> Namespace {
        Namespace("attrs".into())
    }
}

impl FromStr for Namespace {
    type Err = String;

    fn from_str(text: &str) -> Result<Namespace, String> {
        for part in text.split("::") {
            let is_name = part.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
            if !is_name || !part.starts_with(|first: char| first.is_ascii_alphabetic()) {
                return Err("give names that start with a letter, with `::` between them".into());
            }
            if is_reserved(part) || part == "std" || part.contains("__") {
                return Err(format!("`{part}` may be a keyword, a macro or a reserved name in C++"));
            }
        }
        Ok(Namespace(text.into()))
    }
}

impl Namespace {
    /// The folder of its headers, from the output folder.
    pub(super) fn folder(&self) -> String {
        self.0.replace("::", "/")
    }

    /// The header that includes the others.
    pub fn main_header(&self) -> String {
        format!("{}.hpp", self.folder())
    }

    /// The list of its headers, which is apart from that of the Rust and of other namespaces.
    pub fn manifest(&self) -> String {
        format!("{}-{}", write::MANIFEST, self.0.replace("::", "-"))
    }

    /// The command that writes its headers.
    pub fn command(&self) -> String {
        let flag = if *self == Namespace::default() { String::new() } else { format!(" --namespace {}", self.0) };
        format!("attrgen generate --language cpp{flag}")
    }

    /// The macro that guards a header. The lengths keep those of `a_b` and `a::b` apart.
    pub(super) fn guard(&self, header: &str) -> String {
        let parts: String = self.0.split("::").map(|part| format!("{}{part}", part.len())).collect();
        format!("ATTRGEN_{}_{parts}", header.to_uppercase())
    }
}
