//! The `mir-lsp` binary: the language server and the command line.
//!
//! Only this crate knows LSP, async, files, terminals and other programs. What is said about MIR
//! comes from `mir_ide`.

mod cli;
mod config;
mod diff;
mod import;
mod lsp;
mod releases;
mod tools;

/// The system's allocator takes a tenth of the time of `check`. Huge pages are off: they double the memory.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    cli::run()
}
