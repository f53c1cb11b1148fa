// A few records in the shape that Clang's attribute tables have. What is marked as new stands for a later Clang or a fork.
class DocumentationCategory<string name> { string Name = name; }
def DocCatCallingConvs : DocumentationCategory<"Calling Conventions">;
class DocDeprecated;
class Documentation<code content> { code Content = content; DocumentationCategory Category; DocDeprecated Deprecated; }
def Undocumented : Documentation<"None.">;
def HotDocs : Documentation<[{
The ``hot`` attribute marks code
that "runs" often.

A second paragraph.
}]> { let Deprecated = DocDeprecated<>; }
def RegistersDocs : Documentation<"Passes arguments in registers."> { let Category = DocCatCallingConvs; }

class AttrSubject;
class DeclNode<DeclNode base, string spelling = ""> : AttrSubject { DeclNode Base = base; string DiagSpelling = spelling; }
def Decl : DeclNode<?>;
def Named : DeclNode<Decl>;
def Declarator : DeclNode<Named>;
def Function : DeclNode<Declarator, "functions">;
def CXXMethod : DeclNode<Function>;
def Var : DeclNode<Declarator, "variables">;
def ParmVar : DeclNode<Var, "parameters">;
def ObjCMethod : DeclNode<Named>;
class StmtNode<StmtNode base> : AttrSubject { StmtNode Base = base; }
def Stmt : StmtNode<?>;
def ForStmt : StmtNode<Stmt>;
def DeclBase : AttrSubject;

class SubsetSubject<AttrSubject base, code check> : AttrSubject { AttrSubject Base = base; code CheckCode = check; }
def GlobalVar : SubsetSubject<Var, [{S->hasGlobalStorage() && S->getTLSKind() == 0}]>;
def Automatic : SubsetSubject<Var, [{!(S->hasGlobalStorage() || S->getKind() == Decl::ParmVar)}]>;
def FunctionLike : SubsetSubject<DeclBase, [{S->getFunctionType(false) != nullptr || isa<ObjCMethodDecl>(S)}]>;
def Never : SubsetSubject<Function, [{static_cast<void>(S), false}]>;
// Of these, only an inline function is known to be the first, and nothing is known to be the second.
def Small : SubsetSubject<Function, [{S->isInlineSpecified() || S->isSmall()}]> { bit IsCheap = 1; }  // new field
def Either : SubsetSubject<Var, [{S->hasLocalStorage() || S->isOdd() ? S->isEven() : false}]>;

class SubjectDiag;
def WarnDiag : SubjectDiag;
def ErrorDiag : SubjectDiag;
class SubjectList<list<AttrSubject> subjects, SubjectDiag diag = WarnDiag, string custom = ""> {
  list<AttrSubject> Subjects = subjects; SubjectDiag Diag = diag; string CustomDiag = custom;
}

class Spelling<string name, string variety, string space = "", int version = 1> {
  string Name = name; string Variety = variety; string Namespace = space; int Version = version; bit AllowInC = 1;
}
class Keyword<string name, bit own> : Spelling<name, "Keyword"> { bit HasOwnParseRules = own; }
class RegularKeyword<string name> : Keyword<name, 0>;
class Vendor<string name> : Spelling<name, "CXX11", "vendor"> { string Since = "2.0"; }  // new class and field

class Argument<string name, bit optional = 0> { string Name = name; bit Optional = optional; bit Fake = 0; }
class UnsignedArgument<string name, bit optional = 0> : Argument<name, optional>;
class IntArgument<string name> : Argument<name, 1>;
class DefaultIntArgument<string name, int value> : IntArgument<name> { int Default = value; }
class BoolArgument<string name> : Argument<name>;
class StringArgument<string name> : Argument<name>;
class IdentifierArgument<string name> : Argument<name>;
class VersionArgument<string name> : Argument<name>;
class ParamIdxArgument<string name> : Argument<name>;
class EnumArgument<string name, bit is_string, list<string> values, list<string> enums> : Argument<name> {
  bit IsString = is_string; list<string> Values = values; list<string> Enums = enums;
}
class VariadicEnumArgument<string name, list<string> values> : Argument<name, 1> {
  bit IsString = 0; list<string> Values = values;
}
class VariadicExprArgument<string name> : Argument<name, 1>;
class OddArgument<string name> : Argument<name>;  // new class
class ShortStringArgument<string name> : StringArgument<name> { int Longest = 8; string Default = "x"; }  // new

class LangOpt<string name, code custom = [{}]> { string Name = name; code CustomCode = custom; bit IsSilent = 0; }  // new field
def CUDA : LangOpt<"CUDA">;
def COnly : LangOpt<"", [{!LangOpts.CPlusPlus}]>;
def NewRuntime : LangOpt<"", [{LangOpts.Runtime.isNew()}]> { let IsSilent = 1; }
class TargetSpec<list<string> arches> { list<string> Arches = arches; list<string> Environments; }  // new field
def TargetAvr : TargetSpec<["avr"]> { let Environments = ["bare"]; }
class TargetSpecificSpelling<TargetSpec target, list<Spelling> spellings> {
  TargetSpec Target = target; list<Spelling> Spellings = spellings;
}

class LateAttrParseKind;
def LateAttrParseNever : LateAttrParseKind;
def LateAttrParseStandard : LateAttrParseKind;

class Attr {
  list<Spelling> Spellings = [];
  list<TargetSpecificSpelling> TargetSpecificSpellings = [];
  SubjectList Subjects;
  list<Argument> Args = [];
  list<LangOpt> LangOpts = [];
  TargetSpec Target;
  list<Documentation> Documentation = [Undocumented];
  LateAttrParseKind LateParsed = LateAttrParseNever;
  bit Ignored = 0;
  bit Clone = 1;
  bit TemplateDependent = 0;
  bit HasCustomParsing = 0;
  bit PragmaAttributeSupport;
  bit ASTNode = 1;
  code AdditionalMembers = [{}];
  // New fields: one that an attribute sets, one that an attribute clears, one that all have alike, one that none has.
  bit OnLambdas = 0;
  bit IsExported = 1;
  int Revision = 3;
  string Owner;
}
class InheritableAttr : Attr { bit InheritEvenIfAlreadyPresent = 0; }
class InheritableParamAttr : InheritableAttr;
class TypeAttr : Attr;
class StmtAttr : Attr;
class DeclOrTypeAttr : InheritableAttr;
class DeclOrStmtAttr : InheritableAttr;
class DeviceAttr : InheritableAttr;  // new class
class MutualExclusions<list<Attr> attrs> { list<Attr> Exclusions = attrs; }
class Implication<Attr from, list<Attr> to> { Attr From = from; list<Attr> To = to; }  // new relation

def Hot : InheritableAttr {
  let Spellings = [Spelling<"hot", "GCC">, Spelling<"hot", "CXX11", "", 202401>];
  let TargetSpecificSpellings = [TargetSpecificSpelling<TargetAvr, [Spelling<"hot", "GCC">]>];
  let Subjects = SubjectList<[Function]>;
  let Documentation = [HotDocs];
  let OnLambdas = 1;
  let ASTNode = 0;
}
def Cold : Attr {
  let Spellings = [Spelling<"cold", "Declspec">, Spelling<"very cold", "Pragma", "acme">];
  let Subjects = SubjectList<[CXXMethod, GlobalVar], ErrorDiag, "cold things">;
  let LangOpts = [CUDA, COnly, NewRuntime];
  let AdditionalMembers = [{ int heat() const; }];
  let IsExported = 0;
  let PragmaAttributeSupport = 0;
}
def : MutualExclusions<[Hot, Cold]>;

let Spellings = [Spelling<"interrupt", "GNU">] in {
  def ArmInterrupt : InheritableAttr {
    let Target = TargetSpec<["arm", "thumb"]>;
    let Args = [EnumArgument<"Kind", 1, ["IRQ", "FIQ", "IRQ"], ["I", "F", "I"]>, DefaultIntArgument<"Priority", 7>];
  }
  def AvrInterrupt : InheritableAttr { let Target = TargetAvr; }
  def OtherInterrupt : InheritableAttr;
}

def Type : Attr {
  let Spellings = [Spelling<"type", "CXX11", "acme">, Spelling<"type", "Telepathy">];
  let Args = [UnsignedArgument<"Self", 1>, OddArgument<"Odd">, VariadicExprArgument<"Rest">, OddArgument<"Late">];
  let Ignored = 1;
}

// The subjects that each class implies.
def Space : TypeAttr { let Spellings = [Spelling<"space", "GNU">, Keyword<"__space", 1>]; }
def Lanes : TypeAttr { let Spellings = [Spelling<"lanes", "CXX11", "acme">]; }
def Streaming : TypeAttr {
  let Spellings = [RegularKeyword<"__streaming">];
  let Subjects = SubjectList<[Never], ErrorDiag>;
  let Target = TargetSpec<["arm"]>;
}
def Rare : StmtAttr { let Spellings = [Spelling<"rare", "GNU">]; }
def Unroll : StmtAttr {
  let Spellings = [Spelling<"unroll", "GNU">];
  let Subjects = SubjectList<[ForStmt], ErrorDiag>;
  let Args = [VariadicEnumArgument<"Ways", ["fully", "twice"]>];
}
def Quiet : DeclOrStmtAttr { let Spellings = [Spelling<"quiet", "GNU">]; }
def Tagged : DeclOrTypeAttr { let Spellings = [Spelling<"tagged", "GNU">]; let Args = [StringArgument<"Tag">]; }
def FarCall : DeclOrTypeAttr { let Spellings = [Spelling<"far_call", "GNU">]; }
def Registers : TypeAttr {
  let Spellings = [Spelling<"registers", "GNU">];
  let Args = [ParamIdxArgument<"Last">];
  let Documentation = [RegistersDocs];
}

// A parameter passes on only the first.
let Subjects = SubjectList<[ParmVar]> in {
  def Consumed : InheritableParamAttr { let Spellings = [Spelling<"consumed", "GNU">]; }
  def Borrowed : InheritableAttr { let Spellings = [Spelling<"borrowed", "GNU">]; }
}

def Guarded : InheritableAttr {
  let Spellings = [Spelling<"guarded", "GNU">];
  let Subjects = SubjectList<[Automatic, Small, Either]>;
  let LateParsed = LateAttrParseStandard;
  let TemplateDependent = 1;
  let InheritEvenIfAlreadyPresent = 1;
  let Clone = 0;
}
def Available : InheritableAttr {
  let Spellings = [Spelling<"available", "GNU">];
  let Subjects = SubjectList<[Named]>;
  let Args = [IdentifierArgument<"platform">, VersionArgument<"since">, BoolArgument<"strict">, StringArgument<"note">];
  let HasCustomParsing = 1;
}
def Bank : DeviceAttr {
  let Spellings = [Vendor<"bank">];
  let Subjects = SubjectList<[Var]>;
  let Args = [ShortStringArgument<"Name">];
}
def : Implication<Bank, [Hot]>;
