//! The physical registers that a function has just named. Allocated code names the same few again and again.

use mir_syntax::Span;
use mir_target::PhysReg;

const SLOT_BITS: u32 = 6;

/// Each slot has a name of fewer than eight bytes as a number.
pub(super) struct RecentRegisters([Option<(u64, PhysReg)>; 1 << SLOT_BITS]);

impl RecentRegisters {
    pub fn new() -> Self {
        Self([None; _])
    }

    #[inline]
    pub fn find(
        &mut self,
        text: &str,
        name: Span,
        look_up: impl Fn(&str) -> Option<PhysReg>,
    ) -> Option<PhysReg> {
        let Some(&word) = text.as_bytes()[name.start as usize..].first_chunk().filter(|_| name.len() < 8)
        else {
            return look_up(&text[name]);
        };
        let key = u64::from_le_bytes(word) & ((1 << (8 * name.len())) - 1);
        let slot = &mut self.0[(key.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - SLOT_BITS)) as usize];
        match *slot {
            Some((known, register)) if known == key => Some(register),
            _ => look_up(&text[name]).inspect(|&register| *slot = Some((key, register))),
        }
    }
}
