//! The generic opcodes that move the elements of vectors. A scalable vector is one element that stands for all.

use mir_syntax::body::{OperandKind, shuffle_mask};

use super::interpreter::Value;
use super::structural::Site;
use crate::domain::{Binary, Comparison};
use crate::graph::Node;

impl Site<'_, '_> {
    pub fn splat(&mut self) -> Option<Node> {
        let count = self.count(0)?;
        let element = self.graph.part(self.source(1)?, 0, self.width(0)? / count)?;
        Some(self.graph.concat(&vec![element; count as usize]))
    }

    pub fn steps(&mut self) -> Option<Node> {
        let Value::Bits(step) = self.semantics.literal(self.graph, self.instruction.operand(1)?) else {
            return None;
        };
        let index = self.graph.unknown(self.graph.width(step));
        self.ty(0)?.is_scalable().then(|| self.graph.binary(Binary::Mul, index, step))
    }

    pub fn extract_element(&mut self) -> Option<Node> {
        let (elements, index) = (self.elements(1)?, self.source(2)?);
        let element = match self.graph.as_constant(index) {
            _ if self.ty(1)?.is_scalable() => self.graph.any_of(&elements)?,
            Some(index) => *elements.get(usize::try_from(index).ok()?)?,
            None => {
                let (&last, others) = elements.split_last()?;
                others
                    .iter()
                    .enumerate()
                    .rfold(last, |later, (place, &element)| self.if_index(index, place, element, later))
            }
        };
        Some(self.graph.any_extend(element, self.width(0)?))
    }

    pub fn insert_element(&mut self) -> Option<Node> {
        let (elements, index) = (self.elements(1)?, self.source(3)?);
        let inserted = self.graph.part(self.source(2)?, 0, self.graph.width(elements[0]))?;
        if self.ty(1)?.is_scalable() {
            return self.graph.any_of(&[elements[0], inserted]);
        }
        let elements: Vec<_> =
            (0..).zip(elements).map(|(place, kept)| self.if_index(index, place, inserted, kept)).collect();
        Some(self.graph.concat(&elements))
    }

    pub fn extract_subvector(&mut self) -> Option<Node> {
        let (elements, first, count) = (self.elements(1)?, self.number(2)? as usize, self.count(0)? as usize);
        if self.ty(1)?.is_scalable() {
            let copies: Vec<_> = (0..count).map(|_| self.graph.any_of(&elements)).collect::<Option<_>>()?;
            return Some(self.graph.concat(&copies));
        }
        Some(self.graph.concat(elements.get(first..first + count)?))
    }

    pub fn insert_subvector(&mut self) -> Option<Node> {
        let (mut elements, inserted, first) =
            (self.elements(1)?, self.elements(2)?, self.number(3)? as usize);
        if self.ty(1)?.is_scalable() || self.ty(2)?.is_scalable() {
            return self.graph.any_of(&[elements, inserted].concat());
        }
        elements.get_mut(first..first + inserted.len())?.copy_from_slice(&inserted);
        Some(self.graph.concat(&elements))
    }

    pub fn shuffle(&mut self) -> Option<Node> {
        let OperandKind::ShuffleMask(mask) = *self.instruction.operand(3)?.kind() else { return None };
        let sources = [self.elements(1)?, self.elements(2)?].concat();
        if self.ty(0)?.is_scalable() || self.ty(1)?.is_scalable() {
            return None;
        }
        let size = self.graph.width(sources[0]);
        let picks = shuffle_mask(&self.semantics.function.text[mask]).take(self.count(0)? as usize + 1);
        let picked = picks.map(|pick| {
            pick.and_then(|it| sources.get(it as usize).copied())
                .unwrap_or_else(|| self.graph.undefined(size))
        });
        let picked: Vec<_> = picked.collect();
        Some(self.graph.concat(&picked))
    }

    /// Each element comes from the same place or a later one, or else from the rest.
    pub fn compress(&mut self) -> Option<Node> {
        let (elements, rest) = (self.elements(1)?, self.elements(3)?);
        let mut later = self.graph.any_of(&elements[elements.len() - 1..])?;
        let mut picked = Vec::new();
        for (&element, &rest) in elements.iter().zip(&rest).rev() {
            later = self.graph.any_of(&[element, later])?;
            picked.push(self.graph.any_of(&[later, rest])?);
        }
        picked.reverse();
        Some(self.graph.concat(&picked))
    }

    /// How many nodes stand for the elements of an operand.
    fn count(&self, position: usize) -> Option<u32> {
        self.width(position)?;
        self.ty(position).map(|ty| if ty.is_scalable() { 1 } else { ty.element_count() })
    }

    fn elements(&mut self, position: usize) -> Option<Vec<Node>> {
        Some(self.graph.split(self.source(position)?, self.count(position)?)).filter(|it| !it.is_empty())
    }

    fn if_index(&mut self, index: Node, place: usize, yes: Node, no: Node) -> Node {
        let width = self.graph.width(index);
        if width < usize::BITS && place >> width != 0 {
            return no;
        }
        let place = self.graph.constant(place as i128, width);
        let chosen = self.graph.compare(Comparison::EQUAL, index, place);
        self.graph.select(chosen, yes, no)
    }
}
