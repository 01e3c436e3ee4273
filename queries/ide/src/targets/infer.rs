//! Guesses the architecture from a sample of opcodes and registers.

use std::collections::BTreeSet;

use mir_syntax::body::{self, Body, OperandKind};
use mir_syntax::dump::{Listing, is_dump};
use mir_syntax::{Span, yaml};
use mir_target::Release;

/// How many bytes of code are read.
const SAMPLE: usize = 64 << 10;

/// The narrow architecture of a back end whose wide one is the default.
struct Narrow {
    arch: &'static str,
    /// Each group of opcodes speaks for it, if all of the group are seen.
    signs: &'static [&'static [&'static str]],
    /// Opcodes that only the wide one has.
    wide: &'static [&'static str],
}

const NARROW: [Narrow; 3] = [
    Narrow {
        arch: "riscv32",
        signs: &[&["LW", "SW"]],
        wide: &["LD", "SD", "LWU", "ADDIW", "ADDW", "SUBW", "MULW", "SLLIW", "SRLIW", "SRAIW"],
    },
    Narrow {
        arch: "loongarch32",
        signs: &[&["LD_W", "ST_W"]],
        wide: &["LD_D", "ST_D", "ADDI_D", "ADD_D", "SLLI_D"],
    },
    Narrow {
        arch: "i386",
        signs: &[
            &["ADJCALLSTACKDOWN32"],
            &["CALLpcrel32"],
            &["JMP32r"],
            &["MOVPC32r"],
            &["PUSH32r"],
            &["RET32"],
        ],
        wide: &["ADJCALLSTACKDOWN64", "MOV64rm", "MOV64rr", "RET64"],
    },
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
        NARROW.iter().any(|Narrow { arch: narrow, signs, wide }| {
            narrow == arch && signs.iter().any(|group| group.iter().all(is_seen)) && !wide.iter().any(is_seen)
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
