//! The address space of a pointer, from the text that defines it.

use super::lexer::{Lexer, Token};
use crate::Span;

/// Of the pointer whose type is the first in `text` outside brackets, as in a parameter or a constant.
pub fn typed_address_space(text: &str) -> u32 {
    first_pointer(Lexer::new(text, Span::new(0, text.len())))
}

/// Of the result of an instruction, which is given without the result's name. `None` if it does not show.
pub fn result_address_space(instruction: &str) -> Option<u32> {
    let mut lexer = Lexer::new(instruction, Span::new(0, instruction.len()));
    let skip_past = |lexer: &mut Lexer, marker: &str| {
        while lexer.token != Token::End && &instruction[lexer.skip_tree()] != marker {}
    };
    match lexer.word() {
        "getelementptr" | "select" | "va_arg" | "atomicrmw" => skip_past(&mut lexer, ","),
        "addrspacecast" | "inttoptr" | "bitcast" => skip_past(&mut lexer, "to"),
        "alloca" => {
            while lexer.token != Token::End && lexer.word() != "addrspace" {
                skip_past(&mut lexer, ",");
            }
            return Some(written_space(&mut lexer));
        }
        "extractelement" => {
            lexer.advance();
            lexer.advance();
        }
        "extractvalue" if instruction.contains("addrspace") => return None,
        _ => {}
    }
    Some(first_pointer(lexer))
}

/// Looks no further than the next comma. A typed pointer such as `i8 addrspace(1)*` has its space before its last star.
fn first_pointer(mut lexer: Lexer) -> u32 {
    let (mut written, mut typed) = (0, 0);
    while lexer.token != Token::End && !lexer.at(b',') && !lexer.at(b')') {
        match lexer.written() {
            "addrspace" => written = written_space(&mut lexer),
            "ptr" => {
                lexer.advance();
                return written_space(&mut lexer);
            }
            token => {
                if token == "*" {
                    typed = std::mem::take(&mut written);
                }
                lexer.skip_tree();
            }
        }
    }
    typed
}

/// Takes an `addrspace(1)` if there is one.
fn written_space(lexer: &mut Lexer) -> u32 {
    if lexer.word() != "addrspace" {
        return 0;
    }
    lexer.advance();
    lexer.text[lexer.skip_tree()].trim_matches(['(', ')', ' ']).parse().unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_result_is_told_from_the_operands() {
        for (instruction, expected) in [
            ("load ptr, ptr addrspace(1) %p", Some(0)),
            ("load volatile ptr addrspace(3), ptr %p", Some(3)),
            ("getelementptr { i32, ptr }, ptr addrspace(1) %p, i32 1", Some(1)),
            ("getelementptr inbounds { i32, ptr addrspace(3) }, ptr %p, i32 1", Some(0)),
            ("atomicrmw xchg ptr addrspace(1) %p, ptr null monotonic", Some(0)),
            ("va_arg ptr %list, ptr addrspace(1)", Some(1)),
            ("select i1 %c, ptr addrspace(4) %p, ptr addrspace(4) %q", Some(4)),
            ("bitcast ptr addrspace(1) %p to i32 addrspace(1)*", Some(1)),
            ("addrspacecast ptr addrspace(5) %p to ptr", Some(0)),
            ("alloca ptr addrspace(1), align 8, addrspace(5)", Some(5)),
            ("alloca ptr addrspace(1), align 8", Some(0)),
            ("tail call align 4 addrspace(1) ptr addrspace(4) @g(ptr %p)", Some(4)),
            ("extractelement <2 x ptr addrspace(3)> %v, i32 0", Some(3)),
            ("extractvalue { ptr addrspace(3), ptr } %s, 1", None),
        ] {
            assert_eq!(result_address_space(instruction), expected, "{instruction}");
        }
        assert_eq!(typed_address_space("ptr addrspace(4) byref({ ptr addrspace(1), i32 }) "), 4);
        assert_eq!(typed_address_space("i8 addrspace(3)** "), 0);
    }
}
