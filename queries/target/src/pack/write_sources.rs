//! Joins TableGen's records to the opcodes of the same names.

use std::collections::HashMap;

use zerocopy::little_endian::U32;

use super::table::Pool;
use super::{Names, Records, SourceRecord, Sources, Table, facts};

pub(super) fn sources(opcodes: &[facts::Instruction], records: &Records) -> Sources {
    let mut texts = vec![String::new()];
    let mut positions = HashMap::new();
    let mut intern = |text: String| {
        *positions.entry(text).or_insert_with_key(|text| {
            texts.push(text.clone());
            U32::new(texts.len() as u32 - 1)
        })
    };
    let mut operand_names = Pool::default();
    let opcodes = Table::new(opcodes.iter().map(|opcode| {
        // The source may have moved on since the build, and then its names would sit on the wrong operands.
        let names =
            Some(records.operand_names(&opcode.name)).filter(|names| names.len() == opcode.operands.len());
        let (file, line) = records.place(&opcode.name).unwrap_or_default();
        SourceRecord {
            operand_names: operand_names.add(names.into_iter().flatten().map(&mut intern)),
            file: intern(file.into()),
            line: line.into(),
        }
    }));
    Sources {
        texts: Names::new(texts.iter().map(String::as_str)),
        opcodes,
        operand_names: operand_names.finish(),
    }
}
