//! A compiler in small: function 0 is the root, 1 is its own, and 2, which 1 calls, has the attribute.

#[path = "generated/src/lib.rs"]
mod generated;
use generated::*;

struct Chain(AttrSet<()>);

impl CallGraph for Chain {
    type Node = u8;
    type Place = ();

    fn attrs(&self, node: u8) -> Option<&AttrSet<()>> {
        (node == 2).then_some(&self.0)
    }

    fn callees(&self, node: u8) -> Vec<u8> {
        (node + 1..3).take(1).collect()
    }

    fn name(&self, node: u8) -> String {
        node.to_string()
    }
}

/// A compiler may name every variant and field of these released types, so none can be added.
fn exhaustive(value: Value, ty: ArgType, arity: Arity, collection: Collection<u8, ()>) {
    let (Value::Int(_) | Value::Word(_) | Value::Type(_)) = value;
    let (ArgType::Int | ArgType::Word(_) | ArgType::Type | ArgType::Enum { source_type: _, count: _ } | ArgType::Label) = ty;
    let (Arity::Required | Arity::Optional | Arity::Variadic) = arity;
    let Collection { arrived: _, dropped, diagnostics } = collection;
    for (Found { attr: _, place: _, path: _ }, Rule { text: _, origin: _ }) in dropped {}
    for Diagnostic { name: _, severity, message: _, place: _, notes: _ } in diagnostics {
        let (Severity::Error | Severity::Warning | Severity::Off) = severity;
    }
}

fn main() {
    assert_eq!((SpecialClass::Queue.fields()[1].offset, SpecialClass::Queue.size()), (8, 16));
    let (mut options, mut diagnostics) = (Options::default(), Vec::new());
    let spelling = Spelling::find(&options, Syntax::Standard, "acme", "memory_banks").unwrap();
    assert!(Spelling::owns_namespace("acme"));
    assert_eq!(spelling.kind.check_values(&options, &[Value::Int(17)], &(), &mut diagnostics), None);
    println!("{}", diagnostics[0].message);
    for version in ["1", "2"] {
        options.set("version", version).unwrap();
        let attr = spelling.kind.check_values(&options, &[Value::Int(4)], &(), &mut diagnostics).unwrap();
        let attrs = vec![Placed { attr, spelling: Some(spelling), place: () }];
        let set = AttrSet::merge(&options, [Declaration { place: (), attrs, is_definition: true }], &mut diagnostics);
        match collect(&options, &Chain(set), 0, &[1], &()).arrived.first() {
            Some(found) => println!("{version}: {} via {:?}", found.attr, found.path),
            None => println!("{version}: nothing"),
        }
    }
}
