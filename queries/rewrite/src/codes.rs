//! What the passes report.

mir_syntax::codes! {
    /// A pass would rewrite this code. It is reported only for a pass that a RUN line, `--pass` or the
    /// `passes` setting names.
    REWRITE = Hint "rewrite";
    /// This code is close to one of a pass's patterns, but the pass leaves it alone. The message says why.
    NEAR_MISS = Hint "near-miss";
    /// LLVM's pass would rewrite this code into something that computes another result or that the verifier
    /// refuses. No rewrite is offered, and a test that expects one records a miscompile.
    UNSAFE_REWRITE = Warning "unsafe-rewrite";
}
