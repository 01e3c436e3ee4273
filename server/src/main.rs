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
mod walk;

/// It asks for huge pages, which spare `check` a fifth of its time on a large file.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    cli::run()
}
