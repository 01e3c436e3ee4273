//! The findings of the reader.

crate::codes! {
    /// The text of an instruction, a block label or a block's lists is not well formed.
    SYNTAX = Error "syntax";
}
