//! A graph in Graphviz's language.

use std::iter;

use super::Graph;

const NEVER_RUNS: &str = ", style=dashed, color=gray60, fontcolor=gray60";

impl Graph {
    pub fn dot(&self) -> String {
        let style = |may_run| if may_run { "" } else { NEVER_RUNS };
        let title: Vec<_> = iter::once(&self.function).chain(&self.notes).map(|line| escape(line)).collect();
        let mut out = format!("digraph \"{}\" {{\n", title[0]);
        out += &format!("  label=\"{}\";\n  labelloc=t;\n", title.join("\\n"));
        out += "  node [shape=box, fontname=monospace];\n";
        for (position, block) in self.blocks.iter().enumerate() {
            let lines = iter::once(&block.label).chain(&block.lines);
            let label: String = lines.map(|line| escape(line) + "\\l").collect();
            out += &format!("  {position} [label=\"{label}\"{}];\n", style(block.may_run));
        }
        for edge in &self.edges {
            out += &format!(
                "  {} -> {} [label=\"{}\"{}];\n",
                edge.from,
                edge.to,
                edge.label,
                style(edge.may_run)
            );
        }
        out + "}\n"
    }
}

/// Graphviz reads backslash escapes and HTML entities in a quoted label.
fn escape(text: &str) -> String {
    text.replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;").replace(char::is_control, " ")
}
