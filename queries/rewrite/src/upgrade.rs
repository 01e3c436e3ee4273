//! Carries a function over the mechanical differences between LLVM's releases.
//!
//! Each step mends one finding, and only one that a change in LLVM explains: what was never right stays as it is.

use mir_machine::{Function, Instruction, Operand};
use mir_syntax::body::OperandKind;
use mir_syntax::releases::{self, Form};
use mir_syntax::yaml::Node;
use mir_syntax::{Diagnostic, Fix, Span, TextEdit};
use mir_target::{Basis, ClassFlags, InstrDesc, PhysReg, Release, Standard, Subtarget};

type Step = fn(&Function, &Diagnostic) -> Option<Fix>;

/// The steps that bring a fix of their own, by the code of the finding.
const NEW_FIXES: &[(&str, Step)] = &[
    ("unknown-key", renamed_key),
    ("invalid-value", list_of_points),
    ("other-release", short_subreg_to_reg),
    ("unknown-name", intrinsic_out_of_experiment),
];

/// The steps whose findings offer such a fix anyway. They open the older packs to tell a change from a slip.
const KNOWN_FIXES: &[(&str, Step)] = &[
    ("missing-implicit-operand", new_implicit_operands),
    ("operand-class", narrower_class),
    ("asm-flag-comment", renumbered_class),
];

/// The fix for `finding`, if a change in LLVM explains it.
pub fn fix(function: &Function, finding: &Diagnostic) -> Option<Fix> {
    first_fix(NEW_FIXES, function, finding).or_else(|| first_fix(KNOWN_FIXES, function, finding))
}

/// Makes the upgrade the quick fix of `finding`.
pub fn offer(function: &Function, finding: &mut Diagnostic) {
    if let Some(fix) = first_fix(NEW_FIXES, function, finding) {
        finding.fixes = vec![fix];
    }
}

fn first_fix(steps: &[(&str, Step)], function: &Function, finding: &Diagnostic) -> Option<Fix> {
    steps.iter().find(|(code, _)| *code == finding.code.name).and_then(|(_, step)| step(function, finding))
}

fn renamed_key(function: &Function, finding: &Diagnostic) -> Option<Fix> {
    let name = releases::renamed_key(&function.text[finding.span], function.context.release.major())?;
    let root = function.root();
    let holds_old = |map: &Node| map.entries().any(|entry| entry.key_span() == finding.span);
    let map = [Some(root), root.get("machineFunctionInfo")].into_iter().flatten().find(holds_old)?;
    map.get(name).is_none().then(|| replacement(finding.span, name))
}

fn list_of_points(function: &Function, finding: &Diagnostic) -> Option<Fix> {
    let frame = function.root().get("frameInfo")?;
    let mut points = ["savePoint", "restorePoint"].into_iter().filter_map(|key| frame.get(key));
    let point = points.find(|point| point.is_scalar() && point.span() == finding.span)?;
    match &*point.as_str() {
        "" => Some(replacement(point.span(), "[]")),
        block if block.starts_with("%bb.") => {
            Some(replacement(point.span(), &format!("[{{ point: {} }}]", &function.text[point.span()])))
        }
        _ => None,
    }
}

/// The form is reported once, so its fix covers the whole function.
fn short_subreg_to_reg(function: &Function, finding: &Diagnostic) -> Option<Fix> {
    function.body.forms.contains(&(Form::LongSubregToReg, finding.span)).then_some(())?;
    let edits = function
        .instructions()
        .filter(|it| it.standard() == Some(Standard::SUBREG_TO_REG))
        .filter_map(|it| {
            let (unused, source) =
                (it.operand(1).filter(|unused| unused.is_immediate())?.span(), it.operand(2)?.span());
            (!unused.is_empty()).then(|| TextEdit::delete(Span { end: source.start, ..unused }))
        });
    Some(Fix {
        title: "Remove the immediate from each SUBREG_TO_REG".into(),
        edits: edits.collect(),
        certain: true,
    })
}

fn intrinsic_out_of_experiment(function: &Function, finding: &Diagnostic) -> Option<Fix> {
    let written = function.text[finding.span].strip_prefix('@')?;
    let name = format!("llvm.{}", written.strip_prefix("llvm.experimental.")?);
    function.context.release.intrinsic(&name)?;
    earlier_releases(function)
        .any(|old| old.intrinsic(written).is_some())
        .then(|| replacement(finding.span, &format!("@{name}")))
}

fn new_implicit_operands(function: &Function, finding: &Diagnostic) -> Option<Fix> {
    let instruction = function.instruction_at(finding.span.start)?;
    let was_complete = earlier_descs(instruction).any(|(old, desc)| {
        let has = |&register: &PhysReg, is_def: bool| {
            let name = old.register_name(register);
            instruction
                .operands()
                .any(|it| it.is_def() == is_def && it.name().strip_prefix('$') == Some(name))
        };
        desc.implicit_defs().iter().all(|def| has(def, true))
            && desc.implicit_uses().iter().all(|used| has(used, false))
    });
    finding.fixes.first().filter(|_| was_complete).cloned()
}

/// An operand has become pickier. A subclass serves every other mention of the register as well as its class did.
fn narrower_class(function: &Function, finding: &Diagnostic) -> Option<Fix> {
    let operand =
        function.operand_at(finding.span.start).filter(|operand| operand.subregister().is_none())?;
    let (subtarget, register, class) = (function.subtarget, operand.virtual_register()?, operand.class()?);
    let narrower = subtarget.common_subclass(class, operand.info()?.class()?)?;
    let name = subtarget.class_name(narrower);
    if !subtarget.class_flags(narrower).contains(ClassFlags::ALLOCATABLE)
        || !used_to_fit(operand, subtarget.class_name(class))
    {
        return None;
    }
    let written = function.mentions(register).filter_map(|mention| match mention.kind() {
        OperandKind::Register(register) => Some(register.class).filter(|class| !class.is_empty()),
        _ => None,
    });
    let mut spans: Vec<_> = written.chain([function.virtuals[register].constraint_span]).collect();
    spans.sort();
    spans.dedup();
    let edits = spans.into_iter().map(|span| TextEdit::replace(span, name)).collect();
    Some(Fix { title: format!("Make `{}` a `{name}`", operand.name()), edits, certain: true })
}

fn used_to_fit(operand: Operand, class: &str) -> bool {
    earlier_descs(operand.instruction()).any(|(old, desc)| {
        let wanted = desc.operand(operand.position()).and_then(|info| info.class());
        wanted.zip(old.class(class)).is_some_and(|(wanted, class)| old.has_subclass_eq(wanted, class))
    })
}

/// The flags of inline assembly hold a class's number, which moves with each release; the comment has its name.
fn renumbered_class(function: &Function, finding: &Diagnostic) -> Option<Fix> {
    finding.fixes.first().filter(|_| function.context.release.basis() != Basis::StandIn).cloned()
}

/// The latest first.
fn earlier_releases(function: &Function) -> impl Iterator<Item = Release> {
    let major = function.context.release.major();
    Release::all_built_in().filter(move |earlier| earlier.major() < major)
}

fn earlier_descs(instruction: Instruction) -> impl Iterator<Item = (Subtarget, InstrDesc)> {
    earlier_releases(instruction.function).filter_map(move |release| {
        let old = instruction.function.subtarget_in(release);
        Some((old, old.desc(old.opcode(instruction.name())?)))
    })
}

fn replacement(span: Span, text: &str) -> Fix {
    Fix { title: format!("Change to `{text}`"), edits: vec![TextEdit::replace(span, text)], certain: true }
}
