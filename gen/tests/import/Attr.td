// A few records in the shape that Clang's attribute tables have.
class Documentation<code content> { code Content = content; }
def Undocumented : Documentation<"None.">;
def HotDocs : Documentation<[{
The ``hot`` attribute marks code
that "runs" often.

A second paragraph.
}]>;

class Node<Node base, string spelling = ""> { Node Base = base; string DiagSpelling = spelling; }
def Decl : Node<?>;
def Function : Node<Decl, "functions">;
def CXXMethod : Node<Function>;
def Var : Node<Decl, "variables">;
def GlobalVar : Node<Var> { code CheckCode = [{isGlobal()}]; }
class SubjectDiag;
def WarnDiag : SubjectDiag;
def ErrorDiag : SubjectDiag;
class SubjectList<list<Node> subjects, SubjectDiag diag = WarnDiag> { list<Node> Subjects = subjects; SubjectDiag Diag = diag; }

class Spelling<string name, string variety, string space = ""> {
  string Name = name; string Variety = variety; string Namespace = space; bit AllowInC = 1;
}

class Argument<string name, bit optional = 0> { string Name = name; bit Optional = optional; bit Fake = 0; }
class UnsignedArgument<string name, bit optional = 0> : Argument<name, optional>;
class IntArgument<string name> : Argument<name, 1>;
class DefaultIntArgument<string name, int value> : IntArgument<name> { int Default = value; }
class EnumArgument<string name, list<string> values> : Argument<name> { list<string> Values = values; }
class VariadicExprArgument<string name> : Argument<name, 1>;
class OddArgument<string name> : Argument<name>;

class LangOpt<string name, code custom = [{}]> { string Name = name; code CustomCode = custom; }
def CUDA : LangOpt<"CUDA">;
def COnly : LangOpt<"", [{!LangOpts.CPlusPlus}]>;
def NewRuntime : LangOpt<"", [{LangOpts.Runtime.isNew()}]>;
class TargetSpec<list<string> arches> { list<string> Arches = arches; }

class Attr {
  list<Spelling> Spellings = [];
  SubjectList Subjects;
  list<Argument> Args = [];
  list<LangOpt> LangOpts = [];
  TargetSpec Target;
  list<Documentation> Documentation = [Undocumented];
  bit Ignored = 0;
  code AdditionalMembers = [{}];
}
class MutualExclusions<list<Attr> attrs> { list<Attr> Exclusions = attrs; }

def Hot : Attr {
  let Spellings = [Spelling<"hot", "GCC">];
  let Subjects = SubjectList<[Function]>;
  let Documentation = [HotDocs];
}
def Cold : Attr {
  let Spellings = [Spelling<"cold", "Declspec">, Spelling<"very cold", "Pragma", "acme">];
  let Subjects = SubjectList<[CXXMethod, GlobalVar], ErrorDiag>;
  let LangOpts = [CUDA, COnly, NewRuntime];
  let AdditionalMembers = [{ int heat() const; }];
}
def : MutualExclusions<[Hot, Cold]>;

let Spellings = [Spelling<"interrupt", "GNU">] in {
  def ArmInterrupt : Attr {
    let Target = TargetSpec<["arm", "thumb"]>;
    let Args = [EnumArgument<"Kind", ["IRQ", "FIQ", "IRQ"]>, DefaultIntArgument<"Priority", 7>];
  }
  def AvrInterrupt : Attr { let Target = TargetSpec<["avr"]>; }
  def OtherInterrupt : Attr;
}

def Type : Attr {
  let Spellings = [Spelling<"type", "CXX11", "acme">, Spelling<"type", "Telepathy">];
  let Args = [UnsignedArgument<"Self", 1>, OddArgument<"Odd">, VariadicExprArgument<"Rest">, OddArgument<"Late">];
  let Ignored = 1;
}
