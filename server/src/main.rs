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

/// Much of the time on a large file goes to page faults, and this allocator asks for huge pages.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    cli::run()
}
