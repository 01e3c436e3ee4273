use expect_test::expect;

use super::{LocalKind, Module, Name};

const MODULE: &str = r#"--- |
  target triple = "amdgcn"
  %pair = type { i32, ptr addrspace(5) }
  @table = addrspace(3) global [2 x ptr addrspace(1)] zeroinitializer, align 16
  @"a\20b" = external global i8
  @0 = constant [2 x i8] c"};"
  declare !dbg !1 i32 @g(i32) minsize
  define { i32, i32 } @f(i32, ptr %p, %pair) #0 align 64 "target-cpu"="gfx900" personality ptr @g {
    %slot = alloca i32 ; }
    call void asm "}", ""()
    call i32 @g(i32 add (i32 1, i32 2))
    atomicrmw add ptr getelementptr inbounds (i8, ptr @0, i64 1), i32 1 monotonic
    br label %"the end"
    %9 = load i32, ptr %p ret void
  "the end":
    unreachable
  }
  attributes #0 = { optnone memory(argmem: read) "target-features"="+a,-b" }
  !named = !{!0}
  !0 = !{i32 0, i32 10}
  !1 = distinct !DILocalVariable(name: "x, y", scope: !0)
...
"#;

#[test]
fn indexes_globals_and_attributes() {
    let (module, errors) = Module::parse(MODULE);
    assert_eq!(errors, []);
    assert_eq!(module.triple(), Some("amdgcn"));
    let globals = module.globals().map(|global| {
        let (name, kind) = (global.name(), global.kind());
        format!(
            "{name} {kind:?} {} {:?} {}\n",
            global.is_definition(),
            global.alignment(),
            global.address_space()
        )
    });
    expect![[r#"
        table Variable true Some(16) 3
        a b Variable false None 0
        0 Variable true None 0
        g Function false None 0
        f Function true Some(64) 0
    "#]]
    .assert_eq(&globals.collect::<String>());
    assert!(module.global(Name::Numbered(0)).is_some() && module.function("table").is_none());
    let f = module.function("f").unwrap();
    assert_eq!(f.attribute("target-cpu"), Some("gfx900"));
    assert_eq!(f.attribute("target-features"), Some("+a,-b"));
    assert!(f.has_attribute("optnone") && !f.has_attribute("minsize"));
    assert!(module.function("g").unwrap().has_attribute("minsize"));
}

#[test]
fn numbers_what_has_no_name() {
    let (module, _) = Module::parse(MODULE);
    let f = module.function("f").unwrap();
    let unnamed = (0..).map_while(|number| f.local(Name::Numbered(number)));
    let lines =
        unnamed.map(|local| format!("{:?} {} {}\n", local.kind, &MODULE[local.span], local.never_pointer));
    expect![[r#"
        Argument i32 true
        Argument %pair false
        Block %slot true
        Instruction call false
        Instruction atomicrmw false
        Block %9 true
        Instruction %9 true
    "#]]
    .assert_eq(&lines.collect::<String>());
    assert_eq!(f.local(Name::Named("slot")).unwrap().kind, LocalKind::Alloca);
    assert_eq!(f.local(Name::Named("the end")).unwrap().kind, LocalKind::Block);
}

#[test]
fn reads_metadata() {
    let (module, _) = Module::parse(MODULE);
    assert_eq!(module.metadata(0).unwrap().operands().collect::<Vec<_>>(), ["i32 0", "i32 10"]);
    let variable = module.metadata(1).unwrap();
    assert_eq!((variable.kind, variable.field("scope")), ("DILocalVariable", Some("!0")));
}

#[test]
fn reports_certain_errors_and_goes_on() {
    let text = "--- |\n  defin void @a() {}\n  @b = global i8 0\n  @b = global i8 0\n  define void @c() {\n    \
                %x = add i8 1, 1\n  declare void @d()\n";
    let (module, errors) = Module::parse(text);
    expect![[r#"
        no IR declaration starts with `defin`; did you mean `define`?
        `@b` is declared twice
        this `{` is never closed
    "#]]
    .assert_eq(&errors.iter().map(|found| found.message.clone() + "\n").collect::<String>());
    assert!(module.function("c").is_some() && module.function("d").is_some());
}
