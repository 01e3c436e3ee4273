//! What completion knows of AMDGPU.

use mir_target::{InstrDesc, InstrFlags};

/// Most opcodes are one generation's encoding of a pseudo, and only the pseudo belongs in MIR.
pub(super) fn is_encoding(desc: InstrDesc) -> bool {
    !desc.is(InstrFlags::PSEUDO) && desc.standard().is_none()
}
