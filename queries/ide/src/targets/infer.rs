//! Guesses the architecture from a sample of opcodes and registers.

use std::collections::BTreeSet;

use mir_syntax::body::{self, Body, OperandKind};
use mir_syntax::dump::{Listing, is_dump};
use mir_syntax::{Span, yaml};
use mir_target::Release;

/// How many bytes of code are read.
const SAMPLE: usize = 64 << 10;

/// For a back end of two widths, whose wider one is the default: the narrow architecture, its word load
/// and store, and opcodes that only the wide one has.
const NARROW: [(&str, [&str; 2], &[&str]); 2] = [
    (
        "riscv32",
        ["LW", "SW"],
        &["LD", "SD", "LWU", "ADDIW", "ADDW", "SUBW", "MULW", "SLLIW", "SRLIW", "SRAIW"],
    ),
    ("loongarch32", ["LD_W", "ST_W"], &["LD_D", "ST_D", "ADDI_D", "ADD_D", "SLLI_D"]),
];

/// `functions` are function documents or sections of a dump.
pub(super) fn arch<'a>(functions: impl Iterator<Item = &'a str>, release: Release) -> Option<&'static str> {
    let (mut opcodes, mut registers) = (BTreeSet::new(), BTreeSet::new());
    let mut wanted = SAMPLE;
    for text in functions {
        let (body, length) = sample(text, wanted);
        opcodes.extend(body.instructions.iter().filter(|it| !it.broken).map(|it| &text[it.opcode]));
        registers.extend(body.operands.iter().filter_map(|operand| match operand.kind {
            OperandKind::Register(register) => text[register.name].strip_prefix('$'),
            _ => None,
        }));
        if length >= wanted {
            break;
        }
        wanted -= length;
    }
    let backend = release.infer_backend(&Vec::from_iter(opcodes.clone()), &Vec::from_iter(registers))?;
    let is_seen = |name: &&str| opcodes.contains(name);
    let is_narrow = |arch: &&str| {
        NARROW.iter().any(|(narrow, words, wide)| {
            narrow == arch && words.iter().all(is_seen) && !wide.iter().any(is_seen)
        })
    };
    backend.archs().find(is_narrow).or_else(|| backend.archs().next())
}

/// About the first `wanted` bytes of a function's body, and the length of all of it.
fn sample(text: &str, wanted: usize) -> (Body, usize) {
    if is_dump(text) {
        return (Listing::parse(&text[..text.floor_char_boundary(wanted)], &mut Vec::new()).body, text.len());
    }
    let whole = yaml::Fields::parse(text).0.body().unwrap_or_default().range();
    let span = Span::new(whole.start, text.floor_char_boundary(whole.end.min(whole.start + wanted)));
    (body::parse(text, span, &mut Vec::new()), whole.len())
}
