//! The common kinds of C and C++ entity, and what Clang's AST says about each.
//!
//! A use has one subject, but Clang's subjects overlap: `int x;` is a `GlobalVar`, a `NonParmVar` and a `SharedVar`. So
//! each kind here becomes a subject of its own, which an attribute takes if one of its subjects' C++ holds for it.

/// A question that a subject's C++ asks of a declaration, without white space.
type Fact = &'static str;

const LOCAL: Fact = "S->hasLocalStorage()";
const GLOBAL: Fact = "S->hasGlobalStorage()";
const THREAD_LOCAL: Fact = "S->getTLSKind()";
const STATIC_STORAGE_CLASS: Fact = "S->getStorageClass()==StorageClass::SC_Static";
const LOCAL_EXTERN: Fact = "S->isLocalExternDecl()";
const CONST_TYPE: Fact = "S->getType().isConstQualified()";
const VARIABLE_TEMPLATE: Fact = "S->getDescribedVarTemplate()";
const BIT_FIELD: Fact = "S->isBitField()";
const UNION: Fact = "S->isUnion()";
const CLASS_TEMPLATE: Fact = "S->getDescribedClassTemplate()";
const STATIC_METHOD: Fact = "S->isStatic()";
const CONST_METHOD: Fact = "S->isConst()";
const INLINE: Fact = "S->isInlineSpecified()";
const FUNCTION_TEMPLATE: Fact = "S->getTemplatedKind()==FunctionDecl::TK_FunctionTemplate";
const VISIBLE: Fact = "S->isExternallyVisible()";
const CALLABLE: Fact = "S->getFunctionType()";
const PROTOTYPE: Fact = "isa<FunctionProtoType>(S->getFunctionType())";
const FUNCTION_POINTER: Fact = "S->isFunctionPointerType()";

/// A fact that is here and not among an entity's own is false for it.
const FACTS: [Fact; 18] = [
    LOCAL,
    GLOBAL,
    THREAD_LOCAL,
    STATIC_STORAGE_CLASS,
    LOCAL_EXTERN,
    CONST_TYPE,
    VARIABLE_TEMPLATE,
    BIT_FIELD,
    UNION,
    CLASS_TEMPLATE,
    STATIC_METHOD,
    CONST_METHOD,
    INLINE,
    FUNCTION_TEMPLATE,
    VISIBLE,
    CALLABLE,
    PROTOTYPE,
    FUNCTION_POINTER,
];

pub struct Entity {
    /// Its subject is this, after `plain_`.
    pub name: &'static str,
    /// Its record in `DeclNodes.td`.
    pub node: &'static str,
    facts: &'static [Fact],
    pub sample: &'static str,
}

const fn entity(name: &'static str, node: &'static str, facts: &'static [Fact], sample: &'static str) -> Entity {
    Entity { name, node, facts, sample }
}

impl Entity {
    pub fn answer(&self, test: &str) -> Option<bool> {
        // The argument says whether a block counts, and no entity here is one.
        let is_callable = ["S->getFunctionType(true)", "S->getFunctionType(false)"].contains(&test);
        let test = if is_callable { CALLABLE } else { test };
        FACTS.contains(&test).then(|| self.facts.contains(&test))
    }
}

/// Where C and C++ differ in the node, the sample compiles in only one of them: `_Bool` is no keyword of C++.
#[rustfmt::skip]
pub const ENTITIES: &[Entity] = &[
    entity("function", "Function", &[CALLABLE, PROTOTYPE, VISIBLE], "{} void *f(const char *p, ...);"),
    entity("inline_function", "Function", &[CALLABLE, PROTOTYPE, VISIBLE, INLINE],
        "{} inline void *f(const char *p, ...) { return 0; }"),
    entity("function_without_prototype", "Function", &[CALLABLE, VISIBLE], "{} _Bool *f();"),
    entity("function_template", "Function", &[CALLABLE, PROTOTYPE, VISIBLE, FUNCTION_TEMPLATE],
        "template <class T> {} void *f(const char *p, T t);"),
    entity("method", "CXXMethod", &[CALLABLE, PROTOTYPE, VISIBLE], "struct s { {} void *f(const char *p); };"),
    entity("const_method", "CXXMethod", &[CALLABLE, PROTOTYPE, VISIBLE, CONST_METHOD],
        "struct s { {} void *f(const char *p) const; };"),
    entity("static_method", "CXXMethod", &[CALLABLE, PROTOTYPE, VISIBLE, STATIC_METHOD],
        "struct s { {} static void *f(const char *p); };"),
    entity("global_variable", "Var", &[GLOBAL, VISIBLE], "{} int *x;"),
    entity("thread_local_variable", "Var", &[GLOBAL, VISIBLE, THREAD_LOCAL], "{} __thread int *x;"),
    entity("static_local_variable", "Var", &[GLOBAL, STATIC_STORAGE_CLASS], "void f(void) { {} static int *x; }"),
    entity("local_variable", "Var", &[LOCAL], "void f(void) { {} int *x; }"),
    entity("variable_template", "Var", &[GLOBAL, VISIBLE, VARIABLE_TEMPLATE], "template <class T> {} int *x;"),
    entity("global_function_pointer", "Var", &[GLOBAL, VISIBLE, CALLABLE, PROTOTYPE, FUNCTION_POINTER],
        "{} void *(*x)(const char *p, ...);"),
    entity("parameter", "ParmVar", &[LOCAL], "void f({} int *p);"),
    entity("field", "Field", &[VISIBLE], "struct s { {} int *x; };"),
    entity("bit_field", "Field", &[VISIBLE, BIT_FIELD], "struct s { {} int x : 3; };"),
    entity("class", "CXXRecord", &[VISIBLE], "class {} s { int *x; };"),
    entity("union", "CXXRecord", &[VISIBLE, UNION], "union {} s { public: int *x; };"),
    entity("class_template", "CXXRecord", &[VISIBLE, CLASS_TEMPLATE], "template <class T> class {} s { int *x; };"),
    entity("c_struct", "Record", &[VISIBLE], "struct {} s { _Bool *x; };"),
    entity("c_union", "Record", &[VISIBLE, UNION], "union {} s { _Bool *x; };"),
    entity("typedef", "Typedef", &[], "{} typedef int t;"),
    entity("function_pointer_typedef", "Typedef", &[CALLABLE, PROTOTYPE, FUNCTION_POINTER],
        "{} typedef void *(*t)(const char *p, ...);"),
];

/// Samples of the nodes that need no further distinction.
pub const NODE_SAMPLES: [(&str, &str); 13] = [
    ("Enum", "enum {} e { k };"),
    ("EnumConstant", "enum e { k {} };"),
    ("Namespace", "namespace {} n { }"),
    ("Label", "void f(void) { {} l: ; }"),
    ("NullStmt", "void f(int n) { switch (n) { case 0: n++; {}; case 1: n++; } }"),
    ("CompoundStmt", "void f(void) { {} { f(); } }"),
    ("IfStmt", "void f(int n) { {} if (n) f(0); }"),
    ("ForStmt", "void f(int n) { {} for (; n; n--) f(0); }"),
    ("CXXForRangeStmt", "void f(int (&v)[2]) { {} for (int n : v) f(v); }"),
    ("WhileStmt", "void f(int n) { {} while (n--) f(0); }"),
    ("DoStmt", "void f(int n) { {} do f(0); while (n--); }"),
    ("ReturnStmt", "int f(int n) { {} return f(n); }"),
    ("CallExpr", "void f(void) { {} f(); }"),
];

/// Where a type is written, which has no node in `Attr.td`.
pub const TYPE: &str = "written_type";
pub const FUNCTION_TYPE: &str = "function_type";

/// The subjects within `TYPE`. Their samples declare nothing of the type, so no attribute can move to a declaration.
pub const TYPE_SAMPLES: [(&str, &str); 3] = [
    (FUNCTION_TYPE, "int x = sizeof(void *(*)(const char *) {});"),
    ("pointer_type", "int x = sizeof(int * {});"),
    ("scalar_type", "int x = sizeof(int {});"),
];
