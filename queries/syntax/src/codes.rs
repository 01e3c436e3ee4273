//! The findings of the reader.

crate::codes! {
    /// A comment in a function's body starts with `#`. The body is not YAML: its comments start with `;`.
    HASH_COMMENT = Error "hash-comment";
    /// The text of an instruction, a block label or a block's lists is not well formed.
    SYNTAX = Error "syntax";
}
