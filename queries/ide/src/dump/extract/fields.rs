//! The fields of the function: its properties, frame, constants and jump tables.

use mir_machine::{Function, Properties};
use mir_syntax::body::ReferenceKind;
use mir_syntax::dump::{Constant, FrameObject, Listing};
use mir_syntax::releases::Rule;
use mir_syntax::schema::STACK_IDS;
use mir_target::{Family, InstrFlags};
use rustc_hash::FxHashSet;

use super::{Notes, amdgpu};

/// What a dump calls each field that is true.
const FLAGS: [(&str, &str); 7] = [
    ("Legalized", "legalized"),
    ("RegBankSelected", "regBankSelected"),
    ("Selected", "selected"),
    ("FailedISel", "failedISel"),
    ("TracksLiveness", "tracksRegLiveness"),
    ("FailsVerification", "failsVerification"),
    ("TracksDebugUserValues", "tracksDebugUserValues"),
];

pub(super) fn write(function: &Function, listing: &Listing, notes: &mut Notes) -> String {
    let text = &*function.text;
    let mut fields = format!("name: {}\n", quoted(&function.name));
    for (_, key) in FLAGS.iter().filter(|(property, _)| listing.has_property(property)) {
        fields += &format!("{key}: true\n");
    }
    // llc would work these out from the body, and may find them true where the pipeline did not.
    for (key, property) in
        [("noPhis", Properties::NO_PHIS), ("isSSA", Properties::SSA), ("noVRegs", Properties::NO_VREGS)]
    {
        if !function.has(property) && function.follows(Rule::PropertyFields) {
            fields += &format!("{key}: false\n");
        }
    }
    fields += &list(
        "liveins",
        listing.live_ins.iter().map(|&(physical, receiver)| {
            // A register that the body no longer names has lost its class.
            let is_named = |name: &&str| function.operands().any(|it| it.is_register() && it.name() == *name);
            let receiver = receiver
                .map(|span| &text[span])
                .filter(is_named)
                .map(|name| format!(", virtual-reg: '{name}'"));
            format!("reg: '{}'{}", &text[physical], receiver.unwrap_or_default())
        }),
    );
    fields += &frame(function, listing, notes);
    fields += &list(
        "constants",
        listing.constants.iter().enumerate().map(|(id, constant)| {
            let value = quoted(&typed_constant(&text[constant.value], constant, notes));
            format!("id: {id}, value: {value}, alignment: {}", constant.alignment.unwrap_or(0))
        }),
    );
    if function.subtarget.family() == Family::Amdgpu {
        fields += &amdgpu::function_info(function, notes);
    }
    if !listing.jump_tables.is_empty() {
        notes.insert("the kind of the jump tables is a guess".into());
        fields += "jumpTable:\n  kind: block-address\n  entries:\n";
        for (id, blocks) in function.tables.jump_targets.iter().enumerate() {
            let blocks = blocks.iter().map(|&block| format!("'%{}'", function.block(block).name()));
            fields +=
                &format!("    - {{ id: {id}, blocks: [ {} ] }}\n", blocks.collect::<Vec<_>>().join(", "));
        }
    }
    fields
}

fn frame(function: &Function, listing: &Listing, notes: &mut Notes) -> String {
    let setup = function.subtarget.call_frame_setup();
    let is_call = |it: mir_machine::Instruction| it.is(InstrFlags::CALL) && !it.is(InstrFlags::RETURN);
    let has_calls = function.instructions().any(is_call);
    let mut fields = String::new();
    if has_calls || function.instructions().any(|it| setup.is_some() && it.opcode() == setup) {
        fields += &format!("frameInfo:\n  adjustsStack: true\n  hasCalls: {has_calls}\n");
    }
    if !listing.frame.is_empty() {
        notes.insert(
            "the frame's size, and which objects are spill slots or hold saved registers, are not in a dump"
                .into(),
        );
    }
    let references = function.body.references.iter();
    let named: FxHashSet<_> = references.map(|reference| (reference.kind, reference.number)).collect();
    for (key, kind) in [("fixedStack", ReferenceKind::FixedStack), ("stack", ReferenceKind::Stack)] {
        let objects =
            listing.frame.iter().filter(|object| object.is_fixed == (kind == ReferenceKind::FixedStack));
        let objects = objects.filter(|object| !object.is_dead || named.contains(&(kind, Some(object.id))));
        fields += &list(key, objects.map(|object| frame_object(function, object)));
    }
    fields
}

fn frame_object(function: &Function, object: &FrameObject) -> String {
    let mut parts = vec![format!("id: {}", object.id)];
    parts.push(match object.size {
        Some(size) => format!("size: {size}"),
        None if object.is_dead || object.is_fixed => "size: 1".into(),
        None => "type: variable-sized".into(),
    });
    let offset = object.location.map(|location| location.saturating_sub(return_address_size(function)));
    parts.extend(offset.filter(|&offset| offset != 0).map(|offset| format!("offset: {offset}")));
    parts.extend(object.alignment.map(|alignment| format!("alignment: {alignment}")));
    let stack = STACK_IDS.get(usize::from(object.stack)).or(STACK_IDS.last()).filter(|_| object.stack > 0);
    parts.extend(stack.map(|stack| format!("stack-id: {stack}")));
    parts.join(", ")
}

/// Where a call pushes it, a dump's locations count from below it and the offsets of a file from above.
fn return_address_size(function: &Function) -> i64 {
    match function.subtarget.family() {
        Family::X86 if function.subtarget.has_feature("64bit-mode") => 8,
        Family::X86 | Family::M68k => 4,
        Family::Avr | Family::Msp430 => 2,
        _ => 0,
    }
}

/// A dump leaves out a constant's type. A vector shows it in its elements; else the alignment has to tell.
fn typed_constant(value: &str, constant: &Constant, notes: &mut Notes) -> String {
    let first_word = |text: &'_ str| text.split(' ').next().unwrap_or_default().to_owned();
    let is_flat = |elements: &&str| !elements.contains(['(', '<', '[', '{']);
    if let Some(elements) = value.strip_prefix(['<', '[']).filter(is_flat) {
        let (open, close) = (&value[..1], if value.starts_with('<') { '>' } else { ']' });
        return format!("{open}{} x {}{close} {value}", elements.split(',').count(), first_word(elements));
    }
    notes.insert("the types of constants are guessed from their alignment".into());
    let bits = constant.alignment.unwrap_or(8).saturating_mul(8);
    let ty = if let Some(element) = value.strip_prefix("splat (").map(first_word) {
        let named =
            [("half", 16), ("bfloat", 16), ("float", 32)].into_iter().find(|(name, _)| *name == element);
        let width =
            named.map_or_else(|| element.trim_start_matches('i').parse().unwrap_or(64), |(_, width)| width);
        format!("<{} x {element}>", (bits / width.max(1)).max(1))
    } else if value.parse::<i128>().is_ok() || matches!(value, "zeroinitializer" | "undef" | "poison") {
        format!("i{bits}")
    } else if value.starts_with("0x") || value.parse::<f64>().is_ok() {
        let lettered =
            [("0xH", "half"), ("0xR", "bfloat"), ("0xK", "x86_fp80"), ("0xL", "fp128"), ("0xM", "ppc_fp128")];
        let plain = if bits == 32 { "float" } else { "double" };
        lettered.iter().find(|(prefix, _)| value.starts_with(prefix)).map_or(plain, |(_, ty)| ty).into()
    } else {
        notes.insert(format!("the constant `{value}` cannot be written in a file, and is now zero"));
        return format!("i{bits} 0");
    };
    format!("{ty} {value}")
}

fn list(key: &str, items: impl Iterator<Item = String>) -> String {
    let items: String = items.map(|item| format!("  - {{ {item} }}\n")).collect();
    if items.is_empty() { items } else { format!("{key}:\n{items}") }
}

fn quoted(text: &str) -> String {
    let is_plain = !text.is_empty()
        && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.'));
    if is_plain { text.to_owned() } else { format!("'{}'", text.replace('\'', "''")) }
}
