//! AMDGPU.

use mir_machine::Function;

use super::{Backend, PLAIN, Table};
use crate::domain::Denormals;

static TABLE: Table = Table::new(include_str!("../tables/amdgpu.sem"), &[]);

pub(super) static BACKEND: Backend = Backend {
    table: &TABLE,
    thread_registers: &["vgpr", "vreg", "agpr", "areg", "av_"],
    steady_registers: &["exec", "exec_lo"],
    denormals,
    ..PLAIN
};

/// The function's `mode` may flush where its attributes do not.
fn denormals(function: &Function, written: [Denormals; 2]) -> [Denormals; 2] {
    let mode = function.root().get("machineFunctionInfo").and_then(|info| info.get("mode"));
    let flushes = |key: &str| mode.and_then(|mode| mode.get(key)?.as_bool()) == Some(false);
    [(written[0], "fp32"), (written[1], "fp64-fp16")].map(|(written, format)| {
        let flushed = ["input", "output"].iter().any(|side| flushes(&format!("{format}-{side}-denormals")));
        if flushed && written == Denormals::Kept { Denormals::PreserveSign } else { written }
    })
}
