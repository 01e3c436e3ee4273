//! The findings of the reader.

crate::codes! {
    /// A comment in a function's body starts with `#`. The body is not YAML: its comments start with `;`.
    HASH_COMMENT = Error "hash-comment";
    /// The text of an instruction, a block label or a block's lists is not well formed.
    SYNTAX = Error "syntax";
    /// The text is written for another release of LLVM. Choose the release with `--llvm` or the `llvm` setting,
    /// or carry the file forward with `mir-lsp fix --pass upgrade`.
    OTHER_RELEASE = Error "other-release";
    /// The YAML around the instructions is not well formed.
    YAML = Error "yaml";
    /// A field has a name that llc does not know in this place. The keys of `machineFunctionInfo` depend on
    /// the back end, and some keys on the LLVM release.
    UNKNOWN_KEY = Error "unknown-key";
    /// A field is given twice.
    DUPLICATE_KEY = Error "duplicate-key";
    /// A required field is left out.
    MISSING_KEY = Error "missing-key";
    /// A field's value is of the wrong kind, or out of its range.
    INVALID_VALUE = Error "invalid-value";
    /// The embedded LLVM IR is not well formed. Only its outline is checked: declarations, names and brackets.
    INVALID_IR = Error "invalid-ir";
    /// The file is not LLVM Machine IR. rustc also names its files `.mir`; `exclude` in `mir-lsp.toml` skips them.
    NOT_MIR = Error "not-mir";
}
