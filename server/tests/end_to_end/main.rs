//! The built binary, as editors and scripts use it.

mod check;
mod client;
mod command;
mod damage;
mod dump;
mod editing;
mod facts;
mod fix;
mod graph;
mod limits;
mod protocol;
mod quick_fixes;
mod releases;
mod reliability;
mod rewrites;
mod settings;
mod status;
#[cfg(unix)]
mod tools;
