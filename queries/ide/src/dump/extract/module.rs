//! An IR module that declares just what the machine code names.

use std::collections::{BTreeMap, BTreeSet};

use mir_machine::Function;
use mir_syntax::body::{Reference, ReferenceKind};
use mir_syntax::ir::{Global, Name, unescape};

use super::Notes;

/// The attributes without quotes that change what a back end does, and that suit a function with no
/// parameters.
const KEYWORDS: [&str; 7] = ["minsize", "naked", "noinline", "nounwind", "optnone", "optsize", "uwtable"];

pub(super) fn write(function: &Function, notes: &mut Notes) -> String {
    let mut globals = BTreeMap::new();
    for reference in function.body.references.iter().filter(|it| it.kind == ReferenceKind::Global) {
        let name = unescape(&function.text[reference.name]);
        if name != function.name {
            let module = function.context.module.as_ref();
            let known = module.and_then(|module| module.global(Name::new(reference.number, &name)));
            // llc wants unnamed globals in the order of their numbers.
            globals.insert((reference.number, &function.text[reference.span]), known);
        }
    }
    let mut text = String::from("--- |\n");
    for ((_, name), known) in globals {
        text += &format!("  {}\n", declaration(name, known));
    }
    let own = function.ir();
    if own.is_none() {
        notes.insert("the dump has no IR module, so attributes and calling conventions are missing".into());
    }
    let is_kept = |written: &&str| written.starts_with('"') || KEYWORDS.contains(written);
    let attributes: String =
        own.iter().flat_map(|own| own.attributes()).filter(is_kept).map(|it| format!(" {it}")).collect();
    let (convention, name) = (own.map_or_else(String::new, convention), quoted(&function.name));
    text += &format!("  define {convention}void @{name}(){attributes} {{\n    unreachable\n");
    let addressed = function.body.references.iter().filter(|it| it.kind == ReferenceKind::AddressedIrBlock);
    for block in addressed.map(|&it| block_name(function, it)).collect::<BTreeSet<_>>() {
        text += &format!("  {block}:\n    unreachable\n");
    }
    text + "  }\n...\n"
}

/// For a block whose address is taken. It needs a name, since its number would not be the same here.
pub(super) fn block_name(function: &Function, block: Reference) -> String {
    let name = block.number.map_or_else(|| unescape(&function.text[block.name]), |it| it.to_string().into());
    quoted(&format!("taken.{name}"))
}

fn declaration(name: &str, known: Option<Global>) -> String {
    let Some(global) = known else { return format!("{name} = external global i8") };
    let space = Some(global.address_space()).filter(|&space| space > 0);
    let space = space.map(|space| format!(" addrspace({space})")).unwrap_or_default();
    if global.is_function() {
        return format!("declare {}void {name}(){space}", convention(global));
    }
    let alignment = global.alignment().map(|alignment| format!(", align {alignment}")).unwrap_or_default();
    let words =
        global.declaration().split_whitespace().take_while(|word| !matches!(*word, "global" | "constant"));
    let storage: String =
        words.filter(|word| word.starts_with("thread_local")).map(|word| format!(" {word}")).collect();
    format!("{name} = external{storage}{space} global i8{alignment}")
}

/// With a space after it, or empty.
fn convention(function: Global) -> String {
    let mut words = function.declaration().split_whitespace().take_while(|word| !word.starts_with('@'));
    let is_convention =
        |word: &&str| word.ends_with("cc") || word.starts_with("amdgpu_") || word.starts_with("aarch64_");
    words.find(is_convention).filter(|word| word.len() > 2).map(|word| format!("{word} ")).unwrap_or_default()
}

fn quoted(name: &str) -> String {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.');
    if name.bytes().all(is_plain) && !name.starts_with(|first: char| first.is_ascii_digit()) {
        return name.to_owned();
    }
    let spell = |byte| if is_plain(byte) { char::from(byte).to_string() } else { format!("\\{byte:02X}") };
    format!("\"{}\"", name.bytes().map(spell).collect::<String>())
}
