//! Any text, as a `.mir` file.

#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| mir_fuzz::open_in_editor(text));
